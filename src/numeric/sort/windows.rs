//! The quicksort's short stretches, which take most of its time when done one by one. Here all that lie in a window of
//! one vector are partitioned at once, with no branch. Each lane knows the first and last lane of its own stretch.

use fearless_simd::prelude::*;
use fearless_simd::{mask16x32, u16x32, u32x16};

pub const WIDTH: usize = 32;

/// A lane's number is held as those of its two bytes, as shuffles want it. These are lane 0, and the way to the next.
const ORIGIN: u16 = 0x0100;
const STEP: u16 = 0x0202;

#[derive(Clone, Copy)]
struct Window<S: Simd> {
    keys: u16x32<S>,
    payloads: u16x32<S>,
    firsts: u16x32<S>,
    lasts: u16x32<S>,
}

/// The stretches that have been put off.
pub struct Windows<S: Simd> {
    windows: Vec<Window<S>>,
    starts: Vec<usize>,
}

impl<S: Simd> Windows<S> {
    /// Whether keys and payloads fit the lanes, and the CPU can shuffle them in one instruction.
    #[inline(always)]
    pub fn suit(simd: S, key_bits: u32, payload_bits: u32) -> bool {
        super::super::simd::has_wide_shuffles(simd) && key_bits.max(payload_bits) <= u16::BITS
    }

    #[inline(always)]
    pub fn new(items: usize) -> Self {
        Self { windows: Vec::with_capacity(items / 16 + 1), starts: Vec::with_capacity(items / 16 + 1) }
    }

    /// Stretches must come from left to right.
    #[inline(always)]
    pub fn add(&mut self, simd: S, first: usize, count: usize) {
        let lanes = lanes(simd);
        if self.starts.last().is_none_or(|start| first + count > start + WIDTH) {
            self.starts.push(first);
            self.windows.push(Window { keys: lanes, payloads: lanes, firsts: lanes, lasts: lanes });
        }
        if let (Some(start), Some(window)) = (self.starts.last(), self.windows.last_mut()) {
            let [first, last] = [first, first + count - 1].map(|at| (at - start) as u16 * STEP + ORIGIN);
            let is_inside = lanes.simd_ge(first) & lanes.simd_le(last);
            // A plain choice would become a masked store, which the next load has to wait for.
            window.firsts = window.firsts.min(is_inside.select(u16x32::splat(simd, first), lanes));
            window.lasts = window.lasts.max(is_inside.select(u16x32::splat(simd, last), lanes));
        }
    }

    /// Sorts the stretches of `items`, which a window of slack must follow. Only the payloads are sure to be kept.
    #[inline(always)]
    pub fn sort(mut self, simd: S, items: &mut [u32], payload_bits: u32) {
        for (window, &start) in self.windows.iter_mut().zip(&self.starts) {
            let (low, high) = items[start..][..WIDTH].split_at(WIDTH / 2);
            let (low, high) = (u32x16::from_slice(simd, low), u32x16::from_slice(simd, high));
            (window.keys, window.payloads) = ((low >> payload_bits).narrow(high >> payload_bits), low.narrow(high));
        }
        // A step takes long to finish but little room, so the windows take turns.
        let mut open: Vec<usize> = (0..self.windows.len()).collect();
        while !open.is_empty() {
            for &at in &open {
                self.windows[at] = self.windows[at].partitioned(simd);
            }
            let mut kept = 0;
            for at in 0..open.len() {
                let Window { firsts, lasts, .. } = self.windows[open[at]];
                open[kept] = open[at];
                kept += usize::from(lasts.simd_gt(firsts).any_true());
            }
            open.truncate(kept);
        }
        for (window, &start) in self.windows.iter().zip(&self.starts) {
            let ((low, high), (to_low, to_high)) = (window.payloads.widen(), items[start..][..WIDTH].split_at_mut(16));
            low.store_slice(to_low);
            high.store_slice(to_high);
        }
    }
}

