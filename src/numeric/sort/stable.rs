//! A stable sort of codes, for lists that are mostly short and come by the million.

use super::bits_for;
use super::network::{self, LANES};
use fearless_simd::prelude::*;
use fearless_simd::u32x16;

/// Beyond this many items, counting digits is quicker than a network.
const LONGEST_NETWORK: usize = 8192;
const DIGIT_BITS: u32 = 11;

/// The places of `LISTS` equally long lists of codes, each in ascending order of these. It keeps its buffers.
///
/// An item has a place in its low bits. Its high bits differ from the next item's unless their codes are equal.
#[derive(Default)]
pub struct Sorted<const LISTS: usize> {
    len: usize,
    place_mask: u32,
    /// From `first` on, which is at the start of a cache line, the lists' items in turn and then one more of each.
    items: Vec<u32>,
    first: usize,
}

impl<const LISTS: usize> Sorted<LISTS> {
    /// `codes` gives each list's code for a place. None is above `greatest`.
    #[inline(always)]
    pub fn sort<S: Simd>(&mut self, simd: S, len: usize, greatest: u32, codes: impl Fn(usize) -> [u32; LISTS]) {
        let (place_bits, code_bits) = (bits_for(len as u32), bits_for(greatest + 1));
        self.start(len);
        if len > LONGEST_NETWORK || place_bits + code_bits > u32::BITS {
            return (0..LISTS)
                .for_each(|list| self.sort_one(list, (0..len).map(|at| (codes(at)[list], at as u32)), greatest));
        }
        self.place_mask = (1 << place_bits) - 1;
        let count = (len * LISTS).div_ceil(LANES);
        let blocks = &mut self.items[self.first..].as_chunks_mut::<LANES>().0[..=count];
        let (steps, spare) = (u32x16::from_fn(simd, |lane| (lane / LISTS) as u32), u32x16::splat(simd, u32::MAX));
        for (number, block) in blocks[..count].iter_mut().enumerate() {
            let (first, mut own) = (number * LANES / LISTS, [0; LANES]);
            for at in 0..LANES / LISTS {
                own[at * LISTS..][..LISTS].copy_from_slice(&codes((first + at).min(len - 1)));
            }
            let places = steps + first as u32;
            let items = places.simd_lt(len as u32).select(u32x16::load_array(simd, own) << place_bits | places, spare);
            network::sort_lanes::<S, LISTS>(items).store_array(block);
        }
        spare.store_array(&mut blocks[count]);
        network::merge_all::<S, LISTS>(simd, &mut blocks[..count]);
    }

    /// Makes way for lists of this length, each of which must then be adopted.
    #[inline(always)]
    pub fn start(&mut self, len: usize) {
        (self.len, self.place_mask) = (len, u32::MAX >> 1);
        if self.items.len() < len * LISTS + 3 * LANES {
            self.items = vec![0; 2 * len * LISTS + 3 * LANES];
            self.first = self.items.as_ptr().align_offset(size_of::<[u32; LANES]>()) % LANES;
        }
    }

    /// Takes over one list's codes and places, which are in order already.
    pub fn adopt(&mut self, list: usize, sorted: impl Iterator<Item = (u32, u32)>) {
        let (items, mut before, mut toggle) = (self.items[self.first..].as_chunks_mut::<LISTS>().0, 0, 0);
        for (items, (code, place)) in items.iter_mut().zip(sorted) {
            toggle ^= u32::from(code != before) << 31;
            (items[list], before) = (toggle | place, code);
        }
        items[self.len][list] = toggle ^ 1 << 31;
    }

    /// The lists' items side by side, and a last row that equals none.
    #[inline(always)]
    pub fn items(&self) -> &[[u32; LISTS]] {
        &self.items[self.first..].as_chunks().0[..=self.len]
    }

    #[inline(always)]
    pub fn place_mask(&self) -> u32 {
        self.place_mask
    }

    #[inline(always)]
    pub fn places(&self, list: usize) -> impl ExactSizeIterator<Item = u32> + DoubleEndedIterator {
        self.items()[..self.len].iter().map(move |items| items[list] & self.place_mask)
    }

    #[inline(always)]
    pub fn has_ties(&self, list: usize) -> bool {
        self.items().windows(2).fold(false, |any, pair| any | (pair[0][list] ^ pair[1][list] <= self.place_mask))
    }

    /// As [`Sorted::adopt`], after a stable sort by digits.
    #[inline(never)]
    pub fn sort_one(&mut self, list: usize, unsorted: impl Iterator<Item = (u32, u32)>, greatest: u32) {
        let (mut items, code_bits): (Vec<_>, _) = (unsorted.collect(), bits_for(greatest + 1));
        let (mut spare, digits) = (vec![(0, 0); items.len()], code_bits.div_ceil(DIGIT_BITS));
        let width = code_bits.div_ceil(digits);
        for shift in (0..digits).map(|digit| digit * width) {
            let (digit, mut starts) = (|code: u32| (code >> shift) as usize & ((1 << width) - 1), vec![0; 1 << width]);
            items.iter().for_each(|item| starts[digit(item.0)] += 1);
            starts.iter_mut().fold(0_u32, |start, count| start + std::mem::replace(count, start));
            for &item in &items {
                let start = &mut starts[digit(item.0)];
                (spare[*start as usize], *start) = (item, *start + 1);
            }
            std::mem::swap(&mut items, &mut spare);
        }
        self.adopt(list, items.into_iter());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::Random;
    use crate::numeric::simd::with_simd;

    fn compare_with_the_standard_sort<const LISTS: usize>() {
        let (mut random, mut sorted) = (Random::new(1), Sorted::<LISTS>::default());
        for _ in 0..500 {
            let (most, levels) = ([20, 300, 12_000][random.below(7) / 3], 1 << random.below(31));
            let len = random.below(most);
            let codes: Vec<[u32; LISTS]> =
                (0..len).map(|_| [(); LISTS].map(|()| random.below(levels) as u32)).collect();
            with_simd!(simd => sorted.sort(simd, len, levels as u32 - 1, |place| codes[place]));
            for list in 0..LISTS {
                let mut expected: Vec<(u32, u32)> = codes.iter().map(|codes| codes[list]).zip(0..).collect();
                expected.sort();
                assert!(sorted.places(list).eq(expected.iter().map(|item| item.1)));
                let ties = sorted.items().windows(2).map(|pair| pair[0][list] ^ pair[1][list] <= sorted.place_mask());
                assert!(ties.eq((0..len).map(|at| expected.get(at + 1).is_some_and(|next| next.0 == expected[at].0))));
            }
        }
    }

    #[test]
    fn places_and_ties_are_those_of_the_standard_sort() {
        compare_with_the_standard_sort::<1>();
        compare_with_the_standard_sort::<4>();
    }
}
