//! The rows that a growing rule covers.
//!
//! Under fractional weights, rounding picks among equal gains. Weka's sums depend on the order of the rows, which each
//! numeric attribute sorts on from where the last left them. Those sorts are put off until a choice is close.

use super::best::Best;
use super::rule::{Condition, Relation};
use super::training::{Training, Weights};
use crate::numeric::bits::Bits;
use crate::numeric::sort;
use std::ops::Range;

#[derive(Clone)]
pub struct Covered<'a> {
    training: &'a Training<'a>,
    class: usize,
    /// In any order.
    pub positions: Vec<u32>,
    /// Weka's own, unless a step is put off.
    pub weights: Weights,
    /// Weka's order before the steps that are put off.
    order: Vec<u32>,
    put_off: Vec<Step<'a>>,
}

#[derive(Clone, Copy)]
enum Step<'a> {
    /// Sorts by the attributes before this one.
    Sort(usize),
    Keep(Condition),
    KeepSet(&'a Bits),
}

impl<'a> Covered<'a> {
    pub fn new(training: &'a Training, class: usize, positions: &[u32]) -> Self {
        let (weights, order) = (training.weigh_list(positions, class), positions.to_vec());
        Self { training, class, positions: order.clone(), weights, order, put_off: Vec::new() }
    }

    /// Keeps the rows that meet a search's winner, which weigh about so much.
    pub fn keep(&mut self, condition: Condition, weights: Weights) {
        (self.positions, self.weights) = (condition.filter(self.training, &self.positions), weights);
        self.put_off.extend([Step::Sort(condition.attribute + 1), Step::Keep(condition)]);
    }

    /// Keeps a set's rows, in the order in which a whole search leaves them if `is_sorted`.
    pub fn keep_set(&mut self, set: &'a Bits, is_sorted: bool) {
        self.positions = set.filter(&self.positions);
        self.weights = self.training.weigh_list(&self.positions, self.class);
        let sorts = if is_sorted { self.training.data.columns().len() } else { 0 };
        self.put_off.extend([Step::Sort(sorts), Step::KeepSet(set)]);
    }

    /// What a threshold on a weight, or on the share of positive weight, says of Weka's sums.
    pub fn decide(&mut self, test: impl Fn(Weights) -> bool) -> bool {
        let Weights { all, positive, negative } = self.weights;
        let shifted = |by: f64| test(Weights { all: all - by, positive: positive + by, negative });
        if shifted(self.training.rounding) != shifted(-self.training.rounding) {
            self.catch_up();
        }
        test(self.weights)
    }

    /// Finds the condition on these ascending attributes that is best by Weka's sums, and keeps the rows that meet it.
    pub fn keep_wekas_best(&mut self, attributes: &[usize]) -> Option<Condition> {
        self.catch_up();
        let (mut best, mut order_at_best, mut sorted) = (Best::new(self.weights, 0.0), Vec::new(), 0);
        for &attribute in attributes {
            self.sort(sorted..attribute + 1);
            sorted = attribute + 1;
            self.weigh_conditions(attribute, |condition, weights| best.offer(condition, weights));
            if best.found.is_some_and(|(condition, _)| condition.attribute == attribute) {
                order_at_best.clone_from(&self.order);
            }
        }
        let (condition, weights) = best.found?;
        (self.order, self.weights) = (condition.filter(self.training, &order_at_best), weights);
        self.positions.clone_from(&self.order);
        Some(condition)
    }

    fn catch_up(&mut self) {
        let steps = std::mem::take(&mut self.put_off);
        for (count, &step) in (1..).zip(&steps) {
            match step {
                Step::Sort(end) => self.sort(0..end),
                Step::Keep(kept) => {
                    if count == steps.len() {
                        let mut own = self.weights;
                        self.weigh_conditions(kept.attribute, |other, weights| {
                            own = if other == kept { weights } else { own }
                        });
                        self.weights = own;
                    }
                    self.order = kept.filter(self.training, &self.order);
                }
                Step::KeepSet(set) => {
                    self.order = set.filter(&self.order);
                    self.weights = self.training.weigh_list(&self.order, self.class);
                }
            }
        }
    }

    fn sort(&mut self, attributes: Range<usize>) {
        for attribute in attributes.filter(|&attribute| !self.training.data.columns()[attribute].is_nominal()) {
            let codes = self.training.codes(attribute);
            sort::unstable_by_code(&mut self.order, |position| codes[position as usize]);
        }
    }

    /// Offers each condition on the attribute whose turn it is, with Weka's sums.
    fn weigh_conditions(&self, attribute: usize, mut offer: impl FnMut(Condition, Weights)) {
        let (column, codes) = (&self.training.data.columns()[attribute], self.training.codes(attribute));
        let (levels, code) = (column.codes().levels, |position: u32| codes[position as usize]);
        let add = |weights: &mut Weights, position: u32, sign: f64| {
            let at = position as usize;
            weights.add(sign * self.training.data.weights()[at], self.training.classes[at] == self.class);
        };
        if column.is_nominal() {
            let mut of_label = vec![Weights::default(); levels as usize + 1];
            self.order.iter().for_each(|&position| add(&mut of_label[code(position) as usize], position, 1.0));
            for (code, weights) in (0..levels).zip(of_label) {
                offer(Condition { attribute, code, relation: Relation::Equals }, weights);
            }
            return;
        }
        let known = &self.order[..self.order.partition_point(|&position| code(position) < levels)];
        let (mut below, mut above) = (Weights::default(), self.training.weigh_list(known, self.class));
        for tied in known.chunk_by(|&a, &b| code(a) == code(b)) {
            offer(Condition { attribute, code: code(tied[0]), relation: Relation::AtLeast }, above);
            for &position in tied {
                add(&mut below, position, 1.0);
                add(&mut above, position, -1.0);
            }
            offer(Condition { attribute, code: code(tied[0]), relation: Relation::AtMost }, below);
        }
    }
}
