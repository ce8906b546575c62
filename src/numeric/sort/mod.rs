//! Weka's unstable sort: a median-of-three quicksort. The order in which it leaves equal keys decides the
//! rounding of later sums, so some schemes have to make the very same exchanges.

mod distinct;
pub mod network;
mod partition;
mod windows;

use super::simd::with_simd;
use fearless_simd::SimdIntElement;
use fearless_simd::prelude::*;
use partition::{Pivot, SLACK};
use std::cell::RefCell;
use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::LazyLock;
use windows::Windows;

/// The bits of a packed item below its code, if both fit in as many.
const HALF: u32 = u16::BITS;

/// Sorts items by ascending code.
pub fn unstable_by_code(items: &mut [u32], code: impl Fn(u32) -> u32) {
    thread_local!(static SORTER: RefCell<Sorter> = RefCell::default());
    SORTER.with_borrow_mut(|sorter| sorter.unstable_by_code(items, code));
}

/// Sorts items by ascending key, with missing keys last. Where there are codes, [`unstable_by_code`] is quicker.
pub fn unstable_by<T: Copy, K: Into<f64>>(items: &mut [T], key: impl Fn(T) -> K) {
    let order = unstable_order(&items.iter().map(|&item| key(item).into()).collect::<Vec<f64>>());
    let sorted: Vec<T> = order.into_iter().map(|at| items[at]).collect();
    items.copy_from_slice(&sorted);
}

/// The positions of `keys` in ascending order, with missing keys last.
pub fn unstable_order(keys: &[f64]) -> Vec<usize> {
    let (ranks, _) = super::ranks(&keys.iter().copied().map(missing_last).collect::<Vec<_>>());
    let mut positions: Vec<u32> = (0..keys.len() as u32).collect();
    unstable_by_code(&mut positions, |at| ranks[at as usize]);
    positions.into_iter().map(|at| at as usize).collect()
}

pub fn missing_last(key: f64) -> f64 {
    if key.is_nan() { f64::MAX } else { key }
}

/// Buffers for sorts that are mostly short and come by the million.
#[derive(Default)]
pub struct Sorter {
    narrow: Quicksort<u32>,
    windows: Windows,
}

impl Sorter {
    #[inline]
    pub fn unstable_by_code(&mut self, items: &mut [u32], code: impl Fn(u32) -> u32) {
        self.stretches_by_code(items, std::slice::from_ref(&(0..items.len())), code);
    }

    /// Sorts each of some stretches, which come from left to right.
    #[inline]
    pub fn stretches_by_code(&mut self, items: &mut [u32], stretches: &[Range<usize>], code: impl Fn(u32) -> u32) {
        self.narrow.room(items.len()).iter_mut().zip(&*items).for_each(|(own, &item)| *own = code(item));
        self.sort_by_codes(items, stretches);
    }

    /// Packs each code above its item: in 32 bits where they fit, since a vector then holds twice as many.
    fn sort_by_codes(&mut self, items: &mut [u32], stretches: &[Range<usize>]) {
        let (least, greatest, any_item) = with_simd!(_ => {
            let (mut least, mut greatest, mut any_item) = (u32::MAX, 0, 0);
            for (&code, &item) in self.narrow.items.iter().zip(&*items) {
                (least, greatest, any_item) = (least.min(code), greatest.max(code), any_item | item);
            }
            (least, greatest, any_item)
        });
        if least >= greatest {
            let spare = &mut self.narrow.spare;
            return stretches.iter().for_each(|stretch| sort_equal(&mut items[stretch.clone()], &EQUAL_ORDERS, spare));
        }
        let is_short = ((greatest - least) | any_item) < 1 << HALF;
        let item_bits = if is_short { HALF } else { u32::BITS - any_item.leading_zeros() };
        with_simd!(simd => if item_bits <= (greatest - least).leading_zeros() {
            let codes = self.narrow.items.iter_mut();
            codes.zip(&*items).for_each(|(code, item)| *code = (*code - least) << item_bits | item);
            let (payload, greatest) = ((1 << item_bits) - 1, (greatest - least) << item_bits);
            let windows = (is_short && Windows::suit(simd)).then_some(&mut self.windows);
            self.narrow.sort(simd, stretches, payload, greatest, windows);
            self.windows.sort(simd, &mut self.narrow.items);
            items.iter_mut().zip(&self.narrow.items).for_each(|(item, packed)| *item = packed & payload);
        } else {
            let mut wide = Quicksort::default();
            for ((packed, &code), &item) in wide.room(items.len()).iter_mut().zip(&self.narrow.items).zip(&*items) {
                *packed = u64::from(code - least) << 32 | u64::from(item);
            }
            wide.sort(simd, stretches, u32::MAX.into(), u64::from(greatest - least) << 32, None);
            items.iter_mut().zip(wide.items).for_each(|(item, packed)| *item = packed as u32);
        });
    }
}

