//! Learning one class's rules: adding, pruning and optimising.

use super::JRip;
use super::description_length::{Coding, RuleTally, Tally};
use super::grow::Grower;
use super::rule::{Condition, Rule};
use super::training::{Training, Weights};
use crate::learner::{Context, Result};
use crate::numeric::bits::Bits;
use crate::numeric::{Random, tolerant};

/// Rules are added until the description is this much longer than the shortest so far.
const MOST_SURPLUS_BITS: f64 = 64.0;

pub struct ListLearner<'a> {
    scheme: &'a JRip,
    training: &'a Training<'a>,
    class: usize,
    positives: Bits,
    /// The positions that no earlier class's rule covers, in order and as a set.
    pool: Vec<u32>,
    pool_set: Bits,
    coding: Coding,
    grower: Grower<'a>,
    random: &'a mut Random,
    context: &'a Context,
}

#[derive(Clone, Copy)]
enum Worth {
    Precision,
    Accuracy,
}

impl<'a> ListLearner<'a> {
    /// `share` is the class's part of the weight of itself and all later classes.
    pub fn new(
        scheme: &'a JRip,
        training: &'a Training,
        class: usize,
        share: f64,
        pool: Vec<u32>,
        random: &'a mut Random,
        context: &'a Context,
    ) -> Self {
        let coding = Coding {
            condition_count: training.condition_count,
            expected_share: share,
            checks_error_rate: scheme.checks_error_rate,
        };
        let positives = Bits::matching(&training.classes, |&other| other == class);
        let pool_set = training.set_of(&pool);
        let grower = Grower::new(training, class, scheme.least_weight);
        Self { scheme, training, class, positives, pool, pool_set, coding, grower, random, context }
    }

    /// The rules, and the next class's pool.
    pub fn learn(mut self) -> Result<(Vec<Rule>, Vec<u32>)> {
        let mut list = Vec::new();
        if !tolerant::gt(self.tally_in_pool(&[]).uncovered.positive, 0.0) {
            return Ok((list, self.pool));
        }
        let first = self.deal(&self.pool.clone());
        self.add_rules(&mut list, first.clone(), &first)?;
        let passes = if self.scheme.prunes { self.scheme.passes } else { 0 };
        for _ in 0..passes {
            if let Some(uncovered) = self.revise(&mut list)? {
                let dealt = self.deal(&uncovered);
                self.add_rules(&mut list, dealt, &self.pool.clone())?;
            }
            for at in self.coding.useless_rules(&self.tally_in_pool(&list)) {
                list.remove(at);
            }
        }
        let rest = self.uncovered(if passes == 0 && !list.is_empty() { &first } else { &self.pool }, &list);
        Ok((list, rest))
    }

    /// Rows in the order for [`Self::split`].
    fn deal(&mut self, positions: &[u32]) -> Vec<u32> {
        if self.scheme.prunes {
            self.training.deal(positions, self.scheme.folds, self.random)
        } else {
            positions.to_vec()
        }
    }

