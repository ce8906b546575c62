//! Searching the index for the points whose lower bounds are small.
//!
//! Queries that lie near each other walk the tree as a team, so that a leaf comes from memory once for all of them.

use super::boxes::Sides;
use super::index::{FAN, Index, LEAF, PARTS, STRIDE, Strip};
use super::probe::{Gap, Probe};
use super::sieve::GROUP;
use crate::numeric::bits;
use crate::numeric::simd::with_simd;
use fearless_simd::f32x16;
use fearless_simd::prelude::*;

pub const TEAM: usize = 32;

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
        let (axes, distance) = (self.axes.len() as f64, distance / self.power(self.length));
        let widened =
            if self.is_squared { (distance.sqrt() + 1.2e-7 * axes.sqrt()).powi(2) } else { distance + 1.2e-7 * axes };
        (widened * (1.0 + 2.4e-7 * (axes + 4.0))) as f32
    }

    /// Shows each visitor every point whose bound from its probe is within its limit, mostly nearest first.
    pub fn search<V: Visitor>(&self, probes: &[Probe], visitors: &mut [V]) {
        match self.is_squared {
            true => with_simd!(simd => Team::<_, V, true>::new(simd, self, probes, visitors).walk()),
            false => with_simd!(simd => Team::<_, V, false>::new(simd, self, probes, visitors).walk()),
        }
    }
}

pub struct Team<'a, S, V, const SQUARED: bool> {
    pub simd: S,
    pub index: &'a Index,
    pub is_wide: bool,
    pub probes: &'a [Probe],
    pub visitors: &'a mut [V],
    pub limits: [f32; TEAM],
    /// Points that have passed the sieve, with their bounds. The later they are shown, the fewer need be.
    pub waiting: [Vec<(f32, u32)>; TEAM],
}

/// A node on the way down.
struct Stop {
    node: usize,
    /// Each child's bound from each member.
    bounds: [[f32; TEAM]; FAN],
    /// The least of those for each child that is still to be visited.
    nearest: [f32; FAN],
}

impl<'a, S: Simd, V: Visitor, const SQUARED: bool> Team<'a, S, V, SQUARED> {
    #[inline(always)]
    fn new(simd: S, index: &'a Index, probes: &'a [Probe], visitors: &'a mut [V]) -> Self {
        let (limits, waiting) = ([f32::MAX; TEAM], Default::default());
        Self { simd, index, is_wide: index.is_wide(), probes, visitors, limits, waiting }
    }

    #[inline(always)]
    fn walk(&mut self) {
        let (mut path, has_sieve) = (Vec::with_capacity(self.index.boxes.len()), self.index.has_sieve());
        let (is_wide, mut first) = (self.is_wide, 0);
        for neighbours in self.probes.chunk_by(|a, b| a.home() == b.home()) {
            let (leaf, members) = (neighbours[0].home(), ((1 << neighbours.len()) - 1) << first);
            for member in bits::ones(if is_wide { self.sift(leaf, members) } else { members }) {
                self.scan(leaf, [member]);
            }
            first += neighbours.len();
        }
        path.push(self.stop(self.index.boxes.len() - 1, 0, (1 << self.probes.len()) - 1));
        while let (level, Some(stop)) = (self.index.boxes.len() - path.len(), path.last_mut()) {
            let nearest = f32x16::load_array(self.simd, stop.nearest);
            let least = nearest.reduce_min();
            if least == f32::INFINITY {
                path.pop();
                continue;
            }
            let lane = nearest.simd_eq(least).to_bitmask().trailing_zeros() as usize % FAN;
            stop.nearest[lane] = f32::INFINITY;
            let (child, members) = (stop.node * FAN + lane, self.interested(&stop.bounds[lane]));
            if level == 0 {
                // If the leaf's box keeps out few of the team, its points are likely to keep out all.
                let is_crowded = 2 * members.count_ones() as usize > self.probes.len().max(GROUP);
                let members = if is_wide || has_sieve && is_crowded { self.sift(child, members) } else { members };
                self.scan_in_pairs(child, members);
            } else if members != 0 {
                path.push(self.stop(level - 1, child, members));
            }
        }
        (0..self.probes.len()).for_each(|member| self.show_waiting(member, 0));
    }

