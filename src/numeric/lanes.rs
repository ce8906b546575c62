//! Sums of vectors whose bits are the same at any vector width.

use super::simd::{self, LANES, load, with_simd};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use std::f64::consts::SQRT_2;

/// Lets the compiler use the widest vector instructions at hand for plain loops. `kernel`, and all it calls, must
/// be `#[inline(always)]`.
#[inline]
pub fn vectorized<T>(kernel: impl FnOnce() -> T) -> T {
    with_simd!(_ => kernel())
}

/// `sums += factor · terms`.
#[inline(always)]
pub fn add_scaled(sums: &mut [f64], factor: f64, terms: &[f64]) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum += factor * term;
    }
}

/// The dot product. Its rounding is not that of a sum from left to right.
#[inline(always)]
pub fn dot<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = f64x8::splat(simd, 0.0);
    for (a, b) in a.iter().zip(b) {
        sums += load(simd, a, 0) * load(simd, b, 0);
    }
    a_rest.iter().zip(b_rest).fold(simd::sum(sums), |sum, (a, b)| sum + a * b)
}

/// ln x to within a few units in the last place, for positive normal x.
#[inline(always)]
pub fn ln<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    // ln 2 in two parts. The first has trailing zeros, so its small multiples are exact.
    const LN_2: (f64, f64) = (0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10);
    const TWO_TO_52: f64 = (1u64 << 52) as f64;
    let exponent_field = (x * SQRT_2).to_bits() >> 52;
    let twos = f64x8::from_bits(exponent_field | TWO_TO_52.to_bits()) - (TWO_TO_52 + 1023.0);
    let near_one = f64x8::from_bits(x.to_bits() - ((exponent_field - 1023) << 52));
    // ln m = 2 artanh((m - 1) / (m + 1)).
    let ratio = (near_one - 1.0) / (near_one + 1.0);
    let mut series = f64x8::splat(x.token(), 2.0 / 21.0);
    for odd in [19.0, 17.0, 15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0] {
        series = series * (ratio * ratio) + 2.0 / odd;
    }
    twos * LN_2.0 + (ratio * series + twos * LN_2.1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric;

    #[test]
    fn ln_is_close_to_the_correctly_rounded_one() {
        for x in (-7000..7000).map(|step| numeric::exp(f64::from(step) * 0.100_03)) {
            let ours = with_simd!(simd => ln(f64x8::splat(simd, x))[0]);
            assert!((ours - numeric::ln(x)).abs() <= 5e-16 * numeric::ln(x).abs(), "ln {x}");
        }
    }
}
