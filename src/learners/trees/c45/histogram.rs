//! Class weights by code, which stand in for sorting a node's rows.

use super::search::Node;
use crate::data::Column;
use crate::numeric::bits;
use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x64};
use std::sync::Arc;

const BLOCK: usize = 64;

/// Counts a node's attributes, a few in each pass over its cases, so that repeats of one value do not wait for each
/// other. The attributes' codes lie one range after another. Everything is zero between uses.
#[derive(Default)]
pub struct Counter {
    /// For each pair of the node's classes, a plane with their weights at each code.
    cells: Vec<[f64; 2]>,
    /// Marks for the codes that occur. Bytes, unlike bits, need no read to set.
    seen: Vec<[u8; BLOCK]>,
    /// Marks for the blocks of codes that occur, used where the cases are too few to be worth reading every block.
    seen_blocks: Vec<u8>,
    is_sparse: bool,
    pairs: usize,
    stride: usize,
    /// Where each attribute's blocks start, and where the last one's end.
    starts: [usize; Self::TOGETHER + 1],
    present: Vec<u32>,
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
        let (blocks, rows) = (self.starts[attributes.len()], node.rows.len());
        (self.pairs, self.is_sparse) = (node.runs.len().div_ceil(2), blocks > rows * attributes.len());
        self.stride = blocks * BLOCK;
        if self.seen.len() < blocks || self.cells.len() <= self.stride * self.pairs {
            self.cells.resize(self.cells.len().max(self.stride * self.pairs + 1), [0.0; 2]);
            self.seen.resize(self.seen.len().max(blocks), [0; BLOCK]);
            self.seen_blocks.resize(self.seen.len() + BLOCK, 0);
            self.present.resize((self.seen.len() + 1) * BLOCK, 0);
        }
        match attributes.len() {
            1 => self.fill([codes[0]], node),
            2 => self.fill([codes[0], codes[1]], node),
            3 => self.fill([codes[0], codes[1], codes[2]], node),
            _ => self.fill(codes, node),
        }
        if self.is_sparse {
            for (codes, start) in codes.iter().zip(self.starts).take(attributes.len()) {
                let marks = &mut self.seen_blocks[start..];
                node.rows.iter().for_each(|&row| marks[codes[row as usize] as usize / BLOCK] = 1);
            }
        }
    }

    #[inline(always)]
    fn fill<const N: usize>(&mut self, codes: [&[u32]; N], node: &Node) {
        let (weights, seen) = (node.cases.weights(), &mut self.seen.as_flattened_mut()[..self.stride]);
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

    /// The histogram of the `slot`th attribute counted, and the codes in it in ascending order.
    #[inline(always)]
    pub fn take<S: Simd>(&mut self, simd: S, slot: usize) -> (Histogram<'_>, &[u32]) {
        let (start, end) = (self.starts[slot], self.starts[slot + 1]);
        let (steps, mut count) = (u8x64::from_fn(simd, |lane| lane as u8), 0);
        for first in (start..end).step_by(BLOCK) {
            let mut blocks = u64::MAX >> (BLOCK - BLOCK.min(end - first));
            if self.is_sparse {
                blocks &= u8x64::from_slice(simd, &self.seen_blocks[first..first + BLOCK]).simd_ne(0).to_bitmask();
            }
            for block in bits::ones(blocks).map(|bit| first + bit) {
                let codes = u8x64::load_array(simd, std::mem::replace(&mut self.seen[block], [0; BLOCK]))
                    .simd_ne(0)
                    .to_bitmask();
                self.seen_blocks[block] = 0;
                let found = steps.compress(mask8x64::from_bitmask(simd, codes)).to_array();
                let (end, base) = (count + codes.count_ones() as usize, ((block - start) * BLOCK) as u32);
                for part in found.as_chunks::<16>().0 {
                    for (code, &step) in self.present[count..count + 16].iter_mut().zip(part) {
                        *code = base + u32::from(step);
                    }
                    count += 16;
                    if count >= end {
                        break;
                    }
                }
                count = end;
            }
        }
        (
            Histogram { cells: &mut self.cells[start * BLOCK..], pairs: self.pairs, stride: self.stride },
            &self.present[..count],
        )
    }
}

/// One attribute's class weights at a node.
pub struct Histogram<'a> {
    cells: &'a mut [[f64; 2]],
    pairs: usize,
    stride: usize,
}

impl Histogram<'_> {
    /// Removes the weights of missing values, and returns the other codes.
    #[inline(always)]
    pub fn drop_missing<'p>(&mut self, present: &'p [u32], levels: u32) -> &'p [u32] {
        let Some(known) = present.strip_suffix(&[levels]) else { return present };
        (0..self.pairs).for_each(|pair| _ = self.take(levels, pair));
        known
    }

    /// Removes the weights of one pair of classes for one code.
    #[inline(always)]
    pub fn take(&mut self, code: u32, pair: usize) -> [f64; 2] {
        std::mem::take(&mut self.cells[pair * self.stride + code as usize])
    }
}
