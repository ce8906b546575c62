//! Leaving out, renaming and merging class labels.

use crate::data::Column;
use crate::manifest::{DatasetEntry, OneOrMany, Place, Problem, did_you_mean};
use std::collections::BTreeMap;

/// The class under its new labels, which come in the order of the old, and the rows that are not excluded. A label
/// that no rule matches stays.
pub fn relabel(class: &Column, entry: &DatasetEntry, place: &Place, problems: &mut Vec<Problem>) -> (Column, Vec<u32>) {
    let (old, excluded, rules) =
        (class.labels(), OneOrMany::items(&entry.exclude), entry.relabel.clone().unwrap_or_default());
    let places = excluded.iter().map(|rule| (rule, place.at("exclude")));
    let places = places.chain(rules.keys().map(|rule| (rule, place.at("relabel").at(rule))));
    let problem = |(rule, place): (&String, Place)| {
        let problem = place.problem(format!("the class `{}` has no label `{rule}`", class.name())).item(rule);
        problem.hint(did_you_mean(rule, old.iter().map(String::as_str)))
    };
    let unmatched = places.filter(|(rule, _)| !old.iter().any(|label| matches(rule, label)));
    problems.extend(unmatched.map(problem));
    let (mut labels, mut positions) = (Vec::new(), BTreeMap::new());
    let mut new_code = |label: &String| {
        let longest = || rules.iter().filter(|(rule, _)| matches(rule, label)).max_by_key(|(rule, _)| rule.len());
        let new = rules.get(label).or_else(|| longest().map(|(_, new)| new)).unwrap_or(label);
        *positions.entry(new.clone()).or_insert_with(|| {
            labels.push(new.clone());
            labels.len() as u32 - 1
        })
    };
    let codes: Vec<_> =
        old.iter().map(|label| (!excluded.iter().any(|rule| matches(rule, label))).then(|| new_code(label))).collect();
    let rows = 0..class.row_count() as u32;
    let new = rows.clone().map(|row| class.code(row).and_then(|code| codes[code]).unwrap_or(u32::MAX)).collect();
    let kept = rows.filter(|&row| class.code(row).is_none_or(|code| codes[code].is_some())).collect();
    (Column::nominal(class.name(), labels, new), kept)
}

/// Only `*` is special.
fn matches(rule: &str, label: &str) -> bool {
    let pattern = || glob::Pattern::new(&rule.split('*').map(glob::Pattern::escape).collect::<Vec<_>>().join("*"));
    rule == label || (rule.contains('*') && pattern().is_ok_and(|pattern| pattern.matches(label)))
}
