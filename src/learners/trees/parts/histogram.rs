//! Class weights by code, which stand in for sorting a node's rows.

use super::Case;
use crate::data::Column;
use fearless_simd::prelude::*;
use fearless_simd::{mask32x16, u8x64, u32x16};
use std::sync::Arc;

const BLOCK: usize = 64;

/// Counts a node's attributes, a few in each pass over its cases.
pub struct Counter {
    histograms: [Histogram; Self::TOGETHER],
    present: Vec<u32>,
}

impl Counter {
    pub const TOGETHER: usize = 3;

    /// For nodes of at most `rows` cases.
    pub fn new(columns: &[Arc<Column>], rows: usize) -> Self {
        let most_codes = columns.iter().map(|column| column.codes().levels as usize + 1).max().unwrap_or(0);
        Self { histograms: Default::default(), present: vec![0; most_codes.min(rows) + BLOCK] }
    }

    /// Counts up to [`Counter::TOGETHER`] attributes, each of which must then be taken and emptied.
    pub fn count(&mut self, columns: &[Arc<Column>], attributes: &[u32], runs: &[&[Case]]) {
        let codes = |slot: usize| columns[attributes[slot] as usize].codes();
        for (slot, histogram) in self.histograms.iter_mut().enumerate().take(attributes.len()) {
            histogram.reserve(codes(slot).levels, runs.len().div_ceil(2));
        }
        let [first, second, third] = &mut self.histograms;
        let of_row = |slot: usize| &codes(slot).of_row[..];
        match attributes.len() {
            1 => Histogram::fill([first], [of_row(0)], runs),
            2 => Histogram::fill([first, second], [of_row(0), of_row(1)], runs),
            _ => Histogram::fill([first, second, third], [of_row(0), of_row(1), of_row(2)], runs),
        }
    }

    /// The histogram of the `slot`th attribute counted, and the codes in it in ascending order.
    #[inline(always)]
    pub fn take<S: Simd>(&mut self, simd: S, slot: usize, levels: u32) -> (&mut Histogram, &[u32]) {
        let count = self.histograms[slot].take_codes(simd, levels, &mut self.present);
        (&mut self.histograms[slot], &self.present[..count])
    }
}

/// One attribute's class weights at a node. It is all zeros between uses.
#[derive(Default)]
pub struct Histogram {
    /// For each code, the weights of the node's classes, in pairs.
    cells: Vec<[f64; 2]>,
    /// Marks for the codes that occur and for their blocks. Bytes, unlike bits, need no read to set.
    seen: Vec<[u8; BLOCK]>,
    seen_blocks: Vec<[u8; BLOCK]>,
}

impl Histogram {
    /// Makes room for codes up to and including `levels`.
    #[inline(always)]
    fn reserve(&mut self, levels: u32, pairs: usize) {
        let codes = levels as usize + 1;
        if self.cells.len() < codes * pairs || self.seen.len() * BLOCK < codes {
            self.cells.resize(self.cells.len().max(codes * pairs), [0.0; 2]);
            self.seen.resize(self.seen.len().max(codes.div_ceil(BLOCK)), [0; BLOCK]);
            self.seen_blocks.resize(self.seen.len().div_ceil(BLOCK), [0; BLOCK]);
        }
    }

    /// Counts several attributes at once, so that repeats of one value do not wait for each other.
    #[inline(always)]
    fn fill<const N: usize>(histograms: [&mut Self; N], codes: [&[u32]; N], runs: &[&[Case]]) {
        let pairs = runs.len().div_ceil(2);
        let mut slices = histograms.map(|histogram| {
            let Self { cells, seen, seen_blocks } = histogram;
            (cells.as_flattened_mut(), seen.as_flattened_mut(), seen_blocks.as_flattened_mut())
        });
        let rows = codes[0].len();
        let codes = codes.map(|codes| &codes[..rows]);
        for (slot, run) in runs.iter().enumerate() {
            for case in *run {
                for ((cells, seen, seen_blocks), codes) in slices.iter_mut().zip(codes) {
                    let code = codes[case.row as usize] as usize;
                    cells[code * 2 * pairs + slot] += case.weight;
                    seen[code] = 1;
                    seen_blocks[code / BLOCK] = 1;
                }
            }
        }
    }

    /// Writes the codes that occur, in ascending order, forgets them, and returns how many there are.
    /// `present` needs room for [`BLOCK`] more.
    #[inline(always)]
    fn take_codes<S: Simd>(&mut self, simd: S, levels: u32, present: &mut [u32]) -> usize {
        let steps = u32x16::from_fn(simd, |lane| lane as u32);
        let mut count = 0;
        for (group, marks) in self.seen_blocks[..=levels as usize / (BLOCK * BLOCK)].iter_mut().enumerate() {
            let mut blocks = take_marks(simd, marks);
            while blocks != 0 {
                let block = group * BLOCK + blocks.trailing_zeros() as usize;
                blocks &= blocks - 1;
                let codes = take_marks(simd, &mut self.seen[block]);
                for part in 0..BLOCK / 16 {
                    let mask = (codes >> (16 * part)) & 0xFFFF;
                    let found =
                        (steps + (block * BLOCK + 16 * part) as u32).compress(mask32x16::from_bitmask(simd, mask));
                    found.store_slice(&mut present[count..count + 16]);
                    count += mask.count_ones() as usize;
                }
            }
        }
        count
    }

    /// Removes the weights of missing values, and returns the other codes.
    #[inline(always)]
    pub fn drop_missing<'a>(&mut self, present: &'a [u32], levels: u32, classes: usize) -> &'a [u32] {
        let Some(known) = present.strip_suffix(&[levels]) else { return present };
        (0..classes.div_ceil(2)).for_each(|pair| _ = self.take(levels, pair, classes.div_ceil(2)));
        known
    }

    /// Removes the weights of one pair of classes for one code.
    #[inline(always)]
    pub fn take(&mut self, code: u32, pair: usize, pairs: usize) -> [f64; 2] {
        std::mem::take(&mut self.cells[code as usize * pairs + pair])
    }
}

#[inline(always)]
fn take_marks<S: Simd>(simd: S, marks: &mut [u8; BLOCK]) -> u64 {
    u8x64::load_array(simd, std::mem::replace(marks, [0; BLOCK])).simd_ne(0).to_bitmask()
}
