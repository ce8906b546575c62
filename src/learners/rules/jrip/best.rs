//! The information gain of candidate conditions.

use super::rule::Condition;
use super::training::Weights;
use crate::numeric::log2;
use std::f64::consts::LN_2;

pub fn accuracy(weights: Weights) -> f64 {
    (weights.positive + 1.0) / (weights.all + 1.0)
}

/// The first condition of greatest gain so far, and those that might beat it by Weka's sums.
pub struct Best {
    pub whole: Weights,
    log_accuracy: f64,
    gain: f64,
    pub found: Option<(Condition, Weights)>,
    /// Gains that differ by more than this are in the same order by Weka's sums.
    margin: f64,
    /// The attribute and gain of each condition that is within the margin of the best.
    contenders: Vec<(usize, f64)>,
}

impl Best {
    /// All weights may be off by `rounding`.
    pub fn new(whole: Weights, rounding: f64) -> Self {
        // The gain's slopes in its four weights add up to less than the logarithm of the whole and 6.
        let margin = 2.0 * rounding * (log2(whole.all + 2.0) + 6.0);
        let (log_accuracy, contenders) = (log2(accuracy(whole)), Vec::new());
        Self { whole, log_accuracy, gain: 0.0, found: None, margin, contenders }
    }

    /// The gain below which a condition is of no interest.
    #[inline(always)]
    pub fn least_contending(&self) -> f64 {
        self.gain - self.margin
    }

    /// ln x ≤ 2 (x − 1) / (x + 1) below 1, which rules out most candidates without a logarithm or a division.
    #[inline(always)]
    pub fn offer(&mut self, condition: Condition, weights: Weights) {
        let Weights { all, positive, .. } = weights;
        let spare = positive * (1e-9 - self.log_accuracy) - self.least_contending();
        if spare * (all + positive + 2.0) >= 2.0 / LN_2 * positive * (all - positive) {
            self.score(condition, weights);
        }
    }

    fn score(&mut self, condition: Condition, weights: Weights) {
        let gain = weights.positive * (log2(accuracy(weights)) - self.log_accuracy);
        if gain > self.gain || (gain == self.gain && self.found.is_some_and(|(earlier, _)| condition < earlier)) {
            (self.gain, self.found) = (gain, Some((condition, weights)));
            self.contenders.retain(|&(_, other)| other > gain - self.margin);
        }
        if gain > self.least_contending() {
            self.contenders.push((condition.attribute, gain));
        }
    }

    /// Whether Weka's sums have the same winner. It must also beat the conditions that were not offered, which have
    /// no positive row or one more negative row. No row weighs less than `lightest`.
    pub fn is_sure(&self, lightest: f64) -> bool {
        let beats_wider = |kept: Weights| kept.positive * lightest > self.margin * (kept.all + lightest + 1.0);
        let is_alone = self.gain > self.margin && self.contenders.len() == 1;
        self.margin == 0.0 || is_alone && self.found.is_some_and(|(_, kept)| beats_wider(kept))
    }

    /// Whether the winner by Weka's sums may be a condition on this attribute.
    pub fn may_be_on(&self, attribute: usize) -> bool {
        self.gain <= self.margin || self.contenders.iter().any(|&(own, _)| own == attribute)
    }
}
