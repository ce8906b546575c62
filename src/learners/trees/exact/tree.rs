//! Writing a REPTree or RandomTree as it grows.

use super::lanes::Buffer;
use super::model::{Finished, Listed, Node};
use super::split::{Shape, Sums, threshold};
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
    is_numeric: bool,
    /// The most cells that a leaf has.
    width: usize,
    buffers: Buffers,
    /// The attributes that are tested, and each one's number in the nodes; 0 until it is.
    attributes: Vec<usize>,
    places: Vec<u32>,
}

/// As in [`Finished`].
#[derive(Default)]
struct Buffers {
    nodes: Buffer<Node>,
    shares: Buffer<f64>,
    cells: Buffer<(u32, f64)>,
    listed: Vec<Listed>,
    /// Nodes and the codes on either side of their cuts. Their numbers are rarely in the cache, and so are fetched
    /// together at the end.
    cuts: Vec<[u32; 3]>,
}

/// A test whose children are being added.
#[derive(Clone, Copy)]
pub struct Fork {
    node: usize,
    attribute: u32,
    first: usize,
    is_sparse: bool,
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
        let mut tree = Self {
            data,
            is_numeric: data.class().is_numeric(),
            width: data.class_count().max(2),
            buffers: SPARE.take(),
            attributes: Vec::new(),
            places: vec![0; data.columns().len()],
        };
        let leaf = Node { threshold: 0.0, attribute: 0, first: 0 };
        (tree.buffers.nodes.used, tree.buffers.shares.used) = (0, 0);
        tree.buffers.nodes.repeat(leaf, 1);
        tree.buffers.shares.repeat(1.0, 1);
        tree.prune(Mark { node: 0, leaf, nodes: 1, cells: 0, listed: 0, cuts: 0 });
        tree
    }

    /// Gives a node a test, of whose branches so many have rows. The others answer as the node does so far.
    #[inline(always)]
    pub(super) fn add_test(&mut self, node: usize, attribute: usize, shape: Shape, taken: usize) -> Fork {
        let (Buffers { nodes, shares, cuts, .. }, place) = (&mut self.buffers, &mut self.places[attribute]);
        if *place == 0 {
            self.attributes.push(attribute);
            *place = self.attributes.len() as u32;
        }
        // Where few labels have rows, the tree lists their children and gives the others none.
        let (first, is_sparse, leaf) = (nodes.used, shape.branch_count() > 8 * taken, nodes.items[node]);
        let count = if is_sparse { taken } else { shape.branch_count() };
        nodes.repeat(leaf, count);
        shares.repeat(0.0, count);
        if !is_sparse {
            nodes.items[node] = Node { threshold: f64::NAN, attribute: *place, first: first as u32 };
        }
        if let Shape::Cut { low, high } = shape {
            cuts.push([node as u32, low, high]);
        }
        Fork { node, attribute: *place, first, is_sparse }
    }

    /// Returns the child of a branch, which has this place among those with rows.
    #[inline(always)]
    pub(super) fn add_child(&mut self, fork: Fork, place: usize, branch: u32, share: f64) -> usize {
        let child = fork.first + if fork.is_sparse { place } else { branch as usize };
        if fork.is_sparse {
            let listed =
                Listed { node: fork.node as u32, label: branch, attribute: fork.attribute, child: child as u32 };
            self.buffers.listed.push(listed);
        }
        self.buffers.shares.items[child] = share;
        child
    }

    /// A child for a label that no row took, when the node was split on this attribute.
    pub fn empty_child(&mut self, node: usize, attribute: usize, label: u32) -> usize {
        let (Buffers { nodes, shares, .. }, attribute) = (&mut self.buffers, self.places[attribute]);
        let (own, first) = (nodes.items[node], nodes.used);
        if own.attribute != 0 {
            return (own.first + label) as usize;
        }
        nodes.repeat(own, 1);
        shares.repeat(0.0, 1);
        self.add_child(Fork { node, attribute, first, is_sparse: true }, 0, label, 0.0)
    }

    #[inline]
    pub fn set_leaf(&mut self, node: usize, sums: Sums) {
        self.set_cells(node, sums.keys.iter().copied().zip(sums.values.iter().copied()));
    }

    #[inline(always)]
    pub(super) fn set_cells(&mut self, node: usize, sums: impl Iterator<Item = (u32, f64)>) {
        let cells = &mut self.buffers.cells;
        let (first, mut count) = (cells.make_room(self.width), 0);
        let own = &mut cells.items[first..];
        for (key, value) in sums {
            own[count] = (key, value);
            count += usize::from(self.is_numeric | (value != 0.0));
        }
        cells.used += count;
        self.buffers.nodes.items[node] = Node { threshold: f64::from(count as u32), attribute: 0, first: first as u32 };
    }

    /// Makes the node a leaf of one class. If it is not pure it must be set again.
    #[inline(always)]
    pub(super) fn set_pure_if(&mut self, is_pure: bool, node: usize, class: u32, weight: f64) {
        let first = self.buffers.cells.make_room(1);
        self.buffers.cells.items[first] = (class, weight);
        self.buffers.cells.used += usize::from(is_pure);
        self.buffers.nodes.items[node] = Node { threshold: 1.0, attribute: 0, first: first as u32 };
    }

    pub fn mark(&self, node: usize) -> Mark {
        let Buffers { nodes, cells, listed, cuts, .. } = &self.buffers;
        Mark {
            node,
            leaf: nodes.items[node],
            nodes: nodes.used,
            cells: cells.used,
            listed: listed.len(),
            cuts: cuts.len(),
        }
    }

    /// Makes the marked node what it was, and drops all that was added since.
    pub fn prune(&mut self, Mark { node, leaf, nodes, cells, listed, cuts }: Mark) {
        self.buffers.nodes.items[node] = leaf;
        (self.buffers.nodes.used, self.buffers.shares.used) = (nodes, nodes);
        self.buffers.listed.truncate(listed);
        self.buffers.cuts.truncate(cuts);
        self.buffers.cells.used = cells;
    }

    pub(super) fn finish(mut self, smoothing: f64) -> Arc<dyn Model> {
        let columns: Vec<_> = self.attributes.iter().map(|&attribute| self.data.columns()[attribute].clone()).collect();
        let Buffers { nodes, shares, cells, listed, cuts } = &mut self.buffers;
        for &[node, low, high] in &*cuts {
            let node = &mut nodes.items[node as usize];
            node.threshold = threshold(columns[node.attribute as usize - 1].codes(), low, high);
        }
        let (nodes, shares, cells) = (nodes.to_vec(), shares.to_vec(), cells.to_vec());
        let mut listed = listed.clone();
        listed.sort_unstable_by_key(|own| (own.node, own.label));
        SPARE.set(self.buffers);
        let (attributes, class) = (self.attributes, self.data.class().clone());
        Arc::new(Finished { nodes, shares, cells, listed, smoothing, attributes, columns, class })
    }
}
