//! Writing a REPTree or RandomTree as it grows.

use super::model::{Finished, Node};
use super::{Split, Sums};
use crate::data::View;
use crate::learner::Model;
use crate::learners::trees::parts::Form;
use std::sync::Arc;

pub struct Tree<'a> {
    data: &'a View,
    model: Finished,
    /// Each attribute's number in the nodes; 0 until it is tested.
    places: Vec<u32>,
}

/// A leaf and the size of the tree before it was split.
#[derive(Clone, Copy)]
pub struct Mark {
    node: usize,
    leaf: Node,
    nodes: usize,
    cells: usize,
}

impl<'a> Tree<'a> {
    pub(super) fn new(data: &'a View) -> Self {
        let model = Finished {
            nodes: vec![Node { threshold: 0.0, attribute: 0, first: 0 }],
            shares: vec![1.0],
            cells: Vec::new(),
            smoothing: 0.0,
            attributes: Vec::new(),
            columns: Vec::new(),
            class: data.class().clone(),
        };
        Self { data, model, places: vec![0; data.columns().len()] }
    }

    /// Returns the first child. The children start as copies of the node, so that empty ones answer as it would.
    pub(super) fn add_children(&mut self, node: usize, split: &Split) -> usize {
        let (model, place) = (&mut self.model, &mut self.places[split.test.attribute]);
        if *place == 0 {
            model.attributes.push(split.test.attribute);
            model.columns.push(self.data.columns()[split.test.attribute].clone());
            *place = model.attributes.len() as u32;
        }
        let first = model.nodes.len();
        let threshold = if let Form::AtMost { number, .. } = split.test.form { number } else { f64::NAN };
        let leaf =
            std::mem::replace(&mut model.nodes[node], Node { threshold, attribute: *place, first: first as u32 });
        model.nodes.resize(first + split.test.branch_count(), leaf);
        model.shares.resize(model.nodes.len(), 0.0);
        for (&branch, &share) in split.branches.iter().zip(&split.shares) {
            model.shares[first + branch as usize] = share;
        }
        first
    }

    pub fn set_leaf(&mut self, node: usize, sums: Sums) {
        let (keeps_zeros, cells) = (self.model.class.is_numeric(), &mut self.model.cells);
        let (first, mut end) = (cells.len(), cells.len());
        cells.resize(first + sums.keys.len(), (0, 0.0));
        for (&key, &value) in sums.keys.iter().zip(sums.values) {
            cells[end] = (key, value);
            end += usize::from(keeps_zeros | (value != 0.0));
        }
        cells.truncate(end);
        self.model.nodes[node] = Node { threshold: (end - first) as f64, attribute: 0, first: first as u32 };
    }

    pub fn mark(&self, node: usize) -> Mark {
        Mark { node, leaf: self.model.nodes[node], nodes: self.model.nodes.len(), cells: self.model.cells.len() }
    }

    /// Makes the marked node the leaf that it was, and drops all that was added since.
    pub fn prune(&mut self, Mark { node, leaf, nodes, cells }: Mark) {
        self.model.nodes[node] = leaf;
        self.model.nodes.truncate(nodes);
        self.model.shares.truncate(nodes);
        self.model.cells.truncate(cells);
    }

    pub(super) fn finish(self, smoothing: f64) -> Arc<dyn Model> {
        // Copies have no room to spare, which counts in a forest.
        let Finished { nodes, shares, cells, .. } = &self.model;
        Arc::new(Finished {
            nodes: nodes.clone(),
            shares: shares.clone(),
            cells: cells.clone(),
            smoothing,
            ..self.model
        })
    }
}
