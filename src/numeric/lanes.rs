//! Arithmetic without branches or machine-width sums, which the compiler turns into vector instructions. Its bits
//! are the same at any vector width.

use super::simd::level;
use std::f64::consts::{LOG2_E, SQRT_2};

/// Independent partial sums in [`dot`]. Vectors that it takes are padded with zeros to a multiple of this.
pub const LANES: usize = 8;

/// Runs `kernel` with the widest vector instructions at hand. It, and all it calls, must be `#[inline(always)]`.
#[inline]
pub fn vectorized<T>(kernel: impl FnOnce() -> T) -> T {
    fearless_simd::dispatch!(level(), _ => kernel())
}

/// The dot product of two padded vectors. Its rounding is not that of a sum from left to right.
#[inline(always)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let mut sums = [0.0; LANES];
    for (a, b) in a.as_chunks::<LANES>().0.iter().zip(b.as_chunks::<LANES>().0) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    total(sums)
}

#[inline(always)]
pub fn total([a, b, c, d, e, f, g, h]: [f64; LANES]) -> f64 {
    ((a + e) + (c + g)) + ((b + f) + (d + h))
}

/// `sums += factor · terms`.
#[inline(always)]
pub fn add_scaled(sums: &mut [f64], factor: f64, terms: &[f64]) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum += factor * term;
    }
}

/// ln 2 in two parts. The first has trailing zeros, so its small multiples are exact.
const LN_2_HIGH: f64 = 0.693_147_180_369_123_8;
const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
/// Adding this rounds to a whole number, and leaves that number in the low bits.
const ROUNDER: f64 = (3u64 << 51) as f64;

/// e^x to within two units in the last place, with x held between -708 and 709.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    const TAYLOR: [f64; 14] = {
        let (mut terms, mut power) = ([1.0; 14], 1);
        while power < 14 {
            terms[13 - power] = terms[14 - power] / power as f64;
            power += 1;
        }
        terms
    };
    let x = x.clamp(-708.0, 709.0);
    let shifted = x * LOG2_E + ROUNDER;
    let twos = shifted - ROUNDER;
    let rest = (x - twos * LN_2_HIGH) - twos * LN_2_LOW;
    horner(rest, TAYLOR) * f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52)
}

/// ln x to within a few units in the last place, for positive normal x.
#[inline(always)]
pub fn ln(x: f64) -> f64 {
    const ARTANH: [f64; 11] = {
        let (mut terms, mut power) = ([0.0; 11], 0);
        while power < 11 {
            terms[10 - power] = 2.0 / (2 * power + 1) as f64;
            power += 1;
        }
        terms
    };
    let biased_twos = (x * SQRT_2).to_bits() >> 52;
    let twos = f64::from_bits(ROUNDER.to_bits() | biased_twos) - (ROUNDER + 1023.0);
    let near_one = f64::from_bits(x.to_bits().wrapping_sub(biased_twos.wrapping_sub(1023) << 52));
    let ratio = (near_one - 1.0) / (near_one + 1.0);
    twos * LN_2_HIGH + (ratio * horner(ratio * ratio, ARTANH) + twos * LN_2_LOW)
}

#[inline(always)]
fn horner<const N: usize>(x: f64, coefficients: [f64; N]) -> f64 {
    let mut value = coefficients[0];
    for coefficient in &coefficients[1..] {
        value = value * x + coefficient;
    }
    value
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_and_ln_are_close_to_the_correctly_rounded_ones() {
        for x in (-7000..7000).map(|step| f64::from(step) * 0.100_03) {
            let power = crate::numeric::exp(x);
            assert!((exp(x) / power - 1.0).abs() < 5e-16, "exp {x}");
            assert!((ln(power) - crate::numeric::ln(power)).abs() <= 5e-16 * x.abs(), "ln {power}");
        }
    }
}