    /// The rows to grow on and to prune on.
    fn split<'r>(&self, dealt: &'r [u32]) -> (&'r [u32], &'r [u32]) {
        let folds = self.scheme.folds;
        dealt.split_at(if self.scheme.prunes { dealt.len() * (folds - 1) / folds } else { dealt.len() })
    }

    fn uncovered(&self, positions: &[u32], rules: &[Rule]) -> Vec<u32> {
        rules.iter().fold(self.pool_set.clone(), |left, rule| left.without(&rule.covered)).filter(positions)
    }

    /// The first rule is made from `dealt`, and each later one from the uncovered rows, taken in `order`.
    fn add_rules(&mut self, list: &mut Vec<Rule>, mut dealt: Vec<u32>, order: &[u32]) -> Result<()> {
        let mut length = self.coding.potential_bits(&self.tally_in_pool(&[]), 0);
        let mut shortest = length;
        loop {
            let (growing, pruning) = self.split(&dealt);
            let grown = self.grower.grow(growing, self.context)?;
            let rule = self.pruned(grown, pruning, Worth::Precision);
            length += self.cost(list, list.len(), &rule, [order; 2]);
            shortest = shortest.min(length);
            let tally = self.tally(&list.iter().chain([&rule]).collect::<Vec<_>>(), 0, [order; 2]);
            let covered = tally.rules[list.len()].covered;
            let errs_too_often = self.scheme.checks_error_rate && covered.negative / covered.all >= 0.5;
            if length > shortest + MOST_SURPLUS_BITS || !tolerant::gt(covered.positive, 0.0) || errs_too_often {
                return Ok(());
            }
            list.push(rule);
            if !tolerant::gt(tally.uncovered.positive, 0.0) {
                return Ok(());
            }
            dealt = self.deal(&self.uncovered(order, list));
        }
    }

    /// Lets each rule compete with a replacement and a revision. Returns the uncovered rows, if any is positive.
    fn revise(&mut self, list: &mut Vec<Rule>) -> Result<Option<Vec<u32>>> {
        let mut rows = self.pool.clone();
        for at in 0..list.len() {
            let dealt = self.deal(&rows);
            if !dealt.iter().any(|&position| list[at].covered.contains(position as usize)) {
                rows = dealt;
                continue;
            }
            let (growing, pruning) = self.split(&dealt);
            let (pruning, present) = (self.uncovered(pruning, &list[at + 1..]), list[at].clone());
            let variants = self.grower.variants(&present, growing, self.context)?;
            let variants = variants.map(|variant| self.pruned(variant, &pruning, Worth::Accuracy));
            let mut least = None;
            for variant in variants.into_iter().filter(|variant| variant.conditions != present.conditions) {
                let cost = self.cost(list, at, &variant, [&self.pool, &dealt]);
                if cost < *least.get_or_insert_with(|| self.cost(list, at, &present, [&self.pool, &dealt])) {
                    (list[at], least) = (variant, Some(cost));
                }
            }
            if !tolerant::gt(self.tally_in_pool(&list[..=at]).uncovered.positive, 0.0) {
                // Weka drops only the very next of the rules that are now needless.
                list.drain(at + 1..list.len().min(at + 2));
                return Ok(None);
            }
            rows = self.uncovered(&self.pool, &list[..=at]);
        }
        Ok(Some(rows))
    }

    /// The shortest prefix of greatest worth on the pruning rows; the whole rule if there are none.
    fn pruned(&self, conditions: Vec<Condition>, pruning: &[u32], worth: Worth) -> Rule {
        let (mut left, mut covered) = (self.training.set_of(pruning), Bits::full(self.training.data.len()));
        let (whole, mut dropped) = (self.weigh(&left, pruning), Weights::default());
        let mut best =
            ((whole.positive + 1.0) / (whole.all + 2.0), Rule { conditions: Vec::new(), covered: covered.clone() });
        for (condition, length) in conditions.iter().zip(1..) {
            covered = covered.and(&condition.covered(self.training));
            dropped = self.training.weigh_set(dropped, &left.without(&covered), pruning, self.class, &self.positives);
            left = left.and(&covered);
            let kept = self.weigh(&left, pruning);
            let value = match worth {
                Worth::Precision => (kept.positive + 1.0) / (kept.all + 2.0),
                Worth::Accuracy => (kept.positive + dropped.negative) / whole.all,
            };
            if value > best.0 || !tolerant::gt(whole.all, 0.0) {
                best = (value, Rule { conditions: conditions[..length].to_vec(), covered: covered.clone() });
            }
        }
        best.1
    }

    fn weigh(&self, set: &Bits, order: &[u32]) -> Weights {
        self.training.weigh_set(Weights::default(), set, order, self.class, &self.positives)
    }

    /// The bits that a rule adds, in place of the one at this position of the list or at its end. The rules before
    /// it are weighed in the first of `orders`, and the others in the second.
    fn cost(&self, list: &[Rule], at: usize, rule: &Rule, orders: [&[u32]; 2]) -> f64 {
        let mut rules: Vec<&Rule> = list[..at].iter().chain(list.iter().skip(at + 1)).collect();
        let without = self.tally(&rules, if at > 0 { at } else { rules.len() }, orders);
        rules.insert(at, rule);
        let with = self.tally(&rules, at, orders);
        self.coding.potential_bits(&with, at + 1) + self.coding.rule_bits(rule.conditions.len())
            - self.coding.potential_bits(&without, at)
    }

    fn tally_in_pool(&self, rules: &[Rule]) -> Tally {
        self.tally(&rules.iter().collect::<Vec<_>>(), 0, [&self.pool; 2])
    }

    /// The first `leading` rules are weighed in the first of `orders`, and what is left in that of the last rule.
    fn tally(&self, rules: &[&Rule], leading: usize, orders: [&[u32]; 2]) -> Tally {
        let mut left = self.pool_set.clone();
        let take = |rule: &&Rule| {
            let own = left.and(&rule.covered);
            left = left.without(&own);
            own
        };
        let sets: Vec<Bits> = rules.iter().map(take).collect();
        let (early, late) = sets.split_at(leading);
        let weigh = |sets, order| self.training.weigh_sets(sets, order, self.class, &self.positives);
        let weights = weigh(early, orders[0]).into_iter().chain(weigh(late, orders[1]));
        let tally = |(rule, covered): (&&Rule, _)| RuleTally { conditions: rule.conditions.len(), covered };
        let uncovered = self.weigh(&left, orders[usize::from(!late.is_empty())]);
        Tally { rules: rules.iter().zip(weights).map(tally).collect(), uncovered }
    }
}
