//! The tests over all data sets.

use super::figure;
use crate::analysis::{Across, Analysis, Study, Verdict};
use crate::report::document::{Block, Depth, Document, Table};
use crate::report::figures::rank_diagram;
use crate::report::wording::{capitalised, counted, fixed, fixed_cell, p_value};

/// Longer tables of pairs are left to the CSV file.
const MOST_PAIRS: usize = 100;

pub fn add(document: &mut Document, analysis: &Analysis) {
    let study = analysis.study;
    if study.classifiers.len() < 2 {
        return;
    }
    if analysis.across.iter().all(|across| across.friedman.is_none()) {
        document.section(Depth::Text, "Across data sets");
        return document.paragraph(Depth::Text, "One data set is too few for the tests across data sets.");
    }
    document.section(Depth::Terminal, "Across data sets");
    for (number, across) in analysis.across.iter().filter(|across| across.friedman.is_some()).enumerate() {
        if analysis.across.len() > 1 {
            document.add(Depth::Text, Block::Subsection(capitalised(across.metric.label())));
        }
        let sentences = [friedman(across, study.settings.alpha), nemenyi(across), wilcoxon(across)];
        document.paragraph(if number == 0 { Depth::Terminal } else { Depth::Text }, sentences.join(" "));
        add_diagram(document, study, across);
        let differing: Vec<_> = across.signed_ranks.iter().filter(|row| row.verdict != Verdict::Tie).collect();
        let rows = differing.iter().filter(|_| differing.len() <= MOST_PAIRS).map(|row| {
            let (better, worse) = if row.verdict == Verdict::Win { row.pair } else { (row.pair.1, row.pair.0) };
            let [better, worse] = [better, worse].map(|at| (&study.classifiers[at].name).into());
            let statistic = fixed_cell(Some(row.test.sums[0].min(row.test.sums[1])), 1);
            vec![better, worse, statistic, p_value(row.test.p), p_value(row.p_holm)]
        });
        let table = Table::new("Pairs that differ by Wilcoxon's test", ["Better", "Worse", "W", "p", "Holm's p"]);
        document.table(Depth::Text, table.with_rows(rows));
    }
}

fn friedman(across: &Across, alpha: f64) -> String {
    let (sets, label) = (counted(across.block.datasets.len(), "data set"), across.metric.label());
    let Some(test) = across.friedman.filter(|_| across.friedman_can_reject()) else {
        return format!(
            "With {sets}, Friedman's test could not reject at α = {alpha} whatever the results: they are too few."
        );
    };
    let p = test.f_p.max(test.p_floor);
    let finding = if p <= alpha { "finds that the classifiers differ" } else { "finds no difference" };
    let p = if p < 0.0005 { "p < 0.001".to_owned() } else { format!("p = {p:.3}") };
    let (chi_squared, f, [top, bottom]) = (fixed(test.chi_squared, 2), fixed(test.f, 2), test.f_df);
    let evidence = if test.f_p <= test.p_floor {
        format!("{p}, the least that these ranks allow")
    } else {
        format!("Iman–Davenport F({top}, {bottom}) = {f}, {p}")
    };
    format!("Friedman's test on {sets} {finding} in {label} (χ² = {chi_squared}; {evidence}).")
}

fn nemenyi(across: &Across) -> String {
    match across.critical_difference.filter(|_| across.nemenyi_can_reject()) {
        Some(needed) => format!("By Nemenyi's test, mean ranks differ if they are {needed:.2} or more apart."),
        None => "There are too few data sets for Nemenyi's test to separate any pair.".to_owned(),
    }
}

fn wilcoxon(across: &Across) -> String {
    let pairs = counted(across.signed_ranks.len(), "pair");
    if across.wilcoxon_can_reject() {
        let differing = across.signed_ranks.iter().filter(|row| row.verdict != Verdict::Tie).count();
        format!("Wilcoxon's signed-rank test with Holm's correction separates {differing} of {pairs}.")
    } else {
        let needed = across.sets_for_wilcoxon();
        format!(
            "There are too few data sets for Wilcoxon's test: with Holm's correction for {pairs}, it needs {needed}."
        )
    }
}

fn add_diagram(document: &mut Document, study: &Study, across: &Across) {
    let rank = |&at: &usize| Some((study.classifiers[at].name.as_str(), across.block.mean_rank(at)?));
    let mut ranks: Vec<(&str, f64)> = across.block.classifiers.iter().filter_map(rank).collect();
    ranks.sort_by(|a, b| a.1.total_cmp(&b.1));
    let needed = across.critical_difference.filter(|_| across.nemenyi_can_reject());
    let bars = if needed.is_some() { " A bar joins classifiers that Nemenyi's test cannot tell apart." } else { "" };
    let caption = format!("Mean ranks by {}; 1 is best.{bars}", across.metric.label());
    let figure = figure(&["ranks", across.metric.name()], caption, rank_diagram(&ranks, needed));
    document.add(Depth::Text, Block::Figures(vec![figure]));
}
