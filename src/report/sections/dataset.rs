//! Each data set's table.

use super::{dataset_figures, families, pairwise, scale_of};
use crate::analysis::{Analysis, Contest, DatasetInfo, Study};
use crate::report::document::{Block, Cell, Depth, Document, Table};
use crate::report::wording::{Scale, counted, heading, mark, marks_note};
use crate::stats;

/// With more data sets than this, the page folds each one away.
const MOST_OPEN: usize = 12;

pub fn add_for_terminal(document: &mut Document, analysis: &Analysis) {
    for (dataset, info) in analysis.study.datasets.iter().enumerate() {
        if analysis.study.counts_overall(dataset) {
            document.section(Depth::TerminalOnly, &info.name);
            document.table(Depth::TerminalOnly, table(analysis, dataset));
        }
    }
}

pub fn add(document: &mut Document, analysis: &Analysis) {
    let study = analysis.study;
    let is_folded = study.datasets.len() > MOST_OPEN;
    document.section(Depth::Text, "Each data set");
    for (dataset, info) in study.datasets.iter().enumerate() {
        if is_folded {
            document.add(Depth::Page, Block::Fold(info.name.clone()));
        }
        document.add(Depth::Text, Block::Subsection(info.name.clone()));
        document.table(Depth::Text, table(analysis, dataset));
        document.add(Depth::Text, Block::List(info.notices.clone()));
        dataset_figures::add(document, analysis, dataset);
        pairwise::add(document, analysis, dataset);
        if is_folded {
            document.add(Depth::Page, Block::Unfold);
        }
    }
}

/// A figure with its mark against the baseline.
pub fn marked_cell(study: &Study, contest: &Contest, scale: Scale, classifier: usize) -> Cell {
    let mark = Some(mark(contest.verdict(classifier, study.settings.baseline)));
    Cell { mark, ..figure_cell(study, contest, scale, classifier) }
}

fn figure_cell(study: &Study, contest: &Contest, scale: Scale, classifier: usize) -> Cell {
    let cell = &study.cells_of(contest.dataset)[classifier];
    match contest.figures[classifier] {
        None if cell.not_applicable.is_some() => "n/a".into(),
        None if cell.missing_folds() > 0 => "incomplete".into(),
        figure => scale.cell(figure),
    }
}

fn description(info: &DatasetInfo) -> String {
    let task = match (info.positive.map(|class| &info.classes[class]), info.classes.len()) {
        _ if info.has_numeric_class => "numeric class".to_owned(),
        (_, 0) => String::new(),
        (Some((label, rows)), classes) => format!("{classes} classes, positive: {label} ({})", counted(rows, "row")),
        (None, classes) => counted(classes, "class"),
    };
    let shape =
        info.shape.map(|(rows, columns)| format!("{}, {}, ", counted(rows, "row"), counted(columns, "attribute")));
    let parts = [shape.unwrap_or_default() + &task, info.protocol.description.clone()];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("; ")
}

fn table(analysis: &Analysis, dataset: usize) -> Table {
    let (study, group) = (analysis.study, analysis.group_of(dataset));
    let (settings, cells) = (&study.settings, study.cells_of(dataset));
    let contests = group.metrics.iter().filter_map(|&metric| group.findings(metric)?.contest(dataset));
    let contests: Vec<(&Contest, Scale)> = contests.map(|contest| (contest, scale_of(study, contest))).collect();
    let (lead, lead_scale) = contests[0];
    let is_pooled = |contest: &Contest| contest.is_pooled_only || settings.is_pooled(contest.metric);
    let (mut order, families) = (lead.order(!is_pooled(lead)), families::families(study));
    let family = |at: usize| families.iter().position(|&family| family == study.classifiers[at].family);
    order.sort_by_key(|&at| family(at));
    let best = lead.figures[lead.order(false)[0]];
    // Pooled figures of several metrics make a wide table, in which the fold statistics matter least.
    let is_brief = is_pooled(lead) && contests.len() > 1;
    let has_marks = lead.tallies[settings.baseline].comparisons > 0;
    let row = |at: usize| {
        let (cell, tally) = (&cells[at], lead.tallies[at]);
        let count = |count: i64| if tally.comparisons > 0 { Cell::count(count) } else { Cell::default() };
        let detail = |cell: Cell| if is_brief { Cell::default() } else { cell };
        let series = cell
            .series(lead.metric)
            .filter(|s| !lead.is_pooled_only && lead.figures[at].is_some() && s.values.len() > 1);
        let mut row = vec![
            (&study.classifiers[at].name).into(),
            family(at).map_or("", |family| families[family]).into(),
            count(tally.net()),
            detail(count(tally.wins)),
            detail(count(tally.losses)),
            figure_cell(study, lead, lead_scale, at).strong_if(best.is_some() && lead.figures[at] == best),
            detail(
                series.map_or(Cell::default(), |series| lead_scale.cell(Some(stats::variance(&series.values).sqrt()))),
            ),
            if at == settings.baseline && has_marks { "base" } else { mark(lead.verdict(at, settings.baseline)) }
                .into(),
        ];
        row.extend(contests[1..].iter().map(|&(contest, scale)| figure_cell(study, contest, scale, at)));
        row.push(match cell.missing_folds() {
            0 if cell.finds_no_positive => "none found".into(),
            0 => cell.not_applicable.clone().unwrap_or_default().into(),
            missing => format!("{missing} of {} missing", counted(cell.folds.len(), "fold")).into(),
        });
        row
    };
    let mut header =
        ["Classifier", "Family", "Net", "Wins", "Losses", &heading(lead.metric), "SD", ""].map(String::from).to_vec();
    header.extend(contests[1..].iter().map(|(contest, _)| heading(contest.metric)).chain([String::new()]));
    let pooled: Vec<&str> = contests.iter().filter(|(c, _)| is_pooled(c)).map(|(c, _)| c.metric.label()).collect();

    let notes = [
        has_marks.then(|| marks_note(study)),
        (!pooled.is_empty()).then(|| format!("Pooled over folds: {}.", pooled.join(", "))),
        cells
            .iter()
            .any(|cell| cell.finds_no_positive)
            .then(|| "None found: no positive row was recognised.".to_owned()),
    ];
    let table = Table::new(description(&study.datasets[dataset]), header).with_rows(order.into_iter().map(row));
    table.with_note(notes.into_iter().flatten().collect::<Vec<_>>().join(" ")).without_empty_columns()
}
