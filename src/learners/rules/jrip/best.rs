//! The information gain of candidate conditions.

use super::rule::Condition;
use super::training::Weights;
use crate::numeric::log2;
use std::f64::consts::LN_2;

pub fn accuracy(weights: Weights) -> f64 {
    (weights.positive + 1.0) / (weights.all + 1.0)
}

/// The first condition of greatest gain so far.
pub struct Best {
    pub whole: Weights,
    log_accuracy: f64,
    gain: f64,
    pub found: Option<(Condition, Weights)>,
    /// With more negative weight than this a condition loses, even if it keeps every positive row.
    pub most_negative: i32,
}

impl Best {
    pub fn new(whole: Weights) -> Self {
        Self { whole, log_accuracy: log2(accuracy(whole)), gain: 0.0, found: None, most_negative: i32::MAX }
    }

    #[inline(always)]
    pub fn offer_whole(&mut self, condition: Condition, positive: i32, negative: i32) {
        self.offer(
            condition,
            Weights { all: f64::from(positive + negative), positive: positive.into(), negative: negative.into() },
        );
    }

    /// ln x ≤ 2 (x − 1) / (x + 1) below 1, which rules out most candidates without a logarithm or a division.
    #[inline(always)]
    pub fn offer(&mut self, condition: Condition, weights: Weights) {
        let Weights { all, positive, .. } = weights;
        let spare = positive * (1e-9 - self.log_accuracy) - self.gain;
        if spare * (all + positive + 2.0) >= 2.0 / LN_2 * positive * (all - positive) {
            self.score(condition, weights);
        }
    }

    fn score(&mut self, condition: Condition, weights: Weights) {
        let gain = weights.positive * (log2(accuracy(weights)) - self.log_accuracy);
        if gain > self.gain || (gain == self.gain && self.found.is_some_and(|(earlier, _)| condition < earlier)) {
            (self.gain, self.found) = (gain, Some((condition, weights)));
            let needed_accuracy = (gain / self.whole.positive + self.log_accuracy).exp2();
            self.most_negative = ((self.whole.positive + 1.0) * (1.0 / needed_accuracy - 1.0) + 1.0) as i32;
        }
    }
}