    /// The members whose limits these bounds are within, as bits.
    #[inline(always)]
    fn interested(&self, bounds: &[f32; TEAM]) -> u64 {
        let mut members = 0;
        for first in (0..TEAM).step_by(FAN) {
            let limits = f32x16::from_slice(self.simd, &self.limits[first..first + FAN]);
            members |= f32x16::from_slice(self.simd, &bounds[first..first + FAN]).simd_le(limits).to_bitmask() << first;
        }
        members
    }

    #[inline(always)]
    fn stop(&self, level: usize, node: usize, members: u64) -> Stop {
        let (index, infinity) = (self.index, f32x16::splat(self.simd, f32::INFINITY));
        let sides = &index.boxes[level][node * index.axes.len()..][..index.axes.len()];
        let children = index.points.len().div_ceil(LEAF * FAN.pow(level as u32)) - node * FAN;
        let (lanes, mut nearest) = (f32x16::from_fn(self.simd, |lane| lane as f32), infinity);
        let mut by_child = [[f32::INFINITY; TEAM]; FAN];
        // Where the boxes come nowhere near keeping the first members out, the others do not ask.
        let mut tries = if self.is_wide { 2 } else { TEAM };
        for member in bits::ones(members) {
            let probe = &self.probes[member];
            let bounds = if tries > 0 { self.box_bounds(sides, probe) } else { f32x16::splat(self.simd, 0.0) };
            tries = if bounds.simd_le(0.5 * self.limits[member]).all_true() { tries.saturating_sub(1) } else { TEAM };
            let home = if level == 0 && probe.home() / FAN == node { (probe.home() % FAN) as f32 } else { -1.0 };
            let is_open = lanes.simd_lt(children as f32) & !lanes.simd_eq(home) & bounds.simd_le(self.limits[member]);
            let bounds = is_open.select(bounds, infinity);
            nearest = nearest.min(bounds);
            by_child.iter_mut().zip(bounds.to_array()).for_each(|(child, bound)| child[member] = bound);
        }
        Stop { node, bounds: by_child, nearest: nearest.to_array() }
    }

    #[inline(always)]
    fn box_bounds(&self, sides: &[Sides], probe: &Probe) -> f32x16<S> {
        let mut sums = f32x16::splat(self.simd, 0.0);
        for gap in &probe.gaps {
            sums += self.gap_term(gap, &sides[gap.axis].lows, &sides[gap.axis].highs);
        }
        for ((sides, &at), &cap) in sides.iter().zip(&probe.coordinates).zip(&probe.caps) {
            let (lows, highs) = (f32x16::load_array(self.simd, sides.lows), f32x16::load_array(self.simd, sides.highs));
            sums += Self::term(lows.max(at).min(highs) - at).min(cap);
        }
        sums
    }

    /// Two members at a time halve the loads, and give enough separate sums to keep the multipliers busy.
    #[inline(always)]
    fn scan_in_pairs(&mut self, leaf: usize, members: u64) {
        let mut members = bits::ones(members);
        while let Some(first) = members.next() {
            match members.next() {
                Some(second) => self.scan(leaf, [first, second]),
                None => self.scan(leaf, [first]),
            }
        }
    }