/// Packed items, each with its key above its payload.
#[derive(Default)]
struct Quicksort<T> {
    /// Slack follows them.
    items: Vec<T>,
    /// Stretches still to sort: the first item, the count, and bounds of the keys.
    waiting: Vec<(usize, usize, T, T)>,
    spare: Vec<T>,
}

impl<T: SimdIntElement> Quicksort<T> {
    #[inline(always)]
    fn room(&mut self, count: usize) -> &mut [T] {
        if self.items.len() < count + SLACK {
            self.items.resize(count + SLACK, T::default());
        }
        &mut self.items[..count]
    }

    /// Sorts stretches whose keys go from 0 to that of `greatest`. Short ones are left to `windows`.
    #[inline(always)]
    fn sort<S: Simd>(
        &mut self,
        simd: S,
        stretches: &[Range<usize>],
        payload: T,
        greatest: T,
        mut windows: Option<&mut Windows>,
    ) {
        let (items, waiting, spare) = (&mut self.items[..], &mut self.waiting, &mut self.spare);
        stretches.iter().rev().for_each(|own| waiting.push((own.start, own.len(), payload, greatest | payload)));
        while let Some((first, mut count, low, mut high)) = waiting.pop() {
            while count > 1 {
                if low == high {
                    sort_equal(&mut items[first..first + count], &EQUAL_ORDERS, spare);
                    break;
                }
                if let Some(windows) = windows.as_mut().filter(|_| count <= windows::WIDTH) {
                    windows.add(simd, first, count);
                    break;
                }
                let (centre, last) = (first + (count - 1) / 2, first + count - 1);
                // With two items the centre is the first, and these three steps come to the one that is due.
                order(items, first, centre, payload);
                order(items, first, last, payload);
                order(items, centre, last, payload);
                if count <= 3 {
                    break;
                }
                let (least, greatest) = (items[centre] & !payload, items[centre] | payload);
                let pivot = Pivot {
                    least: T::Native::<S>::splat(simd, least),
                    greatest: T::Native::<S>::splat(simd, greatest),
                };
                items.swap(centre, last - 1);
                let place = first + 1 + pivot.partition(simd, &mut items[first + 1..], count - 3, spare);
                items.swap(place, last - 1);
                if last - place > 1 {
                    waiting.push((place + 1, last - place, greatest, high));
                }
                (count, high) = (place - first, greatest);
            }
        }
    }
}

/// What the sort does to equal keys depends only on how many there are. This is the outcome for each small count.
static EQUAL_ORDERS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let mut orders = Vec::new();
    for count in 0..=u8::MAX {
        let mut items: Vec<u64> = (0..count.into()).collect();
        sort_equal(&mut items, &orders, &mut Vec::new());
        orders.push(items.into_iter().map(|item| item as u8).collect());
    }
    orders
});

fn sort_equal<T: Copy>(items: &mut [T], known_orders: &[Vec<u8>], spare: &mut Vec<T>) {
    if items.len() <= 3 {
        return;
    }
    if let Some(order) = known_orders.get(items.len()) {
        items.clone_into(spare);
        return items.iter_mut().zip(order).for_each(|(item, &from)| *item = spare[usize::from(from)]);
    }
    // Both cursors stop at every item, so they reverse the stretch and meet at its centre.
    let (centre, parked) = ((items.len() - 1) / 2, items.len() - 2);
    items.swap(centre, parked);
    items[1..parked].reverse();
    items.swap(centre, parked);
    sort_equal(&mut items[..centre], known_orders, spare);
    sort_equal(&mut items[centre + 1..], known_orders, spare);
}

