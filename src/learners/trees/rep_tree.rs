//! REPTree: a tree by information gain or variance, with reduced-error pruning (Quinlan 1987, *Simplifying decision
//! trees*) and then refitted to the pruning rows.

use super::exact::{Grower, Limits, Ordering, Split, Tree};
use super::parts::{self, Case};
use crate::data::View;
use crate::learner::{Capabilities, Context, Learner, Model, Result};
use crate::learners::rules::zero_r::Prior;
use crate::numeric::{self, Random, first_max};
use crate::options::{Entry, Options};
use std::sync::Arc;

pub static ENTRY: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.trees.REPTree",
    summary: "A decision or regression tree, pruned on held-out rows.",
    revision: 1,
    configure: |options| Arc::new(RepTree::new(options)),
};

#[derive(Clone, Copy)]
struct RepTree {
    limits: Limits,
    folds: usize,
    seed: i64,
    prune: bool,
    initial_count: f64,
    spread_count: bool,
}

impl RepTree {
    fn new(options: &mut Options) -> Self {
        let limits = Limits {
            least_weight: options.number("-M", 2, 0.., "least weight of a branch").into(),
            least_variance: options.number("-V", 0.001, 0.0.., "a node with less of the class's variance is a leaf"),
            depth: usize::try_from(options.number("-L", -1, .., "greatest depth; negative for any")).ok(),
        };
        Self {
            limits,
            folds: options.number("-N", 3, 2.., "one part in this many prunes"),
            seed: options.seed("-S", 1),
            prune: !options.switch("-P", "no pruning"),
            initial_count: options.number("-I", 0.0, 0.0.., "a count added to each class in a leaf"),
            spread_count: options.switch("-R", "divide the count of -I among the classes"),
        }
    }
}

impl Learner for RepTree {
    fn capabilities(&self) -> Capabilities {
        Capabilities { fewest_rows: if self.prune { self.folds } else { 1 }, ..Capabilities::EITHER_CLASS }
    }

    fn fit(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>> {
        if data.columns().is_empty() {
            return Ok(Arc::new(Prior::of(data)));
        }
        let mut random = Random::new(self.seed);
        let (mut growing, mut held_out) = (data.labelled().shuffled(&mut random).stratified(self.folds), Vec::new());
        if self.prune {
            let fold = growing.fold(self.folds, 0, Some(&mut random));
            (growing, held_out) = (fold.train, parts::in_order(&fold.test));
        }
        let (mut grower, mut cases) = Grower::new(&growing, Ordering::ByAttribute, self.limits, context);
        grower.tree.smoothing =
            self.initial_count / if self.spread_count { data.prediction_width() as f64 } else { 1.0 };
        let pruner = Pruner { options: self, data, attributes: (0..data.columns().len() as u32).collect() };
        pruner.grow(&mut grower, (0, 0), &mut cases, &held_out)?;
        pruner.refit(&mut grower.tree, 0, &held_out);
        Ok(grower.tree.finish())
    }

    fn with_seed(&self, seed: i64) -> Option<Arc<dyn Learner>> {
        Some(Arc::new(Self { seed, ..*self }))
    }
}

struct Pruner<'a> {
    options: &'a RepTree,
    data: &'a View,
    attributes: Vec<u32>,
}

impl Pruner<'_> {
    /// Grows and prunes a subtree, refits all but its root, and returns its cost on the held-out cases.
    fn grow(
        &self,
        grower: &mut Grower,
        (node, parent): (usize, usize),
        cases: &mut [Case],
        held_out: &[Case],
    ) -> Result<f64> {
        let own_cost = self.cost(&grower.tree, if cases.is_empty() { parent } else { node }, held_out);
        // No subtree can beat a cost of 0, so it need not be grown.
        if cases.is_empty() || (self.options.prune && own_cost == 0.0) || grower.is_leaf(node) {
            return Ok(own_cost);
        }
        let Some(split) =
            grower.best_split(node, cases, &self.attributes)?.filter(|split| self.has_two_branches(split))
        else {
            return Ok(own_cost);
        };
        let (dealt, mut cost) = (parts::deal_in_order(&split.test, &split.shares, self.data.columns(), held_out), 0.0);
        grower.split(node, &split, cases, |grower, branch, child, cases| {
            cost += self.grow(grower, (child, node), cases, &dealt[branch])?;
            self.refit(&mut grower.tree, child, &dealt[branch]);
            Ok(())
        })?;
        if self.options.prune && cost >= own_cost {
            grower.tree.set_empty(node, false);
            return Ok(own_cost);
        }
        Ok(cost)
    }

    fn has_two_branches(&self, split: &Split) -> bool {
        let weight = |sums: &[f64]| if self.data.class().is_numeric() { sums[1] } else { numeric::sum(sums) };
        let branches = split.table.chunks_exact(split.table.len() / split.shares.len());
        branches.filter(|sums| weight(sums) >= self.options.limits.least_weight).count() >= 2
    }

    fn cost(&self, tree: &Tree, node: usize, held_out: &[Case]) -> f64 {
        let answer = tree.own_answer(node);
        let (numbers, majority) = (self.data.class().numbers(), first_max(&answer) as u32);
        let loss = |case: &Case| match numbers.get(case.row as usize) {
            Some(target) => (answer[0] - target) * (answer[0] - target),
            None => f64::from(u8::from(case.class != majority)),
        };
        held_out.iter().fold(0.0, |cost, case| cost + loss(case) * case.weight)
    }

    /// Takes the held-out cases into a node's answer.
    fn refit(&self, tree: &mut Tree<'_>, node: usize, held_out: &[Case]) {
        let weight = held_out.iter().fold(0.0, |sum, case| sum + case.weight);
        if !self.options.prune || (tree.is_empty(node) && weight <= 0.0) {
            return;
        }
        if tree.is_empty(node) {
            tree.set_empty(node, false);
        }
        let sums = tree.sums_mut(node);
        if self.data.class().is_numeric() {
            let sum = held_out
                .iter()
                .fold(0.0, |sum, case| sum + case.weight * self.data.class().numbers()[case.row as usize]);
            (sums[0], sums[1]) = ((sums[0] * sums[1] + sum) / (sums[1] + weight), sums[1] + weight);
        } else {
            let mut classes = vec![0.0; sums.len()];
            held_out.iter().for_each(|case| classes[case.class as usize] += case.weight);
            sums.iter_mut().zip(classes).for_each(|(sum, added)| *sum += added);
        }
    }
}
