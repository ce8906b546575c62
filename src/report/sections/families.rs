//! Weka's families of classifiers side by side, and meta schemes against the rest.

use super::ranking::mean_scale;
use crate::analysis::{Findings, Standing, Study, distinct};
use crate::report::document::{Cell, Table};
use crate::report::wording::heading;
use crate::stats;

/// Fewer classifiers than this are easier to read in one list.
const FEWEST_CLASSIFIERS: usize = 13;

/// The families in order of first appearance; none if the classifiers are too few to group.
pub fn families(study: &Study) -> Vec<&str> {
    let families = distinct(study.classifiers.iter().map(|classifier| classifier.family.as_str()));
    if families.len() > 1 && study.classifiers.len() >= FEWEST_CLASSIFIERS { families } else { Vec::new() }
}

pub fn table(study: &Study, findings: &Findings) -> Option<Table> {
    let (families, standings, scale) = (families(study), &findings.standings, mean_scale(study, findings));
    if families.is_empty() || (findings.metric.has_units() && standings.datasets.len() > 1) {
        return None;
    }
    let row = |name: &str, belongs: &dyn Fn(&str) -> bool| {
        let is_member = |row: &&Standing| row.place.is_some() && belongs(&study.classifiers[row.classifier].family);
        let members: Vec<&Standing> = standings.rows.iter().filter(is_member).collect();
        let learns = |row: &&Standing| {
            standings.datasets.iter().any(|&at| !study.cells_of(at)[row.classifier].predicts_one_class)
        };
        let learners: Vec<&Standing> = members.iter().copied().filter(learns).collect();
        let mean = |rows: &[&Standing]| stats::mean(&rows.iter().filter_map(|row| row.mean_figure).collect::<Vec<_>>());
        Some(vec![
            name.into(),
            Cell::count(members.len()),
            scale.cell(Some(mean(&members))),
            Cell::count(learners.len()),
            scale.cell(Some(mean(&learners))),
            (&study.classifiers[members.first()?.classifier].name).into(),
        ])
    };
    let mut rows: Vec<Vec<Cell>> = families.iter().filter_map(|&name| row(name, &|family| family == name)).collect();
    if families.contains(&"meta") {
        rows.extend(row("all but meta", &|family| family != "meta"));
    }
    let header = ["Family", "Members", "Mean", "Learners", "Their mean", "Best"];
    let table = Table::new(format!("{} by family", heading(findings.metric)), header).with_rows(rows);
    Some(table.with_note("Learners are the members that predict more than one class on some data set."))
}
