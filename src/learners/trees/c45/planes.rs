//! The class weights on the low side of each cut of a numeric attribute, and a rough search for the best cuts.

use super::histogram::Histogram;
use crate::numeric::simd::{self, LANES};
use crate::numeric::tolerant::EPSILON;
use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use std::ops::Range;

/// With no more cuts than this, bounding blocks of them costs more than it saves.
const FEW_CUTS: usize = 96;

/// The weight at or below each value: a plane for all classes together, then one for each class at the node.
#[derive(Default)]
pub struct Planes {
    weights: Vec<f64>,
    stride: usize,
    classes: usize,
    /// The number of values. The last one's entries are the totals.
    count: usize,
    /// The same planes at the ends of blocks of cuts, then their terms of the entropy.
    corners: Vec<f64>,
    open_blocks: Vec<Range<usize>>,
    /// The first cut and the entropies of each vector that held a cut of interest.
    found: Vec<(usize, [f64; LANES])>,
}

impl Planes {
    /// Moves the histogram's weights of the codes `values` into the planes.
    #[inline(always)]
    pub fn accumulate(&mut self, mut histogram: Histogram, values: &[u32], classes: usize) {
        let pairs = classes.div_ceil(2);
        (self.stride, self.classes, self.count) = (values.len() + LANES, classes, values.len());
        if self.weights.len() < self.stride * (2 * pairs + 1) {
            self.weights.resize(self.stride * (2 * pairs + 1), 0.0);
        }
        let (totals, mut rest) = self.weights.split_at_mut(self.stride);
        for pair in 0..pairs {
            let (first, second);
            (first, rest) = rest.split_at_mut(self.stride);
            (second, rest) = rest.split_at_mut(self.stride);
            let mut sums = [0.0; 2];
            for (((&code, first), second), total) in values.iter().zip(first).zip(second).zip(&mut *totals) {
                let weights = histogram.take(code, pair);
                sums = [sums[0] + weights[0], sums[1] + weights[1]];
                (*first, *second) = (sums[0], sums[1]);
                *total = if pair == 0 { sums[0] + sums[1] } else { *total + (sums[0] + sums[1]) };
            }
        }
    }

    /// Keeps the entries at these places, which ascend and end with the last.
    pub fn keep(&mut self, places: &[usize]) {
        if places.len() < self.count {
            for plane in self.weights.chunks_exact_mut(self.stride).take(self.classes + 1) {
                places.iter().enumerate().for_each(|(cut, &place)| plane[cut] = plane[place]);
            }
            self.count = places.len();
        }
    }

    #[inline(always)]
    pub fn totals(&self) -> &[f64] {
        &self.weights[..self.count]
    }

    /// The cuts that leave more than this weight on each side.
    #[inline(always)]
    pub fn cuts_leaving<S: Simd>(&self, simd: S, weight: f64) -> Range<usize> {
        let (last, most) = (self.count - 1, self.weights[self.count - 1] - weight);
        // The totals ascend, so each end is found by counting lanes from its own side.
        let (mut from, mut to) = (0, last);
        while from < last {
            let light = simd::load(simd, &self.weights, from).simd_le(weight).to_bitmask().trailing_ones() as usize;
            from += light;
            if light < LANES {
                break;
            }
        }
        while to > from {
            let first = to.saturating_sub(LANES);
            let fitting = simd::load(simd, &self.weights, first).simd_lt(most).to_bitmask().trailing_ones() as usize;
            to = to.min(first + fitting);
            if fitting > 0 {
                break;
            }
        }
        from..to
    }

    /// The class entropy of all known values in nats, times their weight.
    #[inline(always)]
    pub fn entropy<S: Simd>(&self, simd: S) -> f64 {
        self.entropies(simd, self.count - 1)[0]
    }

    /// For eight cuts from `first`, the sum of both sides' entropies in nats, each times its weight.
    #[inline(always)]
    fn entropies<S: Simd>(&self, simd: S, first: usize) -> f64x8<S> {
        let mut entropies =
            simd::both_sides(simd::load(simd, &self.weights, first), self.weights[self.count - 1], EPSILON);
        for plane in 1..=self.classes {
            let plane = &self.weights[plane * self.stride..];
            entropies -= simd::both_sides(simd::load(simd, plane, first), plane[self.count - 1], EPSILON);
        }
        entropies
    }

