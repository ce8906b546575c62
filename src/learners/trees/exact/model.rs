//! A finished REPTree or RandomTree, laid out to be small and quick to walk, since a forest keeps a hundred.

use crate::data::{Column, Rows};
use crate::learner::{Context, Model, Predictions, Result, descend};
use crate::learners::trees::outline::{self, Outline};
use crate::numeric::cache::warm;
use crate::numeric::{self, first_max, text};
use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::Arc;

/// How many rows walk down together, so that none waits for another's nodes to load.
const WALKERS: usize = 16;
/// Up to this many nodes for each row, the rows visit much of a tree.
const COLD_NODES: usize = 32;

pub struct Finished {
    /// The root is first, and a node's children lie together.
    pub nodes: Vec<Node>,
    /// Each node's part of its parent's rows with a missing value; 0 for an empty leaf.
    pub shares: Vec<f64>,
    /// The leaves' classes of non-zero weight, or their mean and weight. An empty leaf has its parent's.
    pub cells: Vec<(u32, f64)>,
    /// The children of sparse tests, by node and label. Such a node is the leaf for all labels that are not listed.
    pub listed: Vec<Listed>,
    /// A count that is added to each class in an answer.
    pub smoothing: f64,
    /// The attributes that the tree tests, and their columns.
    pub attributes: Vec<usize>,
    pub columns: Vec<Arc<Column>>,
    pub class: Arc<Column>,
}

#[derive(Clone, Copy, Default)]
pub struct Node {
    /// NaN for a nominal test. A leaf keeps the number of its cells here.
    pub threshold: f64,
    /// One more than the attribute's place among those that the tree tests; 0 for a leaf, or for a sparse test, whose
    /// children are [`Listed`].
    pub attribute: u32,
    /// The first child, or a leaf's first cell.
    pub first: u32,
}

#[derive(Clone, Copy)]
pub struct Listed {
    pub node: u32,
    pub label: u32,
    /// As in [`Node`].
    pub attribute: u32,
    pub child: u32,
}

impl Node {
    #[inline]
    fn child(self, value: f64) -> usize {
        let label = select_unpredictable(self.threshold.is_nan(), value, 0.0);
        self.first as usize + label as u32 as usize + usize::from(value >= self.threshold)
    }
}

impl Finished {
    fn children(&self, node: usize) -> Range<usize> {
        let Node { first, attribute, threshold } = self.nodes[node];
        let Some(place) = attribute.checked_sub(1) else { return 0..0 };
        first as usize
            ..first as usize + if threshold.is_nan() { self.columns[place as usize].labels().len() } else { 2 }
    }

    #[inline]
    fn listed_children(&self, node: usize) -> &[Listed] {
        let from = &self.listed[self.listed.partition_point(|own| (own.node as usize) < node)..];
        &from[..from.partition_point(|own| own.node as usize == node)]
    }

    fn cells(&self, leaf: usize) -> &[(u32, f64)] {
        &self.cells[self.nodes[leaf].first as usize..][..self.nodes[leaf].threshold as usize]
    }

    /// `answer` starts as zeros.
    #[inline]
    fn leaf_answer(&self, leaf: usize, answer: &mut [f64]) {
        let cells = self.cells(leaf);
        if self.class.is_numeric() {
            answer[0] = cells[0].1;
        } else if self.smoothing > 0.0 {
            answer.fill(self.smoothing);
            cells.iter().for_each(|&(class, weight)| answer[class as usize] += weight);
            numeric::normalize(answer);
        } else {
            let total = cells.iter().fold(0.0, |total, cell| total + cell.1);
            cells.iter().for_each(|&(class, weight)| answer[class as usize] = weight / total);
        }
    }

