//! How much of the result rests on the choices of analysis.

use super::ranking::place;
use crate::analysis::{Adjust, Analysis, Change, Group, Standing, Study, Variation, distinct};
use crate::report::document::{Block, Cell, Depth, Document, Table};
use crate::report::wording::{classifier_names, counted};

/// More single runs or left-out data sets than this are summed up in one row.
const MOST_ROWS_OF_A_KIND: usize = 10;
const KINDS: [&str; 4] = ["Other metric", "Other test", "One run alone", "One set left out"];

fn kind(variation: &Variation) -> usize {
    match variation.change {
        Change::Metric(_) => 0,
        Change::Test(..) => 1,
        Change::Run(_) => 2,
        Change::Without(_) => 3,
    }
}

pub fn add(document: &mut Document, analysis: &Analysis) {
    let study = analysis.study;
    if study.classifiers.len() < 2 {
        return;
    }
    document.section(Depth::Text, "Fragility");
    for group in analysis.groups.iter().filter(|group| !group.lead().standings.leaders().is_empty()) {
        document.paragraph(Depth::Text, summary(group));
        document.table(Depth::Text, changes(study, group));
        document.add(Depth::Page, Block::Fold("Each classifier's best and worst place".to_owned()));
        document.table(Depth::Text, places(study, group));
        document.add(Depth::Page, Block::Unfold);
    }
}

fn summary(group: &Group) -> String {
    let (lead, variations) = (group.lead(), &group.fragility.variations);
    let verdicts = lead.contests.iter().flat_map(|contest| &contest.tallies).map(|t| t.comparisons).sum::<i64>() / 2;
    let weak = group.fragility.weaknesses.iter().flatten().filter(|weakness| weakness.is_any()).count();
    let leaders = lead.standings.leaders();
    let upsets = variations.iter().filter(|v| !v.standings.leaders().iter().any(|at| leaders.contains(at))).count();
    let first = format!(
        "The same predictions were analysed in {}. First place changes hands in {upsets}.",
        counted(variations.len(), "other way")
    );
    if verdicts == 0 {
        return first;
    }
    let verdicts = counted(verdicts, "verdict");
    format!(
        "{first} Of {verdicts} on {}, {weak} change in at least one; fragility.csv lists them.",
        lead.metric.label()
    )
}

fn changes(study: &Study, group: &Group) -> Table {
    let name = |variation: &Variation| match variation.change {
        Change::Metric(metric) => format!("By {}", metric.label()),
        Change::Test(_, Adjust::Holm) => "With Holm's correction".to_owned(),
        Change::Test(test, Adjust::None) => format!("By the {}", test.label()),
        Change::Run(run) => format!("Run {run} alone"),
        Change::Without(dataset) => format!("Without {}", study.datasets[dataset].name),
    };
    let moved = |variation: &Variation| {
        variation
            .standings
            .rows
            .iter()
            .filter(|row| row.place != group.lead().standings.of(row.classifier).place)
            .count()
    };
    let row = |name: String, variations: &[Variation]| {
        let most = |of: &dyn Fn(&Variation) -> usize| Cell::count(variations.iter().map(of).max().unwrap_or(0));
        let is_tested = variations.iter().any(|variation| variation.compared > 0);
        let verdicts = |of: &dyn Fn(&Variation) -> usize| if is_tested { most(of) } else { Cell::default() };
        let leaders = classifier_names(study, distinct(variations.iter().flat_map(|v| v.standings.leaders())));
        vec![
            name.into(),
            verdicts(&|v| v.compared),
            verdicts(&|v| v.changed),
            verdicts(&|v| v.reversed),
            most(&moved),
            leaders.into(),
        ]
    };
    let rows = group.fragility.variations.chunk_by(|a, b| kind(a) == kind(b)).flat_map(|same| match same.len() {
        count if count > MOST_ROWS_OF_A_KIND && kind(&same[0]) > 1 => {
            vec![row(format!("{}, worst of {count}", KINDS[kind(&same[0])]), same)]
        }
        _ => same.chunks(1).map(|one| row(name(&one[0]), one)).collect(),
    });
    let header = ["Analysis", "Verdicts", "Changed", "Reversed", "Places moved", "First place"];
    let note = "A verdict is one pair on one data set. It is reversed if the winner becomes the loser.";
    Table::new("What each other analysis changes", header).with_rows(rows).with_note(note).without_empty_columns()
}

fn places(study: &Study, group: &Group) -> Table {
    let row = |row: &Standing| {
        let range = |wanted: usize| {
            let variations = group.fragility.variations.iter().filter(|variation| kind(variation) == wanted);
            let places: Vec<usize> = variations.filter_map(|v| v.standings.of(row.classifier).place).collect();
            match (places.iter().min(), places.iter().max()) {
                (Some(best), Some(worst)) if best < worst => Cell::number(*best as f64, format!("{best}–{worst}")),
                (only, _) => only.map_or(Cell::default(), Cell::count),
            }
        };
        [(&study.classifiers[row.classifier].name).into(), place(row)]
            .into_iter()
            .chain((0..KINDS.len()).map(range))
            .collect()
    };
    let table = Table::new("Places under the other analyses", ["Classifier", "Place"].into_iter().chain(KINDS));
    table.with_rows(group.lead().standings.rows.iter().map(row)).without_empty_columns()
}
