//! A node's weights, residuals and codes in single precision, and their sums for the [screen](super::screen).

use super::super::fields::Field;
use super::super::lanes::{Buffer, LANES, copy_between};
use super::super::members::Members;
use super::super::reader::Reader;
use super::moments::Moments;
use crate::numeric::masks::first;
use crate::numeric::simd::{self, with_simd};
use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f32x16, i32x16};

/// Rows are summed in blocks, to bound the rounding, and take turns with this many sums, so that none waits.
const BLOCK: usize = 256;
const SUMS: usize = 4;

#[derive(Default)]
pub struct Terms {
    /// The node's own come first in these two. Zeros follow each part, up to a multiple of [`SUMS`].
    weights: Buffer<f32>,
    residuals: Buffer<f32>,
    codes: Buffer<i32>,
    reader: Reader,
}

/// Some of the node's rows with one attribute's codes: where these are, and where their weights and residuals are.
#[derive(Clone, Copy)]
pub struct Part {
    codes: usize,
    terms: usize,
    pub len: usize,
}

impl Part {
    /// All `len` rows, with the codes that were fetched in this turn.
    #[inline(always)]
    pub fn fetched(turn: usize, len: usize) -> Self {
        Self { codes: Reader::start(turn, len), terms: 0, len }
    }
}

impl Terms {
    /// How far rounding can move a sum over this many rows, as a part of the most that it can be.
    #[inline(always)]
    pub fn error(len: usize) -> f32 {
        (len.min(BLOCK) / SUMS + len / BLOCK + 24) as f32 * (f32::EPSILON / 2.0)
    }

    /// Takes a node's rows, scaled to a weight of 1 and by a squared error of `unit`. Returns the largest residual.
    #[inline]
    pub fn load(&mut self, members: &Members, moments: Moments, unit: f64) -> f32 {
        let len = members.len;
        let (mean, by_weight, by_deviation) = (moments.mean(), 1.0 / moments.weight, (moments.weight / unit).sqrt());
        (self.weights.used, self.residuals.used) = (0, 0);
        self.weights.make_room(len);
        self.residuals.make_room(len);
        with_simd!(simd => {
            let (zero, mut largest) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 0.0));
            for at in (0..len).step_by(LANES) {
                let (weights, targets) = (&members.weights[at..][..LANES], &members.targets[at..][..LANES]);
                let (lower, upper) = (simd::load(simd, weights, 0), simd::load(simd, weights, simd::LANES));
                let weights = first(simd, len - at).select((lower * by_weight).narrow(upper * by_weight), zero);
                let (lower, upper) = (simd::load(simd, targets, 0) - mean, simd::load(simd, targets, simd::LANES) - mean);
                let residuals = weights.simd_gt(0.0).select((lower * by_deviation).narrow(upper * by_deviation), zero);
                weights.store_slice(&mut self.weights.items[at..][..LANES]);
                residuals.store_slice(&mut self.residuals.items[at..][..LANES]);
                largest = largest.max(residuals.abs());
            }
            largest.reduce_max()
        })
    }

    /// Replaces all parts by one for each attribute.
    #[inline(always)]
    pub fn fetch<S: Simd>(&mut self, simd: S, members: &Members, fields: &[Field], attributes: &[u32]) {
        let (len, room) = (members.len, members.len.next_multiple_of(LANES));
        (self.weights.used, self.residuals.used) = (room, room);
        self.reader.read(simd, fields, attributes, &members.rows, len, &mut self.codes);
    }

    /// With a vector of slack.
    #[inline(always)]
    pub fn codes(&self, part: Part) -> &[i32] {
        &self.codes.items[part.codes..][..part.len + LANES]
    }

    /// The weight, sum and perhaps squares of the rows with a code equal to each lane's, or else at most that.
    #[inline(always)]
    pub fn add_up<S: Simd, const EQUAL: bool, const SQUARES: bool>(
        &self,
        lanes: i32x16<S>,
        part: Part,
    ) -> [f32x16<S>; 3] {
        if simd::has_wide_registers(lanes.token()) {
            return self.add_up_lanes::<S, f32x16<S>, EQUAL, SQUARES>(lanes, part);
        }
        // The sums of half the lanes fill the registers.
        let (low, high) = lanes.split();
        let low = self.add_up_lanes::<S, f32x8<S>, EQUAL, SQUARES>(low, part);
        let high = self.add_up_lanes::<S, f32x8<S>, EQUAL, SQUARES>(high, part);
        [low[0].combine(high[0]), low[1].combine(high[1]), low[2].combine(high[2])]
    }

    #[inline(always)]
    fn add_up_lanes<S: Simd, V, const EQUAL: bool, const SQUARES: bool>(
        &self,
        lanes: <V::Mask as SimdMask<S>>::Ints,
        part: Part,
    ) -> [V; 3]
    where
        V: SimdFloat<S, Element = f32, Mask: SimdMask<S, Element = i32>>,
    {
        let (simd, zero) = (lanes.token(), V::splat(lanes.token(), 0.0));
        let (mut totals, mut done) = ([zero; 3], 0);
        loop {
            let (len, mut own) = (BLOCK.min(part.len - done).next_multiple_of(SUMS), [[zero; 3]; SUMS]);
            let codes = self.codes.items[part.codes + done..][..len].as_chunks::<SUMS>().0;
            let weights = self.weights.items[part.terms + done..][..len].as_chunks::<SUMS>().0;
            let residuals = self.residuals.items[part.terms + done..][..len].as_chunks::<SUMS>().0;
            for ((codes, weights), residuals) in codes.iter().zip(weights).zip(residuals) {
                for (at, [weight, sum, squares]) in own.iter_mut().enumerate() {
                    let code = <V::Mask as SimdMask<S>>::Ints::splat(simd, codes[at]);
                    let is_in = if EQUAL { lanes.simd_eq(code) } else { !lanes.simd_lt(code) };
                    let (taken, residual) =
                        (Select::<V>::select(is_in, V::splat(simd, weights[at]), zero), V::splat(simd, residuals[at]));
                    *weight += taken;
                    if SQUARES {
                        (*sum, *squares) = (*sum + taken * residual, (taken * residual).mul_add(residual, *squares));
                    } else {
                        *sum = taken.mul_add(residual, *sum);
                    }
                }
            }
            for (at, total) in totals.iter_mut().enumerate() {
                *total += (own[0][at] + own[1][at]) + (own[2][at] + own[3][at]);
            }
            done += len;
            if done >= part.len {
                return totals;
            }
        }
    }

    /// Copies out the rows whose codes are in a range.
    #[inline(always)]
    pub fn narrow<S: Simd>(&mut self, simd: S, from: Part, range: [i32; 2]) -> Part {
        let (codes, terms) = (self.codes.make_room(from.len), self.weights.make_room(from.len));
        self.residuals.make_room(from.len);
        let own_terms = ([&mut self.weights.items[..], &mut self.residuals.items[..]], [from.terms, terms]);
        let len = copy_between(simd, from.len, range, (&mut self.codes.items, [from.codes, codes]), own_terms);
        [&mut self.weights, &mut self.residuals].into_iter().for_each(|all| all.items[terms + len..][..SUMS].fill(0.0));
        (self.codes.used, self.weights.used, self.residuals.used) =
            (codes + len, terms + len + SUMS, terms + len + SUMS);
        Part { codes, terms, len }
    }
}