    #[inline(always)]
    fn scan<const N: usize>(&mut self, leaf: usize, members: [usize; N]) {
        let (axes, probes) = (self.index.axes.len(), self.probes);
        let strips = &self.index.strips(leaf)[..axes];
        let mut sums = [[f32x16::splat(self.simd, 0.0); PARTS]; N];
        let is_stretched = members.iter().all(|&member| probes[member].stretch.is_some());
        for (sums, &member) in sums.iter_mut().zip(&members) {
            if let Some(stretch) = &probes[member].stretch {
                *sums = [f32x16::splat(self.simd, stretch.start); PARTS];
            }
            for gap in &probes[member].gaps {
                for (sum, part) in sums.iter_mut().zip(&strips[gap.axis].0) {
                    *sum += self.gap_term(gap, part, part);
                }
            }
        }
        for (stride, &needs_caps) in self.index.needs_caps.iter().enumerate() {
            let strips = &strips[stride * STRIDE..axes.min((stride + 1) * STRIDE)];
            match (needs_caps || !SQUARED, is_stretched) {
                (true, true) => self.add_terms::<N, true, true>(&mut sums, strips, stride * STRIDE, members),
                (true, false) => self.add_terms::<N, true, false>(&mut sums, strips, stride * STRIDE, members),
                (false, true) => self.add_terms::<N, false, true>(&mut sums, strips, stride * STRIDE, members),
                (false, false) => self.add_terms::<N, false, false>(&mut sums, strips, stride * STRIDE, members),
            }
            let mut is_open = false;
            for (sums, &member) in sums.iter().zip(&members) {
                is_open |= least(sums).simd_le(self.limits[member]).any_true();
            }
            if !is_open {
                return;
            }
        }
        for (sums, member) in sums.into_iter().zip(members) {
            self.visit(leaf, member, sums);
        }
    }

    /// `strips` are those of the axes from `first` on.
    #[inline(always)]
    fn add_terms<const N: usize, const CAPPED: bool, const STRETCHED: bool>(
        &self,
        sums: &mut [[f32x16<S>; PARTS]; N],
        strips: &[Strip],
        first: usize,
        members: [usize; N],
    ) {
        let mut queries: [[&[f32]; 3]; N] = [[&[]; 3]; N];
        for (query, member) in queries.iter_mut().zip(members) {
            let Probe { coordinates, caps, stretch, .. } = &self.probes[member];
            let factors = stretch.as_ref().filter(|_| STRETCHED).map_or(caps, |stretch| &stretch.factors);
            *query = [
                &coordinates[first..][..strips.len()],
                &caps[first..][..strips.len()],
                &factors[first..][..strips.len()],
            ];
        }
        for (axis, strip) in strips.iter().enumerate() {
            for (sums, [coordinates, caps, factors]) in sums.iter_mut().zip(queries) {
                for (sum, part) in sums.iter_mut().zip(&strip.0) {
                    let difference = f32x16::load_array_ref(self.simd, part) - coordinates[axis];
                    let difference = if STRETCHED { difference * factors[axis] } else { difference };
                    *sum = match CAPPED {
                        true => *sum + Self::term(difference).min(caps[axis]),
                        false => difference.mul_add(difference, *sum),
                    };
                }
            }
        }
    }

    /// Shows a member the leaf's points in ascending order of their bounds, until these pass its limit.
    #[inline(always)]
    fn visit(&mut self, leaf: usize, member: usize, mut bounds: [f32x16<S>; PARTS]) {
        let points = &self.index.points[leaf * LEAF..];
        while let bound = least(&bounds).reduce_min()
            && bound <= self.limits[member]
        {
            let mut lanes = 0;
            for (part, bounds) in bounds.iter_mut().enumerate() {
                let is_least = bounds.simd_eq(bound);
                lanes |= is_least.to_bitmask() << (part * FAN);
                *bounds = is_least.select(f32x16::splat(self.simd, f32::INFINITY), *bounds);
            }
            for &point in bits::ones(lanes).map_while(|lane| points.get(lane)) {
                self.limits[member] = self.visitors[member].visit(point, bound).min(f32::MAX);
            }
        }
    }

    /// The least term of any coordinate from `lows` to `highs`.
    #[inline(always)]
    fn gap_term(&self, gap: &Gap, lows: &[f32; FAN], highs: &[f32; FAN]) -> f32x16<S> {
        let rising = f32x16::load_array_ref(self.simd, lows).mul_add(gap.lines[0].0, gap.lines[0].1);
        let falling = f32x16::load_array_ref(self.simd, highs).mul_add(gap.lines[1].0, gap.lines[1].1);
        Self::term(rising.max(falling).max(gap.least).min(gap.most))
    }

    #[inline(always)]
    fn term(difference: f32x16<S>) -> f32x16<S> {
        if SQUARED { difference * difference } else { difference.abs() }
    }
}

#[inline(always)]
pub fn least<S: Simd>(sums: &[f32x16<S>; PARTS]) -> f32x16<S> {
    sums[0].min(sums[1]).min(sums[2].min(sums[3]))
}