#[inline(always)]
fn order<T: SimdIntElement>(items: &mut [T], left: usize, right: usize, payload: T) {
    let (a, b) = (items[left], items[right]);
    (items[left], items[right]) = select_unpredictable(a > b | payload, (b, a), (a, b));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::Random;

    #[test]
    fn ties_fall_as_in_weka() {
        let keys = [2.0, 1.0, 2.0, 0.0, 1.0, 2.0, 0.0, 1.0, 2.0, 1.0];
        assert_eq!(unstable_order(&keys), [3, 6, 7, 4, 9, 1, 8, 5, 2, 0]);
        assert_eq!(unstable_order(&[1.0; 8]), [0, 5, 4, 3, 2, 1, 6, 7]);
        assert_eq!(unstable_order(&[f64::NAN, 2.0, 1.0]), [2, 1, 0]);
    }

    /// The sort one comparison at a time.
    fn step_by_step(items: &mut [u64]) {
        let Some(last) = items.len().checked_sub(1) else { return };
        [(0, last / 2), (0, last), (last / 2, last)]
            .into_iter()
            .for_each(|(left, right)| order(items, left, right, u32::MAX.into()));
        if last > 2 {
            let (pivot, mut left, mut right) = (items[last / 2] >> 32, 0, last - 1);
            items.swap(last / 2, last - 1);
            while left < right {
                left = (left + 1..).find(|&at| items[at] >> 32 >= pivot).unwrap();
                right = (0..right).rfind(|&at| items[at] >> 32 <= pivot).unwrap();
                items.swap(left, if left < right { right } else { last - 1 });
            }
            step_by_step(&mut items[..left]);
            step_by_step(&mut items[left + 1..]);
        }
    }

    #[test]
    fn vectors_make_the_same_exchanges_as_single_steps() {
        let mut random = Random::new(1);
        for _ in 0..2000 {
            let (count, levels) = (random.below(700), 1 << random.below(10));
            // Large codes do not fit in 32 bits with their items.
            let shift = [32, 38, 44, 54][random.below(4)];
            compare_with_single_steps((0..count as u64).map(|item| (random.below(levels) as u64) << shift | item));
        }
    }

    #[test]
    fn codes_at_both_ends_of_a_range_of_bits_keep_their_order() {
        let mut random = Random::new(1);
        for _ in 0..4000 {
            let (count, top, spread) = (random.below(130), 1 << [8, 15, 16, 17][random.below(4)], 1 << random.below(9));
            let mut code = || [0, top - spread][random.below(2)] + random.below(spread);
            compare_with_single_steps((0..count as u64).map(|item| (code() as u64) << 32 | item));
        }
    }

    #[test]
    fn stretches_sort_together_as_each_does_alone() {
        let mut random = Random::new(1);
        for _ in 0..1000 {
            let (levels, shift, mut end) = (1 << random.below(10), [32, 38, 54][random.below(3)], 0);
            let mut stretch = |_| {
                let (start, most) = (end + random.below(3), 1 << random.below(9));
                end = start + random.below(most);
                start..end
            };
            let stretches: Vec<_> = (0..20).map(&mut stretch).collect();
            let mut expected: Vec<u64> =
                (0..end as u64).map(|item| (random.below(levels) as u64) << shift | item).collect();
            let mut items: Vec<u32> = (0..end as u32).collect();
            Sorter::default().stretches_by_code(&mut items, &stretches, |item| (expected[item as usize] >> 32) as u32);
            stretches.into_iter().for_each(|stretch| step_by_step(&mut expected[stretch]));
            assert!(items.into_iter().eq(expected.into_iter().map(|item| item as u32)));
        }
    }

    /// Each item is its own number, below its code.
    fn compare_with_single_steps(packed: impl Iterator<Item = u64>) {
        let mut expected: Vec<u64> = packed.collect();
        let mut items: Vec<u32> = (0..expected.len() as u32).collect();
        unstable_by_code(&mut items, |item| (expected[item as usize] >> 32) as u32);
        step_by_step(&mut expected);
        assert!(items.into_iter().eq(expected.into_iter().map(|item| item as u32)));
    }
}
