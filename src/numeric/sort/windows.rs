//! The quicksort's short stretches, which take most of its time when done one by one. Here all that lie in a window of
//! one vector of bytes are partitioned at once, with no branch. Each lane knows the first and last lane of its stretch.

use super::HALF;
use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x64, u16x32, u32x16};

pub const WIDTH: usize = 64;

/// The stretches that have been put off.
#[derive(Default)]
pub struct Windows {
    windows: Vec<Window<[u8; WIDTH]>>,
    /// Where each window starts among the items, and how many of its lanes are in use.
    spans: Vec<(usize, usize)>,
    /// The windows with a stretch of more than three.
    open: Vec<usize>,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Window<V> {
    /// They compare as the items' keys do.
    keys: V,
    /// The lane that each item was in at first.
    origins: V,
    firsts: V,
    lasts: V,
}

impl Windows {
    /// Whether the CPU can shuffle a window in one instruction.
    #[inline(always)]
    pub fn suit<S: Simd>(simd: S) -> bool {
        super::super::simd::has_wide_registers(simd)
    }

    /// Stretches must come from left to right.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, first: usize, count: usize) {
        let lanes = lanes(simd);
        if self.spans.last().is_none_or(|(start, _)| first + count > start + WIDTH) {
            self.spans.push((first, 0));
            self.windows.push(Window { keys: lanes, origins: lanes, firsts: lanes, lasts: lanes }.stored());
        }
        if let (Some((start, used)), Some(window)) = (self.spans.last_mut(), self.windows.last_mut()) {
            *used = first + count - *start;
            let (first, last, own) = ((first - *start) as u8, *used as u8 - 1, window.load(simd));
            let is_inside = lanes.simd_ge(first) & lanes.simd_le(last);
            // A plain choice would become a masked store, which the next load has to wait for.
            window.firsts = own.firsts.min(is_inside.select(u8x64::splat(simd, first), lanes)).to_array();
            window.lasts = own.lasts.max(is_inside.select(u8x64::splat(simd, last), lanes)).to_array();
        }
    }

    /// Sorts the stretches of `items`, which a window of slack must follow. Keys and payloads have half of the bits
    /// each, and only the payloads are sure to be kept.
    #[inline(always)]
    pub fn sort<S: Simd>(&mut self, simd: S, items: &mut [u32]) {
        if !Self::suit(simd) {
            return;
        }
        let (windows, open) = (&mut self.windows[..], &mut self.open);
        for (window, &(start, used)) in windows.iter_mut().zip(&self.spans) {
            window.keys = as_bytes(halves(simd, &items[start..], HALF), used).to_array();
        }
        // A step takes long to finish but little room, so the windows take turns.
        open.extend(0..windows.len());
        while open.len() > 1 {
            let mut kept = 0;
            for at in 0..open.len() {
                let (own, window) = (open[at], windows[open[at]].load(simd).partitioned());
                (open[kept], windows[own]) = (own, window.stored());
                kept += usize::from(window.is_open());
            }
            open.truncate(kept);
        }
        if let Some(last) = open.pop() {
            let mut window = windows[last].load(simd);
            while window.is_open() {
                window = window.partitioned();
            }
            windows[last] = window.stored();
        }
        for (window, &(start, _)) in windows.iter().zip(&self.spans) {
            let window = window.load(simd);
            let origins = window.origins.swizzle_dyn(window.median_of_three().1);
            let [low, high] = halves(simd, &items[start..], 0);
            let (lower, upper) =
                (low.narrow(high).swizzle_dyn(origins), (low >> 8).narrow(high >> 8).swizzle_dyn(origins));
            let (low, high) = lower.interleave(upper);
            for (payloads, items) in [low, high].into_iter().zip(items[start..][..WIDTH].chunks_exact_mut(WIDTH / 2)) {
                let (low, high) = u16x32::from_bytes(payloads).widen();
                low.store_slice(&mut items[..WIDTH / 4]);
                high.store_slice(&mut items[WIDTH / 4..]);
            }
        }
        self.windows.clear();
        self.spans.clear();
    }
}

/// Half of the bits of a window's items, from `shift` on.
#[inline(always)]
fn halves<S: Simd>(simd: S, items: &[u32], shift: u32) -> [u16x32<S>; 2] {
    let mut quarters = [u32x16::splat(simd, 0); 4];
    for (quarter, items) in quarters.iter_mut().zip(items[..WIDTH].as_chunks().0) {
        *quarter = u32x16::load_array_ref(simd, items) >> shift;
    }
    [quarters[0].narrow(quarters[1]), quarters[2].narrow(quarters[3])]
}

/// Bytes that compare as the first `used` keys do.
#[inline(always)]
fn as_bytes<S: Simd>([low, high]: [u16x32<S>; 2], used: usize) -> u8x64<S> {
    let simd = low.token();
    // Keys that are close to the first differ in their last byte. Any others are ranked. A key below the base
    // must not wrap around to a small number.
    let base = low[0].saturating_sub(127).min(u16::MAX - 255);
    let (near_low, near_high) = (low - base, high - base);
    let far = near_low.simd_gt(255).to_bitmask() | near_high.simd_gt(255).to_bitmask() << 32;
    if far.trailing_zeros() as usize >= used {
        return near_low.narrow(near_high);
    }
    let (keys, mut ranks) = ([low.to_array(), high.to_array()], [[u16x32::splat(simd, 0); 2]; 2]);
    for others in keys.as_flattened().as_chunks::<8>().0.iter().take(used.div_ceil(8)) {
        for (at, &other) in others.iter().enumerate() {
            let [of_low, of_high] = &mut ranks[at % 2];
            *of_low = low.simd_gt(other).select(*of_low + 1, *of_low);
            *of_high = high.simd_gt(other).select(*of_high + 1, *of_high);
        }
    }
    (ranks[0][0] + ranks[1][0]).narrow(ranks[0][1] + ranks[1][1])
}

