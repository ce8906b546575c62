//! REPTree: a tree by information gain or variance, with reduced-error pruning (Quinlan 1987, *Simplifying decision
//! trees*) and then refitted to the pruning rows.

use super::exact::{Field, Grower, HeldOut, Limits, Node, Ordering, Split, Sums, Tree};
use crate::data::{InnerFold, View};
use crate::learner::{Capabilities, Context, Learner, Model, Result};
use crate::learners::rules::zero_r::Prior;
use crate::numeric::{self, Random, first_max, keyed};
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
        let rows = data.labelled().shuffled(&mut random).stratified(self.folds);
        let InnerFold { train: growing, test: held_out } = match self.prune {
            true => rows.fold(self.folds, 0, Some(&mut random)),
            false => InnerFold { test: rows.select(&[]), train: rows },
        };
        let fields = Field::all_of(data.rows().table());
        let (mut grower, root) = Grower::new(&growing, &fields, Ordering::ByAttribute, self.limits, context);
        let width = if data.class().is_numeric() { 2 } else { data.class_count() };
        let mut pruner = Pruner {
            options: self,
            data,
            fields: &fields,
            held_out: HeldOut::new(&held_out),
            attributes: (0..data.columns().len() as u32).collect(),
            keys: (0..width as u32).collect(),
            sums: vec![0.0; width],
            spare: vec![0.0; width],
            smoothing: self.initial_count / if self.spread_count { data.prediction_width() as f64 } else { 1.0 },
        };
        pruner.grow(&mut grower, root)?;
        Ok(grower.finish(pruner.smoothing))
    }

    fn with_seed(&self, seed: i64) -> Option<Arc<dyn Learner>> {
        Some(Arc::new(Self { seed, ..*self }))
    }
}

struct Pruner<'a> {
    options: &'a RepTree,
    data: &'a View,
    fields: &'a [Field],
    held_out: HeldOut,
    attributes: Vec<u32>,
    /// All that a node can have sums for, and those of the node that was loaded last.
    keys: Vec<u32>,
    sums: Vec<f64>,
    spare: Vec<f64>,
    smoothing: f64,
}

impl Pruner<'_> {
    /// Grows, prunes and refits a subtree, and returns its cost on the held-out rows.
    fn grow(&mut self, grower: &mut Grower, node: Node) -> Result<f64> {
        self.load(grower.sums(node));
        let (own_cost, unsplit) = (self.cost(node.depth), grower.tree.mark(node.id));
        if let Some(cost) = self.split(grower, node, self.options.prune.then_some(own_cost))? {
            return Ok(cost);
        }
        grower.tree.prune(unsplit);
        self.load(grower.sums(node));
        self.refit(&mut grower.tree, node.id, node.depth);
        Ok(own_cost)
    }

    /// The cost of the loaded node's subtree, if it has one worth keeping. Growth stops once it is sure not to be.
    fn split(&mut self, grower: &mut Grower, node: Node, to_beat: Option<f64>) -> Result<Option<f64>> {
        let is_lost = |cost: f64| to_beat.is_some_and(|to_beat| cost >= to_beat);
        if is_lost(0.0) || !grower.open(node) {
            return Ok(None);
        }
        let Some(split) = grower.best_split(node, &self.attributes)?.filter(|split| self.has_two_branches(split))
        else {
            return Ok(None);
        };
        // An empty child is charged for its parent's answer, but gets its own from any held-out weight.
        let attribute = split.attribute;
        let strays =
            self.held_out.split(node.depth, split, &self.fields[attribute], self.data.columns()[attribute].codes());
        let charge = |&label: &u32| {
            self.held_out.enter_stray(node.depth + 1, label);
            (label as usize, self.cost(node.depth + 1))
        };
        // Before any refit, which overwrites the loaded sums.
        let mut charges = strays.iter().map(charge).collect::<Vec<_>>().into_iter().peekable();
        if split.has_empty_branch() {
            self.refit(&mut grower.tree, node.id, node.depth);
        }
        let (mut cost, mut of_children) = (0.0, 0.0);
        grower.split(node, |grower, child| {
            while let Some((_, charge)) = charges.next_if(|&(label, _)| label < child.branch) {
                cost += charge;
            }
            if !is_lost(of_children) {
                self.held_out.enter(child);
                let own = self.grow(grower, child)?;
                (cost, of_children) = (cost + own, of_children + own);
            }
            Ok(())
        })?;
        let cost = charges.fold(cost, |cost, (_, charge)| cost + charge);
        if is_lost(of_children) || is_lost(cost) {
            return Ok(None);
        }
        for label in strays {
            self.held_out.enter_stray(node.depth + 1, label);
            self.sums.fill(0.0);
            let child = grower.tree.empty_child(node.id, attribute, label);
            self.refit(&mut grower.tree, child, node.depth + 1);
        }
        Ok(Some(cost))
    }

    fn load(&mut self, Sums { keys, values }: Sums) {
        self.sums.fill(0.0);
        keys.iter().zip(values).for_each(|(&key, &value)| self.sums[key as usize] = value);
    }

    fn has_two_branches(&self, split: &Split) -> bool {
        let weight = |sums: &[f64]| if self.data.class().is_numeric() { sums[1] } else { numeric::sum(sums) };
        let weights = (0..split.branches.len()).map(|at| weight(split.sums(at).values));
        let least = self.options.limits.least_weight;
        // Empty branches weigh enough if nothing is asked.
        (least == 0.0 && split.has_empty_branch()) || weights.filter(|&weight| weight >= least).count() >= 2
    }

    /// Of the loaded answer, on the held-out rows at a depth.
    fn cost(&mut self, depth: usize) -> f64 {
        let rows = self.held_out.rows(depth);
        if self.data.class().is_numeric() {
            let mean = self.sums[0];
            return rows.fold(0.0, |cost, (number, weight)| cost + (mean - number) * (mean - number) * weight);
        }
        self.spare.iter_mut().zip(&self.sums).for_each(|(answer, weight)| *answer = weight + self.smoothing);
        numeric::normalize(&mut self.spare);
        let majority = first_max(&self.spare) as f64;
        rows.fold(0.0, |cost, (class, weight)| cost + f64::from(u8::from(class != majority)) * weight)
    }

    /// Makes a leaf of the loaded sums, once they have taken in the held-out rows at a depth.
    fn refit(&mut self, tree: &mut Tree, node: usize, depth: usize) {
        let (rows, sums) = (self.held_out.rows(depth), &mut self.sums);
        if self.data.class().is_nominal() {
            self.spare.fill(0.0);
            keyed::add(&mut self.spare, rows.map(|(class, weight)| (class as usize, weight)));
            sums.iter_mut().zip(&self.spare).for_each(|(sum, added)| *sum += added);
        } else if self.options.prune {
            let (sum, weight) =
                rows.fold((0.0, 0.0), |(sum, all), (number, weight)| (sum + weight * number, all + weight));
            (sums[0], sums[1]) = ((sums[0] * sums[1] + sum) / (sums[1] + weight), sums[1] + weight);
        }
        tree.set_leaf(node, Sums { keys: &self.keys, values: sums });
    }
}
