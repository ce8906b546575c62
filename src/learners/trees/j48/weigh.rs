//! Sending the training rows through the final tests. Every sum runs in Weka's order, because the last bits settle
//! ties between classes, and a stack counts the distinct probabilities.

use super::J48;
use super::grow::Shape;
use super::tree::{Node, Tree};
use crate::data::{Codes, View};
use crate::learner::descend;
use crate::learners::trees::c45::Pruning;
use crate::learners::trees::parts::{self, Branches, Case, Test};
use crate::numeric::tolerant;

/// In place of a home: no leaf has seen the row yet, or a missing value spread it over several.
const UNSEEN: u32 = u32::MAX;
const SPREAD: u32 = u32::MAX - 1;

pub fn weigh(options: &J48, shape: &Shape, data: &View) -> Tree {
    let (nodes, class_weights) = (vec![Node::default()], vec![0.0; data.class_count()]);
    let homes = vec![UNSEEN; data.rows().table().row_count()];
    let tree = Tree { nodes, class_weights, laplace: options.laplace, training: data.detached(), homes };
    let weighs_all = matches!(options.pruning, Pruning::HeldOut { .. });
    let mut scales = Scales { shape, data, tree, weighs_all, scratch: Vec::new() };
    scales.visit(0, 0, 0, &mut parts::in_order(data), data.total_weight());
    scales.tree
}

struct Scales<'a> {
    shape: &'a Shape,
    data: &'a View,
    tree: Tree,
    /// Whether any inner node may yet become a leaf.
    weighs_all: bool,
    scratch: Vec<Case>,
}

fn weight_of(cases: &[Case]) -> f64 {
    cases.iter().fold(0.0, |sum, case| sum + case.weight)
}

impl Scales<'_> {
    /// `sketch` is the node's place in the shape, and `weight` that of the cases.
    fn visit(&mut self, node: usize, parent: usize, sketch: usize, cases: &mut [Case], weight: f64) {
        let Some((test, first_sketch)) = self.shape[sketch].split else {
            self.count(node, sketch, cases);
            let home = if tolerant::eq(weight, 0.0) { parent } else { node } as u32;
            for case in cases {
                let known = &mut self.tree.homes[case.row as usize];
                *known = if *known == SPREAD { SPREAD } else { home };
            }
            return;
        };
        let (first, columns) = (self.tree.nodes.len(), self.data.columns());
        self.tree.nodes[node].split = Some((test, first));
        self.tree.nodes.resize(first + test.branch_count(), Node::default());
        self.tree.class_weights.resize(self.tree.nodes.len() * self.data.class_count(), 0.0);
        let column = &columns[test.attribute];
        if column.has_missing() && cases.iter().any(|case| column.code(case.row).is_none()) {
            self.count(node, sketch, cases);
            let shares = self.share_out(&test, column.codes(), cases, first);
            for (branch, mut cases) in parts::deal_in_order(&test, &shares, columns, cases).into_iter().enumerate() {
                let weight = weight_of(&cases);
                descend(|| self.visit(first + branch, node, first_sketch + branch, &mut cases, weight));
            }
            return;
        }
        let may_answer =
            self.weighs_all || self.shape[first_sketch..][..test.branch_count()].iter().any(|child| child.is_light);
        if may_answer {
            self.count(node, sketch, cases);
        }
        let branches = Branches::deal(&test, columns, cases, &mut self.scratch);
        for branch in 0..branches.count() {
            branches.visit(branch, cases, |cases| {
                let own = weight_of(cases);
                self.tree.nodes[first + branch].share = share(own, weight, branches.count());
                descend(|| self.visit(first + branch, node, first_sketch + branch, cases, own));
            });
        }
    }

    /// A node that has or had a test sums the cases that lack its value last.
    fn count(&mut self, node: usize, sketch: usize, cases: &[Case]) {
        let (classes, mut weight) = (&mut self.tree.class_weights[node * self.data.class_count()..], 0.0);
        let mut add = |case: &Case| {
            classes[case.class as usize] += case.weight;
            weight += case.weight;
        };
        match self.shape[sketch].weighed_by.map(|at| &self.data.columns()[at]).filter(|column| column.has_missing()) {
            Some(column) => {
                let Codes { of_row, levels, .. } = column.codes();
                let is_known = |case: &&Case| of_row[case.row as usize] < *levels;
                cases.iter().filter(is_known).chain(cases.iter().filter(|case| !is_known(case))).for_each(add);
            }
            None => cases.iter().for_each(&mut add),
        }
        self.tree.nodes[node].weight = weight;
    }

    /// Sets the children's shares, and returns those that are not negligible.
    fn share_out(&mut self, test: &Test, codes: &Codes, cases: &[Case], first: usize) -> Vec<f64> {
        let (count, mut total) = (test.branch_count(), 0.0);
        let (mut weights, mut missing) = (vec![0.0; count], Vec::new());
        for case in cases {
            if let Some(branch) = test.branch_of_code(codes.of_row[case.row as usize], codes.levels) {
                weights[branch] += case.weight;
                total += case.weight;
            } else {
                missing.push(case.weight);
                self.tree.homes[case.row as usize] = SPREAD;
            }
        }
        // Weka takes the shares afresh once the missing cases are shared out, which can move their last bits.
        let (known, total) = (total, missing.iter().fold(total, |total, weight| total + weight));
        for (weight, child) in weights.iter_mut().zip(&mut self.tree.nodes[first..]) {
            let known_share = share(*weight, known, count);
            child.share = share(missing.iter().fold(*weight, |sum, missing| sum + known_share * missing), total, count);
            *weight = if tolerant::gt(child.share, 0.0) { child.share } else { 0.0 };
        }
        weights
    }
}

fn share(weight: f64, total: f64, branches: usize) -> f64 {
    if tolerant::eq(total, 0.0) { 1.0 / branches as f64 } else { weight / total }
}
