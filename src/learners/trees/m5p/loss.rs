//! Quick estimates of a split's *loss*: the sum over its sides of the rows times the fifth root of the variance.

use crate::numeric::tolerant::EPSILON;
use fearless_simd::f64x8;
use fearless_simd::prelude::*;

/// A bound on the relative error of [`fifth_roots`], with room for the rounding of a gain.
const ROOT_ERROR: f64 = 1e-7;

/// Turns estimated losses at one node into bounds of gains.
#[derive(Clone, Copy)]
pub struct Screen {
    count: f64,
    impurity: f64,
}

impl Screen {
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, count: usize, variance: f64) -> Self {
        Self { count: count as f64, impurity: fifth_roots(f64x8::splat(simd, variance))[0] }
    }

    /// No split whose estimated loss is greater can replace one of this gain.
    #[inline(always)]
    pub fn limit_for(self, to_beat: f64) -> f64 {
        (self.impurity * (1.0 + ROOT_ERROR) - (to_beat + EPSILON)) * self.count / (1.0 - ROOT_ERROR)
    }

    /// No split whose estimated loss is greater is as good as one of this estimate.
    #[inline(always)]
    pub fn limit_near(self, loss: f64) -> f64 {
        loss + 2.0 * ROOT_ERROR * (self.impurity * self.count + loss)
    }
}

/// The variance of one side of a split, rounded as Weka rounds it.
#[inline(always)]
pub fn side_variances<S: Simd>(counts: f64x8<S>, sums: f64x8<S>, squares: f64x8<S>) -> f64x8<S> {
    ((counts * squares - sums * sums) / (counts * counts)).abs()
}

/// For the rows and the variances of both sides.
#[inline(always)]
pub fn losses<S: Simd>(counts: [f64x8<S>; 2], variances: [f64x8<S>; 2]) -> f64x8<S> {
    counts[0] * fifth_roots(variances[0]) + counts[1] * fifth_roots(variances[1])
}

/// Newton's method for the inverse root, from a guess that divides the exponent by -5.
#[inline(always)]
fn fifth_roots<S: Simd>(values: f64x8<S>) -> f64x8<S> {
    const TINY: f64 = 1e-300;
    const GUESS_AT_ZERO: u64 = 1.0_f64.to_bits() / 5 * 6 - (1 << 52) / 17;
    let values = values.simd_lt(TINY).select(f64x8::splat(values.token(), TINY), values);
    let mut fifth = (values.to_bits() >> 3) + (values.to_bits() >> 4);
    for shift in [4, 8, 16] {
        fifth = fifth + (fifth >> shift);
    }
    let mut inverse = f64x8::from_bits(!fifth + GUESS_AT_ZERO);
    for _ in 0..3 {
        let square = inverse * inverse;
        inverse *= (values * -0.2 * inverse) * (square * square) + 1.2;
    }
    let square = inverse * inverse;
    values * (square * square)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::simd::with_simd;

    #[test]
    fn quick_roots_are_within_their_bound() {
        for value in (-68_000..70_000).map(|step| (f64::from(step) * 0.010_03).exp()) {
            let root = with_simd!(simd => fifth_roots(f64x8::splat(simd, value))[0]);
            assert!((root / value.powf(0.2) - 1.0).abs() < ROOT_ERROR / 2.0, "{value}");
        }
    }
}
