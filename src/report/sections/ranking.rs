//! The ranking over all data sets, and the tables of classifiers by data sets.

use super::{families, figure, scale_of};
use crate::analysis::{Analysis, Contest, Findings, Group, Standing, Study, Verdict};
use crate::evaluation::Metric;
use crate::report::document::{Block, Cell, Depth, Document, Table};
use crate::report::figures::heat_map;
use crate::report::wording::{DASH, Scale, counted, fixed_cell, heading, listed, mark};

pub fn add(document: &mut Document, analysis: &Analysis) {
    let study = analysis.study;
    for group in &analysis.groups {
        let kind = if group.is_regression { " for regression" } else { " for classification" };
        // With one data set, the terminal has just shown all of this.
        let depth = if group.datasets.len() > 1 { Depth::Terminal } else { Depth::Text };
        let by_family = families::table(study, group.lead());
        let section_depth = if by_family.is_some() { Depth::Terminal } else { depth };
        document.section(section_depth, format!("Ranking{}", if analysis.groups.len() > 1 { kind } else { "" }));
        if group.datasets.len() > 1 {
            document.table(Depth::TerminalOnly, by_dataset(study, group, group.lead()));
        }
        document.table(depth, overall(study, group.lead()));
        for findings in group.findings[..group.metrics.len()].iter().filter(|_| group.datasets.len() > 1) {
            document.table(Depth::Text, by_dataset(study, group, findings));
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
    let row = |row: &Standing| {
        let is_tested = row.place.is_some() && row.tally.comparisons > 0;
        let count = |count: i64| if is_tested { Cell::count(count) } else { Cell::default() };
        vec![
            Cell::from(&study.classifiers[row.classifier].name).strong_if(row.place == Some(1)),
            place(row),
            count(row.tally.net()),
            count(row.tally.wins),
            count(row.tally.losses),
            fixed_cell(row.mean_rank, 2),
            if metric.has_units() && standings.datasets.len() > 1 {
                Cell::default()
            } else {
                scale.cell(row.mean_figure)
            },
            if row.place.is_some() { "" } else { "results are missing" }.into(),
        ]
    };
    let mean = format!("Mean {}{}", metric.label(), if metric.is_percent() { " %" } else { "" });
    let header = ["Classifier", "Place", "Net", "Wins", "Losses", "Mean rank", &mean, "Note"];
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

fn by_dataset(study: &Study, group: &Group, findings: &Findings) -> Table {
    let (baseline, metric) = (study.settings.baseline, findings.metric);
    let scales: Vec<Scale> = findings.contests.iter().map(|contest| scale_of(study, contest)).collect();
    let best: Vec<Option<f64>> = findings.contests.iter().map(|c| c.figures[c.order(false)[0]]).collect();
    let row = |standing: &Standing| {
        let at = standing.classifier;
        let cell = |((contest, scale), best): ((&Contest, &Scale), &Option<f64>)| {
            let mark = Some(mark(contest.verdict(at, baseline)));
            let cell = Cell { mark, ..super::dataset::figure_cell(study, contest, *scale, at) };
            cell.strong_if(best.is_some() && contest.figures[at] == *best)
        };
        let count = |verdict| findings.contests.iter().filter(|c| c.verdict(at, baseline) == Some(verdict)).count();
        let [wins, ties, losses] = [Verdict::Win, Verdict::Tie, Verdict::Loss].map(count);
        let record = if at == baseline { "baseline".to_owned() } else { format!("{wins}/{ties}/{losses}") };
        let cells = findings.contests.iter().zip(&scales).zip(&best).map(cell);
        [Cell::from(&study.classifiers[at].name)].into_iter().chain(cells).chain([record.into()]).collect()
    };
    let names = findings.contests.iter().map(|contest| study.datasets[contest.dataset].name.as_str());
    let aggregate = if study.settings.is_pooled(metric) { "pooled" } else { "mean over folds" };
    let caption = format!("{} on each data set ({aggregate})", heading(metric));
    let note = format!(
        "v and * mark a significantly better and worse result than {}'s; the last column counts better, tied and worse.",
        study.classifiers[baseline].name
    );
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
        "On how many of {} the row's classifier has a significantly better {} than the column's.",
        counted(contests.len(), "data set"),
        findings.metric.label()
    );
    let figure = figure(&["wins", findings.metric.name()], caption, heat_map(&names, contests.len(), wins));
    document.add(Depth::Page, Block::Figures(vec![figure]));
}
