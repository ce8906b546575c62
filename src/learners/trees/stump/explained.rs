//! A split's rough merit under squared error: the sum of S²/W over its groups, where S is Σ y·w and W is Σ w.

use super::layout::Place;
use super::sums::Moments;
use fearless_simd::f64x8;
use fearless_simd::prelude::*;

#[derive(Clone, Copy)]
pub struct Scale<S: Simd> {
    /// The least and greatest target.
    pub low: f64x8<S>,
    pub high: f64x8<S>,
    /// How uncertain a sum of weights is. Weights are raised to this, since they are noise below it.
    pub floor: f64x8<S>,
}

impl<S: Simd> Scale<S> {
    #[inline(always)]
    pub fn new(low: f64x8<S>, high: f64x8<S>, weight: f64x8<S>, rows: usize) -> Self {
        Self { low, high, floor: (weight * (rows as f64 * f64::EPSILON)).max(1e-100) }
    }

    /// A mean is at most the largest target.
    #[inline(always)]
    pub fn margins(&self) -> f64x8<S> {
        let largest = self.high.max(-self.low);
        self.floor * 16.0 * largest * largest
    }
}

/// The merit of an attribute's splits, from the sums of their first branches.
#[derive(Clone, Copy)]
pub struct Merit<S: Simd> {
    known: Moments<S>,
    of_missing: f64x8<S>,
    floor: f64x8<S>,
}

impl<S: Simd> Merit<S> {
    #[inline(always)]
    pub fn new(place: &Place, total: Moments<S>, missing: Moments<S>, floor: f64x8<S>) -> Self {
        let none = f64x8::splat(floor.token(), 0.0);
        let of_missing = if place.has_missing { missing.0 * missing.0 / missing.1.max(floor) } else { none };
        Self { known: total - missing, of_missing, floor }
    }

    #[inline(always)]
    pub fn of(&self, first: Moments<S>) -> f64x8<S> {
        let second = self.known - first;
        let weights = (first.1.max(self.floor), second.1.max(self.floor));
        (first.0 * first.0 * weights.1 + second.0 * second.0 * weights.0) / (weights.0 * weights.1) + self.of_missing
    }

    /// The most between two splits. The sums get from one to the other at slopes within the targets' range, so they
    /// stay in a parallelogram, where the merit is convex.
    #[inline(always)]
    pub fn bound(&self, from: Moments<S>, to: Moments<S>, scale: &Scale<S>) -> f64x8<S> {
        let moved = to - from;
        let steep = ((moved.0 - scale.low * moved.1) / (scale.high - scale.low).max(1e-300)).min(moved.1).max(0.0);
        let side = Moments(scale.high * steep, steep);
        self.of(from).max(self.of(to)).max(self.of(from + side)).max(self.of(to - side))
    }
}
