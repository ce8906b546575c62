//! What a plan holds, in words.

use crate::plan::{Plan, Prepared, Set};

const MAX_LABELS: usize = 20;

/// Each data set's task and classes, what reading it found, the pairs that cannot run, and the warnings.
pub fn lines(plan: &Plan) -> Vec<String> {
    let mut lines = Vec::new();
    for sizes in plan.sets.chunk_by(|a, b| a.base_name == b.base_name) {
        lines.push(summary(&sizes[0]));
        lines.extend(sizes[0].notices.iter().map(|notice| format!("  note: {notice}")));
    }
    lines.extend(obstacles(plan));
    lines.extend(plan.warnings().map(|warning| format!("warning: {warning}")));
    lines
}

/// What reading one data set found, for a command that gives no overview.
pub fn notes(set: &Set, prepared: &Prepared) -> impl Iterator<Item = String> {
    prepared.notices.iter().map(|notice| format!("note: {}: {notice}", set.base_name))
}

fn summary(set: &Set) -> String {
    let (class, attributes) = (&set.class_name, set.cells / set.row_count - 1);
    let noun = if attributes == 1 { "attribute" } else { "attributes" };
    let size = format!("{}: {} rows, {attributes} {noun}, class `{class}`", set.base_name, set.row_count);
    if set.is_regression() {
        return format!("{size}; regression");
    }
    let mut counts: Vec<_> = set.class_counts.iter().map(|(label, count)| format!("{label} {count}")).collect();
    if counts.len() > MAX_LABELS {
        let sizes = || set.class_counts.iter().map(|&(_, count)| count);
        let (fewest, most) = (sizes().min().unwrap_or(0), sizes().max().unwrap_or(0));
        counts = vec![format!("{} classes of {fewest} to {most} rows", counts.len())];
    }
    let positive = set.positive.map(|class| format!("; positive class: {}", set.class_counts[class].0));
    format!("{size}; classification: {}{}", counts.join(", "), positive.unwrap_or_default())
}

pub fn obstacles(plan: &Plan) -> impl Iterator<Item = String> {
    let obstacles = plan.pairs().zip(plan.sets.iter().flat_map(|set| &set.obstacles));
    obstacles.filter_map(|((set, one), why)| Some(format!("n/a: {} on {}: it {}", one.name(), set.name, why.as_ref()?)))
}
