//! The sum from left to right, without waiting for each addition.
//!
//! While a total stays between two powers of two, adding a term adds that term rounded to the total's last bit. Such
//! rounded terms sum exactly in any order. Only a term half-way between two steps depends on the total so far.

use super::simd::{self, LANES};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;

const CHUNK: usize = 8 * LANES;
/// In a shorter list, most chunks pass a power of two.
const LONG: usize = 32 * CHUNK;

/// The sum from left to right, starting at +0.
#[inline]
pub fn sum(values: &[f64]) -> f64 {
    sum_onto(0.0, values)
}

/// The sum from left to right, starting at `total`.
#[inline]
pub fn sum_onto(total: f64, values: &[f64]) -> f64 {
    if values.len() < LONG { one_by_one(total, values) } else { by_chunks(total, values) }
}

#[inline(always)]
fn one_by_one(total: f64, values: &[f64]) -> f64 {
    values.iter().fold(total, |total, value| total + value)
}

fn by_chunks(mut total: f64, values: &[f64]) -> f64 {
    let (chunks, rest) = values.as_chunks::<CHUNK>();
    // The power of two at or below the total. Nothing can be added under one that is not positive.
    let mut power = 0.0;
    simd::with_simd!(simd => for chunk in chunks {
        match rounded_sum(simd, chunk, power).map(|sum| total + sum) {
            Some(next) if next < 2.0 * power => total = next,
            _ => {
                total = one_by_one(total, chunk);
                power = f64::from_bits(total.to_bits() >> 52 << 52);
            }
        }
    });
    one_by_one(total, rest)
}

/// The sum of the terms, each rounded to the last bit of `power`, unless one is negative or half-way.
#[inline(always)]
fn rounded_sum<S: Simd>(simd: S, terms: &[f64; CHUNK], power: f64) -> Option<f64> {
    let zero = f64x8::splat(simd, 0.0);
    let (mut sums, mut least, mut furthest) = (zero, zero, zero);
    for terms in terms.as_chunks::<LANES>().0 {
        let terms = f64x8::load_array_ref(simd, terms);
        let rounded = (terms + power) - power;
        (sums, least, furthest) = (sums + rounded, least.min(terms), furthest.max((terms - rounded).abs()));
    }
    (least.simd_ge(0.0) & furthest.simd_lt(power * (f64::EPSILON / 2.0))).all_true().then(|| simd::sum(sums))
}

#[cfg(test)]
mod tests {
    use crate::numeric::Random;

    #[test]
    fn has_the_bits_of_a_plain_loop() {
        let mut random = Random::new(1);
        for case in 0..2000 {
            let (scale, few) = (2_f64.powi([-1060, -1000, 0, 0, 1012][case % 5]), [random.double(), random.double()]);
            let term = |_| match case % 7 {
                0 => random.double() - 0.001,
                1 => few[random.below(2)],
                // Short fractions are often half-way.
                2 => (random.double() * 2e13).round() / 2_f64.powi(44),
                3 if random.below(2000) == 0 => [f64::NAN, f64::INFINITY, -1e4, 1e9][random.below(4)],
                _ => random.double().powi(8),
            };
            let terms: Vec<f64> = (0..4 * case).map(term).map(|term| term * scale).collect();
            let start = [0.0, 3.0, -50.0][case % 3];
            let (ours, plain) = (super::sum_onto(start, &terms), super::one_by_one(start, &terms));
            assert!(ours.to_bits() == plain.to_bits() || ours.is_nan() && plain.is_nan(), "case {case}");
        }
    }
}
