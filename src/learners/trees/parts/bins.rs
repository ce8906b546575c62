//! Sets of a table's rows as bit masks, so that one masked addition sums a row into eight sets.

use crate::data::Column;
use crate::numeric::simd::LANES;
use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask64x8};

/// Numbered sets of rows, each given by some codes of one attribute.
#[derive(Default)]
pub struct Bins {
    count: usize,
    /// For each block of bins and each row, its membership.
    blocks: Vec<Vec<[u8; Self::VECTORS]>>,
}

impl Bins {
    /// The vectors in a block, whose sums can all stay in registers.
    pub const VECTORS: usize = 4;
    pub const BLOCK: usize = Self::VECTORS * LANES;

    /// Whether the attribute has few enough labels for a bin each to pay.
    pub fn suit(column: &Column) -> bool {
        column.is_nominal() && column.codes().levels <= 48
    }

    /// Adds a bin of these rows of the column's table, and returns its number.
    pub fn add(&mut self, column: &Column, rows: &[u32]) -> usize {
        let bin = self.count;
        self.count += 1;
        self.blocks.resize_with(self.count.div_ceil(Self::BLOCK), || vec![[0; Self::VECTORS]; column.row_count()]);
        let masks = &mut self.blocks[bin / Self::BLOCK];
        rows.iter().for_each(|&row| masks[row as usize][bin % Self::BLOCK / LANES] |= 1 << (bin % LANES));
        bin
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Each row's masks for one block.
    pub fn block(&self, block: usize) -> &[[u8; Self::VECTORS]] {
        &self.blocks[block]
    }

    /// Adds `term` to the sums of the bins in the mask.
    #[inline(always)]
    pub fn sum_into<S: Simd>(sums: &mut f64x8<S>, mask: u8, term: f64) {
        *sums = mask64x8::from_bitmask(sums.token(), mask.into()).select(*sums + term, *sums);
    }
}
