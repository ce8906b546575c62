//! A data set's score distributions, curves and confusion matrices.

use super::{figure_of, scale_of};
use crate::analysis::{Analysis, Contest, Group, Study, distinct};
use crate::evaluation::{Curves, Metric};
use crate::report::document::{Block, Cell, Depth, Document, Figure, Table};
use crate::report::figures::{Line, boxes, lines, scatter};
use crate::report::wording::{fixed, heading};

/// Curves and matrices are shown for this many of the best classifiers, and the baseline.
const BEST_SHOWN: usize = 4;
/// The matrices of all data sets together have about this many cells at most.
const MOST_MATRIX_CELLS: usize = 60_000;

pub fn add(document: &mut Document, analysis: &Analysis, dataset: usize) {
    let (study, group) = (analysis.study, analysis.group_of(dataset));
    let Some(contest) = group.lead().contest(dataset) else { return };
    let mut order = contest.order(false);
    order.retain(|&at| contest.figures[at].is_some());
    let baseline = order.iter().filter(|&&at| at == study.settings.baseline);
    let shown = distinct(order.iter().take(BEST_SHOWN).chain(baseline).copied());
    let figures = [distribution(study, contest, &order), accuracy_against_mcc(study, group, dataset, &order)];
    document.add(Depth::Page, Block::Figures(figures.into_iter().flatten().collect()));
    let (curves, tables) = (curves(study, dataset, &shown), confusion_tables(study, dataset, &order, &shown));
    if !curves.is_empty() || !tables.is_empty() {
        document.add(Depth::Page, Block::Fold("ROC curves, precision-recall curves and confusion matrices".to_owned()));
        document.add(Depth::Page, Block::Figures(curves));
        tables.into_iter().for_each(|table| document.table(Depth::Page, table));
        document.add(Depth::Page, Block::Unfold);
    }
}

fn distribution(study: &Study, contest: &Contest, order: &[usize]) -> Option<Figure> {
    let factor = scale_of(study, contest).factor();
    let row = |&at: &usize| {
        let series = study.cells_of(contest.dataset)[at].series(contest.metric)?;
        let values: Vec<f64> = series.known_values().iter().map(|value| value * factor).collect();
        (values.len() > 1 && !contest.is_pooled_only).then(|| (study.classifiers[at].name.as_str(), values))
    };
    let rows: Vec<_> = order.iter().filter_map(row).collect();
    let caption = "Scores of single folds: the median, the middle half and the range.";
    (!rows.is_empty())
        .then(|| figure_of(study, contest.dataset, "scores", caption, boxes(rows, &heading(contest.metric))))
}

fn accuracy_against_mcc(study: &Study, group: &Group, dataset: usize, order: &[usize]) -> Option<Figure> {
    let [accuracy, mcc] = [Metric::Accuracy, Metric::Mcc].map(|metric| group.findings(metric)?.contest(dataset));
    let dot =
        |&at: &usize| Some((study.classifiers[at].name.as_str(), (accuracy?.figures[at]? * 100.0, mcc?.figures[at]?)));
    let dots: Vec<_> = order.iter().filter_map(dot).collect();
    let caption = "Accuracy against MCC. An MCC of 0 is no better than guessing, whatever the accuracy.";
    (dots.len() > 1).then(|| figure_of(study, dataset, "accuracy-mcc", caption, scatter(&dots, ["Accuracy %", "MCC"])))
}

fn curves(study: &Study, dataset: usize, shown: &[usize]) -> Vec<Figure> {
    let info = &study.datasets[dataset];
    let subject = info.positive.map_or("all classes, each against the rest", |class| &info.classes[class].0);
    let draw = |kind: &str, name: &str, titles: [&str; 2], of: fn(&Curves) -> &[[f32; 2]]| {
        let line = |&at: &usize| {
            let points = of(study.cells_of(dataset)[at].first_run.curves.as_ref()?).iter();
            Some(Line {
                name: &study.classifiers[at].name,
                points: points.map(|&[x, y]| (x.into(), y.into())).collect(),
            })
        };
        let all: Vec<Line> = shown.iter().filter_map(line).collect();
        let caption = format!("{name} curves for {subject}: the best classifiers and the baseline, in the first run.");
        (!all.is_empty())
            .then(|| figure_of(study, dataset, kind, caption, lines(&all, &[(0.0, 0.0), (1.0, 1.0)], titles)))
    };
    let roc = draw("roc", "ROC", ["False-positive rate", "True-positive rate"], |curves| &curves.roc);
    let pr = draw("pr", "Precision-recall", ["Recall", "Precision"], |curves| &curves.precision_recall);
    roc.into_iter().chain(pr).collect()
}

fn weight_cell(weight: f64) -> Cell {
    Cell::number(weight, fixed(weight, if weight.fract() == 0.0 { 0 } else { 1 }))
}

fn confusion_tables(study: &Study, dataset: usize, order: &[usize], shown: &[usize]) -> Vec<Table> {
    let (classes, cells) = (&study.datasets[dataset].classes, study.cells_of(dataset));
    let two_by_two = |&at: &usize| {
        let counts = cells[at].first_run.counts?;
        let weights = [counts.hits, counts.misses, counts.false_alarms, counts.rejections].map(weight_cell);
        Some([Cell::from(&study.classifiers[at].name)].into_iter().chain(weights).collect())
    };
    let header = ["Classifier", "True positives", "False negatives", "False positives", "True negatives"];
    let mut tables =
        vec![Table::new("The positive class in the first run", header).with_rows(order.iter().filter_map(two_by_two))];
    let affordable = MOST_MATRIX_CELLS / (classes.len() * classes.len() * study.datasets.len()).max(1);
    for &at in shown.iter().filter(|_| classes.len() > 2).take(affordable.max(1)) {
        let row = |(number, ((label, _), weights)): (usize, (&(String, usize), &[f64]))| {
            let total: f64 = weights.iter().sum();
            let cells = weights.iter().map(|&weight| weight_cell(weight).shaded(weight / total));
            [Cell::from(format!("({}) {label}", number + 1))].into_iter().chain(cells).collect()
        };
        let header =
            ["Actual class".to_owned()].into_iter().chain((1..=classes.len()).map(|class| format!("({class})")));
        let caption = format!("{} in the first run; columns are the predicted classes", study.classifiers[at].name);
        let rows = classes.iter().zip(cells[at].first_run.confusion.chunks(classes.len())).enumerate().map(row);
        tables.push(Table::new(caption, header).with_rows(rows));
    }
    tables.retain(|table| !table.rows.is_empty());
    tables
}
