//! Growing a rule: adding the condition of greatest information gain, until it covers no negative row.

use super::best::{Best, accuracy};
use super::counter::Counter;
use super::rule::{Condition, Relation};
use super::training::{Training, Weights};
use crate::data::Column;
use crate::learner::{Context, Result};
use crate::numeric::{sort, tolerant};

pub struct Grower<'a> {
    training: &'a Training<'a>,
    class: usize,
    least_weight: f64,
    /// Present if the weights are whole, so that their sums are exact in any order.
    counter: Option<Counter>,
}

impl<'a> Grower<'a> {
    pub fn new(training: &'a Training, class: usize, least_weight: f64) -> Self {
        Self { training, class, least_weight, counter: Counter::new(training, class) }
    }

    /// Extends a rule, given the positions that it covers. They are left as the first search has sorted them.
    pub fn grow(
        &mut self,
        mut conditions: Vec<Condition>,
        positions: &mut [u32],
        context: &Context,
    ) -> Result<Vec<Condition>> {
        let mut weights = self.training.weigh_list(positions, self.class);
        if !tolerant::gt(weights.all, 0.0) {
            return Ok(conditions);
        }
        let (mut covered, mut kept) = (positions, None);
        while tolerant::lt(accuracy(weights), 1.0) {
            context.check()?;
            let is_used = |attribute| {
                conditions.iter().any(|used| used.attribute == attribute && used.relation == Relation::Equals)
            };
            let attributes = (0..self.training.data.columns().len()).filter(|&attribute| !is_used(attribute));
            let mut best = Best::new(weights);
            let order = match &mut self.counter {
                Some(counter) => {
                    counter.search(self.training, attributes, covered, &mut best);
                    None
                }
                None => Some(self.search_as_weka_sums(attributes, covered, &mut best)),
            };
            let Some(found) = best.found.filter(|(_, kept)| !tolerant::lt(kept.positive, self.least_weight)) else {
                break;
            };
            conditions.push(found.0);
            weights = found.1;
            let rest = found.0.covered(self.training).filter(order.as_deref().unwrap_or(covered));
            covered = kept.insert(rest);
        }
        Ok(conditions)
    }

    /// Rounding picks among equal gains, so each numeric attribute sorts the rows on from where the last left them.
    /// Returns their order at the winner's turn.
    fn search_as_weka_sums(
        &self,
        attributes: impl Iterator<Item = usize>,
        covered: &mut [u32],
        best: &mut Best,
    ) -> Vec<u32> {
        let mut order = Vec::new();
        for attribute in attributes {
            let column = &self.training.data.columns()[attribute];
            if column.is_nominal() {
                self.try_labels(attribute, column, covered, best);
            } else {
                self.try_thresholds(attribute, column, covered, best);
            }
            if best.found.is_some_and(|(condition, _)| condition.attribute == attribute) {
                order = covered.to_vec();
            }
        }
        order
    }

    fn add(&self, weights: &mut Weights, position: u32, sign: f64) {
        let at = position as usize;
        weights.add(sign * self.training.data.weights()[at], self.training.classes[at] == self.class);
    }

    fn try_labels(&self, attribute: usize, column: &Column, covered: &[u32], best: &mut Best) {
        let (codes, mut of_label) =
            (self.training.codes(attribute), vec![Weights::default(); column.labels().len() + 1]);
        covered.iter().for_each(|&position| self.add(&mut of_label[codes[position as usize] as usize], position, 1.0));
        for (code, weights) in (0..column.codes().levels).zip(of_label) {
            best.offer(Condition { attribute, code, relation: Relation::Equals }, weights);
        }
    }

    fn try_thresholds(&self, attribute: usize, column: &Column, covered: &mut [u32], best: &mut Best) {
        let codes = self.training.codes(attribute);
        let code = |position: u32| codes[position as usize];
        sort::unstable_by_code(covered, code);
        let known = covered.partition_point(|&position| code(position) < column.codes().levels);
        let (mut below, mut above) = (Weights::default(), self.training.weigh_list(&covered[..known], self.class));
        for tied in covered[..known].chunk_by(|&a, &b| code(a) == code(b)) {
            best.offer(Condition { attribute, code: code(tied[0]), relation: Relation::AtLeast }, above);
            for &position in tied {
                self.add(&mut below, position, 1.0);
                self.add(&mut above, position, -1.0);
            }
            best.offer(Condition { attribute, code: code(tied[0]), relation: Relation::AtMost }, below);
        }
    }
}
