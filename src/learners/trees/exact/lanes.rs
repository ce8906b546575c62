//! The screen's vectors of sixteen lanes, and lists that can be read a vector at a time.

use crate::numeric::masks::{first, store_picked};
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, mask32x16, mask64x8};
use std::ops::Range;

pub const LANES: usize = 16;
/// The thresholds of one look at an attribute. The last lane is for the sums of all rows that have its value.
pub const CUTS: usize = LANES - 1;

/// A number for each lane.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Lanes(pub [f32; LANES]);

impl Lanes {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0)
    }
}

/// Grows like a vector, but keeps its old contents as slack, so that whole vectors can be read and written at its end.
#[derive(Default)]
pub struct Buffer<T> {
    pub items: Vec<T>,
    pub used: usize,
}

impl<T: Copy + Default> Buffer<T> {
    /// Returns where the room starts.
    #[inline(always)]
    pub fn make_room(&mut self, count: usize) -> usize {
        if self.items.len() < self.used + count + LANES {
            self.items.resize(self.used + count + LANES, T::default());
        }
        self.used
    }

    /// Appends so many copies of an item, in blocks, which leave fewer lengths to mispredict.
    #[inline(always)]
    pub fn repeat(&mut self, item: T, count: usize) {
        let start = self.make_room(count);
        self.items[start..][..count.next_multiple_of(8)].as_chunks_mut().0.fill([item; 8]);
        self.used += count;
    }

    pub fn to_vec(&self) -> Vec<T> {
        self.items[..self.used].to_vec()
    }
}

/// Each lane's upper neighbour.
#[inline(always)]
pub fn next<S: Simd>(lanes: f32x16<S>) -> f32x16<S> {
    lanes.shift_elements_left::<1>(0.0)
}

/// The same lanes in two vectors of double precision.
#[inline(always)]
pub fn halves<S: Simd>(mask: mask32x16<S>) -> [mask64x8<S>; 2] {
    mask.widen().into()
}

/// The runs of neighbouring lanes in a set, in pieces of four at most.
#[inline(always)]
pub fn runs(mut lanes: u64) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let first = (lanes != 0).then_some(lanes.trailing_zeros() as usize % LANES)?;
        let end = first + ((lanes >> first).trailing_ones() as usize).min(4);
        lanes &= u64::MAX << end;
        Some(first..end)
    })
}

/// Copies the rows whose codes are from `low` to `high`, and returns how many. Codes and terms each come with where the
/// rows are and where they go. A vector of slack must follow both.
#[inline(always)]
pub fn copy_between<S: Simd, const TERMS: usize>(
    simd: S,
    len: usize,
    [low, high]: [i32; 2],
    (codes, [codes_from, codes_to]): (&mut [i32], [usize; 2]),
    (mut terms, [terms_from, terms_to]): ([&mut [f32]; TERMS], [usize; 2]),
) -> usize {
    let mut count = 0;
    for at in (0..len).step_by(LANES) {
        let own = i32x16::from_slice(simd, &codes[codes_from + at..][..LANES]);
        let inside = first(simd, len - at) & own.simd_ge(low) & own.simd_le(high);
        for terms in &mut terms {
            let own = f32x16::from_slice(simd, &terms[terms_from + at..][..LANES]);
            store_picked(own, inside, &mut terms[terms_to + count..]);
        }
        count += store_picked(own, inside, &mut codes[codes_to + count..]);
    }
    count
}

/// The greatest code up to `below` and the least beyond `above`; -1 and `i32::MAX` where there is none. The codes end
/// with a vector of slack.
#[inline(always)]
pub fn neighbours<S: Simd>(simd: S, codes: &[i32], [below, above]: [i32; 2]) -> (i32, i32) {
    let (len, mut low, mut high) = (codes.len() - LANES, i32x16::splat(simd, -1), i32x16::splat(simd, i32::MAX));
    for (codes, at) in codes.as_chunks::<LANES>().0.iter().zip((0..len).step_by(LANES)) {
        let (codes, is_own) = (i32x16::load_array_ref(simd, codes), first(simd, len - at));
        low = (is_own & codes.simd_le(below)).select(low.max(codes), low);
        high = (is_own & codes.simd_gt(above)).select(high.min(codes), high);
    }
    (low.reduce_max(), high.reduce_min())
}

/// Whether a code is among these, which end with a vector of slack.
#[inline(always)]
pub fn has_code<S: Simd>(simd: S, codes: &[i32], code: u32) -> bool {
    let (len, mut lanes) = (codes.len() - LANES, 0);
    for (codes, at) in codes.as_chunks::<LANES>().0.iter().zip((0..len).step_by(LANES)) {
        lanes |= (first(simd, len - at) & i32x16::load_array_ref(simd, codes).simd_eq(code as i32)).to_bitmask();
    }
    lanes != 0
}

/// The least code, and the greatest up to `limit`. The codes end with a vector of slack.
#[inline(always)]
pub fn extremes<S: Simd>(simd: S, codes: &[i32], limit: i32) -> (i32, i32) {
    let (greatest, least) = neighbours(simd, codes, [limit, -1]);
    (least, greatest)
}
