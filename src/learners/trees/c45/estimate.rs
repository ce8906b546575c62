//! C4.5's pessimistic estimate of a leaf's errors: the upper end of a binomial confidence interval.

use super::Tally;
use crate::numeric::tolerant::{self, EPSILON};
use crate::numeric::{ln, simd};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use statrs::function::erf::erfc_inv;

#[derive(Clone, Copy, PartialEq)]
pub struct Estimator {
    log_confidence: f64,
    /// The standard normal quantile of 1 − confidence.
    z: f64,
}

impl Estimator {
    /// The slack by which a simpler tree may be worse and still be preferred.
    pub const SLACK: f64 = 0.1;

    pub fn new(confidence: f32) -> Self {
        // Weka subtracts in single precision. Rounding the quantile hides the platform's last bits.
        let z = -std::f64::consts::SQRT_2 * erfc_inv(2.0 * f64::from(1.0 - confidence));
        Self { log_confidence: ln(confidence.into()), z: (z * 1e12).round() / 1e12 }
    }

    /// Whether a simpler tree's estimate is good enough beside a larger one's.
    pub fn prefers(simpler: f64, larger: f64) -> bool {
        tolerant::le(simpler, larger + Self::SLACK)
    }

    pub fn errors(&self, tally: Tally) -> f64 {
        simd::with_simd!(simd => self.errors_of_each(tally.splat(simd))[0])
    }

    #[inline(always)]
    pub fn errors_of_each<S: Simd>(&self, Tally { weight, errors }: Tally<f64x8<S>>) -> f64x8<S> {
        let zero = f64x8::splat(weight.token(), 0.0);
        let added = if self.z < 0.0 { zero } else { self.added(weight.max(EPSILON), errors) };
        weight.simd_lt(EPSILON).select(zero, errors + added)
    }

    #[inline(always)]
    fn added<S: Simd>(&self, weight: f64x8<S>, errors: f64x8<S>) -> f64x8<S> {
        let one = f64x8::splat(weight.token(), 1.0);
        let (z2, inverse, at_least_one) = (self.z * self.z, one / weight, errors.max(one));
        let rate = ((at_least_one + 0.5) * inverse).min(one);
        let spread = ((rate - rate * rate + inverse * (z2 * 0.25)) * inverse).sqrt() * self.z;
        let normal = weight * (rate + inverse * (z2 * 0.5) + spread) / (inverse * z2 + 1.0) - at_least_one;
        let added = (at_least_one + 0.5).simd_ge(weight).select((weight - at_least_one).max(0.0), normal);
        // The normal approximation fails below one error, so interpolate from the exact bound for none.
        let none = weight * (one - simd::exp((inverse * self.log_confidence).max(-100.0)));
        errors.simd_lt(one).select(none + errors * (added - none), added)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::Random;

    #[test]
    fn leaves_without_errors_have_quinlans_estimates() {
        // C4.5: Programs for Machine Learning, section 4.2, gives the rates.
        for (weight, rate) in [(6.0, 0.206), (9.0, 0.143), (1.0, 0.750)] {
            assert!((Estimator::new(0.25).errors(Tally { weight, errors: 0.0 }) / weight - rate).abs() < 5e-4);
        }
    }

    /// A trial of raising stops early on the strength of this.
    #[test]
    fn more_cases_never_lower_an_estimate() {
        let mut random = Random::new(1);
        for _ in 0..100_000 {
            let estimator = Estimator::new([1e-6, 0.01, 0.25, 0.5, 0.9][random.below(5)]);
            let [weight, added] = [(); 2].map(|()| 30.0 * random.double().powi(4));
            let before = Tally { weight, errors: weight * random.double() };
            let after = Tally { weight: weight + added, errors: before.errors + added * random.double().round() };
            assert!(estimator.errors(after) > estimator.errors(before) - 2.0 * EPSILON, "{weight} {added}");
        }
    }
}
