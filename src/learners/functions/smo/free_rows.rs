//! The rows whose multipliers lie strictly between their bounds. Every step updates all their errors, so they are
//! kept side by side, with their kernel values among themselves.

use crate::learners::functions::kernel::Kernel;
use crate::learners::functions::matrix::{BLOCK, Lanes, Panel, Sparse, dots};
use crate::numeric::bits::Bits;
use crate::numeric::simd::{LANES, load_or};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;

/// The kernel values among this many rows take 128 MB. Beyond it they are computed as needed.
const MAX_CACHED: usize = 4096;

/// A changing set of rows, each in a slot.
pub struct RowSet<'a> {
    vectors: &'a [Sparse],
    rows: Vec<usize>,
    slots: Vec<Option<u32>>,
    panel: Panel,
    squares: Vec<Lanes>,
}

impl<'a> RowSet<'a> {
    pub fn new(vectors: &'a [Sparse], width: usize) -> Self {
        let squares = vec![[0.0; BLOCK]; vectors.len().div_ceil(BLOCK)];
        Self { vectors, rows: Vec::new(), slots: vec![None; vectors.len()], panel: Panel::new(width), squares }
    }

    #[inline(always)]
    pub fn slot(&self, row: usize) -> Option<usize> {
        self.slots[row].map(|slot| slot as usize)
    }

    pub fn vector(&self, slot: usize) -> &Sparse {
        &self.vectors[self.rows[slot]]
    }

    pub fn insert(&mut self, row: usize) {
        self.slots[row] = Some(self.rows.len() as u32);
        self.squares.as_flattened_mut()[self.rows.len()] = self.vectors[row].squares;
        self.rows.push(row);
        self.panel.push(&self.vectors[row]);
    }

    /// Returns the row's slot, which the last row now has.
    pub fn remove(&mut self, row: usize) -> Option<usize> {
        let (slot, last) = (self.slot(row)?, *self.rows.last()?);
        self.rows.swap_remove(slot);
        self.panel.swap_remove(slot, &self.vectors[row], &self.vectors[last]);
        self.squares.as_flattened_mut()[slot] = self.vectors[last].squares;
        self.slots[last] = Some(slot as u32);
        self.slots[row] = None;
        Some(slot)
    }

    /// The kernel of any row with the row in each slot.
    #[inline(always)]
    pub fn kernels<S: Simd>(&self, simd: S, kernel: Kernel, row: usize, kernels: &mut Vec<f64>) {
        let vector = &self.vectors[row];
        kernels.clear();
        for block in 0..self.panel.block_count() {
            let dots = dots(simd, self.panel.block(block), vector.terms());
            kernels.extend_from_slice(&kernel.apply(simd, dots, vector.squares, &self.squares[block]));
        }
        kernels.truncate(self.panel.len());
    }
}

pub struct FreeRows<'a> {
    kernel: Kernel,
    members: Bits,
    set: RowSet<'a>,
    /// By slot, as are `arrivals` and both sides of `cache`.
    errors: Vec<f64>,
    arrivals: Vec<u64>,
    clock: u64,
    cache: Option<Vec<Vec<f64>>>,
    scratch: [Vec<f64>; 2],
}

impl<'a> FreeRows<'a> {
    pub fn new(kernel: Kernel, vectors: &'a [Sparse], width: usize) -> Self {
        let (members, set) = (Bits::new(vectors.len()), RowSet::new(vectors, width));
        let (errors, arrivals, scratch) = Default::default();
        Self { kernel, members, set, errors, arrivals, clock: 0, cache: Some(Vec::new()), scratch }
    }

    #[inline(always)]
    pub fn first_from(&self, row: usize) -> Option<usize> {
        self.members.first_from(row)
    }

    #[inline(always)]
    pub fn error(&self, row: usize) -> Option<f64> {
        Some(self.errors[self.set.slot(row)?])
    }

    #[inline(always)]
    pub fn kernel_of(&self, a: usize, b: usize) -> Option<f64> {
        Some(self.cache.as_ref()?[self.set.slot(a)?][self.set.slot(b)?])
    }

    #[inline(always)]
    pub fn insert<S: Simd>(&mut self, simd: S, row: usize, error: f64) {
        self.members.flip(row);
        self.set.insert(row);
        self.errors.push(error);
        self.clock += 1;
        self.arrivals.push(self.clock);
        self.cache.take_if(|cache| cache.len() == MAX_CACHED);
        if let Some(cache) = &mut self.cache {
            let mut kernels = Vec::new();
            self.set.kernels(simd, self.kernel, row, &mut kernels);
            cache.iter_mut().zip(&kernels).for_each(|(others, &kernel)| others.push(kernel));
            cache.push(kernels);
        }
    }

    pub fn remove(&mut self, row: usize) {
        let Some(slot) = self.set.remove(row) else { return };
        self.members.flip(row);
        self.errors.swap_remove(slot);
        self.arrivals.swap_remove(slot);
        if let Some(cache) = &mut self.cache {
            cache.swap_remove(slot);
            for kernels in cache {
                kernels.swap_remove(slot);
            }
        }
    }

    /// Follows the change in two rows' signed multipliers.
    #[inline(always)]
    pub fn shift_errors<S: Simd>(&mut self, simd: S, changes: [(usize, f64); 2]) {
        let mut kernels: [&[f64]; 2] = [&[]; 2];
        for ((kernels, scratch), (row, _)) in kernels.iter_mut().zip(&mut self.scratch).zip(changes) {
            *kernels = if let Some((cache, slot)) = self.cache.as_ref().zip(self.set.slot(row)) {
                &cache[slot]
            } else {
                self.set.kernels(simd, self.kernel, row, scratch);
                scratch
            };
        }
        for ((error, first), second) in self.errors.iter_mut().zip(kernels[0]).zip(kernels[1]) {
            *error += changes[0].1 * first + changes[1].1 * second;
        }
    }

    /// The rows of least and greatest error, with those errors.
    #[inline(always)]
    pub fn extremes<S: Simd>(&self, simd: S) -> Option<[(usize, f64); 2]> {
        let padding = f64x8::splat(simd, *self.errors.first()?);
        let (mut least, mut greatest) = (padding, padding);
        for from in (0..self.errors.len()).step_by(LANES) {
            let errors = load_or(padding, &self.errors, from);
            (least, greatest) = (least.min(errors), greatest.max(errors));
        }
        Some([self.newest_with(simd, least.reduce_min())?, self.newest_with(simd, greatest.reduce_max())?])
    }

    /// Of equals, Weka takes the row that became free last.
    #[inline(always)]
    fn newest_with<S: Simd>(&self, simd: S, error: f64) -> Option<(usize, f64)> {
        let mut newest = None;
        for from in (0..self.errors.len()).step_by(LANES) {
            let mut matches = load_or(f64x8::splat(simd, f64::NAN), &self.errors, from).simd_eq(error).to_bitmask();
            while matches != 0 {
                let slot = from + matches.trailing_zeros() as usize;
                newest = newest.max(Some((self.arrivals[slot], slot)));
                matches &= matches - 1;
            }
        }
        newest.map(|(_, slot)| (self.set.rows[slot], self.errors[slot]))
    }
}
