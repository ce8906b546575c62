//! The ranking over all data sets, and the tables of classifiers by data sets.

use super::dataset::marked_cell;
use super::{families, figure, scale_of};
use crate::analysis::{Analysis, Contest, Findings, Group, Standing, Study, Verdict};
use crate::evaluation::Metric;
use crate::report::document::{Block, Cell, Depth, Document, Table};
use crate::report::figures::heat_map;
use crate::report::wording::{DASH, Scale, counted, fixed_cell, heading, listed, marks_note};

pub fn add(document: &mut Document, analysis: &Analysis) {
    let study = analysis.study;
    for group in &analysis.groups {
        let kind = if group.is_regression { " for regression" } else { " for classification" };
        // With one data set, the terminal has just shown all of this.
        let is_single = group.datasets.iter().filter(|&&dataset| study.counts_overall(dataset)).count() == 1;
        let depth = if is_single { Depth::Text } else { Depth::Terminal };
        let by_family = families::table(study, group.lead());
        let section_depth = if by_family.is_some() { Depth::Terminal } else { depth };
        document.section(section_depth, format!("Ranking{}", if analysis.groups.len() > 1 { kind } else { "" }));
        if is_single {
            document.table(depth, overall(study, group.lead()));
        } else {
            let lead = by_dataset(study, group, group.lead());
            document.table(Depth::TerminalOnly, lead.clone());
            document.table(depth, overall(study, group.lead()));
            document.table(Depth::Text, lead);
            for findings in &group.findings[1..group.metrics.len()] {
                document.add(Depth::Page, Block::Fold(format!("The same for {}", findings.metric.label())));
                document.table(Depth::Text, by_dataset(study, group, findings));
                document.add(Depth::Page, Block::Unfold);
            }
        }
        by_family.into_iter().for_each(|table| document.table(Depth::Terminal, table));
        if let Some((accuracy, mcc)) = group.findings(Metric::Accuracy).zip(group.findings(Metric::Mcc)) {
            let is_chosen = group.metrics.contains(&Metric::Accuracy) && group.metrics.contains(&Metric::Mcc);
            if is_chosen {
                document.table(depth, accuracy_beside_mcc(study, accuracy, mcc));
            }
        }
        add_heat_map(document, study, group.lead());
    }
}

pub(super) fn mean_scale(study: &Study, findings: &Findings) -> Scale {
    let means: Vec<_> = findings.standings.rows.iter().map(|row| row.mean_figure).collect();
    Scale::new(findings.metric, &means, findings.standings.datasets.iter().map(|&at| &study.datasets[at]))
}

pub(super) fn place(row: &Standing) -> Cell {
    row.place.map_or(DASH.into(), Cell::count)
}

fn overall(study: &Study, findings: &Findings) -> Table {
    let (standings, metric, scale) = (&findings.standings, findings.metric, mean_scale(study, findings));
    // What decides the places stands next to them.
    let mean_column = if standings.is_by_figure { 2 } else { 6 };
    let row = |row: &Standing| {
        let is_tested = row.place.is_some() && row.tally.comparisons > 0;
        let count = |count: i64| if is_tested { Cell::count(count) } else { Cell::default() };
        let has_mean = !metric.has_units() || standings.datasets.len() == 1;
        let mut cells = vec![
            Cell::from(&study.classifiers[row.classifier].name).strong_if(row.place == Some(1)),
            place(row),
            count(row.tally.net()),
            count(row.tally.wins),
            count(row.tally.losses),
            fixed_cell(row.mean_rank, 2),
            if row.place.is_some() { "" } else { why_unplaced(study, findings, row.classifier) }.into(),
        ];
        cells.insert(mean_column, if has_mean { scale.cell(row.mean_figure) } else { Cell::default() });
        cells
    };
    let mean = format!("Mean {}{}", metric.label(), if metric.is_percent() { " %" } else { "" });
    let mut header = vec!["Classifier", "Place", "Net", "Wins", "Losses", "Mean rank", "Note"];
    header.insert(mean_column, &mean);
    let rule = match standings.is_by_figure {
        true => format!("Places follow the pooled {}, averaged over data sets.", metric.label()),
        false => "Places follow net wins (significant wins less losses), then mean rank.".to_owned(),
    };
    let unused = findings.contests.iter().map(|contest| contest.dataset);
    let unused = unused.filter(|&at| study.counts_overall(at) && !standings.datasets.contains(&at));
    let unused = listed(unused.map(|at| &study.datasets[at].name));
    let gaps = if unused.is_empty() { unused } else { format!(" Left out for missing results: {unused}.") };
    let caption = format!("Ranking by {} over {}", metric.label(), counted(standings.datasets.len(), "data set"));
    Table::new(caption, header)
        .with_rows(standings.rows.iter().map(row))
        .with_note(rule + &gaps)
        .without_empty_columns()
}

