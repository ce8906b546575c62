//! The normal equations of standardised columns, formed once and solved for any subset of them.
//!
//! Indicator columns make these equations nearly singular, so the order of every sum is that of the LAPACK
//! routines behind Weka.

use crate::data::{Column, View};
use crate::learner::{Context, LearnError, Result};
use crate::learners::functions::linear::Linear;
use crate::numeric::Moments;
use crate::numeric::lanes::{add_scaled, vectorized};
use crate::numeric::products::Bands;
use crate::numeric::simd::LANES;
use std::sync::Arc;

/// The normal equations of this many columns take half a gigabyte.
const MAX_COLUMNS: usize = 8192;
/// LAPACK factorises this many columns at a time, which sets the order of its sums.
const LAPACK_BLOCK: usize = 64;
/// A number for each of this many rows stays in the nearest cache.
const CACHED_ROWS: usize = 2048;

pub struct LeastSquares {
    attributes: Vec<usize>,
    /// The attributes' values, and last the target's. The other vectors are indexed alike.
    columns: Vec<Vec<f64>>,
    means: Vec<f64>,
    deviations: Vec<f64>,
    /// Sums of products of the scaled columns, on and above the diagonal.
    products: Vec<Vec<f64>>,
    ridge: f64,
}

pub struct Fit {
    columns: Vec<usize>,
    coefficients: Vec<f64>,
    intercept: f64,
    /// Each coefficient's magnitude, in standard deviations of the target per standard deviation of its column.
    pub sizes: Vec<f64>,
}

impl Fit {
    /// This fit's columns but one.
    pub fn without(&self, at: usize) -> Vec<usize> {
        [&self.columns[..at], &self.columns[at + 1..]].concat()
    }
}

impl LeastSquares {
    pub fn new(data: &View, attributes: &[usize], ridge: f64, context: &Context) -> Result<Self> {
        if attributes.len() > MAX_COLUMNS {
            return Err(LearnError::Failed(format!("a regression can have at most {MAX_COLUMNS} numeric columns")));
        }
        let sources = attributes.iter().map(|&attribute| &data.columns()[attribute]).chain([data.class()]);
        let read = |column: &Arc<Column>| match column.ones() {
            Some(ones) => data.ids().iter().map(|&row| f64::from(u8::from(ones.contains(row as usize)))).collect(),
            None => data.rows().read(column.numbers()).collect(),
        };
        let columns: Vec<Vec<f64>> = sources.map(read).collect();
        let (means, deviations): (Vec<f64>, Vec<f64>) =
            Moments::of(&columns, data.weights()).iter().map(|moments| (moments.mean, moments.deviation)).unzip();

        let roots: Vec<f64> = data.weights().iter().map(|weight| weight.sqrt()).collect();
        let scaled = columns.iter().enumerate().map(|(at, column)| {
            let (mean, deviation) = if at == attributes.len() { (0.0, 1.0) } else { (means[at], deviations[at]) };
            column.iter().zip(&roots).map(move |(value, root)| (value - mean) / deviation * root)
        });
        let bands = Bands::new(data.len(), scaled);
        let bands = context.map(bands.count(), |band| Ok(bands.products(band)))?;
        Ok(Self { attributes: attributes.to_vec(), columns, means, deviations, products: bands.concat(), ridge })
    }

    /// The columns that are not constant.
    pub fn varying(&self) -> Vec<usize> {
        (0..self.attributes.len()).filter(|&column| self.deviations[column] > 0.0).collect()
    }

