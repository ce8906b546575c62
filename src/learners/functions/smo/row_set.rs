//! A changing set of rows, each in a slot, laid out for their kernel values with any other row.

use super::examples::Examples;
use crate::learners::functions::kernel::Kernel;
use crate::learners::functions::matrix::{BLOCK, Lanes, Panel, dots};
use crate::numeric::bits::Bits;
use fearless_simd::Simd;

pub struct RowSet<'a> {
    examples: &'a Examples<'a>,
    members: Bits,
    rows: Vec<usize>,
    slots: Vec<Option<u32>>,
    /// Empty where all products are known.
    panel: Panel,
    squares: Vec<Lanes>,
}

impl<'a> RowSet<'a> {
    pub fn new(examples: &'a Examples) -> Self {
        let (members, slots) = (Bits::new(examples.len()), vec![None; examples.len()]);
        let squares = vec![[0.0; BLOCK]; examples.len().div_ceil(BLOCK)];
        Self { examples, members, rows: Vec::new(), slots, panel: Panel::new(examples.width()), squares }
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
        self.squares.as_flattened_mut()[self.rows.len()] = self.examples.squares(row);
        self.rows.push(row);
        if let Examples::Listed { vectors, .. } = self.examples {
            self.panel.push(vectors[row]);
        }
    }

    /// Returns the row's slot, which the last row now has.
    pub fn remove(&mut self, row: usize) -> Option<usize> {
        let (slot, last) = (self.slot(row)?, *self.rows.last()?);
        self.members.flip(row);
        self.rows.swap_remove(slot);
        if let Examples::Listed { vectors, .. } = self.examples {
            self.panel.swap_remove(slot, vectors[row], vectors[last]);
        }
        self.squares.as_flattened_mut()[slot] = self.examples.squares(last);
        self.slots[last] = Some(slot as u32);
        self.slots[row] = None;
        Some(slot)
    }

    /// The kernel of a row with that in each slot of a block.
    #[inline(always)]
    pub fn kernels<S: Simd>(&self, simd: S, kernel: Kernel, row: usize, block: usize) -> Lanes {
        let dots = match self.examples {
            Examples::Listed { vectors, .. } => dots(simd, self.panel.block(block), vectors[row].terms()),
            Examples::Long { .. } => {
                let (mut dots, others) = ([0.0; BLOCK], &self.rows[block * BLOCK..]);
                dots.iter_mut().zip(others).for_each(|(dot, &other)| *dot = self.examples.product(row, other));
                dots
            }
        };
        kernel.apply(simd, dots, [&[self.examples.squares(row); BLOCK], &self.squares[block]])
    }
}
