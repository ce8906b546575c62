//! Class weights by code, which stand in for sorting a node's rows.

use super::marks::{BLOCK, Marks, Present};
use super::search::Node;
use crate::data::{Codes, Column};
use fearless_simd::prelude::*;
use std::sync::Arc;

/// Counts a node's attributes, a few in each pass over its cases, so that repeats of one value do not wait for each
/// other. The attributes' codes lie one range after another. Everything is zero between uses.
#[derive(Default)]
pub struct Counter {
    /// For each pair of the node's classes, a plane with their weights at each code.
    cells: Vec<[f64; 2]>,
    marks: Marks,
    pairs: usize,
    stride: usize,
    /// Where each attribute's blocks start, and where the last one's end.
    starts: [usize; Self::TOGETHER + 1],
}

impl Counter {
    pub const TOGETHER: usize = 4;

    /// Counts up to [`Counter::TOGETHER`] attributes, each of which must then be taken and emptied.
    pub fn count(&mut self, columns: &[Arc<Column>], attributes: &[u32], node: &Node) {
        let mut codes = [&[][..]; Self::TOGETHER];
        for (slot, &attribute) in attributes.iter().enumerate() {
            let own = columns[attribute as usize].codes();
            (codes[slot], self.starts[slot + 1]) = (&own.of_row, self.starts[slot] + own.levels as usize / BLOCK + 1);
        }
        let blocks = self.starts[attributes.len()];
        (self.pairs, self.stride) = (node.runs.len().div_ceil(2), blocks * BLOCK);
        self.marks.start(blocks, node.rows.len() * attributes.len());
        if self.cells.len() <= self.stride * self.pairs {
            self.cells.resize(self.stride * self.pairs + 1, [0.0; 2]);
        }
        match attributes.len() {
            1 => self.fill([codes[0]], node),
            2 => self.fill([codes[0], codes[1]], node),
            3 => self.fill([codes[0], codes[1], codes[2]], node),
            _ => self.fill(codes, node),
        }
    }

    #[inline(always)]
    fn fill<const N: usize>(&mut self, codes: [&[u32]; N], node: &Node) {
        let (weights, seen) = (node.cases.weights(), &mut self.marks.bytes()[..self.stride]);
        let codes: [_; N] = std::array::from_fn(|slot| (&codes[slot][..weights.len()], self.starts[slot] * BLOCK));
        for (slot, run) in node.runs.iter().enumerate() {
            // From this class's cell of the first code, in pairs.
            let cells = &mut self.cells.as_flattened_mut()[slot / 2 * 2 * self.stride + slot % 2..]
                .as_chunks_mut::<2>()
                .0[..seen.len()];
            for &row in node.cases.rows_of(run) {
                let weight = weights[row as usize];
                for place in codes.map(|(codes, start)| start + codes[row as usize] as usize) {
                    cells[place][0] += weight;
                    seen[place] = 1;
                }
            }
        }
    }

    /// The histogram of the known values of the `slot`th attribute counted.
    #[inline(always)]
    pub fn take<S: Simd>(&mut self, simd: S, slot: usize, codes: &Codes, node: &Node) -> (Histogram<'_>, Present<'_>) {
        let (start, end) = (self.starts[slot], self.starts[slot + 1]);
        let mut histogram = Histogram { cells: &mut self.cells[start * BLOCK..], stride: self.stride };
        let present = self.marks.take(simd, start..end, codes, node.rows);
        if present.has_missing {
            (0..self.pairs).for_each(|pair| _ = histogram.take(codes.levels, pair));
        }
        (histogram, present)
    }
}

/// One attribute's class weights at a node.
pub struct Histogram<'a> {
    cells: &'a mut [[f64; 2]],
    stride: usize,
}

impl Histogram<'_> {
    /// Removes the weights of one pair of classes for one code.
    #[inline(always)]
    pub fn take(&mut self, code: u32, pair: usize) -> [f64; 2] {
        std::mem::take(&mut self.cells[pair * self.stride + code as usize])
    }
}
