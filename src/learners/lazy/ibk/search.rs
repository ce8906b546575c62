//! Searching the index for the points whose lower bounds are small.

use super::index::{FAN, Index, LEAF, PARTS};
use fearless_simd::f32x16;
use fearless_simd::prelude::*;

/// A leaf is abandoned after each so many axes if all its points are already too far.
const STRIDE: usize = 12;

pub trait Visitor {
    /// Takes a point and the bound of its distance, and returns the greatest bound that is still of interest.
    fn visit(&mut self, point: u32, bound: f32) -> f32;
}

impl Index {
    /// The greatest bound that a point at this distance can have. Each coordinate is off by up to 2^-25, and each
    /// step of the sum by 2^-24 of itself.
    #[inline]
    pub fn limit(&self, distance: f64) -> f32 {
        if self.is_exact {
            return distance as f32;
        }
        let (axes, distance) = (self.caps.len() as f64, distance / self.unit);
        let widened =
            if self.is_squared { (distance.sqrt() + 1.2e-7 * axes.sqrt()).powi(2) } else { distance + 1.2e-7 * axes };
        (widened * (1.0 + 2.4e-7 * (axes + 4.0))) as f32
    }

    /// Visits every point whose bound from `point` is within the visitor's limit, mostly nearest first.
    #[inline(always)]
    pub fn search<S: Simd>(&self, simd: S, point: u32, visitor: &mut impl Visitor) {
        if self.is_squared {
            self.walk::<S, true>(simd, point, visitor)
        } else {
            self.walk::<S, false>(simd, point, visitor)
        }
    }

    #[inline(always)]
    fn walk<S: Simd, const SQUARED: bool>(&self, simd: S, point: u32, visitor: &mut impl Visitor) {
        let query = &self.queries[point as usize * self.caps.len()..][..self.caps.len()];
        let (top, home, infinity) =
            (self.boxes.len() - 1, self.place(point) as usize / LEAF, f32x16::splat(simd, f32::INFINITY));
        // For each level on the way down: the node, and the bounds of its children that are still to be visited.
        let mut path = [(0, infinity); 8];
        path[top].1 = self.box_bounds::<S, SQUARED>(simd, top, 0, query);
        let (mut level, mut limit, mut next_leaf) = (top, f32::MAX, Some(home));
        loop {
            if let Some(leaf) = next_leaf.take() {
                limit = self.scan::<S, SQUARED>(simd, leaf, point, query, limit, visitor);
            }
            let (node, bounds) = &mut path[level];
            let nearest = bounds.reduce_min();
            if nearest > limit {
                if level == top {
                    return;
                }
                level += 1;
                continue;
            }
            let lane = bounds.simd_eq(nearest).to_bitmask().trailing_zeros();
            *bounds = f32x16::from_fn(simd, |lane| lane as f32).simd_eq(lane as f32).select(infinity, *bounds);
            let child = *node * FAN + lane as usize;
            if level > 0 {
                level -= 1;
                path[level] = (child, self.box_bounds::<S, SQUARED>(simd, level, child, query));
            } else if child != home {
                next_leaf = Some(child);
            }
        }
    }

    /// The bounds of a node's boxes; infinite for those that it lacks.
    #[inline(always)]
    fn box_bounds<S: Simd, const SQUARED: bool>(&self, simd: S, level: usize, node: usize, query: &[f32]) -> f32x16<S> {
        let mut sums = f32x16::splat(simd, 0.0);
        for ((sides, &at), &cap) in self.boxes[level][node * query.len()..].iter().zip(query).zip(&self.caps) {
            let nearest = f32x16::load_array(simd, sides.lows).max(at).min(f32x16::load_array(simd, sides.highs));
            sums += term::<S, SQUARED>(nearest - at).min(cap);
        }
        let children = self.points.len().div_ceil(LEAF * FAN.pow(level as u32)) - node * FAN;
        f32x16::from_fn(simd, |lane| lane as f32)
            .simd_lt(children as f32)
            .select(sums, f32x16::splat(simd, f32::INFINITY))
    }

    #[inline(always)]
    fn scan<S: Simd, const SQUARED: bool>(
        &self,
        simd: S,
        leaf: usize,
        point: u32,
        query: &[f32],
        mut limit: f32,
        visitor: &mut impl Visitor,
    ) -> f32 {
        let strips = &self.strips[leaf * query.len()..][..query.len()];
        let (mut sums, is_plain) = ([f32x16::splat(simd, 0.0); PARTS], SQUARED && !self.has_caps);
        for ((strips, query), caps) in strips.chunks(STRIDE).zip(query.chunks(STRIDE)).zip(self.caps.chunks(STRIDE)) {
            for ((strip, &at), &cap) in strips.iter().zip(query).zip(caps) {
                for (sum, part) in sums.iter_mut().zip(&strip.0) {
                    let difference = f32x16::load_array_ref(simd, part) - at;
                    *sum = if is_plain {
                        difference.mul_add(difference, *sum)
                    } else {
                        *sum + term::<S, SQUARED>(difference).min(cap)
                    };
                }
            }
            if !least(&sums).simd_le(limit).any_true() {
                return limit;
            }
        }
        self.raise_for_gaps::<S, SQUARED>(&mut sums, leaf, point, query);
        let points = &self.points[leaf * LEAF..];
        loop {
            let bound = least(&sums).reduce_min();
            if bound > limit {
                return limit;
            }
            let mut lanes = 0;
            for (part, sum) in sums.iter_mut().enumerate() {
                let is_least = sum.simd_eq(bound);
                lanes |= is_least.to_bitmask() << (part * FAN);
                *sum = is_least.select(f32x16::splat(simd, f32::INFINITY), *sum);
            }
            while let Some(&point) = points.get(lanes.trailing_zeros() as usize).filter(|_| lanes != 0) {
                limit = visitor.visit(point, bound).min(f32::MAX);
                lanes &= lanes - 1;
            }
        }
    }

    /// Where either value is missing, replaces the stand-in's term by the least that the true one can be.
    #[inline(always)]
    fn raise_for_gaps<S: Simd, const SQUARED: bool>(
        &self,
        sums: &mut [f32x16<S>; PARTS],
        leaf: usize,
        point: u32,
        query: &[f32],
    ) {
        let (simd, place) = (sums[0].token(), self.place(point) as usize);
        for (at, &axis) in self.gappy.iter().enumerate() {
            let own = self.gaps[place / LEAF * self.gappy.len() + at].0.as_flattened()[place % LEAF];
            let (gaps, strip) = (&self.gaps[leaf * self.gappy.len() + at], &self.strips[leaf * query.len() + axis]);
            for ((sum, gaps), part) in sums.iter_mut().zip(&gaps.0).zip(&strip.0) {
                let (gaps, used) = (
                    f32x16::load_array_ref(simd, gaps),
                    term::<S, SQUARED>(f32x16::load_array_ref(simd, part) - query[axis]),
                );
                let least =
                    if own < 0.0 { gaps.abs() } else { gaps.simd_lt(0.0).select(f32x16::splat(simd, own), used) };
                *sum += least - used;
            }
        }
    }
}

#[inline(always)]
fn term<S: Simd, const SQUARED: bool>(difference: f32x16<S>) -> f32x16<S> {
    if SQUARED { difference * difference } else { difference.abs() }
}

#[inline(always)]
fn least<S: Simd>(sums: &[f32x16<S>; PARTS]) -> f32x16<S> {
    sums[0].min(sums[1]).min(sums[2].min(sums[3]))
}
