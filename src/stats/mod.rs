//! Statistical tests on plain numbers.

mod across;
mod distributions;
mod paired;

pub use across::{Friedman, Wilcoxon, critical_difference, ranks};
pub use distributions::t_quantile;
pub use paired::{PairedT, mcnemar};

use crate::numeric::sum;

/// NaN if there are no values.
pub fn mean(values: &[f64]) -> f64 {
    // Equal values must give exactly that value, and so a variance of exactly 0.
    match values {
        [first, rest @ ..] if rest.iter().all(|value| value == first) => *first,
        _ => sum(values) / values.len() as f64,
    }
}

/// The sample variance; NaN for fewer than two values.
pub fn variance(values: &[f64]) -> f64 {
    let mean = mean(values);
    let squares = values.iter().fold(0.0, |total, value| total + (value - mean) * (value - mean));
    if values.len() < 2 { f64::NAN } else { squares / (values.len() - 1) as f64 }
}

/// The quantile of sorted values, by linear interpolation.
pub fn quantile(sorted: &[f64], share: f64) -> f64 {
    let position = share * (sorted.len() - 1) as f64;
    let below = sorted[position as usize];
    below + position.fract() * (sorted[position.ceil() as usize] - below)
}

/// Holm's step-down adjustment of a family of p-values.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let (mut adjusted, mut highest) = (vec![0.0; order.len()], 0.0_f64);
    for (step, &at) in order.iter().enumerate() {
        highest = highest.max(p_values[at] * (order.len() - step) as f64).min(1.0);
        adjusted[at] = highest;
    }
    adjusted
}

/// `a - b`, or 0 where they differ by no more than the rounding of a sum.
pub fn difference(a: f64, b: f64) -> f64 {
    if (a - b).abs() <= 1e-13 * a.abs().max(b.abs()) { 0.0 } else { a - b }
}

/// Eleven significant digits. The last bits depend on the platform's `ln` and `exp`.
fn settled(value: f64) -> f64 {
    format!("{value:.10e}").parse().unwrap_or(value)
}

#[cfg(test)]
mod tests;
