//! The rows whose multipliers lie strictly between their bounds. Every step updates all their errors, so they are
//! kept side by side, with their kernel values among themselves.

use crate::learners::functions::kernel::Kernel;
use crate::learners::functions::matrix::{Matrix, Panel};
use crate::numeric::bits::Bits;
use crate::numeric::lanes::LANES;

/// The kernel values among this many rows take 128 MB. Beyond it they are computed as needed.
const MAX_CACHED: usize = 4096;

/// A changing set of rows, each in a slot.
pub struct RowSet {
    rows: Vec<usize>,
    slots: Vec<Option<u32>>,
    panel: Panel,
}

impl RowSet {
    pub fn new(row_count: usize, width: usize) -> Self {
        Self { rows: Vec::new(), slots: vec![None; row_count], panel: Panel::new(width) }
    }

    #[inline(always)]
    pub fn slot(&self, row: usize) -> Option<usize> {
        self.slots[row].map(|slot| slot as usize)
    }

    pub fn insert(&mut self, row: usize, values: &[f64]) {
        self.slots[row] = Some(self.rows.len() as u32);
        self.rows.push(row);
        self.panel.push(values);
    }

    /// Returns the row's slot, which the last row now has.
    pub fn remove(&mut self, row: usize) -> Option<usize> {
        let slot = self.slots[row].take()? as usize;
        self.rows.swap_remove(slot);
        self.panel.swap_remove(slot);
        if let Some(&moved) = self.rows.get(slot) {
            self.slots[moved] = Some(slot as u32);
        }
        Some(slot)
    }

    /// The kernel of `values` with the row in each slot.
    #[inline(always)]
    pub fn kernels(&self, kernel: Kernel, values: &[f64], kernels: &mut Vec<f64>) {
        kernels.clear();
        for block in 0..self.panel.block_count() {
            kernels.extend_from_slice(&kernel.with_block(values, self.panel.block(block)));
        }
        kernels.truncate(self.panel.len());
    }
}

pub struct FreeRows {
    kernel: Kernel,
    members: Bits,
    set: RowSet,
    /// By slot, as are `arrivals` and both sides of `cache`.
    errors: Vec<f64>,
    arrivals: Vec<u64>,
    clock: u64,
    cache: Option<Vec<Vec<f64>>>,
    scratch: [Vec<f64>; 2],
}

impl FreeRows {
    pub fn new(kernel: Kernel, row_count: usize, width: usize) -> Self {
        let (members, set) = (Bits::new(row_count), RowSet::new(row_count, width));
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
    pub fn insert(&mut self, row: usize, values: &[f64], error: f64) {
        self.members.flip(row);
        self.set.insert(row, values);
        self.errors.push(error);
        self.clock += 1;
        self.arrivals.push(self.clock);
        self.cache.take_if(|cache| cache.len() == MAX_CACHED);
        if let Some(cache) = &mut self.cache {
            let mut kernels = Vec::new();
            self.set.kernels(self.kernel, values, &mut kernels);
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
    pub fn shift_errors(&mut self, changes: [(usize, f64); 2], matrix: &Matrix) {
        let mut kernels: [&[f64]; 2] = [&[]; 2];
        for ((kernels, scratch), (row, _)) in kernels.iter_mut().zip(&mut self.scratch).zip(changes) {
            *kernels = if let Some((cache, slot)) = self.cache.as_ref().zip(self.set.slot(row)) {
                &cache[slot]
            } else {
                self.set.kernels(self.kernel, matrix.row(row), scratch);
                scratch
            };
        }
        for ((error, first), second) in self.errors.iter_mut().zip(kernels[0]).zip(kernels[1]) {
            *error += changes[0].1 * first + changes[1].1 * second;
        }
    }

    /// The rows of least and greatest error, with those errors.
    #[inline(always)]
    pub fn extremes(&self) -> Option<((usize, f64), (usize, f64))> {
        let (chunks, rest) = self.errors.as_chunks::<LANES>();
        let (mut least, mut greatest) = ([f64::MAX; LANES], [f64::MIN; LANES]);
        for chunk in chunks {
            for lane in 0..LANES {
                least[lane] = if chunk[lane] < least[lane] { chunk[lane] } else { least[lane] };
                greatest[lane] = if chunk[lane] > greatest[lane] { chunk[lane] } else { greatest[lane] };
            }
        }
        let least = least.iter().chain(rest).fold(f64::MAX, |least, &error| if error < least { error } else { least });
        let greatest =
            greatest.iter().chain(rest).fold(f64::MIN, |most, &error| if error > most { error } else { most });
        Some(((self.newest_with(least)?, least), (self.newest_with(greatest)?, greatest)))
    }

    /// Of equals, Weka takes the row that became free last.
    #[inline(always)]
    fn newest_with(&self, error: f64) -> Option<usize> {
        // The slot rides in the low bits, so that one maximum without branches finds it.
        let slot_bits = usize::BITS - self.errors.len().leading_zeros();
        let mut newest = 0;
        for (slot, (&other, &arrival)) in self.errors.iter().zip(&self.arrivals).enumerate() {
            newest = newest.max(if other == error { arrival << slot_bits | slot as u64 } else { 0 });
        }
        (newest > 0).then(|| self.set.rows[(newest & ((1 << slot_bits) - 1)) as usize])
    }
}
