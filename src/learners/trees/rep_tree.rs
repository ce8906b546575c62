//! REPTree: a tree by information gain or variance, with reduced-error pruning (Quinlan 1987, *Simplifying decision
//! trees*) and then refitted to the pruning rows.

use super::exact::{Grower, Limits, Node, Ordering, Split, Sums, Tree};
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
    revision: 2,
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
        let (mut grower, root) = Grower::new(&growing, Ordering::ByAttribute, self.limits, context);
        let pruner = Pruner {
            options: self,
            data,
            attributes: (0..data.columns().len() as u32).collect(),
            keys: (0..if data.class().is_numeric() { 2 } else { data.class_count() as u32 }).collect(),
            smoothing: self.initial_count / if self.spread_count { data.prediction_width() as f64 } else { 1.0 },
        };
        pruner.grow(&mut grower, root, &held_out)?;
        Ok(grower.finish(pruner.smoothing))
    }

    fn with_seed(&self, seed: i64) -> Option<Arc<dyn Learner>> {
        Some(Arc::new(Self { seed, ..*self }))
    }
}

struct Pruner<'a> {
    options: &'a RepTree,
    data: &'a View,
    attributes: Vec<u32>,
    /// All that a node can have sums for.
    keys: Vec<u32>,
    smoothing: f64,
}

impl Pruner<'_> {
    /// Grows, prunes and refits a subtree, and returns its cost on the held-out cases.
    fn grow(&self, grower: &mut Grower, node: Node, held_out: &[Case]) -> Result<f64> {
        let (mut sums, Sums { keys, values }) = (vec![0.0; self.keys.len()], grower.sums(node));
        keys.iter().zip(values).for_each(|(&key, &value)| sums[key as usize] = value);
        let (own_cost, unsplit) = (self.cost(&sums, held_out), grower.tree.mark(node.id));
        let to_beat = self.options.prune.then_some(own_cost);
        match self.split(grower, node, &sums, held_out, to_beat)? {
            Some(cost) => Ok(cost),
            None => {
                grower.tree.prune(unsplit);
                self.refit(&mut grower.tree, node.id, &sums, held_out);
                Ok(own_cost)
            }
        }
    }

    /// The cost of the node's subtree, if it has one that is worth keeping. Growth stops once it is sure not to be.
    fn split(
        &self,
        grower: &mut Grower,
        node: Node,
        sums: &[f64],
        held_out: &[Case],
        to_beat: Option<f64>,
    ) -> Result<Option<f64>> {
        let is_lost = |cost: f64| to_beat.is_some_and(|to_beat| cost >= to_beat);
        if is_lost(0.0) || !grower.open(node) {
            return Ok(None);
        }
        let Some(split) = grower.best_split(node, &self.attributes)?.filter(|split| self.has_two_branches(split))
        else {
            return Ok(None);
        };
        let columns = self.data.columns();
        let test = split.test(columns[split.attribute].codes());
        let dealt = parts::deal_in_order(&test, &split.all_shares(), columns, held_out);
        if split.has_empty_branch() {
            self.refit(&mut grower.tree, node.id, sums, held_out);
        }
        let (mut costs, mut spent) = (vec![None; dealt.len()], 0.0);
        let first = grower.split(node, |grower, child| {
            if !is_lost(spent) {
                spent += *costs[child.branch].insert(self.grow(grower, child, &dealt[child.branch])?);
            }
            Ok(())
        })?;
        if is_lost(spent) {
            return Ok(None);
        }
        let mut cost = 0.0;
        for ((child, held_out), child_cost) in (first..).zip(&dealt).zip(costs) {
            // An empty child is charged for its parent's answer, but gets its own from any held-out weight.
            if child_cost.is_none() && held_out.iter().any(|case| case.weight > 0.0) {
                self.refit(&mut grower.tree, child, &vec![0.0; sums.len()], held_out);
                cost += self.cost(sums, held_out);
            }
            cost += child_cost.unwrap_or(0.0);
        }
        Ok((!is_lost(cost)).then_some(cost))
    }

    fn has_two_branches(&self, split: &Split) -> bool {
        let weight = |sums: &[f64]| if self.data.class().is_numeric() { sums[1] } else { numeric::sum(sums) };
        let weights = (0..split.branches.len()).map(|at| weight(split.sums(at).values));
        let least = self.options.limits.least_weight;
        // Empty branches weigh enough if nothing is asked.
        (least == 0.0 && split.has_empty_branch()) || weights.filter(|&weight| weight >= least).count() >= 2
    }

    fn cost(&self, sums: &[f64], held_out: &[Case]) -> f64 {
        if self.data.class().is_numeric() {
            let error = |case: &Case| sums[0] - self.data.class().numbers()[case.row as usize];
            return held_out.iter().fold(0.0, |cost, case| cost + error(case) * error(case) * case.weight);
        }
        let mut answer: Vec<f64> = sums.iter().map(|weight| weight + self.smoothing).collect();
        numeric::normalize(&mut answer);
        let majority = first_max(&answer) as u32;
        held_out.iter().fold(0.0, |cost, case| cost + f64::from(u8::from(case.class != majority)) * case.weight)
    }

    /// Makes the node a leaf that has taken in the held-out cases.
    fn refit(&self, tree: &mut Tree, node: usize, sums: &[f64], held_out: &[Case]) {
        tree.set_leaf(node, Sums { keys: &self.keys, values: &self.refitted(sums, held_out) });
    }

    fn refitted(&self, sums: &[f64], held_out: &[Case]) -> Vec<f64> {
        if !self.options.prune {
            return sums.to_vec();
        }
        if self.data.class().is_numeric() {
            let numbers = self.data.class().numbers();
            let weight = held_out.iter().fold(0.0, |sum, case| sum + case.weight);
            let sum = held_out.iter().fold(0.0, |sum, case| sum + case.weight * numbers[case.row as usize]);
            return vec![(sums[0] * sums[1] + sum) / (sums[1] + weight), sums[1] + weight];
        }
        let mut classes = vec![0.0; sums.len()];
        for run in held_out.chunk_by(|a, b| a.class == b.class) {
            let sum = &mut classes[run[0].class as usize];
            *sum = run.iter().fold(*sum, |sum, case| sum + case.weight);
        }
        sums.iter().zip(classes).map(|(sum, added)| sum + added).collect()
    }
}
