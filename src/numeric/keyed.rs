//! Sums by key, each in the order given.
//!
//! A sum in memory waits a dozen cycles for its last store. Where the sums are few, and so come round often, they are
//! kept in the lanes of vectors.

use super::masks::{add_where, factors};
use super::simd::{LANES, has_wide_registers, with_simd};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;

/// The most vectors that are kept in wide registers. Narrow ones pay for just one.
const FEW: usize = 4;

/// Adds each term to the sum of its key.
#[inline]
pub fn add(sums: &mut [f64], terms: impl ExactSizeIterator<Item = (usize, f64)>) {
    if sums.len() > FEW * LANES || terms.len() < 2 * LANES {
        return terms.for_each(|(key, term)| sums[key] += term);
    }
    let (mut vectors, count) = ([[0.0; LANES]; FEW], sums.len());
    vectors.as_flattened_mut()[..count].copy_from_slice(sums);
    with_simd!(simd => add_in_vectors(simd, &mut vectors[..count.div_ceil(LANES)], terms));
    sums.copy_from_slice(&vectors.as_flattened()[..count]);
}

/// As [`add`], for whole vectors of sums, and finite terms that are not negative. A sum of −0 stays so until a term
/// comes.
#[inline(always)]
pub fn add_weights<S: Simd>(simd: S, sums: &mut [[f64; LANES]], terms: impl Iterator<Item = (usize, f64)>) {
    let [only] = sums else { return add_in_vectors(simd, sums, terms) };
    let mut vector = f64x8::load_array(simd, *only);
    for (key, term) in terms {
        // A product is added sooner than a term under a mask.
        vector += factors(simd, 1 << (key % LANES)) * term;
    }
    vector.store_array(only);
}

#[inline(always)]
fn add_in_vectors<S: Simd>(simd: S, sums: &mut [[f64; LANES]], terms: impl Iterator<Item = (usize, f64)>) {
    match sums.len() {
        1 => add_in_registers::<S, 1>(simd, sums, terms),
        2 if has_wide_registers(simd) => add_in_registers::<S, 2>(simd, sums, terms),
        3..=FEW if has_wide_registers(simd) => add_in_registers::<S, FEW>(simd, sums, terms),
        _ => terms.for_each(|(key, term)| sums.as_flattened_mut()[key] += term),
    }
}

#[inline(always)]
fn add_in_registers<S: Simd, const N: usize>(
    simd: S,
    sums: &mut [[f64; LANES]],
    terms: impl Iterator<Item = (usize, f64)>,
) {
    let mut vectors = [f64x8::splat(simd, 0.0); N];
    for (vector, sums) in vectors.iter_mut().zip(&*sums) {
        *vector = f64x8::load_array_ref(simd, sums);
    }
    for (key, term) in terms {
        let masks = 1_u32.wrapping_shl(key as u32).to_le_bytes();
        for (vector, mask) in vectors.iter_mut().zip(masks) {
            add_where(vector, mask, term);
        }
    }
    for (vector, sums) in vectors.iter().zip(sums) {
        vector.store_array(sums);
    }
}

#[cfg(test)]
mod tests {
    use crate::numeric::Random;

    #[test]
    fn sums_have_the_bits_of_a_plain_loop() {
        let mut random = Random::new(1);
        for keys in 1..40 {
            let terms: Vec<_> = (0..100).map(|_| (random.below(keys), random.double())).collect();
            let (mut sums, mut expected) = (vec![0.1; keys], vec![0.1; keys]);
            terms.iter().for_each(|&(key, term)| expected[key] += term);
            super::add(&mut sums, terms.into_iter());
            assert_eq!(sums, expected);
        }
    }
}
