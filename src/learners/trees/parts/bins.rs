//! Sets of a table's rows as bit masks, so that one masked addition sums a row into eight sets.

use crate::numeric::simd::LANES;

/// Numbered sets of rows.
pub struct Bins {
    row_count: usize,
    /// For each block of bins and each row, its membership.
    blocks: Vec<Vec<[u8; Self::VECTORS]>>,
}

impl Bins {
    /// The vectors in a block, whose sums can all stay in registers.
    pub const VECTORS: usize = 8;
    pub const BLOCK: usize = Self::VECTORS * LANES;

    pub fn new(row_count: usize) -> Self {
        Self { row_count, blocks: Vec::new() }
    }

    /// Puts rows into a bin.
    pub fn set(&mut self, bin: usize, rows: &[u32]) {
        let blocks = self.blocks.len().max(bin / Self::BLOCK + 1);
        self.blocks.resize_with(blocks, || vec![[0; Self::VECTORS]; self.row_count]);
        let masks = &mut self.blocks[bin / Self::BLOCK];
        rows.iter().for_each(|&row| masks[row as usize][bin % Self::BLOCK / LANES] |= 1 << (bin % LANES));
    }

    /// For each block, each row's masks.
    #[inline(always)]
    pub fn blocks(&self) -> &[Vec<[u8; Self::VECTORS]>] {
        &self.blocks
    }
}
