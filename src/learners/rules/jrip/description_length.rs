//! The bits needed to send a rule list and its exceptions (Quinlan, "MDL and categorical theories (continued)", 1995).

use super::training::Weights;
use crate::numeric::{log2, tolerant};

/// The rows that each rule of a list is the first to cover, and those left over.
pub struct Tally {
    pub rules: Vec<RuleTally>,
    pub uncovered: Weights,
}

pub struct RuleTally {
    pub conditions: usize,
    pub covered: Weights,
}

#[derive(Clone, Copy)]
pub struct Coding {
    pub condition_count: f64,
    /// The share of the errors that is expected to be false positives.
    pub expected_share: f64,
    pub checks_error_rate: bool,
}

#[derive(Clone, Copy)]
struct Totals {
    covered: f64,
    false_positives: f64,
    uncovered: f64,
    false_negatives: f64,
}

impl Tally {
    fn totals(&self) -> Totals {
        let total = |part: fn(&Weights) -> f64| self.rules.iter().fold(0.0, |sum, rule| sum + part(&rule.covered));
        let (covered, false_positives) = (total(|weights| weights.all), total(|weights| weights.negative));
        Totals { covered, false_positives, uncovered: self.uncovered.all, false_negatives: self.uncovered.positive }
    }
}

impl Coding {
    pub fn rule_bits(self, conditions: usize) -> f64 {
        let count = conditions as f64;
        let length_bits = match conditions {
            0 => return 0.0,
            1 => 0.0,
            _ => log2(count) + 2.0 * log2(log2(count)),
        };
        // Halved, since many conditions are redundant.
        0.5 * (length_bits + subset_bits(self.condition_count, count, count / self.condition_count))
    }

    /// The bits for a list's exceptions, less what could be saved by removing rules from position `from` on.
    pub fn potential_bits(self, tally: &Tally, from: usize) -> f64 {
        let mut totals = tally.totals();
        let savings = tally.rules[from..].iter().filter_map(|rule| self.try_removal(rule, &mut totals));
        let saved = savings.fold(0.0, |sum, saving| sum + saving);
        self.exception_bits(totals) - saved
    }

    /// The positions of the rules that do not pay for themselves, last first.
    pub fn useless_rules(self, tally: &Tally) -> Vec<usize> {
        let mut totals = tally.totals();
        (0..tally.rules.len()).rev().filter(|&at| self.try_removal(&tally.rules[at], &mut totals).is_some()).collect()
    }

    /// If removing the rule is worth it, changes the totals and returns the saving. Its rows go to no later rule.
    fn try_removal(self, rule: &RuleTally, totals: &mut Totals) -> Option<f64> {
        let Weights { all, positive, negative } = rule.covered;
        let without = Totals {
            covered: totals.covered - all,
            false_positives: totals.false_positives - negative,
            uncovered: totals.uncovered + all,
            false_negatives: totals.false_negatives + positive,
        };
        let saving = self.exception_bits(*totals) + self.rule_bits(rule.conditions) - self.exception_bits(without);
        let is_worthwhile = tolerant::ge(saving, 0.0) || (self.checks_error_rate && tolerant::ge(negative / all, 0.5));
        if is_worthwhile {
            *totals = without;
        }
        (is_worthwhile && !saving.is_nan()).then_some(saving)
    }

    fn exception_bits(self, Totals { covered, false_positives, uncovered, false_negatives }: Totals) -> f64 {
        let errors = false_positives + false_negatives;
        let observed =
            |rows: f64, wrong: f64| if tolerant::gt(rows, 0.0) { subset_bits(rows, wrong, wrong / rows) } else { 0.0 };
        let (of_covered, of_uncovered) = if tolerant::gt(covered, uncovered) {
            (
                subset_bits(covered, false_positives, self.expected_share * errors / covered),
                observed(uncovered, false_negatives),
            )
        } else {
            let expected = (1.0 - self.expected_share) * errors / uncovered;
            (observed(covered, false_positives), subset_bits(uncovered, false_negatives, expected))
        };
        log2(covered + uncovered + 1.0) + of_covered + of_uncovered
    }
}

/// The bits that pick `chosen` of `all` things, each of which is chosen with this probability.
fn subset_bits(all: f64, chosen: f64, probability: f64) -> f64 {
    let of_chosen = if tolerant::gt(probability, 0.0) { -chosen * log2(probability) } else { 0.0 };
    of_chosen - (all - chosen) * log2(1.0 - probability)
}
