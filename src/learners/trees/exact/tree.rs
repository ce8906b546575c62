//! A REPTree or RandomTree while it grows.

use super::Split;
use super::model::{self, Finished};
use crate::data::View;
use crate::learner::Model;
use crate::learners::trees::parts::Form;
use crate::numeric;
use std::sync::Arc;

pub struct Tree<'a> {
    data: &'a View,
    /// The root is first, and a node's children lie together.
    nodes: Vec<Node>,
    /// Each node's class weights, or its mean and weight.
    sums: Vec<f64>,
    width: usize,
    /// A count that is added to each class in an answer.
    pub smoothing: f64,
}

#[derive(Clone, Copy)]
struct Node {
    role: Role,
    parent: u32,
    /// This node's part of its parent's rows with a missing value.
    share: f64,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Leaf,
    /// A leaf that no training row reached. Its parent answers for it.
    Empty,
    /// The threshold is NaN for a nominal test.
    Test {
        attribute: u32,
        threshold: f64,
        first: u32,
    },
}

impl<'a> Tree<'a> {
    pub(super) fn new(data: &'a View, sums: Vec<f64>) -> Self {
        Self {
            data,
            nodes: vec![Node { role: Role::Leaf, parent: 0, share: 1.0 }],
            width: sums.len(),
            sums,
            smoothing: 0.0,
        }
    }

    /// Returns the first child. Children inherit their sums from the split, and do not count them again.
    pub(super) fn add_children(&mut self, node: usize, split: &Split) -> usize {
        let first = self.nodes.len();
        let threshold = if let Form::AtMost { number, .. } = split.test.form { number } else { f64::NAN };
        self.nodes[node].role = Role::Test { attribute: split.test.attribute as u32, threshold, first: first as u32 };
        self.nodes.extend(split.shares.iter().map(|&share| Node { role: Role::Leaf, parent: node as u32, share }));
        self.sums.extend_from_slice(&split.table);
        first
    }

    /// Makes the node a leaf, empty or not.
    pub fn set_empty(&mut self, node: usize, is_empty: bool) {
        self.nodes[node].role = if is_empty { Role::Empty } else { Role::Leaf };
    }

    pub fn is_empty(&self, node: usize) -> bool {
        self.nodes[node].role == Role::Empty
    }

    pub fn sums(&self, node: usize) -> &[f64] {
        &self.sums[node * self.width..][..self.width]
    }

    pub fn sums_mut(&mut self, node: usize) -> &mut [f64] {
        &mut self.sums[node * self.width..][..self.width]
    }

    /// The node's class probabilities, or its mean.
    pub fn own_answer(&self, node: usize) -> Vec<f64> {
        if self.data.class().is_numeric() {
            return vec![self.sums(node)[0]];
        }
        let mut answer: Vec<f64> = self.sums(node).iter().map(|weight| weight + self.smoothing).collect();
        numeric::normalize(&mut answer);
        answer
    }

    pub fn finish(self) -> Arc<dyn Model> {
        let (mut places, mut attributes, mut cells) = (vec![0; self.data.columns().len()], Vec::new(), Vec::new());
        let is_numeric = self.data.class().is_numeric();
        let compact = |(at, node): (usize, &Node)| {
            if let Role::Test { attribute, threshold, first } = node.role {
                let place = &mut places[attribute as usize];
                if *place == 0 {
                    attributes.push(attribute as usize);
                    *place = attributes.len() as u32;
                }
                return model::Node { threshold, attribute: *place, first };
            }
            let (first, sums) =
                (cells.len(), self.sums(if node.role == Role::Empty { node.parent as usize } else { at }));
            cells.extend((0..).zip(sums.iter().copied()).filter(|&(_, sum)| is_numeric || sum != 0.0));
            model::Node { threshold: (cells.len() - first) as f64, attribute: 0, first: first as u32 }
        };
        let nodes = self.nodes.iter().enumerate().map(compact).collect();
        cells.shrink_to_fit();
        Arc::new(Finished {
            nodes,
            shares: self.nodes.iter().map(|node| if node.role == Role::Empty { 0.0 } else { node.share }).collect(),
            cells,
            smoothing: self.smoothing,
            columns: attributes.iter().map(|&attribute| self.data.columns()[attribute].clone()).collect(),
            attributes,
            class: self.data.class().clone(),
        })
    }
}
