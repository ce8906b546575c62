//! Scores against the size of the training set.

use super::{dataset::marked_cell, figure_of, scale_of};
use crate::analysis::{Analysis, Contest, distinct};
use crate::report::document::{Block, Cell, Depth, Document, Table};
use crate::report::figures::{Line, lines};
use crate::report::wording::{heading, marks_note};

/// A plot shows this many of the best classifiers.
const MOST_LINES: usize = 12;

pub fn add(document: &mut Document, analysis: &Analysis) {
    let study = analysis.study;
    let curves = distinct(study.datasets.iter().filter_map(|info| Some(&info.curve.as_ref()?.dataset)));
    if !curves.is_empty() {
        document.section(Depth::Terminal, "Learning curves");
    }
    for name in curves {
        let step = |dataset: usize| {
            let point = study.datasets[dataset].curve.as_ref().filter(|point| point.dataset == *name)?;
            Some((point.size, analysis.group_of(dataset).lead().contest(dataset)?))
        };
        let mut steps: Vec<(usize, &Contest)> = (0..study.datasets.len()).filter_map(step).collect();
        steps.sort_by_key(|step| step.0);
        let Some(&(_, last)) = steps.last() else { continue };
        let (scale, order, title) = (scale_of(study, last), last.order(false), heading(last.metric));
        let row = |&at: &usize| {
            let figures = steps.iter().map(|(_, contest)| marked_cell(study, contest, scale, at));
            [Cell::from(&study.classifiers[at].name)].into_iter().chain(figures).collect()
        };
        let header = ["Classifier".to_owned()].into_iter().chain(steps.iter().map(|step| step.0.to_string()));
        let caption = format!("{title} on {name} by number of training rows");
        document.table(
            Depth::Terminal,
            Table::new(&caption, header).with_rows(order.iter().map(row)).with_note(marks_note(study)),
        );
        let line = |&at: &usize| {
            let point =
                |&(size, contest): &(usize, &Contest)| Some((size as f64, contest.figures[at]? * scale.factor()));
            Line { name: &study.classifiers[at].name, points: steps.iter().filter_map(point).collect() }
        };
        let all: Vec<Line> = order.iter().map(line).filter(|line| !line.points.is_empty()).take(MOST_LINES).collect();
        let figure = figure_of(
            study,
            last.dataset,
            "learning-curve",
            caption + ".",
            lines(&all, &[], ["Training rows", &title]),
        );
        document.add(Depth::Text, Block::Figures(vec![figure]));
    }
}
