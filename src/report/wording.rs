//! Numbers and names as people read them.

use super::Cell;
use crate::analysis::{DatasetInfo, Study, Verdict};
use crate::evaluation::Metric;

/// Stands where there is no value.
pub const DASH: &str = "–";

/// With a typeset minus, and none before a zero.
pub fn fixed(value: f64, decimals: usize) -> String {
    let text = if value.abs() < 1e12 { format!("{:.decimals$}", value.abs()) } else { format!("{:.3e}", value.abs()) };
    match value {
        _ if value.is_nan() => DASH.to_owned(),
        ..0.0 if text.contains(|digit| !matches!(digit, '0' | '.')) => format!("−{text}"),
        _ => text,
    }
}

pub fn fixed_cell(value: Option<f64>, decimals: usize) -> Cell {
    value.map_or(DASH.into(), |value| Cell::number(value, fixed(value, decimals)))
}

pub fn p_value(p: f64) -> Cell {
    Cell::number(p, if p < 0.0005 { "<0.001".to_owned() } else { fixed(p, 3) })
}

/// How one metric's values are written.
#[derive(Clone, Copy)]
pub struct Scale {
    pub metric: Metric,
    decimals: usize,
}

impl Scale {
    /// Enough decimals for these values, on these data sets.
    pub fn new<'a>(metric: Metric, values: &[Option<f64>], mut sets: impl Iterator<Item = &'a DatasetInfo>) -> Self {
        let smallest = values.iter().flatten().copied().filter(|&value| value > 0.0).fold(f64::INFINITY, f64::min);
        let four_digits =
            || [1e3, 1e2, 10.0, 1.0, 0.1, 1e-3, 1e-4, 1e-5].iter().filter(|&&step| smallest < step).count();
        let decimals = match metric {
            // Under heavy imbalance, all differences are in the later decimals.
            Metric::Accuracy | Metric::Specificity if sets.any(|set| set.majority_share() > 0.99) => 4,
            _ if metric.is_percent() => 2,
            _ if metric.has_units() && smallest.is_finite() => four_digits(),
            _ => 3,
        };
        Self { metric, decimals }
    }

    pub fn factor(self) -> f64 {
        if self.metric.is_percent() { 100.0 } else { 1.0 }
    }

    pub fn text(self, value: f64) -> String {
        fixed(value * self.factor(), self.decimals)
    }

    /// For a sentence: with the percent sign, if any.
    pub fn phrase(self, value: f64) -> String {
        self.text(value) + if self.metric.is_percent() { "%" } else { "" }
    }

    pub fn cell(self, value: Option<f64>) -> Cell {
        fixed_cell(value.filter(|value| !value.is_nan()).map(|value| value * self.factor()), self.decimals)
    }
}

/// A column's or an axis's title.
pub fn heading(metric: Metric) -> String {
    capitalised(metric.label()) + if metric.is_percent() { " %" } else { "" }
}

pub fn capitalised(text: &str) -> String {
    text.chars().take(1).flat_map(char::to_uppercase).chain(text.chars().skip(1)).collect()
}

pub fn counted(count: impl std::fmt::Display, noun: &str) -> String {
    let count = count.to_string();
    let ending = match noun {
        _ if count == "1" => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{count} {noun}{ending}")
}

/// "a, b and c", or the first few and how many more.
pub fn listed<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    const MOST: usize = 6;
    let mut items: Vec<String> = items.into_iter().map(|item| item.as_ref().to_owned()).collect();
    if items.len() > MOST {
        let rest = items.split_off(MOST - 2).len();
        items.push(format!("{rest} more"));
    }
    match items.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}

pub fn classifier_names(study: &Study, classifiers: impl IntoIterator<Item = usize>) -> String {
    listed(classifiers.into_iter().map(|at| &study.classifiers[at].name))
}

/// Weka's marks, except that `v` always means better.
pub fn mark(verdict: Option<Verdict>) -> &'static str {
    match verdict {
        Some(Verdict::Win) => "v",
        Some(Verdict::Loss) => "*",
        _ => "",
    }
}

pub fn marks_note(study: &Study) -> String {
    format!("v, *: significantly better, worse than {}.", study.classifiers[study.settings.baseline].name)
}
