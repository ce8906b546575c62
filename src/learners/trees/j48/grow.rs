//! Growing, collapsing and pruning in one descent, so that only the cases of the current path are held.

use super::J48;
use crate::data::{Column, Rows, View};
use crate::learner::{Context, Result, descend};
use crate::learners::trees::c45::{Candidates, Estimator, Pruning, Search};
use crate::learners::trees::parts::{self, Branches, Case, Tally, Test};
use crate::numeric::tolerant;
use std::sync::Arc;

/// The nodes of a tree. The root is first.
pub type Shape = Vec<Sketch>;

#[derive(Clone, Copy, Default)]
pub struct Sketch {
    /// The test and the place of the first child; `None` for a leaf.
    pub split: Option<(Test, usize)>,
    /// The attribute of the test that the node had when it was last weighed, even if it has been pruned since.
    pub weighed_by: Option<usize>,
    /// Whether the node may turn out to be empty.
    pub is_light: bool,
    /// The estimated errors of the leaves at and below it.
    estimate: f64,
    /// Whether a case with a missing value was shared out at or below it.
    has_spread: bool,
}

pub fn grow(options: &J48, training: &Rows, growing: &View, context: &Context) -> Result<Shape> {
    let mut grower = Grower {
        options,
        context,
        columns: training.columns(),
        search: Search::new(options.splitting, training),
        shape: vec![Sketch::default()],
        class_weights: vec![0.0; growing.class_count()],
        classes: vec![0.0; growing.class_count()],
        scratch: Vec::new(),
    };
    let candidates = grower.search.all_attributes();
    grower.grow(0, &mut parts::grouped_by_class(growing), &candidates)?;
    Ok(grower.shape)
}

struct Grower<'a> {
    options: &'a J48,
    context: &'a Context,
    columns: &'a [Arc<Column>],
    search: Search<'a>,
    shape: Shape,
    /// Each node's class weights in turn.
    class_weights: Vec<f64>,
    classes: Vec<f64>,
    scratch: Vec<Case>,
}

/// A node's finished children, summed up.
struct Children {
    branches: Branches,
    /// The training errors of their leaves before any pruning.
    grown_errors: f64,
    estimate: f64,
    heaviest: usize,
    has_spread: bool,
}

/// A finished node's weight, and the training errors of its leaves before any pruning.
type Finished = (f64, f64);

