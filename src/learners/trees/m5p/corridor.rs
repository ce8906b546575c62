//! With a class of 0 and 1, a split's loss depends only on its gap and on the ones to the left of it. The loss is concave
//! in their number, so at each gap the numbers that cannot win form an interval. These intervals are the *corridor*.

use super::loss::{losses, side_variances};
use crate::numeric::simd::{LANES, lane_numbers};
use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask64x8};
use std::ops::Range;

pub struct Corridor {
    first_gap: usize,
    /// From the first gap on, where the interval starts and its length. Empty if no split at all can win.
    intervals: Vec<(u32, u32)>,
}

impl Corridor {
    /// For a node of `count` rows, where no split whose estimated loss is above `limit` can win.
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, (count, ones): (usize, usize), gaps: Range<usize>, limit: f64) -> Self {
        let (count, ones) = (f64x8::splat(simd, count as f64), f64x8::splat(simd, ones as f64));
        let (mut intervals, mut holds_all) = (Vec::with_capacity(gaps.len() + LANES), true);
        for gap in gaps.clone().step_by(LANES) {
            let on_left = (lane_numbers(simd) + gap as f64).min((gaps.end - 1) as f64);
            let sides = Sides { counts: [on_left, count - on_left], ones, limit };
            let (fewest, most) = ((ones - sides.counts[1]).max(0.0), ones.min(on_left));
            let middle = (ones * on_left / count + 0.5).floor();
            let (low, high) = (sides.last_to_lose(middle, fewest - 1.0), sides.last_to_lose(middle, most + 1.0));
            let lengths = sides.loses(middle).select(high - low + 1.0, f64x8::splat(simd, 0.0));
            holds_all &= lengths.simd_gt(most - fewest).all_true();
            intervals.extend((0..LANES).map(|lane| (low[lane] as u32, lengths[lane] as u32)));
        }
        intervals.truncate(if holds_all { 0 } else { gaps.len() });
        Self { first_gap: gaps.start, intervals }
    }

    /// Whether the ones among the first of these rows are ever outside it.
    #[inline]
    pub fn is_escaped_by(&self, rows: &[u32], targets: &[f64]) -> bool {
        if self.intervals.is_empty() {
            return false;
        }
        let ((before, rest), one) = (rows.split_at(self.first_gap - 1), |row: u32| is_one(targets[row as usize]));
        let mut ones: u32 = before.iter().map(|&row| one(row)).sum();
        rest.iter().zip(&self.intervals).any(|(&row, &(low, length))| {
            ones += one(row);
            ones.wrapping_sub(low) >= length
        })
    }
}

/// 1 and 0 differ in this bit, whatever the zero's sign.
#[inline]
fn is_one(target: f64) -> u32 {
    (target.to_bits() >> 52) as u32 & 1
}

/// The splits at eight gaps.
struct Sides<S: Simd> {
    counts: [f64x8<S>; 2],
    ones: f64x8<S>,
    limit: f64,
}

impl<S: Simd> Sides<S> {
    #[inline(always)]
    fn loses(&self, left_ones: f64x8<S>) -> mask64x8<S> {
        let right_ones = self.ones - left_ones;
        let left = side_variances(self.counts[0], left_ones, left_ones);
        losses(self.counts, [left, side_variances(self.counts[1], right_ones, right_ones)]).simd_gt(self.limit)
    }

    /// Bisects between a number of ones that loses and one that is impossible.
    #[inline(always)]
    fn last_to_lose(&self, mut inside: f64x8<S>, mut outside: f64x8<S>) -> f64x8<S> {
        loop {
            let is_open = (outside - inside).abs().simd_gt(1.0);
            if !is_open.any_true() {
                return inside;
            }
            let middle = is_open.select(((inside + outside) * 0.5).floor(), inside);
            let loses = self.loses(middle);
            (inside, outside) = (loses.select(middle, inside), loses.select(outside, middle));
        }
    }
}
