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
}

pub fn grow(options: &J48, training: &Rows, growing: &View, context: &Context) -> Result<Shape> {
    let mut grower = Grower {
        options,
        context,
        columns: training.columns(),
        search: Search::new(options.splitting, training),
        shape: vec![Sketch::default()],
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
    classes: Vec<f64>,
    scratch: Vec<Case>,
}

/// A finished subtree.
#[derive(Clone, Copy, Default)]
struct Subtree {
    weight: f64,
    /// The training errors of its leaves before any pruning.
    grown_errors: f64,
    /// The estimated errors of its leaves.
    estimate: f64,
}

/// A node's finished children, summed up.
#[derive(Default)]
struct Children {
    grown_errors: f64,
    estimate: f64,
    heaviest: usize,
    heaviest_weight: f64,
}

impl Children {
    fn add(&mut self, node: usize, child: Subtree) {
        self.grown_errors += child.grown_errors;
        self.estimate += child.estimate;
        if tolerant::ge(child.weight, self.heaviest_weight) {
            (self.heaviest, self.heaviest_weight) = (node, child.weight);
        }
    }
}

impl Grower<'_> {
    fn grow(&mut self, node: usize, cases: &mut [Case], candidates: &Candidates) -> Result<Subtree> {
        if cases.is_empty() {
            return Ok(Subtree::default());
        }
        let tally = Tally::count(cases, &mut self.classes);
        let Some((test, candidates)) = self.search.best(cases, tally, &self.classes, candidates) else {
            return Ok(self.leaf(tally));
        };
        self.context.check()?;
        let first = self.shape.len();
        self.shape.resize(first + test.branch_count(), Sketch::default());
        self.shape[node] = Sketch { split: Some((test, first)), weighed_by: Some(test.attribute) };
        let children =
            self.each_child(&test, first, cases, |grower, child, cases| grower.grow(child, cases, &candidates))?;
        let subtree = if self.options.collapse && children.grown_errors >= tally.errors - 0.001 {
            self.shape[node].split = None;
            self.leaf(tally)
        } else {
            self.prune(node, cases, tally, &children)?
        };
        Ok(Subtree { grown_errors: children.grown_errors, ..subtree })
    }

    fn leaf(&self, tally: Tally) -> Subtree {
        let estimate =
            if let Pruning::Estimated(estimator) = self.options.pruning { estimator.errors(tally) } else { 0.0 };
        Subtree { weight: tally.weight, grown_errors: tally.errors, estimate }
    }

    fn each_child(
        &mut self,
        test: &Test,
        first: usize,
        cases: &mut [Case],
        mut visit: impl FnMut(&mut Self, usize, &mut [Case]) -> Result<Subtree>,
    ) -> Result<Children> {
        let branches = Branches::deal_by_weight(test, self.columns, cases, &mut self.scratch);
        descend(|| {
            let mut children = Children::default();
            for branch in 0..branches.count() {
                children
                    .add(first + branch, branches.visit(branch, cases, |cases| visit(self, first + branch, cases))?);
            }
            Ok(children)
        })
    }

    /// Keeps a node whose children are pruned, makes it a leaf, or raises its heaviest branch in its place.
    fn prune(&mut self, node: usize, cases: &mut [Case], tally: Tally, children: &Children) -> Result<Subtree> {
        let leaf = self.leaf(tally);
        if !matches!(self.options.pruning, Pruning::Estimated(_)) {
            return Ok(leaf);
        }
        let raised = match self.shape[children.heaviest].split {
            _ if !self.options.raise => f64::INFINITY,
            None => leaf.estimate,
            Some(_) => self.resend(children.heaviest, cases, false)?.estimate,
        };
        if Estimator::prefers(leaf.estimate, children.estimate) && Estimator::prefers(leaf.estimate, raised) {
            self.shape[node].split = None;
            Ok(leaf)
        } else if Estimator::prefers(raised, children.estimate) {
            self.context.check()?;
            self.shape[node] = self.shape[children.heaviest];
            self.resend(node, cases, true)
        } else {
            Ok(Subtree { estimate: children.estimate, ..leaf })
        }
    }

    /// Sends other cases through a subtree's tests, and prunes it again if asked.
    fn resend(&mut self, node: usize, cases: &mut [Case], prune: bool) -> Result<Subtree> {
        let Some((test, first)) = self.shape[node].split else {
            if prune {
                self.shape[node].weighed_by = None;
            }
            let tally = Tally::count(cases, &mut self.classes);
            return Ok(self.leaf(tally));
        };
        let children =
            self.each_child(&test, first, cases, |grower, child, cases| grower.resend(child, cases, prune))?;
        if prune {
            let tally = Tally::count(cases, &mut self.classes);
            self.prune(node, cases, tally, &children)
        } else {
            Ok(Subtree { estimate: children.estimate, ..Subtree::default() })
        }
    }
}