impl Grower<'_> {
    fn grow(&mut self, node: usize, cases: &mut [Case], candidates: &Candidates) -> Result<Finished> {
        if cases.is_empty() {
            self.shape[node].is_light = true;
            return Ok((0.0, 0.0));
        }
        let tally = self.count(node, cases);
        let classes = &self.class_weights[node * self.classes.len()..][..self.classes.len()];
        let Some((test, candidates)) = self.search.best(cases, tally, classes, candidates) else {
            self.make_leaf(node, tally);
            return Ok((tally.weight, tally.errors));
        };
        self.context.check()?;
        let first = self.shape.len();
        self.shape.resize(first + test.branch_count(), Sketch::default());
        self.class_weights.resize(self.shape.len() * self.classes.len(), 0.0);
        (self.shape[node].split, self.shape[node].weighed_by) = (Some((test, first)), Some(test.attribute));
        let children =
            self.each_child(&test, first, cases, |grower, child, cases| grower.grow(child, cases, &candidates))?;
        if self.options.collapse && children.grown_errors >= tally.errors - 0.001 {
            self.make_leaf(node, tally);
        } else {
            self.prune(node, first, cases, tally, &children)?;
        }
        Ok((tally.weight, children.grown_errors))
    }

    fn count(&mut self, node: usize, cases: &[Case]) -> Tally {
        let tally = Tally::count(cases, &mut self.class_weights[node * self.classes.len()..][..self.classes.len()]);
        self.shape[node].is_light = tally.weight < 2.0 * tolerant::EPSILON;
        tally
    }

    fn estimate(&self, tally: Tally) -> f64 {
        if let Pruning::Estimated(estimator) = &self.options.pruning { estimator.errors(tally) } else { 0.0 }
    }

    fn make_leaf(&mut self, node: usize, tally: Tally) {
        self.shape[node] =
            Sketch { split: None, estimate: self.estimate(tally), has_spread: false, ..self.shape[node] };
    }

    fn each_child(
        &mut self,
        test: &Test,
        first: usize,
        cases: &mut [Case],
        mut visit: impl FnMut(&mut Self, usize, &mut [Case]) -> Result<Finished>,
    ) -> Result<Children> {
        let branches = Branches::deal_by_weight(test, self.columns, cases, &mut self.scratch);
        let (has_spread, mut most) = (branches.has_missing(cases), 0.0);
        let mut children = Children { branches, grown_errors: 0.0, estimate: 0.0, heaviest: 0, has_spread };
        descend(|| {
            for branch in 0..children.branches.count() {
                let (weight, errors) =
                    children.branches.visit(branch, cases, |cases| visit(self, first + branch, cases))?;
                children.grown_errors += errors;
                children.estimate += self.shape[first + branch].estimate;
                if tolerant::ge(weight, most) {
                    (children.heaviest, most) = (branch, weight);
                }
            }
            Ok(children)
        })
    }

    /// Keeps a node whose children are pruned, makes it a leaf, or raises its heaviest branch in its place.
    fn prune(
        &mut self,
        node: usize,
        first: usize,
        cases: &mut [Case],
        tally: Tally,
        children: &Children,
    ) -> Result<()> {
        if !matches!(self.options.pruning, Pruning::Estimated(_)) {
            return Ok(());
        }
        let (leaf, heaviest) = (self.estimate(tally), self.shape[first + children.heaviest]);
        let raised = match heaviest.split {
            _ if !self.options.raise => f64::INFINITY,
            None => leaf,
            Some(_) => self.raised(first + children.heaviest, cases, children),
        };
        if Estimator::prefers(leaf, children.estimate) && Estimator::prefers(leaf, raised) {
            self.make_leaf(node, tally);
        } else if Estimator::prefers(raised, children.estimate) {
            self.context.check()?;
            self.shape[node] = heaviest;
            self.prune_again(node, cases)?;
        } else {
            let below = &self.shape[first..][..children.branches.count()];
            self.shape[node].has_spread = children.has_spread || below.iter().any(|child| child.has_spread);
            self.shape[node].estimate = children.estimate;
        }
        Ok(())
    }

    /// Sends other cases through a subtree's tests, and prunes it by them.
    fn prune_again(&mut self, node: usize, cases: &mut [Case]) -> Result<Finished> {
        let tally = self.count(node, cases);
        if let Some((test, first)) = self.shape[node].split {
            let children = self.each_child(&test, first, cases, Self::prune_again)?;
            self.prune(node, first, cases, tally, &children)?;
        } else {
            self.shape[node].weighed_by = None;
            self.make_leaf(node, tally);
        }
        Ok((tally.weight, 0.0))
    }

    /// The estimated errors of the heaviest child's subtree, were all its parent's cases to go through it.
    fn raised(&mut self, heaviest: usize, cases: &mut [Case], children: &Children) -> f64 {
        // While no share of a missing value can change, only the other branches' cases need to travel.
        if !children.has_spread && !self.shape[heaviest].has_spread {
            let own = children.branches.known(children.heaviest);
            if let Some(estimate) = self.trial(heaviest, &mut [&cases[..own.start], &cases[own.end..]].concat(), true) {
                return estimate;
            }
        }
        self.trial(heaviest, cases, false).unwrap_or(f64::INFINITY)
    }

    /// A subtree's estimate for other cases, or with `added` for these and its own. Adding fails at a missing value.
    fn trial(&mut self, node: usize, cases: &mut [Case], added: bool) -> Option<f64> {
        if cases.is_empty() {
            return Some(if added { self.shape[node].estimate } else { 0.0 });
        }
        let Some((test, first)) = self.shape[node].split else {
            let own = &self.class_weights[node * self.classes.len()..];
            self.classes.iter_mut().zip(own).for_each(|(weight, &own)| *weight = if added { own } else { 0.0 });
            let tally = Tally::add(cases, &mut self.classes);
            return Some(self.estimate(tally));
        };
        let branches = Branches::deal_by_weight(&test, self.columns, cases, &mut self.scratch);
        if added && branches.has_missing(cases) {
            return None;
        }
        let visit = |branch| branches.visit(branch, cases, |cases| self.trial(first + branch, cases, added));
        descend(|| (0..branches.count()).map(visit).sum())
    }
}
