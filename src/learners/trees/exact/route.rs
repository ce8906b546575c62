//! Which of a node's rows take a branch.

use super::lanes::LANES;
use super::split::{Shape, Split};
use crate::data::Groups;
use crate::numeric::masks::first;
use fearless_simd::prelude::*;
use fearless_simd::{i32x16, mask32x16};

/// The rows with a code from `low` to `high`, and a share of those with the code `missing`.
#[derive(Clone, Copy)]
pub struct Route {
    low: i32,
    high: i32,
    /// -1 if the share is 0.
    missing: i32,
    pub share: f64,
}

impl Route {
    /// For the branch at this place among those that rows take.
    #[inline(always)]
    pub fn new(split: &Split, place: usize, missing: u32) -> Self {
        let (low, high) = match (split.shape, split.branches[place]) {
            (Shape::Cut { low, .. }, 0) => (0, low),
            (Shape::Cut { high, .. }, _) => (high, missing - 1),
            (_, label) => (label, label),
        };
        let share = split.shares[place];
        Self { low: low as i32, high: high as i32, missing: if share > 0.0 { missing as i32 } else { -1 }, share }
    }

    /// For a label that gets no share.
    pub fn of_label(label: u32) -> Self {
        Self { low: label as i32, high: label as i32, missing: -1, share: 0.0 }
    }

    /// Takes in a code, and all between it and its own.
    pub fn widen(&mut self, code: u32) {
        (self.low, self.high) = (self.low.min(code as i32), self.high.max(code as i32));
    }

    /// Whether a pass over the rows for each branch would cost more than grouping them [`by_label`].
    #[inline(always)]
    pub fn are_many(branches: usize) -> bool {
        branches > 2 * LANES
    }

    /// Of a vector of codes, of which only `count` may be real: those taken, and those that are missing.
    #[inline(always)]
    pub fn takes<S: Simd>(self, simd: S, codes: &[i32], count: usize) -> (mask32x16<S>, mask32x16<S>) {
        let codes = i32x16::from_slice(simd, &codes[..LANES]);
        let is_missing = codes.simd_eq(self.missing);
        (first(simd, count) & (is_missing | codes.simd_ge(self.low) & codes.simd_le(self.high)), is_missing)
    }

    /// The places that a label's branch takes, in ascending order.
    pub fn places(self, by_label: &Groups) -> Vec<u32> {
        let shared = usize::try_from(self.missing).map_or(&[][..], |missing| by_label.get(missing));
        let mut places = [by_label.get(self.low as usize), shared].concat();
        places.sort();
        places
    }
}

pub fn by_label(codes: &[i32], missing: u32) -> Groups {
    Groups::new(0..codes.len() as u32, missing as usize + 1, |place| codes[place as usize] as u32)
}
