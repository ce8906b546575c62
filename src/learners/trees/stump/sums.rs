//! Rough sums over the first branch of every split.
//!
//! The rows' terms are laid out by table row, with zeros for rows outside the training set, so that the table's own
//! lists of each code's rows serve every fold. The largest list is never read: its sum is what remains.

use crate::data::{Column, Rows};
use crate::numeric::simd::LANES;
use fearless_simd::prelude::*;
use fearless_simd::{f64x2, f64x8};
use std::ops::{Add, Sub};

/// Below this many rows for each code, the lists are not summed one by one.
const SHORT_LIST: usize = 16;

/// Σ y·w and Σ w, eight of each.
#[derive(Clone, Copy)]
pub struct Moments<S: Simd>(pub f64x8<S>, pub f64x8<S>);

impl<S: Simd> Add for Moments<S> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl<S: Simd> Sub for Moments<S> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1)
    }
}

/// The terms of all table rows, with their total.
pub struct ByRow<T> {
    terms: Vec<T>,
    pub zero: T,
    pub total: T,
}

impl<T: Copy + Add<Output = T> + Sub<Output = T>> ByRow<T> {
    #[inline(always)]
    pub fn new(rows: &Rows, zero: T) -> Self {
        Self { terms: vec![zero; rows.table().row_count()], zero, total: zero }
    }

    #[inline(always)]
    pub fn add(&mut self, row: u32, terms: T) {
        self.terms[row as usize] = self.terms[row as usize] + terms;
    }

    /// To be called once all rows are added.
    #[inline(always)]
    pub fn add_up(&mut self) {
        let (fours, rest) = self.terms.as_chunks::<4>();
        let mut total = self.zero;
        for &[a, b, c, d] in fours {
            total = total + ((a + b) + (c + d));
        }
        for &terms in rest {
            total = total + terms;
        }
        self.total = total;
    }

    /// Starts `firsts` with the first branch's sums for each code, and returns those of the missing values.
    /// `firsts` is left with room for a further vector.
    #[inline(always)]
    pub fn first_branches(&self, column: &Column, commonest: usize, firsts: &mut Vec<T>) -> T {
        let groups = column.groups();
        let (rows, starts) = (groups.items(), groups.starts());
        if firsts.len() < starts.len() + LANES {
            firsts.resize(starts.len() + LANES, self.zero);
        }
        let (mut rest, levels) = (self.total, starts.len() - 2);
        if column.is_numeric() && rows.len() - groups.get(commonest).len() < SHORT_LIST * levels {
            self.running_sums(rows, starts, commonest, firsts);
            return self.total - levels.checked_sub(1).map_or(self.zero, |last| firsts[last]);
        }
        for (code, (bounds, first)) in starts.windows(2).zip(firsts.iter_mut()).enumerate() {
            if code != commonest {
                *first = self.sum(&rows[bounds[0] as usize..bounds[1] as usize]);
                rest = rest - *first;
            }
        }
        firsts[commonest] = rest;
        if column.is_numeric() {
            let mut running = self.zero;
            for first in &mut firsts[..levels] {
                running = running + *first;
                *first = running;
            }
        }
        firsts[levels]
    }

    /// The sums up to each code. Lists this short would end unpredictably, so all rows are run through as one list
    /// on each side of the commonest code.
    #[inline(always)]
    fn running_sums(&self, rows: &[u32], starts: &[u32], commonest: usize, firsts: &mut Vec<T>) {
        let (below, above) = (&rows[..starts[commonest] as usize], &rows[starts[commonest + 1] as usize..]);
        let room = starts.len() + LANES;
        if firsts.len() <= room + below.len().max(above.len()) {
            firsts.resize(room + below.len().max(above.len()) + 1, self.zero);
        }
        let (firsts, running) = firsts.split_at_mut(room);
        self.accumulate(below, running);
        for (first, &end) in firsts[..commonest].iter_mut().zip(&starts[1..]) {
            *first = running[end as usize];
        }
        self.accumulate(above, running);
        let start = self.total - running[above.len()];
        for (first, &end) in firsts[commonest..].iter_mut().zip(&starts[commonest + 1..]) {
            *first = start + running[(end - starts[commonest + 1]) as usize];
        }
    }

    /// Writes the sum of each prefix of the rows, from the empty one.
    #[inline(always)]
    fn accumulate(&self, rows: &[u32], running: &mut [T]) {
        let (terms, (pairs, odd)) = (&self.terms[..], rows.as_chunks::<2>());
        let mut sum = self.zero;
        running[0] = sum;
        for (&[a, b], sums) in pairs.iter().zip(running[1..].as_chunks_mut::<2>().0) {
            let first = terms[a as usize];
            *sums = [sum + first, sum + (first + terms[b as usize])];
            sum = sums[1];
        }
        if let [last] = *odd {
            running[rows.len()] = sum + terms[last as usize];
        }
    }

    #[inline(always)]
    fn sum(&self, rows: &[u32]) -> T {
        let (terms, (fours, rest)) = (&self.terms[..], rows.as_chunks::<4>());
        let mut sum = self.zero;
        for &[a, b, c, d] in fours {
            sum = sum + ((terms[a as usize] + terms[b as usize]) + (terms[c as usize] + terms[d as usize]));
        }
        for &row in rest {
            sum = sum + terms[row as usize];
        }
        sum
    }
}

/// The first and second members of eight pairs.
#[inline(always)]
pub fn separate<S: Simd>(pairs: &[f64x2<S>]) -> (f64x8<S>, f64x8<S>) {
    let pairs = &pairs[..LANES];
    let low = pairs[0].combine(pairs[1]).combine(pairs[2].combine(pairs[3]));
    low.deinterleave(pairs[4].combine(pairs[5]).combine(pairs[6].combine(pairs[7])))
}

#[inline(always)]
pub fn transpose<S: Simd>(mut block: [f64x8<S>; LANES]) -> [f64x8<S>; LANES] {
    for _ in 0..3 {
        let before = block;
        for at in 0..LANES / 2 {
            (block[2 * at], block[2 * at + 1]) = before[at].interleave(before[at + LANES / 2]);
        }
    }
    block
}
