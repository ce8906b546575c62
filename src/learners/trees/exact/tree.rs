//! A finished REPTree or RandomTree.

use super::Split;
use crate::data::{Column, Rows, View};
use crate::learner::{Context, Model, Predictions, Result, descend};
use crate::learners::trees::outline::{self, Outline};
use crate::learners::trees::parts::Form;
use crate::numeric::{self, first_max, text};
use std::ops::Range;
use std::sync::Arc;

pub struct Tree {
    /// The root is first, and a node's children lie together.
    nodes: Vec<Node>,
    /// Each node's class weights, or its mean and weight.
    sums: Vec<f64>,
    width: usize,
    /// A count that is added to each class in an answer.
    pub smoothing: f64,
    columns: Vec<Arc<Column>>,
    class: Arc<Column>,
}

#[derive(Clone, Copy)]
struct Node {
    threshold: f64,
    /// This node's part of its parent's rows with a missing value.
    share: f64,
    attribute: u32,
    /// The first child, [`LEAF`] or [`EMPTY`].
    first: u32,
}

const LEAF: u32 = 0;
/// A leaf that no training row reached. Its parent answers for it.
const EMPTY: u32 = u32::MAX;

impl Tree {
    pub(super) fn new(data: &View, sums: Vec<f64>) -> Self {
        let nodes = vec![Node { threshold: 0.0, share: 1.0, attribute: 0, first: LEAF }];
        Self {
            nodes,
            width: sums.len(),
            sums,
            smoothing: 0.0,
            columns: data.columns().to_vec(),
            class: data.class().clone(),
        }
    }

    /// Returns the first child. Children inherit their sums from the split, and do not count them again.
    pub(super) fn add_children(&mut self, node: usize, split: &Split) -> usize {
        let (first, attribute) = (self.nodes.len(), split.test.attribute as u32);
        let threshold = if let Form::AtMost { number, .. } = split.test.form { number } else { f64::NAN };
        self.nodes[node] = Node { threshold, attribute, first: first as u32, ..self.nodes[node] };
        self.nodes.extend(split.shares.iter().map(|&share| Node { threshold: 0.0, share, attribute: 0, first: LEAF }));
        self.sums.extend_from_slice(&split.table);
        first
    }

    /// Makes the node a leaf, empty or not.
    pub fn set_empty(&mut self, node: usize, is_empty: bool) {
        self.nodes[node].first = if is_empty { EMPTY } else { LEAF };
    }

    pub fn is_empty(&self, node: usize) -> bool {
        self.nodes[node].first == EMPTY
    }

    pub fn sums(&self, node: usize) -> &[f64] {
        &self.sums[node * self.width..][..self.width]
    }

    pub fn sums_mut(&mut self, node: usize) -> &mut [f64] {
        &mut self.sums[node * self.width..][..self.width]
    }

    /// Frees the room that growing left spare, which counts in a forest.
    pub fn finish(mut self) -> Arc<dyn Model> {
        self.nodes.shrink_to_fit();
        self.sums.shrink_to_fit();
        Arc::new(self)
    }

    fn children(&self, node: usize) -> Range<usize> {
        let Node { first, attribute, threshold, .. } = self.nodes[node];
        match first {
            LEAF | EMPTY => 0..0,
            _ => {
                first as usize
                    ..first as usize
                        + if threshold.is_nan() { self.columns[attribute as usize].labels().len() } else { 2 }
            }
        }
    }

    /// The node's class probabilities, or its mean.
    pub fn own_answer(&self, node: usize, answer: &mut [f64]) {
        if self.class.is_numeric() {
            answer[0] = self.sums(node)[0];
        } else {
            answer.iter_mut().zip(self.sums(node)).for_each(|(cell, weight)| *cell = weight + self.smoothing);
            numeric::normalize(answer);
        }
    }

    fn answer(&self, mut node: usize, columns: &[Arc<Column>], row: u32, answer: &mut [f64]) {
        while self.nodes[node].first != LEAF {
            let Node { threshold, attribute, first, .. } = self.nodes[node];
            let value = columns[attribute as usize].value(row);
            if value.is_nan() {
                let mut part = vec![0.0; answer.len()];
                answer.fill(0.0);
                for child in self.children(node).filter(|&child| !self.is_empty(child)) {
                    descend(|| self.answer(child, columns, row, &mut part));
                    answer.iter_mut().zip(&part).for_each(|(sum, part)| *sum += self.nodes[child].share * part);
                }
                return;
            }
            let child =
                first as usize + if threshold.is_nan() { value as usize } else { usize::from(value >= threshold) };
            if self.is_empty(child) {
                break;
            }
            node = child;
        }
        self.own_answer(node, answer);
    }
}

impl Model for Tree {
    fn predict(&self, rows: &Rows, _: &Context) -> Result<Predictions> {
        let mut predictions = Predictions::zeros(rows.len(), self.class.labels().len().max(1));
        rows.ids()
            .iter()
            .zip(predictions.rows_mut())
            .for_each(|(&row, answer)| self.answer(0, rows.columns(), row, answer));
        Ok(predictions)
    }

    fn describe(&self) -> Option<String> {
        Some(outline::write(self))
    }
}

impl Outline for Tree {
    fn branches(&self, node: usize) -> Vec<(String, usize)> {
        let condition = |branch: usize| {
            let (column, threshold) = (&self.columns[self.nodes[node].attribute as usize], self.nodes[node].threshold);
            match column.labels().get(branch) {
                Some(label) => format!("{} = {label}", column.name()),
                None => format!("{} {} {}", column.name(), ["<", ">="][branch], text::number(threshold)),
            }
        };
        self.children(node).enumerate().map(|(branch, child)| (condition(branch), child)).collect()
    }

    fn leaf(&self, node: usize, parent: usize) -> String {
        let answering = self.sums(if self.is_empty(node) { parent } else { node });
        if self.class.is_numeric() {
            return format!("{} ({})", text::number(answering[0]), text::number(self.sums(node)[1]));
        }
        outline::class_leaf(&self.class, first_max(answering), self.sums(node))
    }
}
