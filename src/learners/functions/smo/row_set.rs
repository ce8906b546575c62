//! A changing set of rows, each in a slot, laid out for their kernel values with any other row.

use crate::learners::functions::kernel::Kernel;
use crate::learners::functions::matrix::{BLOCK, Lanes, Panel, Sparse, dots};
use crate::numeric::bits::Bits;
use fearless_simd::Simd;

pub struct RowSet<'a> {
    vectors: &'a [&'a Sparse],
    members: Bits,
    rows: Vec<usize>,
    slots: Vec<Option<u32>>,
    panel: Panel,
    squares: Vec<Lanes>,
}

impl<'a> RowSet<'a> {
    pub fn new(vectors: &'a [&'a Sparse], width: usize) -> Self {
        let (members, slots) = (Bits::new(vectors.len()), vec![None; vectors.len()]);
        let squares = vec![[0.0; BLOCK]; vectors.len().div_ceil(BLOCK)];
        Self { vectors, members, rows: Vec::new(), slots, panel: Panel::new(width), squares }
    }

    #[inline(always)]
    pub fn members(&self) -> &Bits {
        &self.members
    }

    /// The row in each slot.
    #[inline(always)]
    pub fn rows(&self) -> &[usize] {
        &self.rows
    }

    #[inline(always)]
    pub fn slot(&self, row: usize) -> Option<usize> {
        self.slots[row].map(|slot| slot as usize)
    }

    pub fn insert(&mut self, row: usize) {
        self.members.flip(row);
        self.slots[row] = Some(self.rows.len() as u32);
        self.squares.as_flattened_mut()[self.rows.len()] = self.vectors[row].squares;
        self.rows.push(row);
        self.panel.push(self.vectors[row]);
    }

    /// Returns the row's slot, which the last row now has.
    pub fn remove(&mut self, row: usize) -> Option<usize> {
        let (slot, last) = (self.slot(row)?, *self.rows.last()?);
        self.members.flip(row);
        self.rows.swap_remove(slot);
        self.panel.swap_remove(slot, self.vectors[row], self.vectors[last]);
        self.squares.as_flattened_mut()[slot] = self.vectors[last].squares;
        self.slots[last] = Some(slot as u32);
        self.slots[row] = None;
        Some(slot)
    }

    /// The kernel of a vector with the row in each slot of a block.
    #[inline(always)]
    pub fn kernels<S: Simd>(&self, simd: S, kernel: Kernel, vector: &Sparse, block: usize) -> Lanes {
        let dots = dots(simd, self.panel.block(block), vector.terms());
        kernel.apply(simd, dots, [&[vector.squares; BLOCK], &self.squares[block]])
    }
}
