//! The correlation of nominal variables: their symmetrical uncertainty.

use super::Correlation;
use crate::data::{Column, View};
use crate::learner::{LearnError, Result};
use crate::numeric::bits::retained;
use crate::numeric::{first_max, tolerant};
use crate::selection::evaluators::contingency::Contingency;
use std::sync::Arc;

/// A table of this many cells takes half a gigabyte.
const MAX_CELLS: usize = 1 << 26;

pub struct Uncertainty {
    variables: Vec<Variable>,
    keeps_missing: bool,
}

/// Rows with the commonest value need not be visited: the margins give their counts.
struct Variable {
    column: Arc<Column>,
    counts: Vec<f64>,
    commonest: u32,
    other_rows: Vec<u32>,
    other_codes: Vec<u32>,
}

impl Uncertainty {
    pub fn new(data: &View, keeps_missing: bool) -> Result<Self> {
        let mut rows = data.ids().to_vec();
        rows.sort_unstable();
        let variables: Vec<Variable> =
            data.columns().iter().chain([data.class()]).map(|column| Variable::new(column, &rows)).collect();
        let mut sizes: Vec<usize> = variables.iter().map(|variable| variable.counts.len()).collect();
        sizes.sort_unstable();
        if sizes.iter().rev().take(2).product::<usize>() > MAX_CELLS {
            return Err(LearnError::failed("two attributes have too many labels to be tabulated against each other"));
        }
        Ok(Self { variables, keeps_missing })
    }
}

impl Variable {
    fn new(column: &Arc<Column>, rows: &[u32]) -> Self {
        let codes = column.codes();
        let mut counts = vec![0u32; codes.levels as usize + 1];
        rows.iter().for_each(|&row| counts[codes.of_row[row as usize] as usize] += 1);
        let counts: Vec<f64> = counts.into_iter().map(f64::from).collect();
        let commonest = first_max(&counts) as u32;
        let other_rows = retained(rows, rows.len() - counts[commonest as usize] as usize, |row| {
            codes.of_row[row as usize] != commonest
        });
        let other_codes = other_rows.iter().map(|&row| codes.of_row[row as usize]).collect();
        Self { column: column.clone(), counts, commonest, other_rows, other_codes }
    }

    fn against(&self, other: &Self) -> Contingency {
        let (codes, width) = (&other.column.codes().of_row[..], other.counts.len());
        let mut counts = vec![0; self.counts.len() * width];
        for (&row, &own) in self.other_rows.iter().zip(&self.other_codes) {
            counts[own as usize * width + codes[row as usize] as usize] += 1;
        }
        let mut table = Contingency::of_counts(&counts, width);
        for ((counted, total), code) in table.column_sums().into_iter().zip(&other.counts).zip(0..) {
            *table.cell(self.commonest, code) = total - counted;
        }
        table
    }
}

impl Correlation for Uncertainty {
    fn between(&self, later: usize, earlier: usize) -> f64 {
        let (a, b) = (&self.variables[later], &self.variables[earlier]);
        let mut table = if a.other_rows.len() < b.other_rows.len() { a.against(b) } else { b.against(a) };
        if !self.keeps_missing && (a.column.has_missing() || b.column.has_missing()) {
            table.spread_missing();
        }
        match table.symmetrical_uncertainty() {
            // To Weka, two attributes that tell nothing about each other are fully redundant.
            value if tolerant::eq(value, 0.0) => f64::from(later + 1 < self.variables.len()),
            value => value,
        }
    }

    fn scale(&self, _: usize) -> f64 {
        1.0
    }
}
