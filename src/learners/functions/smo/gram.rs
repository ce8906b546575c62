//! Kernel values between training rows, and a memory of those computed so far.
//!
//! The radial kernel is not symmetric in its last bit, and Weka's cache answers for both orders with the value that it
//! computed first. That bit matters: a multiplier that it leaves at 1 - 1e-16 counts as free, and fixes the threshold.

use super::examples::Examples;
use super::row_set::RowSet;
use crate::learners::functions::kernel::Kernel;
use crate::learners::functions::matrix::{BLOCK, Lanes};
use crate::numeric::bits::Bits;
use crate::numeric::lanes::add_scaled;
use crate::numeric::simd::LANES;
use fearless_simd::Simd;

/// The values among this many rows take 18 MB. With more, Weka's cache forgets too many for their order to count.
const MAX_REMEMBERED: usize = 1500;

pub struct Gram<'a> {
    kernel: Kernel,
    examples: &'a Examples<'a>,
    memory: Option<Memory>,
    /// One row's values with the members of a set: by slot, and by row.
    by_slot: Vec<f64>,
    by_row: Vec<f64>,
}

struct Memory {
    /// For each row, those with which its value is known.
    met: Vec<Bits>,
    stride: usize,
    /// NaN where unknown.
    values: Vec<f64>,
}

impl Memory {
    #[inline(always)]
    fn keep(&mut self, row: usize, other: usize, value: f64) {
        self.values[row * self.stride + other] = value;
        self.values[other * self.stride + row] = value;
        self.met[other].flip(row);
    }
}

impl<'a> Gram<'a> {
    pub fn new(kernel: Kernel, examples: &'a Examples) -> Self {
        let count = examples.len();
        // An odd number of cache lines keeps a column's cells from evicting each other.
        let stride = count.next_multiple_of(BLOCK) | LANES;
        let memory = (kernel != Kernel::LINEAR && count <= MAX_REMEMBERED).then(|| Memory {
            met: vec![Bits::new(count); count],
            stride,
            values: vec![f64::NAN; count * stride],
        });
        let (by_slot, by_row) = (vec![0.0; count.next_multiple_of(BLOCK)], vec![0.0; count]);
        Self { kernel, examples, memory, by_slot, by_row }
    }

    /// The value of two different rows.
    #[inline(always)]
    pub fn of_pair<S: Simd>(&mut self, simd: S, first: usize, second: usize) -> f64 {
        if let Some(memory) = self.memory.as_ref().filter(|memory| memory.met[first].contains(second)) {
            return memory.values[first * memory.stride + second];
        }
        let squares = [self.examples.squares(first), self.examples.squares(second)];
        let value = self.kernel.of(simd, self.examples.product(first, second), squares);
        if let Some(memory) = &mut self.memory {
            memory.keep(first, second, value);
            memory.met[first].flip(second);
        }
        value
    }

    /// A row's values with a set's members, by slot. They are followed by numbers that mean nothing.
    #[inline(always)]
    pub fn by_slot<S: Simd>(&mut self, simd: S, row: usize, set: &RowSet) -> &[f64] {
        self.compute(simd, row, set);
        if let Some(memory) = &self.memory {
            let values = &memory.values[row * memory.stride..];
            self.by_slot.iter_mut().zip(set.rows()).for_each(|(value, &other)| *value = values[other]);
        }
        &self.by_slot
    }

    /// The same by row.
    #[inline(always)]
    pub fn by_row<S: Simd>(&mut self, simd: S, row: usize, set: &RowSet) -> &[f64] {
        self.compute(simd, row, set);
        if let Some(memory) = &self.memory {
            return &memory.values[row * memory.stride..];
        }
        set.rows().iter().zip(&self.by_slot).for_each(|(&other, &value)| self.by_row[other] = value);
        &self.by_row
    }

    /// For each row of a block, the sum of its values with some rows, each times a factor. NaN if one is not known.
    #[inline(always)]
    pub fn known_sums(&self, block: usize, terms: impl Iterator<Item = (usize, f64)>) -> Lanes {
        let Some(memory) = &self.memory else { return [f64::NAN; BLOCK] };
        let mut sums = [0.0; BLOCK];
        for (other, factor) in terms {
            add_scaled(&mut sums, factor, &memory.values[other * memory.stride + block * BLOCK..][..BLOCK]);
        }
        sums
    }

    /// Puts the values in the memory, if there is one, and otherwise in `by_slot`.
    #[inline(always)]
    fn compute<S: Simd>(&mut self, simd: S, row: usize, set: &RowSet) {
        const { assert!(MAX_REMEMBERED <= 64 * BLOCK) };
        let strangers = self.memory.as_ref().map(|memory| set.members().without(&memory.met[row]));
        let slot = |other: usize| set.slot(other).unwrap_or(0);
        let blocks =
            strangers.as_ref().map(|all| all.iter().fold(0u64, |blocks, other| blocks | 1 << (slot(other) / BLOCK)));
        for (block, values) in self.by_slot.as_chunks_mut().0[..set.rows().len().div_ceil(BLOCK)].iter_mut().enumerate()
        {
            if blocks.is_none_or(|blocks| blocks >> block & 1 == 1) {
                *values = set.kernels(simd, self.kernel, row, block);
            }
        }
        if let Some((memory, strangers)) = self.memory.as_mut().zip(strangers) {
            strangers.iter().for_each(|other| memory.keep(row, other, self.by_slot[slot(other)]));
            memory.met[row].add_all(&strangers);
        }
    }
}
