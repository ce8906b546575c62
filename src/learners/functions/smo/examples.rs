//! The training rows, in the form that makes their dot products cheapest. Every product is summed from left to right.

use crate::data::View;
use crate::learner::{Context, Result};
use crate::learners::functions::matrix::{BLOCK, Matrix, Panel, Sparse};
use crate::numeric::are_zeros_and_ones;
use crate::numeric::bits::Bits;
use crate::numeric::lanes::{add_scaled, vectorized};
use crate::numeric::products::Bands;

/// Shorter rows are quick to multiply as needed.
const FEWEST_TERMS: usize = 256;
/// Where classes lie far apart few products are needed. All those of this many rows still cost little more than one
/// machine does then.
const MOST_ROWS: usize = 1000;
const SAMPLED_ROWS: usize = 5;

/// Rows that are long for their number. Most of them tend to become support vectors, so every two are multiplied once,
/// for all pairs of classes.
pub struct LongRows {
    rows: Matrix,
    width: usize,
    /// Filled in from the diagonal on.
    products: Vec<Vec<f64>>,
}

impl LongRows {
    /// None if the rows are too many, too short, or mostly zeros.
    pub fn of(data: &View, context: &Context) -> Result<Option<Self>> {
        let (rows, count, width) = (data.rows(), data.len(), data.columns().len());
        let (fewest, machines_per_row) = (FEWEST_TERMS.max(count / 2).max(width / 8), data.class_count().max(1) - 1);
        let terms = |row: &u32| rows.columns().iter().filter(|column| column.value(*row) != 0.0).count();
        let sample = rows.ids().iter().step_by(count / SAMPLED_ROWS + 1);
        if count > MOST_ROWS * machines_per_row || width < fewest || sample.map(terms).any(|terms| terms < fewest) {
            return Ok(None);
        }
        let rows = Matrix::of(rows);
        let each = || (0..count).map(|position| &rows.row(position)[..width]);
        let products = if each().all(are_zeros_and_ones) {
            let ones: Vec<Bits> = each().map(|row| Bits::matching(row, |&value| value == 1.0)).collect();
            context.map(count, |position| Ok(shared_ones(&ones, position)))?
        } else {
            let bands = Bands::new(width, each().map(|row| row.iter().copied()));
            context.map(bands.count(), |band| Ok(bands.products(band)))?.into_iter().flatten().collect()
        };
        Ok(Some(Self { rows, width, products }))
    }

    fn row(&self, position: u32) -> &[f64] {
        &self.rows.row(position as usize)[..self.width]
    }

    #[inline(always)]
    fn product(&self, a: u32, b: u32) -> f64 {
        self.products[a.min(b) as usize][a.max(b) as usize]
    }
}

/// One row of the products of indicators, which are counts in any order.
fn shared_ones(ones: &[Bits], position: usize) -> Vec<f64> {
    let mut products = vec![0.0; ones.len()];
    vectorized(
        #[inline(always)]
        || {
            for (product, other) in products.iter_mut().zip(ones).skip(position) {
                *product = ones[position].count_shared(other) as f64;
            }
        },
    );
    products
}

/// One machine's rows.
pub enum Examples<'a> {
    /// They are also in a panel, for products with a block at a time.
    Listed {
        vectors: Vec<&'a Sparse>,
        panel: Panel,
    },
    Long {
        all: &'a LongRows,
        positions: &'a [u32],
    },
}

impl<'a> Examples<'a> {
    pub fn listed(all: &'a [Sparse], positions: &[u32], width: usize) -> Self {
        let vectors: Vec<&Sparse> = positions.iter().map(|&position| &all[position as usize]).collect();
        Self::Listed { panel: Panel::of_vectors(&vectors, width), vectors }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Listed { vectors, .. } => vectors.len(),
            Self::Long { positions, .. } => positions.len(),
        }
    }

    pub fn width(&self) -> usize {
        match self {
            Self::Listed { panel, .. } => panel.width(),
            Self::Long { all, .. } => all.width,
        }
    }

    /// A row's product with itself.
    #[inline(always)]
    pub fn squares(&self, row: usize) -> f64 {
        match self {
            Self::Listed { vectors, .. } => vectors[row].squares,
            Self::Long { .. } => self.product(row, row),
        }
    }

    #[inline(always)]
    pub fn product(&self, first: usize, second: usize) -> f64 {
        match self {
            Self::Listed { vectors, panel } => {
                let block = panel.block(first / BLOCK);
                vectors[second].terms().fold(0.0, |sum, (column, value)| sum + block[column][first % BLOCK] * value)
            }
            Self::Long { all, positions } => all.product(positions[first], positions[second]),
        }
    }

    /// The panel, if weighing a whole block of it is likely to beat weighing so many rows like this one.
    #[inline(always)]
    pub fn panel_for(&self, row: usize, count: usize) -> Option<&Panel> {
        match self {
            Self::Listed { vectors, panel } if 2 * count.min(BLOCK) * vectors[row].len() > panel.width() => Some(panel),
            _ => None,
        }
    }

    /// A row's product with a number for each attribute.
    #[inline(always)]
    pub fn weighed(&self, row: usize, weights: &[f64]) -> f64 {
        match self {
            Self::Listed { vectors, .. } => {
                vectors[row].terms().fold(0.0, |sum, (column, value)| sum + value * weights[column])
            }
            Self::Long { all, positions } => {
                all.row(positions[row]).iter().zip(weights).fold(0.0, |sum, (value, weight)| sum + value * weight)
            }
        }
    }

    /// `weights += factor · row`.
    #[inline(always)]
    pub fn add_to(&self, weights: &mut [f64], factor: f64, row: usize) {
        match self {
            Self::Listed { vectors, .. } => vectors[row].add_to(weights, factor),
            Self::Long { all, positions } => add_scaled(weights, factor, all.row(positions[row])),
        }
    }
}