fn why_unplaced(study: &Study, findings: &Findings, classifier: usize) -> &'static str {
    let mut gaps = findings.contests.iter().filter(|contest| contest.figures[classifier].is_none()).peekable();
    let is_unsuited = |contest: &Contest| study.cells_of(contest.dataset)[classifier].not_applicable.is_some();
    if gaps.peek().is_some() && gaps.all(is_unsuited) { "does not always apply" } else { "results are missing" }
}

fn by_dataset(study: &Study, group: &Group, findings: &Findings) -> Table {
    let (baseline, metric) = (study.settings.baseline, findings.metric);
    let contests: Vec<&Contest> = findings.contests.iter().filter(|c| study.counts_overall(c.dataset)).collect();
    let scales: Vec<Scale> = contests.iter().map(|contest| scale_of(study, contest)).collect();
    let best: Vec<Option<f64>> = contests.iter().map(|c| c.figures[c.order(false)[0]]).collect();
    let row = |standing: &Standing| {
        let at = standing.classifier;
        let cell = |((contest, scale), best): ((&&Contest, &Scale), &Option<f64>)| {
            marked_cell(study, contest, *scale, at).strong_if(best.is_some() && contest.figures[at] == *best)
        };
        let count = |verdict| contests.iter().filter(|c| c.verdict(at, baseline) == Some(verdict)).count();
        let record = match [Verdict::Win, Verdict::Tie, Verdict::Loss].map(count) {
            _ if at == baseline => "baseline".to_owned(),
            [0, 0, 0] => DASH.to_owned(),
            [wins, ties, losses] => format!("{wins}/{ties}/{losses}"),
        };
        let cells = contests.iter().zip(&scales).zip(&best).map(cell);
        [Cell::from(&study.classifiers[at].name)].into_iter().chain(cells).chain([record.into()]).collect()
    };
    let names = contests.iter().map(|contest| study.datasets[contest.dataset].name.as_str());
    let aggregate = if study.settings.is_pooled(metric) { "pooled" } else { "mean over folds" };
    let caption = format!("{} on each data set ({aggregate})", heading(metric));
    let note = marks_note(study) + " The last column counts better, tied and worse.";
    let table = Table::new(caption, ["Classifier"].into_iter().chain(names).chain(["v/ /*"]));
    table.with_rows(group.lead().standings.rows.iter().map(row)).with_note(note)
}

fn accuracy_beside_mcc(study: &Study, accuracy: &Findings, mcc: &Findings) -> Table {
    let scales = [mean_scale(study, accuracy), mean_scale(study, mcc)];
    let by_figure = |findings: &Findings, at: usize| {
        let own = findings.standings.of(at).mean_figure?;
        Some(1 + findings.standings.rows.iter().filter(|row| row.mean_figure > Some(own)).count() as i64)
    };
    let row = |row: &Standing| {
        let at = row.classifier;
        let (first, second) = (by_figure(accuracy, at), by_figure(mcc, at));
        let count = |count: Option<i64>| count.map_or(DASH.into(), Cell::count);
        vec![
            (&study.classifiers[at].name).into(),
            scales[0].cell(accuracy.standings.of(at).mean_figure),
            count(first),
            scales[1].cell(row.mean_figure),
            count(second),
            count(first.zip(second).map(|(first, second)| first - second)),
        ]
    };
    let header = ["Classifier", "Mean accuracy %", "Place", "Mean MCC", "Place", "Places gained"];
    Table::new("Places by mean accuracy and by mean MCC", header).with_rows(mcc.standings.rows.iter().map(row))
}

fn add_heat_map(document: &mut Document, study: &Study, findings: &Findings) {
    let contests = findings.contests.iter().filter(|c| c.has_verdicts() && study.counts_overall(c.dataset));
    let contests: Vec<&Contest> = contests.collect();
    if contests.is_empty() {
        return;
    }
    let order: Vec<usize> = findings.standings.rows.iter().map(|row| row.classifier).collect();
    let names: Vec<&str> = order.iter().map(|&at| study.classifiers[at].name.as_str()).collect();
    let wins = |row: usize, column: usize| {
        contests.iter().filter(|contest| contest.verdict(order[row], order[column]) == Some(Verdict::Win)).count()
    };
    let caption = format!(
        "The number of data sets, out of {}, where the row's classifier has a significantly better {} than the column's.",
        contests.len(),
        findings.metric.label()
    );
    let figure = figure(&["wins", findings.metric.name()], caption, heat_map(&names, contests.len(), wins));
    document.add(Depth::Page, Block::Figures(vec![figure]));
}
