//! C4.5's pessimistic estimate of a leaf's errors: the upper end of a binomial confidence interval.

use crate::learners::trees::parts::Tally;
use crate::numeric::{exp, ln, tolerant};
use statrs::function::erf::erfc_inv;

#[derive(Clone, Copy, PartialEq)]
pub struct Estimator {
    log_confidence: f64,
    /// The standard normal quantile of 1 − confidence.
    z: f64,
}

impl Estimator {
    /// The slack by which a simpler tree may be worse and still be preferred.
    const SLACK: f64 = 0.1;

    pub fn new(confidence: f32) -> Self {
        // Weka subtracts in single precision. Rounding the quantile hides the platform's last bits.
        let z = -std::f64::consts::SQRT_2 * erfc_inv(2.0 * f64::from(1.0 - confidence));
        Self { log_confidence: ln(confidence.into()), z: (z * 1e12).round() / 1e12 }
    }

    pub fn errors(&self, tally: Tally) -> f64 {
        if tolerant::eq(tally.weight, 0.0) { 0.0 } else { tally.errors + self.added(tally.weight, tally.errors) }
    }

    /// Whether a simpler tree's estimate is good enough beside a larger one's.
    pub fn prefers(simpler: f64, larger: f64) -> bool {
        tolerant::le(simpler, larger + Self::SLACK)
    }

    fn added(&self, weight: f64, errors: f64) -> f64 {
        if self.z < 0.0 {
            0.0
        } else if errors < 1.0 {
            // The normal approximation fails here, so interpolate from the exact bound for no errors.
            let none = weight * (1.0 - exp(self.log_confidence / weight));
            if errors == 0.0 { none } else { none + errors * (self.added(weight, 1.0) - none) }
        } else if errors + 0.5 >= weight {
            (weight - errors).max(0.0)
        } else {
            let (z2, inverse) = (self.z * self.z, 1.0 / weight);
            let rate = (errors + 0.5) * inverse;
            let spread = self.z * ((rate - rate * rate + z2 * 0.25 * inverse) * inverse).sqrt();
            weight * (rate + z2 * 0.5 * inverse + spread) / (1.0 + z2 * inverse) - errors
        }
    }
}
