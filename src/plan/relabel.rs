//! Renaming and merging class labels.

use crate::data::Column;
use crate::manifest::{Place, Problem, did_you_mean};
use std::collections::BTreeMap;

/// The class under its new labels, which come in the order of the old. A label that no rule matches stays.
pub fn relabel(class: &Column, rules: &BTreeMap<String, String>, place: &Place) -> Result<Column, Vec<Problem>> {
    let old = class.labels();
    let unmatched = rules.keys().filter(|rule| *rule != "*" && !old.iter().any(|label| matches(rule, label)));
    let problem = |rule: &String| {
        let problem = place.at(rule).problem(format!("the class `{}` has no label `{rule}`", class.name()));
        problem.hint(did_you_mean(rule, old.iter().map(String::as_str)))
    };
    let problems: Vec<_> = unmatched.map(problem).collect();
    if !problems.is_empty() {
        return Err(problems);
    }
    let mut labels: Vec<String> = Vec::new();
    let mut positions = BTreeMap::new();
    let mut new_code = |label| {
        let longest = || rules.iter().filter(|(rule, _)| matches(rule, label)).max_by_key(|(rule, _)| rule.len());
        let new: &str = rules.get(label).or_else(|| longest().map(|(_, new)| new)).map_or(label, String::as_str);
        *positions.entry(new).or_insert_with(|| {
            labels.push(new.to_owned());
            labels.len() as u32 - 1
        })
    };
    let codes: Vec<u32> = old.iter().map(|label| new_code(label.as_str())).chain([u32::MAX]).collect();
    Ok(Column::nominal(class.name(), labels, class.codes().of_row.iter().map(|&code| codes[code as usize]).collect()))
}

/// Only `*` is special.
fn matches(rule: &str, label: &str) -> bool {
    let pattern = rule.split('*').map(glob::Pattern::escape).collect::<Vec<_>>().join("*");
    rule == label || (rule.contains('*') && glob::Pattern::new(&pattern).is_ok_and(|pattern| pattern.matches(label)))
}
