//! The tests of a J48 tree. A *fork* is a test with a table of weights; a *node* is a branch of a fork.

use crate::learners::trees::c45::{Table, Tables};
use crate::learners::trees::parts::{Form, Test};
use crate::numeric::simd::LANES;
use fearless_simd::prelude::*;
use fearless_simd::u32x8;
use std::ops::Range;

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub struct Fork {
    pub test: Test,
    pub table: Table,
    /// The node that it divides.
    pub node: usize,
    /// The node of its first branch.
    pub first: usize,
}

impl Fork {
    pub fn nodes(&self) -> Range<usize> {
        self.first..self.first + self.table.branches
    }
}

/// The root is node 0, the only branch of the first fork.
pub struct Shape {
    pub forks: Vec<Fork>,
    nodes: Vec<Nodes>,
}

/// The nodes of one vector of a fork's table.
#[derive(Clone, Copy)]
struct Nodes {
    above: u32,
    below: [u32; LANES],
    /// The attribute of the test that each had when it was last weighed, even if it has been pruned since.
    weighed_by: [u32; LANES],
}

impl Shape {
    /// With room for this many forks.
    pub fn with_root(table: Table, forks: usize) -> Self {
        let mut shape = Self { forks: Vec::with_capacity(forks), nodes: Vec::with_capacity(forks) };
        shape.push(0, Test { attribute: 0, form: Form::Labels(1) }, table);
        shape
    }

    #[inline(always)]
    fn push(&mut self, node: usize, test: Test, table: Table) -> Fork {
        let (fork, above) = (Fork { test, table, node, first: self.node_count() }, self.forks.len() as u32);
        table.vectors().for_each(|_| self.nodes.push(Nodes { above, below: [NONE; LANES], weighed_by: [NONE; LANES] }));
        self.forks.push(fork);
        fork
    }

    /// Gives a node a test, whose branches are leaves.
    #[inline(always)]
    pub fn split(&mut self, node: usize, test: Test, table: Table) -> Fork {
        let nodes = &mut self.nodes[node / LANES];
        (nodes.below[node % LANES], nodes.weighed_by[node % LANES]) = (self.forks.len() as u32, test.attribute as u32);
        self.push(node, test, table)
    }

    pub fn make_leaf(&mut self, node: usize) {
        self.nodes[node / LANES].below[node % LANES] = NONE;
    }

    /// Removes this fork and all that were made after it.
    pub fn remove_from(&mut self, fork: &Fork, tables: &mut Tables) {
        self.forks.truncate(self.nodes[fork.first / LANES].above as usize);
        self.nodes.truncate(fork.first / LANES);
        tables.remove_from(fork.table);
    }

    /// A bound on the nodes' numbers.
    #[inline(always)]
    pub fn node_count(&self) -> usize {
        self.nodes.len() * LANES
    }

    /// The node's own fork, unless it is a leaf.
    #[inline(always)]
    pub fn below(&self, node: usize) -> Option<&Fork> {
        self.forks.get(self.fork_number(node))
    }

    /// The place of the node's own fork; past the last one for a leaf.
    #[inline(always)]
    pub fn fork_number(&self, node: usize) -> usize {
        self.nodes[node / LANES].below[node % LANES] as usize
    }

    /// The table that has the node's weights, and its branch there.
    #[inline(always)]
    pub fn place(&self, node: usize) -> (Table, usize) {
        let fork = self.above(node);
        (fork.table, node - fork.first)
    }

    /// The fork of which the node is a branch.
    #[inline(always)]
    pub fn above(&self, node: usize) -> &Fork {
        &self.forks[self.nodes[node / LANES].above as usize]
    }

    pub fn weighed_by(&self, node: usize) -> Option<usize> {
        Some(self.nodes[node / LANES].weighed_by[node % LANES]).filter(|&at| at != NONE).map(|at| at as usize)
    }

    /// A bit for each of the eight nodes from `first` that is no leaf.
    #[inline(always)]
    pub fn inner_nodes<S: Simd>(&self, simd: S, first: usize) -> u64 {
        u32x8::load_array_ref(simd, &self.nodes[first / LANES].below).simd_ne(NONE).to_bitmask()
    }
}
