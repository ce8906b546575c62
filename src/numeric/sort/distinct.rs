//! Sorting codes of which no two are equal. All sorts then agree, so each size can have its quickest.

use super::Sorter;
use crate::numeric::masks::store_picked;
use crate::numeric::simd::with_simd;
use fearless_simd::prelude::*;
use fearless_simd::u32x16;

const LANES: usize = 16;
/// Up to this many codes, each is compared with all.
const FEW: usize = 96;
/// Up to this many possible codes for each actual one, each has a pigeonhole.
const SPARSEST: usize = 64;
const VACANT: u32 = u32::MAX;

impl Sorter {
    /// Lists the places from 0 to `len` by their codes, which are below `bound`. If two codes are equal it returns
    /// false, and the list is of no use.
    #[inline]
    pub fn by_distinct_code(
        &mut self,
        len: usize,
        bound: usize,
        code: impl Fn(u32) -> u32,
        places: &mut Vec<u32>,
    ) -> bool {
        if len <= FEW {
            let codes = self.narrow.room(len);
            codes.iter_mut().zip(0..).for_each(|(own, place)| *own = code(place));
            places.resize(len, 0);
            return by_counting(&self.narrow.items, places);
        }
        places.clear();
        if bound <= SPARSEST * len {
            places.resize(bound.next_multiple_of(LANES), VACANT);
            (0..len as u32).for_each(|place| places[code(place) as usize] = place);
            close_up(places);
            return places.len() == len;
        }
        places.extend(0..len as u32);
        self.unstable_by_code(places, &code);
        places.windows(2).all(|pair| code(pair[0]) != code(pair[1]))
    }
}

/// Puts each place at the number of codes below its own. A vector of slack follows the codes.
fn by_counting(codes: &[u32], places: &mut [u32]) -> bool {
    let (len, mut ordered_pairs) = (places.len(), 0);
    with_simd!(simd => for first in (0..len).step_by(LANES) {
        let (own, mut ranks) = (u32x16::from_slice(simd, &codes[first..][..LANES]), u32x16::splat(simd, 0));
        for &other in &codes[..len] {
            ranks = own.simd_gt(other).select(ranks + 1, ranks);
        }
        for (place, rank) in (first..len).zip(ranks.to_array()) {
            places[rank as usize] = place as u32;
            ordered_pairs += rank as usize;
        }
    });
    2 * ordered_pairs + len == len * len
}

fn close_up(holes: &mut Vec<u32>) {
    let mut len = 0;
    with_simd!(simd => for first in (0..holes.len()).step_by(LANES) {
        let own = u32x16::from_slice(simd, &holes[first..][..LANES]);
        len += store_picked(own, own.simd_lt(VACANT), &mut holes[len..]);
    });
    holes.truncate(len);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::Random;

    #[test]
    fn places_and_ties_are_those_of_the_standard_sort() {
        let (mut random, mut sorter, mut places) = (Random::new(1), Sorter::default(), Vec::new());
        for _ in 0..1000 {
            let (len, gap) = (1 + random.below(3 * FEW), 1 << random.below(20));
            let mut codes: Vec<u32> = (0..len).map(|rank| (rank * gap + random.below(gap)) as u32).collect();
            if random.below(2) == 0 {
                codes[0] = codes[random.below(len)];
            }
            random.shuffle(&mut codes);
            let is_distinct = sorter.by_distinct_code(len, len * gap, |place| codes[place as usize], &mut places);
            let mut expected: Vec<(u32, u32)> = codes.into_iter().zip(0..).collect();
            expected.sort();
            assert_eq!(is_distinct, expected.windows(2).all(|pair| pair[0].0 < pair[1].0));
            assert!(!is_distinct || places.iter().eq(expected.iter().map(|item| &item.1)));
        }
    }
}