impl<S: Simd> Window<S> {
    #[inline(always)]
    fn partitioned(self, simd: S) -> Self {
        let (Self { firsts, lasts, .. }, lanes) = (self, lanes(simd));
        let parked = (lasts.saturating_sub(STEP)).max(firsts);
        let (is_first, is_last, is_parked) = (lanes.simd_eq(firsts), lanes.simd_eq(lasts), lanes.simd_eq(parked));

        // The median of three is the pivot, and is parked before the last.
        let centres = ((firsts + lasts - 2 * ORIGIN) >> 1) & 0xFEFE | ORIGIN;
        let (low, pivot) = ordered((pick(self.keys, firsts), firsts), (pick(self.keys, centres), centres));
        let (low, high) = ordered(low, (pick(self.keys, lasts), lasts));
        let (pivot, high) = ordered(pivot, high);
        let sources = is_parked.select(pivot.1, lanes.simd_eq(centres).select(parked, lanes));
        let sources = is_first.select(low.1, is_last.select(high.1, sources));
        let (keys, payloads) = (pick(self.keys, sources), pick(self.payloads, sources));

        // The nth up from the left meets the nth down from the right. A stretch's ends count as both, to count from.
        let (is_end, is_inner) = (is_first | is_last, lanes.simd_gt(firsts) & lanes.simd_lt(parked));
        let (is_up, is_down) = (is_inner & keys.simd_ge(pivot.0), is_inner & keys.simd_le(pivot.0));
        let (up_ranks, down_ranks) = (lanes.expand(is_up | is_end), lanes.expand(is_down | is_end));
        let rank_sums = pick(up_ranks, firsts) + pick(down_ranks, lasts);
        let downs = pick(lanes.compress(is_down | is_end), rank_sums.saturating_sub(up_ranks).max(ORIGIN));
        let ups = pick(lanes.compress_merge(is_up | is_end, u16::MAX), rank_sums - down_ranks);
        let (goes_right, goes_left) = (is_up & downs.simd_gt(lanes), is_down & ups.simd_lt(lanes));
        let sources = goes_right.select(downs, goes_left.select(ups, lanes));

        // The pivot goes to the first lane that ends up with an up. A borrow from each stretch's start finds it.
        let stops = (is_up & !goes_right | goes_left | is_parked).to_bitmask();
        let is_place = mask16x32::from_bitmask(simd, stops & !(stops - is_first.to_bitmask()));
        let places = pick(lanes.compress(is_place), pick(lanes.expand(is_first), firsts));
        let sources = is_place.select(parked, is_parked.select(pick(sources, places), sources));
        Self {
            keys: pick(keys, sources),
            payloads: pick(payloads, sources),
            firsts: firsts.max(lanes.simd_lt(places).select(u16x32::splat(simd, 0), (places + STEP).min(lanes))),
            lasts: lasts.min(
                lanes.simd_gt(places).select(u16x32::splat(simd, u16::MAX), places.saturating_sub(STEP).max(lanes)),
            ),
        }
    }
}

#[inline(always)]
fn lanes<S: Simd>(simd: S) -> u16x32<S> {
    u16x32::from_fn(simd, |lane| lane as u16 * STEP + ORIGIN)
}

#[inline(always)]
fn pick<S: Simd>(from: u16x32<S>, lanes: u16x32<S>) -> u16x32<S> {
    from.swizzle_dyn(lanes.to_bytes())
}

/// Keys, and the lanes that they are in.
type Located<S> = (u16x32<S>, u16x32<S>);

#[inline(always)]
fn ordered<S: Simd>(left: Located<S>, right: Located<S>) -> (Located<S>, Located<S>) {
    let swaps = left.0.simd_gt(right.0);
    ((left.0.min(right.0), swaps.select(right.1, left.1)), (left.0.max(right.0), swaps.select(left.1, right.1)))
}
