//! The correlation of nominal variables: their symmetrical uncertainty.

use super::Correlation;
use crate::data::{Column, View};
use crate::learner::{LearnError, Result};
use crate::numeric::bits::{Bits, retained};
use crate::numeric::lanes::vectorized;
use crate::numeric::{first_max, tolerant};
use crate::selection::evaluators::contingency::Contingency;
use std::sync::{Arc, OnceLock};

/// A table of this many cells takes half a gigabyte.
const MAX_CELLS: usize = 1 << 26;

/// Two sets of this many positions are intersected in the time of one visit to a row.
const POSITIONS_PER_VISIT: usize = 200;
/// Starting an intersection costs as much as this many positions.
const SET_OVERHEAD: usize = 2000;

pub struct Uncertainty {
    /// In ascending order.
    rows: Vec<u32>,
    variables: Vec<Variable>,
    keeps_missing: bool,
}

/// Rows with the commonest value need not be visited: the margins give their counts.
struct Variable {
    column: Arc<Column>,
    counts: Vec<f64>,
    commonest: u32,
    /// The other values that occur.
    rarer: Vec<u32>,
    /// The rows with those values, and their codes.
    listed: OnceLock<(Vec<u32>, Vec<u32>)>,
    /// The positions with each of those values.
    sets: OnceLock<Vec<Bits>>,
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
        Ok(Self { rows, variables, keeps_missing })
    }
}

impl Variable {
    fn new(column: &Arc<Column>, rows: &[u32]) -> Self {
        let codes = column.codes();
        let mut counts = vec![0u32; codes.levels as usize + 1];
        rows.iter().for_each(|&row| counts[codes.of_row[row as usize] as usize] += 1);
        let counts: Vec<f64> = counts.into_iter().map(f64::from).collect();
        let commonest = first_max(&counts) as u32;
        let rarer = (0..=codes.levels).filter(|&code| code != commonest && counts[code as usize] > 0.0).collect();
        Self { column: column.clone(), counts, commonest, rarer, listed: OnceLock::new(), sets: OnceLock::new() }
    }

    fn commonest_count(&self) -> usize {
        self.counts[self.commonest as usize] as usize
    }

    fn listed(&self, rows: &[u32]) -> &(Vec<u32>, Vec<u32>) {
        self.listed.get_or_init(|| {
            let code = |row: u32| self.column.codes().of_row[row as usize];
            let listed = retained(rows, rows.len() - self.commonest_count(), |row| code(row) != self.commonest);
            let codes = listed.iter().map(|&row| code(row)).collect();
            (listed, codes)
        })
    }

    fn sets(&self, rows: &[u32]) -> &[Bits] {
        self.sets.get_or_init(|| {
            let of_row = &self.column.codes().of_row;
            let codes: Vec<u32> = rows.iter().map(|&row| of_row[row as usize]).collect();
            let set = |&value: &u32| {
                vectorized(
                    #[inline(always)]
                    || Bits::matching(&codes, |&code| code == value),
                )
            };
            self.rarer.iter().map(set).collect()
        })
    }

    fn against(&self, other: &Self, rows: &[u32]) -> Contingency {
        let (codes, width) = (&other.column.codes().of_row[..], other.counts.len());
        let mut counts = vec![0; self.counts.len() * width];
        let (pairs, visits) = (self.rarer.len() * other.rarer.len(), rows.len() - self.commonest_count());
        if pairs * (rows.len() + SET_OVERHEAD) < POSITIONS_PER_VISIT * visits {
            for (&own, set) in self.rarer.iter().zip(self.sets(rows)) {
                let cells = &mut counts[own as usize * width..][..width];
                for (&code, other) in other.rarer.iter().zip(other.sets(rows)) {
                    cells[code as usize] = vectorized(
                        #[inline(always)]
                        || set.count_shared(other),
                    ) as u32;
                }
                cells[other.commonest as usize] = self.counts[own as usize] as u32 - cells.iter().sum::<u32>();
            }
        } else {
            let (listed, own_codes) = self.listed(rows);
            for (&row, &own) in listed.iter().zip(own_codes) {
                counts[own as usize * width + codes[row as usize] as usize] += 1;
            }
        }
        let mut table = Contingency::of_counts(&counts, width);
        for (code, total) in other.counts.iter().enumerate() {
            *table.cell(self.commonest, code as u32) = total - table.column_sum(code);
        }
        table
    }
}

impl Correlation for Uncertainty {
    fn between(&self, later: usize, earlier: usize) -> f64 {
        let (a, b) = (&self.variables[later], &self.variables[earlier]);
        let spreads_missing = !self.keeps_missing && (a.column.has_missing() || b.column.has_missing());
        let uncertainty = || {
            let (listed, other) = if a.commonest_count() > b.commonest_count() { (a, b) } else { (b, a) };
            let mut table = listed.against(other, &self.rows);
            if spreads_missing {
                table.spread_missing();
            }
            table.symmetrical_uncertainty()
        };
        // Discretising leaves most attributes of a wide table with one value, which tells nothing.
        let has_constant = !spreads_missing && (a.rarer.is_empty() || b.rarer.is_empty());
        match if has_constant { 0.0 } else { uncertainty() } {
            // To Weka, two attributes that tell nothing about each other are fully redundant.
            value if tolerant::eq(value, 0.0) => f64::from(later + 1 < self.variables.len()),
            value => value,
        }
    }

    fn scale(&self, _: usize) -> f64 {
        1.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::Random;

    #[test]
    fn tables_count_each_pair_of_values() {
        let mut random = Random::new(1);
        for (labels, other_labels) in [(1, 1), (2, 3), (5, 4), (3, 60), (40, 40)] {
            let mut column = |labels: usize| {
                let names: Vec<String> = (0..labels).map(|label| label.to_string()).collect();
                Arc::new(Column::nominal("x", names, (0..3000).map(|_| random.below(labels + 1) as u32).collect()))
            };
            let (a, b) = (column(labels), column(other_labels));
            let rows: Vec<u32> = (0..2500).map(|_| random.below(3000) as u32).collect();
            let mut table = Variable::new(&a, &rows).against(&Variable::new(&b, &rows), &rows);
            for &row in &rows {
                *table.cell(a.codes().of_row[row as usize], b.codes().of_row[row as usize]) -= 1.0;
            }
            assert!((0..=labels as u32).all(|a| (0..=other_labels as u32).all(|b| *table.cell(a, b) == 0.0)));
        }
    }
}
