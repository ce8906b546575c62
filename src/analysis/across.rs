//! Tests over all data sets, for one metric.

use super::standings::Block;
use super::{Contest, Study, Verdict, pairs};
use crate::evaluation::Metric;
use crate::stats::{self, Friedman, Wilcoxon};

pub struct SignedRanks {
    pub pair: (usize, usize),
    /// The first sum is of the data sets where the first classifier is the better.
    pub test: Wilcoxon,
    pub p_holm: f64,
    pub verdict: Verdict,
}

/// The tests need two data sets and two classifiers.
pub struct Across {
    pub metric: Metric,
    pub block: Block,
    pub friedman: Option<Friedman>,
    pub critical_difference: Option<f64>,
    pub signed_ranks: Vec<SignedRanks>,
    alpha: f64,
}

impl Across {
    pub(super) fn new<'a>(study: &Study, metric: Metric, contests: impl Iterator<Item = &'a Contest>) -> Self {
        let block = Block::new(metric, &contests.filter(|c| study.counts_overall(c.dataset)).collect::<Vec<_>>());
        let (friedman, alpha) = (Friedman::new(&block.ranks), study.settings.alpha);
        let classifiers = if friedman.is_some() { block.classifiers.len() } else { 0 };
        let test = |(a, b): (usize, usize)| {
            let leads = block.figures.iter().map(|row| metric.direction() * stats::difference(row[a], row[b]));
            Wilcoxon::new(&leads.collect::<Vec<_>>())
        };
        let tests: Vec<Wilcoxon> = pairs(classifiers).map(test).collect();
        let adjusted = stats::holm(&tests.iter().map(|test| test.p).collect::<Vec<_>>());
        let signed_ranks = pairs(classifiers).zip(tests).zip(adjusted).map(|(((a, b), test), p_holm)| SignedRanks {
            pair: (block.classifiers[a], block.classifiers[b]),
            test,
            p_holm,
            verdict: Verdict::new(test.sums[0] - test.sums[1], p_holm <= alpha),
        });
        let critical_difference =
            friedman.map(|_| stats::critical_difference(classifiers, block.datasets.len(), alpha));
        Self { metric, friedman, critical_difference, signed_ranks: signed_ranks.collect(), block, alpha }
    }

    pub fn friedman_can_reject(&self) -> bool {
        self.friedman.is_some_and(|test| test.smallest_p <= self.alpha)
    }

    pub fn nemenyi_can_reject(&self) -> bool {
        let widest = self.block.classifiers.len() as f64 - 1.0;
        self.friedman_can_reject() && self.critical_difference.is_some_and(|needed| needed <= widest)
    }

    /// The fewest data sets on which Wilcoxon's test could survive Holm's correction.
    pub fn sets_for_wilcoxon(&self) -> usize {
        let could_reject = |&sets: &usize| Wilcoxon::smallest_p(sets) * self.signed_ranks.len() as f64 <= self.alpha;
        (2..2000).find(could_reject).unwrap_or(usize::MAX)
    }

    pub fn wilcoxon_can_reject(&self) -> bool {
        self.block.datasets.len() >= self.sets_for_wilcoxon()
    }
}
