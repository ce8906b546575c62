//! Batcher's bitonic sorting network, on `LISTS` lists at once. Their items alternate in the lanes.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;

pub const LANES: usize = 16;

/// Sorts each list within one vector.
#[inline(always)]
pub fn sort_lanes<S: Simd, const LISTS: usize>(lanes: u32x16<S>) -> u32x16<S> {
    let mut lanes = settle::<S, LISTS>(exchange(exchange(lanes, LISTS), 3 * LISTS), 1);
    if 8 * LISTS <= LANES {
        lanes = settle::<S, LISTS>(exchange(lanes, 7 * LISTS), 2);
    }
    if 16 * LISTS <= LANES {
        lanes = settle::<S, LISTS>(exchange(lanes, 15 * LISTS), 4);
    }
    lanes
}

/// Finishes the sort of blocks that have been through [`sort_lanes`].
#[inline(always)]
pub fn merge_all<S: Simd, const LISTS: usize>(simd: S, blocks: &mut [[u32; LANES]]) {
    let mut run = 1;
    while run < blocks.len() {
        let mut first = 0;
        while first + run < blocks.len() {
            let end = blocks.len().min(first + 2 * run);
            merge::<S, LISTS>(simd, &mut blocks[first..end], run);
            first = end;
        }
        run *= 2;
    }
}

/// Merges the first `run` blocks, a power of two, with the others.
#[inline(always)]
fn merge<S: Simd, const LISTS: usize>(simd: S, blocks: &mut [[u32; LANES]], run: usize) {
    let (lows, highs) = blocks.split_at_mut(run);
    for (low, high) in lows.iter_mut().rev().zip(highs) {
        let (a, b) = (u32x16::load_array_ref(simd, low), flipped(u32x16::load_array_ref(simd, high), LANES - LISTS));
        (*low, *high) = (a.min(b).to_array(), a.max(b).to_array());
    }
    let mut gap = run / 2;
    while gap > 1 {
        let mut low = 0;
        while low + gap < blocks.len() {
            let (a, b) = (u32x16::load_array(simd, blocks[low]), u32x16::load_array(simd, blocks[low + gap]));
            (blocks[low], blocks[low + gap]) = (a.min(b).to_array(), a.max(b).to_array());
            low = (low + gap + 1) & !gap;
        }
        gap /= 2;
    }
    // The upper blocks are still reversed, which does not matter to a bitonic list.
    let (pairs, odd) = blocks.as_chunks_mut();
    for [low, high] in pairs {
        let (a, b) = (u32x16::load_array_ref(simd, low), u32x16::load_array_ref(simd, high));
        settle::<S, LISTS>(a.min(b), LANES / LISTS / 2).store_array(low);
        settle::<S, LISTS>(a.max(b), LANES / LISTS / 2).store_array(high);
    }
    for block in odd {
        settle::<S, LISTS>(u32x16::load_array_ref(simd, block), LANES / LISTS / 2).store_array(block);
    }
}

/// Sorts bitonic runs of twice `gap` items.
#[inline(always)]
fn settle<S: Simd, const LISTS: usize>(mut lanes: u32x16<S>, gap: usize) -> u32x16<S> {
    lanes = if gap >= 8 { exchange(lanes, 8 * LISTS) } else { lanes };
    lanes = if gap >= 4 { exchange(lanes, 4 * LISTS) } else { lanes };
    lanes = if gap >= 2 { exchange(lanes, 2 * LISTS) } else { lanes };
    exchange(lanes, LISTS)
}

/// Orders each lane with the one whose number differs by the bits of `flip`.
#[inline(always)]
fn exchange<S: Simd>(own: u32x16<S>, flip: usize) -> u32x16<S> {
    let (simd, other) = (own.token(), flipped(own, flip));
    let is_upper = (u32x16::from_fn(simd, |lane| lane as u32) & (1 << flip.ilog2())).simd_gt(0);
    is_upper.select(own.max(other), own.min(other))
}

#[inline(always)]
fn flipped<S: Simd>(own: u32x16<S>, flip: usize) -> u32x16<S> {
    let (lanes, mut others) = (own.to_array(), [0; LANES]);
    for lane in 0..LANES {
        others[lane] = lanes[(lane ^ flip) % LANES];
    }
    u32x16::load_array(own.token(), others)
}