impl Window<[u8; WIDTH]> {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> Window<u8x64<S>> {
        Window {
            keys: u8x64::load_array_ref(simd, &self.keys),
            origins: u8x64::load_array_ref(simd, &self.origins),
            firsts: u8x64::load_array_ref(simd, &self.firsts),
            lasts: u8x64::load_array_ref(simd, &self.lasts),
        }
    }
}

impl<S: Simd> Window<u8x64<S>> {
    #[inline(always)]
    fn stored(self) -> Window<[u8; WIDTH]> {
        let Self { keys, origins, firsts, lasts } = self;
        Window {
            keys: keys.to_array(),
            origins: origins.to_array(),
            firsts: firsts.to_array(),
            lasts: lasts.to_array(),
        }
    }

    #[inline(always)]
    fn is_open(self) -> bool {
        (self.lasts - self.firsts).simd_gt(2).any_true()
    }

    #[inline(always)]
    fn centres(self) -> u8x64<S> {
        (self.firsts + self.lasts) >> 1
    }

    /// Where the pivot waits during a partition.
    #[inline(always)]
    fn parked(self) -> u8x64<S> {
        self.lasts.saturating_sub(1).max(self.firsts)
    }

    /// The pivots' keys, and the shuffle that orders the ends and parks the pivot. That sorts a stretch of three.
    #[inline(always)]
    fn median_of_three(self) -> (u8x64<S>, u8x64<S>) {
        let (Self { keys, firsts, lasts, .. }, lanes) = (self, lanes(self.keys.token()));
        let (centres, parked) = (self.centres(), self.parked());
        let (low, pivot) = ordered((keys.swizzle_dyn(firsts), firsts), (keys.swizzle_dyn(centres), centres));
        let (low, high) = ordered(low, (keys.swizzle_dyn(lasts), lasts));
        let (pivot, high) = ordered(pivot, high);
        let sources = lanes.simd_eq(parked).select(pivot.1, lanes.simd_eq(centres).select(parked, lanes));
        (pivot.0, lanes.simd_eq(firsts).select(low.1, lanes.simd_eq(lasts).select(high.1, sources)))
    }

    #[inline(always)]
    fn partitioned(self) -> Self {
        let (Self { keys, origins, firsts, lasts }, simd) = (self, self.keys.token());
        let (lanes, parked, (pivots, parking)) = (lanes(simd), self.parked(), self.median_of_three());
        let (is_first, is_last, is_parked) = (lanes.simd_eq(firsts), lanes.simd_eq(lasts), lanes.simd_eq(parked));
        let inner_keys = keys.swizzle_dyn(lanes.simd_eq(self.centres()).select(parked, lanes));

        // The nth up from the left meets the nth down from the right. A stretch's ends count as both, to count from.
        let (is_end, is_inner) = (is_first | is_last, lanes.simd_gt(firsts) & lanes.simd_lt(parked));
        let (is_up, is_down) = (is_inner & inner_keys.simd_ge(pivots), is_inner & inner_keys.simd_le(pivots));
        let (up_ranks, down_ranks) = (lanes.expand(is_up | is_end), lanes.expand(is_down | is_end));
        let rank_sums = up_ranks.swizzle_dyn(firsts) + down_ranks.swizzle_dyn(lasts);
        let downs = lanes.compress(is_down | is_end).swizzle_dyn(rank_sums.saturating_sub(up_ranks));
        let ups = lanes.compress_merge(is_up | is_end, u8::MAX).swizzle_dyn((rank_sums - down_ranks).min(63));
        let (goes_right, goes_left) = (is_up & downs.simd_gt(lanes), is_down & ups.simd_lt(lanes));
        let sources = goes_right.select(downs, goes_left.select(ups, lanes));

        // The pivot goes to the first lane that ends up with an up. A borrow from each stretch's start finds it.
        let stops = (is_up & !goes_right | goes_left | is_parked).to_bitmask();
        let is_place = mask8x64::from_bitmask(simd, stops & !(stops - is_first.to_bitmask()));
        let places = lanes.compress(is_place).swizzle_dyn(lanes.expand(is_first).swizzle_dyn(firsts));
        let sources = is_place.select(parked, is_parked.select(sources.swizzle_dyn(places), sources));
        Self {
            keys: keys.swizzle_dyn(parking).swizzle_dyn(sources),
            origins: origins.swizzle_dyn(parking).swizzle_dyn(sources),
            firsts: lanes.simd_lt(places).select(firsts, (places + 1).min(lanes)),
            lasts: lanes.simd_gt(places).select(lasts, places.saturating_sub(1).max(lanes)),
        }
    }
}

#[inline(always)]
fn lanes<S: Simd>(simd: S) -> u8x64<S> {
    u8x64::from_fn(simd, |lane| lane as u8)
}

/// Keys, and the lanes that they are in.
type Located<S> = (u8x64<S>, u8x64<S>);

#[inline(always)]
fn ordered<S: Simd>(left: Located<S>, right: Located<S>) -> (Located<S>, Located<S>) {
    let swaps = left.0.simd_gt(right.0);
    ((left.0.min(right.0), swaps.select(right.1, left.1)), (left.0.max(right.0), swaps.select(left.1, right.1)))
}
