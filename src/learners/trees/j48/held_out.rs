//! Reduced-error pruning (Quinlan 1987).

use super::shape::Shape;
use super::tree::Weighed;
use crate::data::View;
use crate::learner::descend;
use crate::learners::trees::c45::{self, Tables};
use crate::learners::trees::parts::{self, Case};
use crate::numeric::tolerant;

pub fn prune(shape: &mut Shape, tables: &Tables, held_out: &View) {
    Pruner { shape, tables, held_out }.prune(0, 0, &parts::in_order(held_out));
}

struct Pruner<'a> {
    shape: &'a mut Shape,
    tables: &'a Tables,
    held_out: &'a View,
}

impl Pruner<'_> {
    /// Returns the weight of the cases that the pruned subtree gets wrong.
    fn prune(&mut self, node: usize, parent: usize, cases: &[Case]) -> f64 {
        let tree = Weighed { shape: self.shape, tables: self.tables, data: self.held_out };
        let majority = c45::majority(&tree.classes(if tree.is_empty(node) { parent } else { node }));
        let as_leaf = cases.iter().filter(|case| case.class as usize != majority).map(|case| case.weight).sum();
        let Some(&fork) = self.shape.below(node) else { return as_leaf };
        let branches = parts::deal_in_order(&fork.test, self.tables.shares(fork.table), self.held_out.columns(), cases);
        let as_tree =
            descend(|| fork.nodes().zip(branches).map(|(child, cases)| self.prune(child, node, &cases)).sum());
        if tolerant::le(as_leaf, as_tree) {
            self.shape.make_leaf(node);
            return as_leaf;
        }
        as_tree
    }
}
