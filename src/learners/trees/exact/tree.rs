//! Writing a REPTree or RandomTree as it grows.

use super::lanes::Buffer;
use super::model::{Finished, Listed, Node};
use super::split::{Shape, Split, Sums, threshold};
use crate::data::View;
use crate::learner::Model;
use std::cell::Cell;
use std::sync::Arc;

thread_local! {
    /// The last tree's buffers. A model gets copies, which have no room to spare.
    static SPARE: Cell<Buffers> = Cell::default();
}

pub struct Tree<'a> {
    data: &'a View,
    buffers: Buffers,
    /// The attributes that are tested, and each one's number in the nodes; 0 until it is.
    attributes: Vec<usize>,
    places: Vec<u32>,
}

/// As in [`Finished`].
#[derive(Default)]
struct Buffers {
    nodes: Vec<Node>,
    shares: Vec<f64>,
    cells: Buffer<(u32, f64)>,
    listed: Vec<Listed>,
    /// Nodes and the codes on either side of their cuts. Their numbers are rarely in the cache, and so are fetched
    /// together at the end.
    cuts: Vec<[u32; 3]>,
}

/// A node and the size of the tree before it was split.
#[derive(Clone, Copy)]
pub struct Mark {
    node: usize,
    leaf: Node,
    nodes: usize,
    cells: usize,
    listed: usize,
    cuts: usize,
}

impl<'a> Tree<'a> {
    pub(super) fn new(data: &'a View) -> Self {
        let mut tree =
            Self { data, buffers: SPARE.take(), attributes: Vec::new(), places: vec![0; data.columns().len()] };
        let leaf = Node { threshold: 0.0, attribute: 0, first: 0 };
        tree.buffers.nodes.resize(1, leaf);
        tree.buffers.shares.resize(1, 1.0);
        tree.prune(Mark { node: 0, leaf, nodes: 1, cells: 0, listed: 0, cuts: 0 });
        tree
    }

    /// Returns the first child. Labels without rows answer as the node does so far.
    #[inline]
    pub(super) fn add_children(&mut self, node: usize, split: &Split) -> usize {
        let (Buffers { nodes, shares, cuts, .. }, place) = (&mut self.buffers, &mut self.places[split.attribute]);
        if *place == 0 {
            self.attributes.push(split.attribute);
            *place = self.attributes.len() as u32;
        }
        let first = nodes.len();
        if split.is_sparse() {
            for (&label, &share) in split.branches.iter().zip(&split.shares) {
                self.list_child(node, split.attribute, label, share);
            }
            return first;
        }
        let leaf =
            std::mem::replace(&mut nodes[node], Node { threshold: f64::NAN, attribute: *place, first: first as u32 });
        if let Shape::Cut { low, high } = split.shape {
            cuts.push([node as u32, low, high]);
            nodes.extend([leaf; 2]);
            shares.extend([split.shares[0], split.shares[1]]);
        } else {
            nodes.resize(first + split.branch_count(), leaf);
            shares.resize(nodes.len(), 0.0);
            split
                .branches
                .iter()
                .zip(&split.shares)
                .for_each(|(&branch, &share)| shares[first + branch as usize] = share);
        }
        first
    }

    fn list_child(&mut self, node: usize, attribute: usize, label: u32, share: f64) -> usize {
        let (Buffers { nodes, shares, listed, .. }, attribute) = (&mut self.buffers, self.places[attribute]);
        listed.push(Listed { node: node as u32, label, attribute, child: nodes.len() as u32 });
        nodes.push(nodes[node]);
        shares.push(share);
        nodes.len() - 1
    }

    /// A child for a label that no row took, when the node was split on this attribute.
    pub fn empty_child(&mut self, node: usize, attribute: usize, label: u32) -> usize {
        match self.buffers.nodes[node] {
            Node { attribute: 0, .. } => self.list_child(node, attribute, label, 0.0),
            Node { first, .. } => (first + label) as usize,
        }
    }

    #[inline]
    pub fn set_leaf(&mut self, node: usize, sums: Sums) {
        let (keeps_zeros, cells) = (self.data.class().is_numeric(), &mut self.buffers.cells);
        let (first, mut count) = (cells.make_room(sums.keys.len()), 0);
        let own = &mut cells.items[first..];
        for (&key, &value) in sums.keys.iter().zip(sums.values) {
            own[count] = (key, value);
            count += usize::from(keeps_zeros | (value != 0.0));
        }
        cells.used += count;
        self.buffers.nodes[node] = Node { threshold: f64::from(count as u32), attribute: 0, first: first as u32 };
    }

    pub fn mark(&self, node: usize) -> Mark {
        let Buffers { nodes, cells, listed, cuts, .. } = &self.buffers;
        Mark { node, leaf: nodes[node], nodes: nodes.len(), cells: cells.used, listed: listed.len(), cuts: cuts.len() }
    }

    /// Makes the marked node what it was, and drops all that was added since.
    pub fn prune(&mut self, Mark { node, leaf, nodes, cells, listed, cuts }: Mark) {
        self.buffers.nodes[node] = leaf;
        self.buffers.nodes.truncate(nodes);
        self.buffers.shares.truncate(nodes);
        self.buffers.listed.truncate(listed);
        self.buffers.cuts.truncate(cuts);
        self.buffers.cells.used = cells;
    }

    pub(super) fn finish(mut self, smoothing: f64) -> Arc<dyn Model> {
        let columns: Vec<_> = self.attributes.iter().map(|&attribute| self.data.columns()[attribute].clone()).collect();
        let Buffers { nodes, shares, cells, listed, cuts } = &mut self.buffers;
        for &[node, low, high] in &*cuts {
            let node = &mut nodes[node as usize];
            node.threshold = threshold(columns[node.attribute as usize - 1].codes(), low, high);
        }
        let (nodes, shares, cells) = (nodes.clone(), shares.clone(), cells.items[..cells.used].to_vec());
        let mut listed = listed.clone();
        listed.sort_unstable_by_key(|own| (own.node, own.label));
        SPARE.set(self.buffers);
        let (attributes, class) = (self.attributes, self.data.class().clone());
        Arc::new(Finished { nodes, shares, cells, listed, smoothing, attributes, columns, class })
    }
}
