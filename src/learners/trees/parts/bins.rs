//! Sets of a table's rows as bit masks, so that one masked addition sums a row into eight sets.

use crate::numeric::simd::LANES;

/// Numbered sets of rows, in pages of `VECTORS` vectors whose sums can all stay in registers.
pub struct Bins<const VECTORS: usize> {
    row_count: usize,
    /// For each page and each row, its membership.
    pages: Vec<Vec<[u8; VECTORS]>>,
}

impl<const VECTORS: usize> Bins<VECTORS> {
    const PAGE: usize = VECTORS * LANES;

    pub fn new(row_count: usize) -> Self {
        Self { row_count, pages: Vec::new() }
    }

    /// Puts rows into a bin.
    pub fn set(&mut self, bin: usize, rows: &[u32]) {
        let pages = self.pages.len().max(bin / Self::PAGE + 1);
        self.pages.resize_with(pages, || vec![[0; VECTORS]; self.row_count]);
        let masks = &mut self.pages[bin / Self::PAGE];
        rows.iter().for_each(|&row| masks[row as usize][bin % Self::PAGE / LANES] |= 1 << (bin % LANES));
    }

    /// For each page, each row's masks.
    #[inline(always)]
    pub fn pages(&self) -> &[Vec<[u8; VECTORS]>] {
        &self.pages
    }
}
