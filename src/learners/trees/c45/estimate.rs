//! C4.5's pessimistic estimate of a leaf's errors: the upper end of a binomial confidence interval.

use super::Tally;
use crate::numeric::java_exp::java_exp;
use crate::numeric::tolerant::{self, EPSILON};
use crate::numeric::{ln, simd};
use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask64x8};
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
        let none = weight * (one - java_exp((inverse * self.log_confidence).max(-100.0)));
        errors.simd_lt(one).select(none + errors * (added - none), added)
    }
}

/// Foresees that pruning will make a node a leaf, whatever grows below it.
#[derive(Clone, Copy)]
pub struct Foresight {
    least_weight: f64,
    /// The estimate for a leaf of the least weight with no errors, and its limit for a heavy one.
    lightest_leaf: f64,
    heaviest_leaf: f64,
    /// The least that a weight of up to 1 costs, as errors in such a leaf or in a leaf of its own.
    per_stray: f64,
}

impl Foresight {
    pub fn new(estimator: Estimator, least_weight: f64) -> Self {
        let cost = |weight: f64, errors: f64| estimator.errors(Tally { weight, errors });
        let lightest_leaf = cost(least_weight, 0.0);
        Self {
            least_weight,
            lightest_leaf,
            heaviest_leaf: if estimator.z < 0.0 { 0.0 } else { -estimator.log_confidence },
            per_stray: cost(1.0, 0.0).min(cost(least_weight, 1.0) - lightest_leaf),
        }
    }

    /// A test gives two branches the least weight, and the estimate for no errors is concave in the weight. So no
    /// subtree costs less than one such leaf and one with the rest. Errors too few to fill such a leaf add to that:
    /// they stay errors, make errors of the cases beside them, or have further leaves.
    #[inline(always)]
    pub fn will_prune<S: Simd>(&self, Tally { weight, errors }: Tally<f64x8<S>>, as_leaf: f64x8<S>) -> mask64x8<S> {
        let strays = errors.min(-errors + self.least_weight).min(1.0).max(0.0);
        // The second leaf's estimate is w(1 − e^(−h/w)), which is above h − h²/2w.
        let (rest, h) = (weight - errors - self.least_weight, self.heaviest_leaf);
        let allowed = strays * self.per_stray - as_leaf + (self.lightest_leaf + h + Estimator::SLACK - 1e-3);
        (allowed * rest).simd_gt(h * h / 2.0) & rest.simd_gt(0.0)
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

    #[test]
    fn a_node_that_is_foreseen_to_be_pruned_has_no_better_partition() {
        let (mut random, mut foreseen) = (Random::new(1), 0);
        for _ in 0..100_000 {
            let estimator = Estimator::new([1e-6, 0.01, 0.25, 0.5, 0.9][random.below(5)]);
            let (least, count) = (random.below(6) as f64, 2 + random.below(3));
            // Each leaf's weight, and that of one of two classes.
            let leaf = |place: usize| {
                let weight = if place < 2 { least } else { 0.0 } + 30.0 * random.double().powi(6);
                (weight, weight.min(3.0 * random.double().powi(3)))
            };
            let leaves: Vec<(f64, f64)> = (0..count).map(leaf).collect();
            let tally = |(weight, own): (f64, f64)| Tally { weight, errors: own.min(weight - own) };
            let node = tally(leaves.iter().fold((0.0, 0.0), |sums, leaf| (sums.0 + leaf.0, sums.1 + leaf.1)));
            let (as_leaf, foresight) = (estimator.errors(node), Foresight::new(estimator, least));
            if simd::with_simd!(simd => foresight.will_prune(node.splat(simd), f64x8::splat(simd, as_leaf)).any_true())
            {
                foreseen += 1;
                assert!(
                    Estimator::prefers(as_leaf, leaves.iter().map(|&leaf| estimator.errors(tally(leaf))).sum()),
                    "{leaves:?}"
                );
            }
        }
        assert!(foreseen > 10_000);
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
