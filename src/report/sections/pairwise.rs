//! What stands behind a data set's marks: differences, intervals and probabilities.

use super::scale_of;
use crate::analysis::{Analysis, Comparison, Contest, Study, Verdict, pairs};
use crate::report::document::{Block, Cell, Depth, Document, Table};
use crate::report::wording::{fixed, fixed_cell, p_value};
use crate::stats;

/// The page lists every pair up to this many in all, and draws wins matrices up to that many. The CSV file has all.
const MOST_LISTED_PAIRS: usize = 2_000;
const MOST_MATRIX_PAIRS: usize = 20_000;
/// A probability at which the Bayesian test's answer is put into words.
const CONVINCING: f64 = 0.95;

pub fn add(document: &mut Document, analysis: &Analysis, dataset: usize) {
    let study = analysis.study;
    let Some(contest) = analysis.group_of(dataset).lead().contest(dataset).filter(|c| c.has_verdicts()) else { return };
    let (order, baseline) = (contest.order(true), study.settings.baseline);
    let all_pairs = pairs(order.len()).count() * study.datasets.len();
    document.add(Depth::Page, Block::Fold("Differences, p-values and the wins matrix".to_owned()));
    let caption =
        format!("Differences in {} on {} from the baseline", contest.metric.label(), study.datasets[dataset].name);
    document.table(Depth::Text, table(study, contest, &caption, order.iter().map(|&at| (at, baseline))));
    if all_pairs <= MOST_MATRIX_PAIRS {
        document.table(Depth::Page, wins_matrix(study, contest, &order));
    }
    if all_pairs <= MOST_LISTED_PAIRS && order.len() > 2 {
        let every = pairs(order.len()).map(|(a, b)| (order[a], order[b]));
        document.table(Depth::Page, table(study, contest, "Every pair", every));
    }
    document.add(Depth::Page, Block::Unfold);
}

fn table(study: &Study, contest: &Contest, caption: &str, pairs: impl Iterator<Item = (usize, usize)>) -> Table {
    let (settings, scale, rope) = (&study.settings, scale_of(study, contest), contest.rope(&study.settings));
    let pairs: Vec<_> = pairs.filter_map(|(a, b)| Some((a, b, contest.compare(a, b)?))).collect();
    let df = pairs.iter().find_map(|pair| pair.2.t_test).map(|test| test.df());
    let quantile = df.map_or(f64::NAN, |df| stats::t_quantile(settings.alpha, df));
    let is_one_rival = pairs.iter().all(|pair| pair.1 == settings.baseline);
    let row = |&(a, b, pair): &(usize, usize, Comparison)| {
        let name = |at: usize| Cell::from(&study.classifiers[at].name);
        let margin = pair.t_test.map(|test| quantile * test.standard_error());
        let chances = pair.chances(contest.metric, rope);
        vec![
            name(a),
            if is_one_rival { Cell::default() } else { name(b) },
            scale.cell(Some(pair.difference)).strong_if(pair.verdict != Verdict::Tie),
            margin.map_or(Cell::default(), |margin| scale.cell(Some(margin))),
            pair.t_test.map_or(Cell::default(), |test| fixed_cell(Some(test.t()), 2)),
            p_value(pair.p),
            p_value(pair.p_holm),
            pair.verdict.name().into(),
            chances.map_or(Cell::default(), |chances| fixed_cell(Some(chances[1]), 2)),
            chances.map_or("", reading).into(),
        ]
    };
    let header =
        ["Classifier", "Against", "Difference", "±", "t", "p", "Holm's p", "Verdict", "P(same)", "In practice"];
    let note = df.map_or("The test is McNemar's exact one.".to_owned(), |df| {
        format!(
            "± gives the {}% confidence interval; t has {df} degrees of freedom. P(same) is the probability that the \
             true difference is under {}.",
            fixed(100.0 * (1.0 - settings.alpha), 4).trim_end_matches('0').trim_end_matches('.'),
            scale.text(rope)
        )
    });
    Table::new(caption, header).with_rows(pairs.iter().map(row)).with_note(note).without_empty_columns()
}

fn reading(chances: [f64; 3]) -> &'static str {
    chances.iter().position(|&chance| chance >= CONVINCING).map_or("undecided", |at| ["better", "same", "worse"][at])
}

fn wins_matrix(study: &Study, contest: &Contest, order: &[usize]) -> Table {
    let row = |(number, &at): (usize, &usize)| {
        let cell = |&against: &usize| match contest.verdict(at, against) {
            Some(Verdict::Win) => Cell::from("v").shaded(0.6),
            Some(Verdict::Loss) => "*".into(),
            Some(Verdict::Tie) => "=".into(),
            None => Cell::default(),
        };
        [Cell::from(format!("({}) {}", number + 1, study.classifiers[at].name))]
            .into_iter()
            .chain(order.iter().map(cell))
            .collect()
    };
    let header = ["Classifier".to_owned()].into_iter().chain((1..=order.len()).map(|number| format!("({number})")));
    let note = "The row's classifier is significantly better (v) or worse (*) than the column's, or neither (=).";
    Table::new("Wins matrix", header).with_rows(order.iter().enumerate().map(row)).with_note(note)
}
