//! The rows whose multipliers lie strictly between their bounds. Every step updates all their errors, so they are
//! kept side by side, with their kernel values among themselves.

use super::examples::Examples;
use super::gram::Gram;
use super::row_set::RowSet;
use crate::numeric::bits;
use crate::numeric::simd::{LANES, load, store};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;

/// The kernel values among this many rows take 128 MB. Beyond it they are computed as needed.
const MAX_CACHED: usize = 4096;

pub struct FreeRows<'a> {
    set: RowSet<'a>,
    /// By slot, as are `arrivals` and both sides of `cache`. Unused slots hold NaN, which is never an extreme.
    errors: Vec<f64>,
    arrivals: Vec<u64>,
    clock: u64,
    cache: Option<Square>,
    scratch: Vec<f64>,
}

/// A symmetric matrix that grows and shrinks.
#[derive(Default)]
struct Square {
    stride: usize,
    values: Vec<f64>,
}

impl Square {
    #[inline(always)]
    fn row(&self, slot: usize) -> &[f64] {
        &self.values[slot * self.stride..][..self.stride]
    }

    /// Adds a last row and column.
    #[inline(always)]
    fn push(&mut self, values: &[f64]) {
        let slot = values.len() - 1;
        if slot == self.stride {
            self.widen();
        }
        self.values[slot * self.stride..][..=slot].copy_from_slice(values);
        self.set_column(slot, slot);
    }

    fn widen(&mut self) {
        // An odd number of cache lines keeps a column's cells from evicting each other.
        let stride = (2 * self.stride).clamp(4 * LANES, MAX_CACHED) | LANES;
        let mut values = vec![0.0; stride * stride];
        (0..self.stride).for_each(|slot| values[slot * stride..][..self.stride].copy_from_slice(self.row(slot)));
        *self = Self { stride, values };
    }

    /// Puts the last row and column in the place of a slot's.
    #[inline(always)]
    fn swap_remove(&mut self, slot: usize, last: usize) {
        if slot < last {
            let (from, to) = (last * self.stride, slot * self.stride);
            self.values.copy_within(from..from + last, to);
            self.values[to + slot] = self.values[from + last];
            self.set_column(slot, last);
        }
    }

    /// Copies the start of a slot's row to its column.
    #[inline(always)]
    fn set_column(&mut self, slot: usize, count: usize) {
        let (values, stride) = (&mut self.values[..], self.stride);
        (0..count).for_each(|other| values[other * stride + slot] = values[slot * stride + other]);
    }
}

impl<'a> FreeRows<'a> {
    pub fn new(examples: &'a Examples) -> Self {
        let (set, errors) = (RowSet::new(examples), vec![f64::NAN; examples.len().next_multiple_of(LANES)]);
        Self { set, errors, arrivals: Vec::new(), clock: 0, cache: Some(Square::default()), scratch: Vec::new() }
    }

    #[inline(always)]
    pub fn first_from(&self, row: usize) -> Option<usize> {
        self.set.members().first_from(row)
    }

    #[inline(always)]
    pub fn error(&self, row: usize) -> Option<f64> {
        Some(self.errors[self.set.slot(row)?])
    }

    #[inline(always)]
    pub fn kernel_of(&self, a: usize, b: usize) -> Option<f64> {
        Some(self.cache.as_ref()?.row(self.set.slot(a)?)[self.set.slot(b)?])
    }

    #[inline(always)]
    pub fn insert<S: Simd>(&mut self, simd: S, gram: &mut Gram, row: usize, error: f64) {
        let slot = self.arrivals.len();
        self.set.insert(row);
        self.errors[slot] = error;
        self.clock += 1;
        self.arrivals.push(self.clock);
        self.cache.take_if(|_| slot == MAX_CACHED);
        if let Some(cache) = &mut self.cache {
            cache.push(&gram.by_slot(simd, row, &self.set)[..=slot]);
        }
    }

    pub fn remove(&mut self, row: usize) {
        let Some(slot) = self.set.remove(row) else { return };
        self.arrivals.swap_remove(slot);
        let last = self.arrivals.len();
        self.errors[slot] = self.errors[last];
        self.errors[last] = f64::NAN;
        if let Some(cache) = &mut self.cache {
            cache.swap_remove(slot, last);
        }
    }

    /// The slots in use, rounded up to whole vectors.
    #[inline(always)]
    fn span(&self) -> usize {
        self.arrivals.len().next_multiple_of(LANES)
    }

    /// Follows the change in two rows' signed multipliers.
    #[inline(always)]
    pub fn shift_errors<S: Simd>(&mut self, simd: S, gram: &mut Gram, changes: [(usize, f64); 2]) {
        let (span, cache) = (self.span(), self.cache.as_ref());
        let cached = changes.map(|(row, _)| cache.zip(self.set.slot(row)).map(|(cache, slot)| cache.row(slot)));
        self.scratch.clear();
        for (cached, (row, _)) in cached.iter().zip(changes) {
            if cached.is_none() {
                self.scratch.extend_from_slice(&gram.by_slot(simd, row, &self.set)[..span]);
            }
        }
        let first = &cached[0].unwrap_or(&self.scratch)[..span];
        let second = &cached[1].unwrap_or(&self.scratch[self.scratch.len().saturating_sub(span)..])[..span];
        let kernels = first.as_chunks::<LANES>().0.iter().zip(second.as_chunks::<LANES>().0);
        for (errors, (first, second)) in self.errors.as_chunks_mut::<LANES>().0.iter_mut().zip(kernels) {
            let shifts = load(simd, first, 0) * changes[0].1 + load(simd, second, 0) * changes[1].1;
            store(load(simd, errors, 0) + shifts, errors, 0);
        }
    }

    /// The rows of least and greatest error, with those errors. Of equals, Weka takes the row that became free last.
    #[inline(always)]
    pub fn extremes<S: Simd>(&self, simd: S) -> Option<[(usize, f64); 2]> {
        let vectors = self.errors[..self.span()].as_chunks::<LANES>().0;
        let (mut least, mut greatest) = (f64x8::splat(simd, f64::INFINITY), f64x8::splat(simd, f64::NEG_INFINITY));
        for errors in vectors {
            let errors = load(simd, errors, 0);
            least = errors.simd_lt(least).select(errors, least);
            greatest = errors.simd_gt(greatest).select(errors, greatest);
        }
        let (extremes, mut newest) = ([least.reduce_min(), greatest.reduce_max()], [(0, 0); 2]);
        for (word, vectors) in vectors.chunks(64 / LANES).enumerate() {
            let mut matches = [0; 2];
            for (at, errors) in vectors.iter().enumerate() {
                for (matches, extreme) in matches.iter_mut().zip(extremes) {
                    *matches |= load(simd, errors, 0).simd_eq(extreme).to_bitmask() << (at * LANES);
                }
            }
            for (newest, matches) in newest.iter_mut().zip(matches) {
                for slot in bits::ones(matches).map(|bit| 64 * word + bit) {
                    *newest = (*newest).max((self.arrivals[slot], slot));
                }
            }
        }
        (newest[0].0 > 0).then(|| newest.map(|(_, slot)| (self.set.rows()[slot], self.errors[slot])))
    }
}
