//! Growing a rule: adding the condition of greatest information gain, until it covers no negative row.

use super::best::{Best, accuracy};
use super::counter::Counter;
use super::covered::Covered;
use super::rule::{Condition, Relation, Rule};
use super::training::Training;
use crate::learner::{Context, Result};
use crate::numeric::tolerant;

pub struct Grower<'a> {
    training: &'a Training<'a>,
    class: usize,
    least_weight: f64,
    counter: Counter,
}

impl<'a> Grower<'a> {
    pub fn new(training: &'a Training, class: usize, least_weight: f64) -> Self {
        Self { training, class, least_weight, counter: Counter::new(training, class) }
    }

    pub fn grow(&mut self, positions: &[u32], context: &Context) -> Result<Vec<Condition>> {
        self.extend(Vec::new(), Covered::new(self.training, self.class, positions), context)
    }

    /// A rule's revision, which extends it, and its replacement.
    pub fn variants(&mut self, rule: &Rule, positions: &[u32], context: &Context) -> Result<[Vec<Condition>; 2]> {
        let all = Covered::new(self.training, self.class, positions);
        let mut own = all.clone();
        // Weka takes the revision's rows as the first search for the replacement has sorted them.
        let is_sorted = has_weight(&mut own) && is_impure(&mut own);
        own.keep_set(&rule.covered, is_sorted);
        Ok([self.extend(rule.conditions.clone(), own, context)?, self.extend(Vec::new(), all, context)?])
    }

    fn extend(
        &mut self,
        mut conditions: Vec<Condition>,
        mut covered: Covered,
        context: &Context,
    ) -> Result<Vec<Condition>> {
        if !has_weight(&mut covered) {
            return Ok(conditions);
        }
        while is_impure(&mut covered) {
            context.check()?;
            let is_used = |attribute| {
                conditions.iter().any(|used| used.attribute == attribute && used.relation == Relation::Equals)
            };
            let attributes = (0..self.training.data.columns().len()).filter(|&attribute| !is_used(attribute));
            match self.keep_best(attributes, &mut covered) {
                Some(best) if !covered.decide(|kept| tolerant::lt(kept.positive, self.least_weight)) => {
                    conditions.push(best)
                }
                _ => break,
            }
        }
        Ok(conditions)
    }

    /// Finds the best condition, and keeps the rows that meet it.
    fn keep_best(
        &mut self,
        attributes: impl Iterator<Item = usize> + Clone,
        covered: &mut Covered,
    ) -> Option<Condition> {
        let mut best = Best::new(covered.weights, self.training.rounding);
        self.counter.search(self.training, attributes.clone(), &covered.positions, &mut best);
        if best.is_sure(self.training.lightest) {
            let (condition, weights) = best.found?;
            covered.keep(condition, weights);
            return Some(condition);
        }
        covered.keep_wekas_best(&attributes.filter(|&attribute| best.may_be_on(attribute)).collect::<Vec<_>>())
    }
}

fn has_weight(covered: &mut Covered) -> bool {
    covered.decide(|weights| tolerant::gt(weights.all, 0.0))
}

fn is_impure(covered: &mut Covered) -> bool {
    covered.decide(|weights| tolerant::lt(accuracy(weights), 1.0))
}
