//! The class weights on the low side of each cut of a numeric attribute, and a rough search for the best cuts.

use super::histogram::Histogram;
use crate::numeric::masks::{of_bits, store_picked};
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
    /// Whether one plane stands for all classes, with the sum of their terms of the entropy.
    is_summed: bool,
    /// The number of values. The last one's entries are the totals.
    count: usize,
    /// The same planes at the ends of blocks of cuts, then their terms of the entropy.
    corners: Vec<f64>,
    open_blocks: Vec<Range<usize>>,
    /// By cut, for the open blocks.
    entropies: Vec<f64>,
    /// A bit for each entry that is not being removed.
    kept: Vec<u8>,
}

impl Planes {
    /// Moves the histogram's weights of the codes `values` into the planes.
    #[inline(always)]
    pub fn accumulate(&mut self, mut histogram: Histogram, values: &[u32], classes: usize) {
        let pairs = classes.div_ceil(2);
        self.make_room(values.len(), classes);
        self.is_summed = false;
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

    /// The plane of the totals and that of the summed terms, to be filled for this many values.
    #[inline(always)]
    pub fn summed(&mut self, count: usize) -> (&mut [f64], &mut [f64]) {
        self.make_room(count, 1);
        self.is_summed = true;
        self.weights.split_at_mut(self.stride)
    }

    #[inline(always)]
    fn make_room(&mut self, count: usize, classes: usize) {
        (self.stride, self.classes, self.count) = (count + LANES, classes, count);
        if self.weights.len() < self.stride * (classes + 2) {
            self.weights.resize(self.stride * (classes + 2), 0.0);
        }
        if self.entropies.len() < self.stride {
            self.entropies.resize(self.stride, 0.0);
        }
    }

    /// Removes the entries at these places, which ascend and are not the last.
    #[inline(always)]
    pub fn remove<S: Simd>(&mut self, simd: S, places: &[u32]) {
        let Some(first) = places.first().map(|&place| place as usize / LANES * LANES) else { return };
        self.kept.clear();
        self.kept.resize((self.count - first).div_ceil(LANES), u8::MAX);
        places.iter().map(|&place| place as usize - first).for_each(|at| self.kept[at / LANES] ^= 1 << (at % LANES));
        for plane in self.weights.chunks_exact_mut(self.stride).take(self.classes + 1) {
            let mut end = first;
            for (&kept, at) in self.kept.iter().zip((first..).step_by(LANES)) {
                end += store_picked(simd::load(simd, plane, at), of_bits(simd, kept), &mut plane[end..]);
            }
        }
        self.count -= places.len();
    }

    #[inline(always)]
    pub fn totals(&self) -> &[f64] {
        &self.weights[..self.count]
    }

    /// The cuts that leave more than this weight on each side.
    #[inline(always)]
    fn cuts_leaving<S: Simd>(&self, simd: S, weight: f64) -> Range<usize> {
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
        if self.is_summed {
            return entropies - simd::load(simd, &self.weights, self.stride + first);
        }
        for plane in 1..=self.classes {
            let plane = &self.weights[plane * self.stride..];
            entropies -= simd::both_sides(simd::load(simd, plane, first), plane[self.count - 1], EPSILON);
        }
        entropies
    }

    /// Scans the cuts that leave more than `side` on each side, moving on from the entropy `before` only to one that is
    /// lower by `tolerance`. Returns the cut that it ends at, its entropy, and the number of cuts. It may leave out a
    /// cut that would not outweigh its penalty.
    #[inline(always)]
    pub fn best_cut<S: Simd>(
        &mut self,
        simd: S,
        side: f64,
        before: f64,
        tolerance: f64,
        is_penalised: bool,
    ) -> Option<(usize, f64, usize)> {
        let cuts = self.cuts_leaving(simd, side);
        let count = cuts.len();
        let penalty = if is_penalised { f64::from(count.checked_ilog2()?) * std::f64::consts::LN_2 } else { 0.0 };
        let (ceiling, near) = (before - penalty, 2.0 * tolerance);
        self.open_blocks.clear();
        if count > FEW_CUTS && !self.is_summed {
            self.bound_blocks(simd, cuts.clone(), ceiling + near, 2.0 * near);
        } else {
            self.open_blocks.push(cuts.clone());
        }
        let lowest = self.score_open_blocks(simd);
        if lowest >= ceiling {
            return None;
        }
        // The scan ends at the first cut near the lowest, if that is within the tolerance and all before are far.
        let mut cut = self.first_at_most(simd, lowest + near)?;
        if before <= lowest + near || self.entropies[cut] > lowest + tolerance {
            self.open_blocks = vec![cuts.clone()];
            self.score_open_blocks(simd);
            let entropy = |cut: Option<usize>| cut.map_or(before, |cut| self.entropies[cut]);
            cut = cuts.fold(
                None,
                |best, cut| if entropy(best) - self.entropies[cut] > tolerance { Some(cut) } else { best },
            )?;
        }
        Some((cut, self.entropies[cut], count))
    }

    /// Returns the lowest entropy.
    #[inline(always)]
    fn score_open_blocks<S: Simd>(&mut self, simd: S) -> f64 {
        let none = f64x8::splat(simd, f64::INFINITY);
        let mut lowest = none;
        for block in &self.open_blocks {
            let mut first = block.start;
            while first < block.end {
                let entropies = simd::first_lanes(simd, block.end - first).select(self.entropies(simd, first), none);
                simd::store(entropies, &mut self.entropies, first);
                lowest = lowest.min(entropies);
                first += LANES;
            }
        }
        lowest.reduce_min()
    }

    #[inline(always)]
    fn first_at_most<S: Simd>(&self, simd: S, entropy: f64) -> Option<usize> {
        for block in &self.open_blocks {
            for first in block.clone().step_by(LANES) {
                let lanes = simd::load(simd, &self.entropies, first).simd_le(entropy).to_bitmask();
                if lanes != 0 {
                    return Some(first + lanes.trailing_zeros() as usize);
                }
            }
        }
        None
    }

    /// Lists the blocks of cuts that may reach the ceiling, which their ends lower first.
    ///
    /// The entropy is a convex term in the total weight less a convex term in each class's. The first lies above its
    /// tangent and the others below their chords, which leaves a linear bound that is least at one end for each class.
    #[inline(always)]
    fn bound_blocks<S: Simd>(&mut self, simd: S, cuts: Range<usize>, ceiling: f64, slack: f64) {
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
    }
}