    pub fn solve(&self, columns: Vec<usize>) -> Result<Fit> {
        let target = self.attributes.len();
        // Where rounding defeats the ridge, Weka gives up. A larger ridge does not.
        let mut ridges = std::iter::successors(Some(self.ridge), |ridge| Some((ridge * 10.0).max(1e-12))).take(16);
        let upper = ridges.find_map(|ridge| {
            vectorized(
                #[inline(always)]
                || self.cholesky(&columns, ridge),
            )
        });
        let upper = upper.ok_or_else(|| LearnError::failed("the numbers are too large for a regression"))?;

        let mut solution: Vec<f64> = columns.iter().map(|&column| self.products[column][target]).collect();
        for (j, row) in upper.iter().enumerate() {
            solution[j] /= row[j];
            let known = solution[j];
            add_scaled(&mut solution[j + 1..], -known, &row[j + 1..]);
        }
        for (j, row) in upper.iter().enumerate().rev() {
            solution[j] = (j + 1..row.len()).rev().fold(solution[j], |rest, k| rest - row[k] * solution[k]) / row[j];
        }

        let (mut intercept, mut sizes) = (self.means[target], Vec::new());
        for (coefficient, &column) in solution.iter_mut().zip(&columns) {
            *coefficient /= self.deviations[column];
            intercept -= *coefficient * self.means[column];
            sizes.push((*coefficient * self.deviations[column] / self.deviations[target]).abs());
        }
        Ok(Fit { columns, coefficients: solution, intercept, sizes })
    }

    /// The rows of U, where UᵀU is the matrix of the normal equations; `None` if there is no such U.
    #[inline(always)]
    fn cholesky(&self, columns: &[usize], ridge: f64) -> Option<Vec<Vec<f64>>> {
        let mut upper: Vec<Vec<f64>> = Vec::with_capacity(columns.len());
        for (j, &own) in columns.iter().enumerate() {
            let mut row = Vec::with_capacity(columns.len() + LANES);
            row.extend(columns.iter().map(|&other| self.products[own][other]));
            row[j] += ridge;
            let (earlier_blocks, own_block) = upper.split_at(j - j % LAPACK_BLOCK);
            let block_end = (j + 1).next_multiple_of(LAPACK_BLOCK).min(columns.len());
            for (above, span) in [(earlier_blocks, j..columns.len()), (own_block, j..block_end)] {
                // Vectors are taken whole, from padded rows, and the lanes outside the span are dropped.
                for at in span.clone().step_by(LANES) {
                    let mut sums = [0.0; LANES];
                    for above in above {
                        add_scaled(&mut sums, above[j], &above[at..at + LANES]);
                    }
                    add_scaled(&mut row[at..span.end], -1.0, &sums);
                }
            }
            if block_end < columns.len() {
                own_block.iter().for_each(|above| add_scaled(&mut row[block_end..], -above[j], &above[block_end..]));
            }
            let root = Some(row[j].sqrt()).filter(|&root| root > 0.0)?;
            row[j] = root;
            row[j + 1..block_end].iter_mut().for_each(|cell| *cell *= 1.0 / root);
            row[block_end..].iter_mut().for_each(|cell| *cell /= root);
            row.extend([0.0; LANES]);
            upper.push(row);
        }
        upper.iter_mut().for_each(|row| row.truncate(columns.len()));
        Some(upper)
    }

    /// Summed from the residuals: the normal equations would lose it to cancellation when the fit is nearly perfect.
    pub fn squared_error(&self, fit: &Fit) -> f64 {
        let targets = &self.columns[self.attributes.len()];
        let mut sums = vec![0.0; targets.len()];
        vectorized(
            #[inline(always)]
            || {
                for (sums, first) in sums.chunks_mut(CACHED_ROWS).zip((0..).step_by(CACHED_ROWS)) {
                    for (&column, &coefficient) in fit.columns.iter().zip(&fit.coefficients) {
                        add_scaled(sums, coefficient, &self.columns[column][first..]);
                    }
                }
            },
        );
        let errors = sums.iter().zip(targets).map(|(sum, target)| sum + fit.intercept - target);
        errors.fold(0.0, |total, error| total + error * error)
    }

    pub fn function(&self, fit: &Fit) -> Linear {
        let terms = fit.columns.iter().map(|&column| self.attributes[column]).zip(fit.coefficients.iter().copied());
        Linear { terms: terms.filter(|term| term.1 != 0.0).collect(), intercept: fit.intercept }
    }
}
