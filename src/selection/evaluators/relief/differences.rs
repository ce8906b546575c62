//! How much two rows differ in an attribute, from 0 to 1.

use crate::data::{Column, Kind, Span, View};
use crate::numeric::simd::{LANES, add_to, load, with_simd};
use crate::numeric::tolerant;
use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask64x8};

/// Attributes whose merits are summed side by side, and the vectors that they fill.
pub const BLOCK: usize = 32;
pub const PARTS: usize = BLOCK / LANES;
/// Rows whose distances are summed together, few enough for the first-level cache.
const STRETCH: usize = 256;

/// A column by position: numbers scaled to between 0 and 1, or label positions. Zeros fill out the last vector.
pub struct Variable {
    pub values: Vec<f64>,
    /// For a nominal attribute, the difference where a value is missing.
    unknown_label: Option<f64>,
    is_complete: bool,
}

impl Variable {
    pub fn new(column: &Column, data: &View) -> Self {
        let Span { least, greatest } = Span::of(column, data.rows());
        let scaled = |value: f64| match column.kind() {
            Kind::Date => 0.0,
            Kind::Numeric if tolerant::eq(greatest, least) => value * 0.0,
            Kind::Numeric => (value - least) / (greatest - least),
            Kind::Nominal | Kind::Text => value,
        };
        let mut values = vec![0.0; data.len().next_multiple_of(LANES)];
        values.iter_mut().zip(column.values(data.ids())).for_each(|(own, value)| *own = scaled(value));
        let unknown_label = column.is_nominal().then(|| 1.0 - 1.0 / column.labels().len().max(1) as f64);
        Self { is_complete: !values.iter().any(|value| value.is_nan()), values, unknown_label }
    }

    #[inline(always)]
    fn add_differences<S: Simd>(&self, own: f64x8<S>, others: &[f64], sums: &mut [f64]) {
        let (simd, vectors) = (own.token(), sums.as_chunks_mut().0.iter_mut().zip(others.as_chunks().0));
        match self.unknown_label {
            Some(unknown) => {
                for (sums, others) in vectors {
                    add_to(sums, between_labels(own, f64x8::load_array_ref(simd, others), f64x8::splat(simd, unknown)));
                }
            }
            None if self.is_complete => {
                for (sums, others) in vectors {
                    add_to(sums, (own - f64x8::load_array_ref(simd, others)).abs());
                }
            }
            None if own[0].is_nan() => {
                for (sums, others) in vectors {
                    add_to(sums, farthest_from(f64x8::load_array_ref(simd, others)));
                }
            }
            None => {
                for (sums, others) in vectors {
                    add_to(sums, from_known(own, f64x8::load_array_ref(simd, others)));
                }
            }
        }
    }
}

#[inline(always)]
fn is_known<S: Simd>(values: f64x8<S>) -> mask64x8<S> {
    values.simd_eq(values)
}

#[inline(always)]
fn between_labels<S: Simd>(a: f64x8<S>, b: f64x8<S>, unknown: f64x8<S>) -> f64x8<S> {
    (is_known(a) & is_known(b)).select((a - b).abs().min(1.0), unknown)
}

/// A missing number is taken to be as far away as it could be.
#[inline(always)]
pub fn between_numbers<S: Simd>(a: f64x8<S>, b: f64x8<S>) -> f64x8<S> {
    is_known(a).select(from_known(a, b), farthest_from(b))
}

#[inline(always)]
fn from_known<S: Simd>(known: f64x8<S>, others: f64x8<S>) -> f64x8<S> {
    is_known(others).select((known - others).abs(), farthest_from(known))
}

#[inline(always)]
fn farthest_from<S: Simd>(values: f64x8<S>) -> f64x8<S> {
    let one = f64x8::splat(values.token(), 1.0);
    is_known(values).select(values.simd_gt(one - values).select(values, one - values), one)
}

/// Some variables by position, filled out with zeros.
pub struct Block {
    /// How many vectors the variables fill.
    pub parts: usize,
    values: Vec<[f64; BLOCK]>,
    /// NaN for a number.
    unknown_labels: [f64; BLOCK],
    are_complete_numbers: bool,
}

impl Block {
    pub fn new(variables: &[Variable], rows: usize) -> Self {
        let are_complete_numbers = variables.iter().all(|own| own.is_complete && own.unknown_label.is_none());
        let mut block = Self {
            parts: variables.len().div_ceil(LANES),
            are_complete_numbers,
            values: vec![[0.0; BLOCK]; rows],
            unknown_labels: [f64::NAN; BLOCK],
        };
        for (at, variable) in variables.iter().enumerate() {
            block.values.iter_mut().zip(&variable.values).for_each(|(row, &value)| row[at] = value);
            block.unknown_labels[at] = variable.unknown_label.unwrap_or(f64::NAN);
        }
        block
    }

    /// The differences between two positions in one vector of the variables.
    #[inline(always)]
    pub fn across<S: Simd>(&self, simd: S, [a, b]: [u32; 2], part: usize) -> f64x8<S> {
        let (a, b) =
            (load(simd, &self.values[a as usize], part * LANES), load(simd, &self.values[b as usize], part * LANES));
        if self.are_complete_numbers {
            return (a - b).abs();
        }
        let unknown = load(simd, &self.unknown_labels, part * LANES);
        is_known(unknown).select(between_labels(a, b, unknown), between_numbers(a, b))
    }
}

/// From each probe to every row, and to the zeros that follow the last.
pub fn distances(variables: &[Variable], probes: &[usize], rows: usize) -> Vec<Vec<f64>> {
    let rows = rows.next_multiple_of(LANES);
    let mut distances = vec![vec![0.0; rows]; probes.len()];
    with_simd!(simd => for start in (0..rows).step_by(STRETCH) {
        let stretch = start..rows.min(start + STRETCH);
        for variable in variables {
            for (&probe, sums) in probes.iter().zip(&mut distances) {
                let own = f64x8::splat(simd, variable.values[probe]);
                variable.add_differences(own, &variable.values[stretch.clone()], &mut sums[stretch.clone()]);
            }
        }
    });
    distances
}
