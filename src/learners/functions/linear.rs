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

    /// A missing value adds nothing.
    pub fn at(&self, columns: &[Arc<Column>], row: u32) -> f64 {
        let products = self.terms.iter().map(|&(attribute, coefficient)| (columns[attribute].value(row), coefficient));
        let known = products.filter(|(value, _)| !value.is_nan());
        known.fold(0.0, |sum, (value, coefficient)| sum + coefficient * value) + self.intercept
    }

    pub fn values(&self, rows: &Rows) -> Vec<f64> {
        rows.ids().iter().map(|&row| self.at(rows.columns(), row)).collect()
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
