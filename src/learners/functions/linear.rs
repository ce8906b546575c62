//! A linear function of the attributes.

use crate::data::{Column, Rows};
use std::sync::Arc;

#[derive(Clone, Default)]
pub struct Linear {
    /// Attributes in ascending order, each with its coefficient.
    pub terms: Vec<(usize, f64)>,
    pub intercept: f64,
}

impl Linear {
    pub fn constant(intercept: f64) -> Self {
        Self { terms: Vec::new(), intercept }
    }

    /// Takes one coefficient for each attribute, and leaves out the zeros.
    pub fn dense(coefficients: impl IntoIterator<Item = f64>, intercept: f64) -> Self {
        Self { terms: coefficients.into_iter().enumerate().filter(|term| term.1 != 0.0).collect(), intercept }
    }

    /// For each row. A missing value adds nothing.
    pub fn values(&self, rows: &Rows) -> Vec<f64> {
        let mut sums = vec![0.0; rows.len()];
        for &(attribute, coefficient) in &self.terms {
            for (sum, value) in sums.iter_mut().zip(rows.columns()[attribute].values(rows.ids())) {
                *sum += if value.is_nan() { 0.0 } else { coefficient * value };
            }
        }
        sums.into_iter().map(|sum| sum + self.intercept).collect()
    }

    /// An equation with one term a line.
    pub fn equation(&self, left_side: &str, names: &[impl AsRef<str>]) -> String {
        let signed = |number: f64| format!("  {} {}", if number < 0.0 { '-' } else { '+' }, rounded(number.abs()));
        let term =
            |&(attribute, factor): &(usize, f64)| format!("{} * {}\n", signed(factor), names[attribute].as_ref());
        format!("{left_side} =\n{}{}\n", self.terms.iter().map(term).collect::<String>(), signed(self.intercept))
    }
}

pub fn attribute_names(columns: &[Arc<Column>]) -> Vec<String> {
    columns.iter().map(|column| column.name().to_owned()).collect()
}

/// To six significant digits.
pub fn rounded(number: f64) -> String {
    let rounded: f64 = format!("{number:.5e}").parse().unwrap_or(number);
    if rounded == 0.0 || (1e-5..1e12).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:e}") }
}
