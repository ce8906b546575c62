//! Single-precision estimates of the scaled distances from some queries to every row of a table of complete numbers.

use super::distance::Distance;
use super::index::FAN;
use super::ranges::Ranges;
use crate::data::Rows;
use crate::learner::{Context, Result};
use crate::numeric::cache::warm;
use crate::numeric::simd::{has_wide_registers, with_simd};
use fearless_simd::f32x16;
use fearless_simd::prelude::*;

/// The attributes whose terms are summed in registers, for this many queries at once.
const BLOCK: usize = 32;
const GROUP: usize = 4;

/// Only beyond these spans can scaling overflow.
const SPANS: std::ops::Range<f64> = 1e-300..1e300;

/// How a query sees an attribute: a row differs by its coordinate times `factor`, plus `offset`.
#[derive(Clone, Copy, Default)]
struct Sight {
    factor: f32,
    offset: f32,
}

pub struct Sweep {
    width: usize,
    /// The rows, padded to whole pairs of vectors.
    stride: usize,
    /// For each query.
    sums: Vec<f32>,
    /// For each attribute of a block, the rows' places in its range before the first query.
    coordinates: Vec<f32>,
    /// For each query and each attribute of a block.
    sights: Vec<[Sight; BLOCK]>,
}

impl Sweep {
    /// Completes `ranges` on its way. Each query widens them for itself and those after it; the last are returned.
    pub fn new(
        distance: &Distance,
        attributes: &[usize],
        training: &Rows,
        queries: &Rows,
        ranges: &mut Ranges,
        context: &Context,
    ) -> Result<(Self, Ranges)> {
        let stride = training.table().row_count().next_multiple_of(2 * FAN);
        let count = queries.len().next_multiple_of(GROUP);
        let [sums, coordinates] = [count, BLOCK].map(|count| vec![0.0; count * stride]);
        let sights = vec![[Sight::default(); BLOCK]; count];
        let mut sweep = Self { width: attributes.len(), stride, sums, coordinates, sights };
        let mut after = Ranges { is_nominal: vec![false; attributes.len()], ..Ranges::default() };
        for (block, own) in attributes.chunks(BLOCK).enumerate() {
            context.check()?;
            own.iter().for_each(|&attribute| warm(training.columns()[attribute].numbers()));
            ranges.complete(training, &attributes[..block * BLOCK + own.len()]);
            with_simd!(simd => {
                for (at, &attribute) in own.iter().enumerate() {
                    let (range, values) = (ranges.get(block * BLOCK + at), queries.columns()[attribute].numbers());
                    sweep.place_rows(at, training.columns()[attribute].numbers(), range);
                    let values = queries.ids().iter().map(|&row| values[row as usize]);
                    let (low, high) = sweep.place_queries(at, values, range);
                    after.lows.push(low);
                    after.highs.push(high);
                }
                match (distance.is_squared, has_wide_registers(simd)) {
                    (true, true) => sweep.add_block::<_, true, 2>(simd, own.len()),
                    (true, false) => sweep.add_block::<_, true, 1>(simd, own.len()),
                    (false, _) => sweep.add_block::<_, false, 1>(simd, own.len()),
                }
            });
        }
        Ok((sweep, after))
    }

    #[inline(always)]
    fn place_rows(&mut self, at: usize, values: &[f64], (low, high): (f64, f64)) {
        let (scale, coordinates) = (scale(high - low), &mut self.coordinates[at * self.stride..]);
        coordinates.iter_mut().zip(values).for_each(|(own, value)| *own = ((value - low) * scale) as f32);
    }

    /// Returns the range after the last.
    #[inline(always)]
    fn place_queries(&mut self, at: usize, values: impl Iterator<Item = f64>, first: (f64, f64)) -> (f64, f64) {
        let ((mut low, mut high), span) = (first, first.1 - first.0);
        let mut current = scale(span);
        for (sights, value) in self.sights.iter_mut().zip(values) {
            if value < low || value > high {
                (low, high) = (low.min(value), high.max(value));
                current = scale(high - low);
            }
            sights[at] = Sight { factor: (span * current) as f32, offset: ((first.0 - value) * current) as f32 };
        }
        (low, high)
    }

    /// `N` vectors of rows at a time.
    #[inline(always)]
    fn add_block<S: Simd, const SQUARED: bool, const N: usize>(&mut self, simd: S, attributes: usize) {
        let groups = self.sights.as_chunks::<GROUP>().0;
        for first in (0..self.stride).step_by(N * FAN) {
            for (sights, totals) in groups.iter().zip(self.sums.chunks_exact_mut(GROUP * self.stride)) {
                let mut sums = [[f32x16::splat(simd, 0.0); N]; GROUP];
                for (at, rows) in (0..attributes.min(BLOCK)).zip(self.coordinates.chunks_exact(self.stride)) {
                    let rows = rows[first..][..N * FAN].as_chunks().0;
                    for (sums, sights) in sums.iter_mut().zip(sights) {
                        for (sums, rows) in sums.iter_mut().zip(rows) {
                            let gaps = f32x16::load_array_ref(simd, rows).mul_add(sights[at].factor, sights[at].offset);
                            *sums = if SQUARED { gaps.mul_add(gaps, *sums) } else { *sums + gaps.abs() };
                        }
                    }
                }
                for (member, sums) in sums.into_iter().enumerate() {
                    for (total, sums) in totals[member * self.stride + first..].as_chunks_mut().0.iter_mut().zip(sums) {
                        (f32x16::load_array_ref(simd, total) + sums).store_array(total);
                    }
                }
            }
        }
    }

    /// By row of the table. They mean something only for rows within the ranges, and are NaN if a range is extreme.
    pub fn estimates(&self, query: usize) -> &[f32] {
        &self.sums[query * self.stride..][..self.stride]
    }

    /// Any greater estimate stands for a clearly greater distance. A term is off by up to 5ε, and each step of a sum by
    /// ε/2 of it.
    pub fn blurred(&self, estimate: f64) -> f64 {
        let steps = BLOCK + self.width.div_ceil(BLOCK);
        estimate + 2.0 * f64::from(f32::EPSILON) * (6.0 * self.width as f64 + steps as f64 * estimate)
    }
}

#[inline(always)]
fn scale(span: f64) -> f64 {
    match span {
        0.0 => 0.0,
        span if SPANS.contains(&span) => 1.0 / span,
        _ => f64::NAN,
    }
}