    /// `values` are by node attribute and position, and NaN for a leaf. `answer` starts as zeros.
    fn answer(&self, mut node: usize, values: &[&[f64]], position: usize, answer: &mut [f64]) {
        while let value = values[self.nodes[node].attribute as usize][position]
            && !value.is_nan()
        {
            node = self.nodes[node].child(value);
        }
        let listed = self.listed_children(node);
        if let Some(first) = listed.first()
            && let value = values[first.attribute as usize][position]
            && !value.is_nan()
        {
            return match child_of(listed, value as usize) {
                Some(child) => descend(|| self.answer(child, values, position, answer)),
                None => self.leaf_answer(node, answer),
            };
        }
        if self.nodes[node].attribute == 0 && listed.is_empty() {
            return self.leaf_answer(node, answer);
        }
        let mut part = vec![0.0; answer.len()];
        let children = self.children(node).chain(listed.iter().map(|own| own.child as usize));
        for child in children.filter(|&child| self.shares[child] != 0.0) {
            descend(|| self.answer(child, values, position, &mut part));
            answer.iter_mut().zip(&mut part).for_each(|(sum, part)| *sum += self.shares[child] * std::mem::take(part));
        }
    }
}

fn child_of(listed: &[Listed], label: usize) -> Option<usize> {
    listed.binary_search_by_key(&label, |own| own.label as usize).ok().map(|at| listed[at].child as usize)
}

impl Model for Finished {
    fn predict(&self, rows: &Rows, _: &Context) -> Result<Predictions> {
        let at_leaf = vec![f64::NAN; rows.len()];
        let values: Vec<&[f64]> =
            [&at_leaf[..]].into_iter().chain(self.attributes.iter().map(|&at| rows.values(at))).collect();
        let mut predictions = Predictions::zeros(rows.len(), self.class.labels().len().max(1));
        let mut answers = predictions.rows_mut();
        // A forest's trees are cold by now.
        if self.nodes.len() < COLD_NODES * rows.len() {
            warm(&self.nodes);
            warm(&self.cells);
        }
        for first in (0..rows.len()).step_by(WALKERS) {
            let nodes = &mut [0; WALKERS][..WALKERS.min(rows.len() - first)];
            // All go on until few still move. Those, and any that met a missing value, finish alone.
            let mut moving = WALKERS;
            while moving > 2 {
                moving = 0;
                for (position, node) in (first..).zip(&mut *nodes) {
                    let value = values[self.nodes[*node].attribute as usize][position];
                    *node = select_unpredictable(value.is_nan(), *node, self.nodes[*node].child(value));
                    moving += usize::from(!value.is_nan());
                }
            }
            for ((position, &mut node), answer) in (first..).zip(nodes).zip(&mut answers) {
                self.answer(node, &values, position, answer);
            }
        }
        Ok(predictions)
    }

    fn describe(&self) -> Option<String> {
        Some(outline::write(self))
    }
}

/// In an outline, the child of a label that a sparse test does not list.
const UNLISTED: usize = usize::MAX;

impl Outline for Finished {
    fn branches(&self, node: usize) -> Vec<(String, usize)> {
        let Some(&Node { attribute, threshold, .. }) = self.nodes.get(node) else { return Vec::new() };
        let (listed, children) = (self.listed_children(node), self.children(node));
        let Some(place) = listed.first().map_or(attribute, |first| first.attribute).checked_sub(1) else {
            return Vec::new();
        };
        let column = &self.columns[place as usize];
        let branch = |branch: usize| {
            let condition = match column.labels().get(branch) {
                Some(label) => format!("{} = {label}", column.name()),
                None => format!("{} {} {}", column.name(), ["<", ">="][branch], text::number(threshold)),
            };
            (condition, children.clone().nth(branch).or_else(|| child_of(listed, branch)).unwrap_or(UNLISTED))
        };
        (0..children.len().max(column.labels().len())).map(branch).collect()
    }

    fn leaf(&self, node: usize, parent: usize) -> String {
        let (node, share) = if node == UNLISTED { (parent, 0.0) } else { (node, self.shares[node]) };
        let mut sums = vec![0.0; self.class.labels().len().max(2)];
        self.cells(node).iter().for_each(|&(at, sum)| sums[at as usize] = sum);
        let (chosen, mean) = (first_max(&sums), sums[0]);
        if share == 0.0 {
            sums.fill(0.0);
        }
        if self.class.is_numeric() {
            return format!("{} ({})", text::number(mean), text::number(sums[1]));
        }
        outline::class_leaf(&self.class, chosen, &sums)
    }
}
