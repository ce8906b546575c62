//! What rows with a numeric class are summed into.

use super::super::members::Members;
use crate::numeric::simd;
use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask64x8};
use std::ops::{Add, Sub};

#[derive(Clone, Copy, Default)]
pub struct Moments {
    pub sum: f64,
    pub squares: f64,
    pub weight: f64,
}

impl Moments {
    /// Of the rows at these places, summed in that order.
    #[inline(always)]
    pub fn of(members: &Members, places: impl Iterator<Item = u32>) -> Self {
        places.fold(Self::default(), |moments, place| moments + Self::of_share(1.0, members, place))
    }

    /// Of a share of one row.
    #[inline(always)]
    pub fn of_share(share: f64, members: &Members, place: u32) -> Self {
        let (y, w) = (members.targets[place as usize], members.weights[place as usize]);
        Self { sum: share * y * w, squares: share * y * y * w, weight: share * w }
    }

    #[inline]
    pub fn mean(self) -> f64 {
        self.sum / self.weight
    }

    #[inline]
    pub fn squared_error(self) -> f64 {
        self.squares - self.sum * self.sum / self.weight
    }

    /// That of a split, in which a branch that weighs nothing does not count.
    #[inline(always)]
    pub fn squared_errors(branches: &[Self]) -> f64 {
        branches.iter().fold(0.0, |sum, branch| sum + if branch.weight > 0.0 { branch.squared_error() } else { 0.0 })
    }
}

impl Add for Moments {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { sum: self.sum + other.sum, squares: self.squares + other.squares, weight: self.weight + other.weight }
    }
}

impl Sub for Moments {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { sum: self.sum - other.sum, squares: self.squares - other.squares, weight: self.weight - other.weight }
    }
}

/// Moments that are summed a vector of rows at a time, and so not in Weka's order.
pub struct Unordered<S: Simd>([f64x8<S>; 3]);

impl<S: Simd> Unordered<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self([f64x8::splat(simd, 0.0); 3])
    }

    /// Adds some of the rows from `first` on.
    #[inline(always)]
    pub fn add(&mut self, members: &Members, first: usize, is_taken: mask64x8<S>) {
        let simd = is_taken.token();
        let (y, w) = (simd::load(simd, &members.targets, first), simd::load(simd, &members.weights, first));
        for (sums, terms) in self.0.iter_mut().zip([y * w, y * y * w, w]) {
            *sums = is_taken.select(*sums + terms, *sums);
        }
    }

    #[inline(always)]
    pub fn total(self) -> Moments {
        Moments { sum: simd::sum(self.0[0]), squares: simd::sum(self.0[1]), weight: simd::sum(self.0[2]) }
    }
}
