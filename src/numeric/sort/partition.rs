//! The quicksort's partition, with the exchanges of Hoare's two cursors but few branches to mispredict.
//!
//! The cursors exchange the nth item from the left that is not below the pivot, an *up*, with the nth from the right
//! that is not above it, a *down*, until they meet.

use fearless_simd::prelude::*;
use std::hint::select_unpredictable;

/// A stretch of up to this many vectors has its ups and downs in one bit mask each.
const SHORT: usize = 4;
/// How many items must follow a stretch, so that whole vectors can be read and written.
pub const SLACK: usize = 16 * SHORT;

/// The least and the greatest packed item with the pivot's key.
#[derive(Clone, Copy)]
pub struct Pivot<V> {
    pub least: V,
    pub greatest: V,
}

impl<V> Pivot<V> {
    /// Partitions the first `count` items, which an up follows, and returns where the cursors meet.
    #[inline(always)]
    pub fn partition<S: Simd>(
        self,
        simd: S,
        items: &mut [V::Element],
        count: usize,
        spare: &mut Vec<V::Element>,
    ) -> usize
    where
        V: SimdInt<S>,
    {
        if count < SHORT * V::LEN {
            return self.exchange_singly(simd, &mut items[..SHORT * V::LEN], count);
        }
        // Half of the items at most move each way. Both lists are read backwards, so they have slack at each end.
        let room = count / 2 + 3 * V::LEN;
        spare.resize(spare.len().max(2 * room), V::Element::default());
        let (ups, downs) = spare.split_at_mut(room);
        let (place, resume, moved) = self.meet(simd, items, count, &mut ups[V::LEN..]);
        let mut done = 0;
        for at in (resume..count).step_by(V::LEN) {
            let own = V::from_slice(simd, &items[at..][..V::LEN]);
            let is_down = own.simd_le(self.greatest) & V::Mask::from_bitmask(simd, lanes(count - at));
            own.compress(is_down).store_slice(&mut downs[V::LEN + done..][..V::LEN]);
            let partners = V::from_slice(simd, &ups[moved - done..][..V::LEN]).reverse();
            partners.expand_merge(is_down, own).store_slice(&mut items[at..][..V::LEN]);
            done += is_down.to_bitmask().count_ones() as usize;
        }
        for at in (0..place).step_by(V::LEN) {
            let own = V::from_slice(simd, &items[at..][..V::LEN]);
            let is_up = own.simd_ge(self.least) & V::Mask::from_bitmask(simd, lanes(place - at));
            let partners = V::from_slice(simd, &downs[done..][..V::LEN]).reverse();
            partners.expand_merge(is_up, own).store_slice(&mut items[at..][..V::LEN]);
            done -= is_up.to_bitmask().count_ones() as usize;
        }
        place
    }

    /// Works out where the cursors will meet, and copies the ups before that place. Also returns where the downs
    /// that move begin, and how many pairs there are.
    ///
    /// The left cursor goes on while the downs ahead of it can pair off the ups behind it. So of all the downs, each
    /// item passed uses up one, and an item equal to the pivot two.
    #[inline(always)]
    fn meet<S: Simd>(self, simd: S, items: &[V::Element], count: usize, ups: &mut [V::Element]) -> (usize, usize, usize)
    where
        V: SimdInt<S>,
    {
        let mut downs = 0;
        for at in (0..count).step_by(V::LEN) {
            let own = V::from_slice(simd, &items[at..][..V::LEN]);
            downs += ones(own.simd_le(self.greatest).to_bitmask(), count - at);
        }
        let (mut place, mut moved) = (0, 0);
        loop {
            let own = V::from_slice(simd, &items[place..][..V::LEN]);
            let is_up = own.simd_ge(self.least);
            own.compress(is_up).store_slice(&mut ups[moved..][..V::LEN]);
            let equal = (is_up & own.simd_le(self.greatest)).to_bitmask();
            let cost = |passed: usize| passed + ones(equal, passed);
            if cost(V::LEN) > downs {
                let further = |passed, step| select_unpredictable(cost(passed + step) <= downs, passed + step, passed);
                let passed = [8, 4, 2, 1].into_iter().fold(0, further);
                // A down is left over only if both cursors stop at one equal item, which stays.
                let resume = place + passed + downs - cost(passed);
                return (place + passed, resume, moved + ones(is_up.to_bitmask(), passed));
            }
            (place, moved, downs) = (place + V::LEN, moved + ones(is_up.to_bitmask(), V::LEN), downs - cost(V::LEN));
        }
    }

    #[inline(always)]
    fn exchange_singly<S: Simd>(self, simd: S, items: &mut [V::Element], count: usize) -> usize
    where
        V: SimdInt<S>,
    {
        let (mut ups, mut downs) = (0, 0);
        for at in (0..items.len()).step_by(V::LEN) {
            let own = V::from_slice(simd, &items[at..][..V::LEN]);
            ups |= own.simd_ge(self.least).to_bitmask() << at;
            downs |= own.simd_le(self.greatest).to_bitmask() << at;
        }
        let (mut downs, mut last_exchanged) = (downs & lanes(count), count);
        while downs >> ups.trailing_zeros() > 1 {
            last_exchanged = downs.ilog2() as usize;
            items.swap(ups.trailing_zeros() as usize % items.len(), last_exchanged % items.len());
            (ups, downs) = (ups & (ups - 1), downs ^ 1 << last_exchanged);
        }
        // The masks are older than the last exchange, whose item would have stopped the left cursor.
        last_exchanged.min(ups.trailing_zeros() as usize)
    }
}

/// A bit for each of the first lanes.
#[inline(always)]
fn lanes(count: usize) -> u64 {
    (1 << count.min(63)) - 1
}

/// How many of the first lanes are marked.
#[inline(always)]
fn ones(marks: u64, count: usize) -> usize {
    (marks & lanes(count)).count_ones() as usize
}