    /// Finds the cuts whose entropy is at most `ceiling` and within `slack` of the lowest. Returns the ceiling that
    /// results, for [`Planes::found`].
    #[inline(always)]
    pub fn search<S: Simd>(&mut self, simd: S, cuts: Range<usize>, mut ceiling: f64, slack: f64) -> f64 {
        self.found.clear();
        self.open_blocks.clear();
        if cuts.len() > FEW_CUTS {
            ceiling = self.bound_blocks(simd, cuts, ceiling, slack);
        } else {
            self.open_blocks.push(cuts);
        }
        for block in &self.open_blocks {
            for first in block.clone().step_by(LANES) {
                let is_cut = f64x8::from_fn(simd, |lane| lane as f64).simd_lt((block.end - first) as f64);
                let entropies = is_cut.select(self.entropies(simd, first), f64x8::splat(simd, f64::INFINITY));
                if entropies.simd_le(ceiling).any_true() {
                    ceiling = ceiling.min(entropies.reduce_min() + slack);
                    self.found.push((first, entropies.to_array()));
                }
            }
        }
        ceiling
    }

    /// The cuts of the last search, in ascending order, with their entropies.
    #[inline(always)]
    pub fn found<S: Simd>(&self, simd: S, ceiling: f64) -> Found<'_, S> {
        Found { simd, vectors: self.found.iter(), ceiling, current: &(0, [0.0; LANES]), lanes: 0 }
    }

    /// Lists the blocks of cuts that may reach the ceiling, which their ends lower first.
    ///
    /// The entropy is a convex term in the total weight less a convex term in each class's. The first lies above its
    /// tangent and the others below their chords, which leaves a linear bound that is least at one end for each class.
    #[inline(always)]
    fn bound_blocks<S: Simd>(&mut self, simd: S, cuts: Range<usize>, ceiling: f64, slack: f64) -> f64 {
        let step = LANES * (1 + cuts.len().isqrt() / 24);
        let blocks = cuts.len().div_ceil(step);
        let (stride, planes) = ((blocks + 1).next_multiple_of(LANES) + LANES, self.classes + 1);
        if self.corners.len() < 2 * planes * stride {
            self.corners.resize(2 * planes * stride, 0.0);
        }
        let (corners, terms) = self.corners.split_at_mut(planes * stride);
        for (plane, weights) in self.weights.chunks_exact(self.stride).take(planes).enumerate() {
            for (corner, weight) in corners[plane * stride..][..stride].iter_mut().enumerate() {
                *weight = weights[(cuts.start + corner * step).min(cuts.end - 1)];
            }
            for at in (plane * stride..).step_by(LANES).take(stride / LANES - 1) {
                simd::store(
                    simd::both_sides(simd::load(simd, corners, at), weights[self.count - 1], EPSILON),
                    terms,
                    at,
                );
            }
        }
        let mut lowest = f64x8::splat(simd, f64::INFINITY);
        for at in (0..=blocks).step_by(LANES) {
            let left = simd::load(simd, corners, at);
            let right = f64x8::splat(simd, self.weights[self.count - 1]) - left;
            let slope = simd::x_ln_x(left, EPSILON) / left - simd::x_ln_x(right, EPSILON) / right;
            let (mut entropy, mut fall) = (simd::load(simd, terms, at), f64x8::splat(simd, 0.0));
            for here in (stride + at..planes * stride).step_by(stride) {
                let (term, moved) = (
                    simd::load(simd, terms, here),
                    simd::load(simd, corners, here + 1) - simd::load(simd, corners, here),
                );
                let change = slope * moved - (simd::load(simd, terms, here + 1) - term);
                entropy -= term;
                // A side of no weight has no slope, and its NaN must reach the bound.
                fall += change.simd_gt(0.0).select(f64x8::splat(simd, 0.0), change);
            }
            lowest = lowest.min(entropy);
            simd::store(entropy + fall, corners, at);
        }
        let ceiling = ceiling.min(lowest.reduce_min() + slack);
        for (block, &bound) in corners[..blocks].iter().enumerate() {
            if bound <= ceiling || bound.is_nan() {
                self.open_blocks.push(cuts.start + block * step..cuts.end.min(cuts.start + (block + 1) * step));
            }
        }
        ceiling
    }
}

pub struct Found<'a, S> {
    simd: S,
    vectors: std::slice::Iter<'a, (usize, [f64; LANES])>,
    ceiling: f64,
    current: &'a (usize, [f64; LANES]),
    lanes: u64,
}

impl<S: Simd> Iterator for Found<'_, S> {
    type Item = (usize, f64);

    #[inline(always)]
    fn next(&mut self) -> Option<(usize, f64)> {
        while self.lanes == 0 {
            self.current = self.vectors.next()?;
            self.lanes = f64x8::load_array_ref(self.simd, &self.current.1).simd_le(self.ceiling).to_bitmask();
        }
        let lane = self.lanes.trailing_zeros() as usize % LANES;
        self.lanes &= self.lanes - 1;
        Some((self.current.0 + lane, self.current.1[lane]))
    }
}
