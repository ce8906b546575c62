//! A finished J48 tree.

use crate::data::{Rows, View};
use crate::learner::{Context, Decision, Model, Predictions, Result, descend};
use crate::learners::trees::c45;
use crate::learners::trees::outline::{self, Outline};
use crate::learners::trees::parts::{self, Branches, Case, Tally, Test, Values};
use crate::numeric::tolerant;
use std::ops::Range;
use std::sync::Arc;

pub struct Tree {
    /// The root is first, and a node's children lie together.
    pub nodes: Vec<Node>,
    /// Each node's class weights in turn. An inner node has them only if it may have to answer.
    pub class_weights: Vec<f64>,
    pub laplace: bool,
    pub training: View,
    /// By row of the training table, the node that answers for it, if that is known and is just one.
    pub homes: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
pub struct Node {
    pub split: Option<(Test, usize)>,
    pub weight: f64,
    /// This node's part of its parent's rows with a missing value.
    pub share: f64,
}

impl Tree {
    /// Reduced-error pruning (Quinlan 1987).
    pub fn prune_by(&mut self, held_out: &View) {
        self.prune_node(0, 0, &mut parts::grouped_by_class(held_out), &mut Vec::new());
        self.homes.clear();
    }

    /// Returns the weight of the cases that the pruned subtree gets wrong.
    fn prune_node(&mut self, node: usize, parent: usize, cases: &mut [Case], scratch: &mut Vec<Case>) -> f64 {
        let majority = Tally::majority(self.classes(if self.is_empty(node) { parent } else { node }));
        let as_leaf = cases.iter().filter(|case| case.class as usize != majority).map(|case| case.weight).sum();
        let Some((test, first)) = self.nodes[node].split else { return as_leaf };
        let mut branches = Branches::deal(&test, self.training.columns(), cases, scratch);
        branches.set_shares(self.nodes[self.children(node)].iter().map(|child| child.share));
        let cost =
            |branch| branches.visit(branch, cases, |cases| self.prune_node(first + branch, node, cases, scratch));
        let as_tree = descend(|| (0..branches.count()).map(cost).sum());
        if tolerant::le(as_leaf, as_tree) {
            self.nodes[node].split = None;
            return as_leaf;
        }
        as_tree
    }

    fn classes(&self, node: usize) -> &[f64] {
        let count = self.training.class_count();
        &self.class_weights[node * count..][..count]
    }

    fn children(&self, node: usize) -> Range<usize> {
        self.nodes[node].split.map_or(0..0, |(test, first)| first..first + test.branch_count())
    }

    fn is_empty(&self, node: usize) -> bool {
        self.nodes[node].split.is_none() && tolerant::eq(self.nodes[node].weight, 0.0)
    }

    fn own_answer(&self, node: usize, scale: f64, laplace: bool, answer: &mut [f64]) {
        let (classes, weight) = (self.classes(node), self.nodes[node].weight);
        let (added, total) = if laplace { (1.0, weight + classes.len() as f64) } else { (0.0, weight) };
        if tolerant::eq(total, 0.0) {
            return answer.fill(0.0);
        }
        answer
            .iter_mut()
            .zip(classes)
            .for_each(|(probability, class)| *probability = scale * ((class + added) / total));
    }

    /// Writes `scale` times the row's probabilities below `node`.
    fn answer(&self, mut node: usize, scale: f64, query: (&Values, u32, bool), answer: &mut [f64]) {
        let (values, row, laplace) = query;
        while let Some((test, first)) = &self.nodes[node].split {
            match test.branch(values, row) {
                Some(branch) if self.is_empty(first + branch) => break,
                Some(branch) => node = first + branch,
                None => {
                    let mut part = vec![0.0; answer.len()];
                    answer.fill(0.0);
                    for child in self.children(node).filter(|&child| !self.is_empty(child)) {
                        descend(|| self.answer(child, self.nodes[child].share * scale, query, &mut part));
                        answer.iter_mut().zip(&part).for_each(|(sum, part)| *sum += part);
                    }
                    return;
                }
            }
        }
        self.own_answer(node, scale, laplace, answer);
    }
}

impl Model for Tree {
    fn predict(&self, rows: &Rows, _: &Context) -> Result<Predictions> {
        let (values, mut predictions) = (Values::of(rows), Predictions::zeros(rows.len(), self.training.class_count()));
        for (&row, answer) in rows.ids().iter().zip(predictions.rows_mut()) {
            self.answer(0, 1.0, (&values, row, self.laplace), answer);
        }
        Ok(predictions)
    }

    fn decide(&self, rows: &Rows, _: &Context) -> Result<Vec<Decision>> {
        let (values, count) = (Values::of(rows), self.training.class_count());
        let (mut smoothed, mut plain) = (vec![0.0; count], vec![0.0; count]);
        let mut decide = |answer: &dyn Fn(bool, &mut [f64])| {
            answer(false, &mut plain);
            if self.laplace {
                answer(true, &mut smoothed);
            }
            c45::decide(if self.laplace { &smoothed } else { &plain }, &plain)
        };
        // Boosting asks about the training rows, most of which are known to end at one node.
        let homes = if Arc::ptr_eq(rows.table(), self.training.rows().table()) { &self.homes[..] } else { &[] };
        let mut at_node = vec![None; self.nodes.len()];
        let decisions = rows.ids().iter().map(|&row| match homes.get(row as usize) {
            Some(&node) if (node as usize) < self.nodes.len() => *at_node[node as usize]
                .get_or_insert_with(|| decide(&|laplace, answer| self.own_answer(node as usize, 1.0, laplace, answer))),
            _ => decide(&|laplace, answer| self.answer(0, 1.0, (&values, row, laplace), answer)),
        });
        Ok(decisions.collect())
    }

    fn describe(&self) -> Option<String> {
        Some(outline::write(self))
    }
}

impl Outline for Tree {
    fn branches(&self, node: usize) -> Vec<(String, usize)> {
        let Some((test, first)) = self.nodes[node].split else { return Vec::new() };
        self.children(node).map(|child| (test.describe(self.training.columns(), child - first), child)).collect()
    }

    fn leaf(&self, node: usize, parent: usize) -> String {
        let majority = Tally::majority(self.classes(if self.is_empty(node) { parent } else { node }));
        outline::class_leaf(self.training.class(), majority, self.classes(node))
    }
}
