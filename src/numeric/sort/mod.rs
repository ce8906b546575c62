//! Weka's unstable sort: a median-of-three quicksort. The order in which it leaves equal keys decides the
//! rounding of later sums, so some schemes have to make the very same exchanges.

mod network;
mod partition;
mod stable;
mod windows;

pub use stable::Sorted;

use super::simd::with_simd;
use fearless_simd::prelude::*;
use fearless_simd::{SimdIntElement, u32x16, u64x8};
use partition::{Pivot, SLACK};
use std::hint::select_unpredictable;
use std::sync::LazyLock;
use windows::Windows;

/// Sorts items by ascending code.
pub fn unstable_by_code(items: &mut [u32], code: impl Fn(u32) -> u32) {
    let mut codes = Vec::with_capacity(items.len() + SLACK);
    codes.extend(items.iter().map(|&item| code(item)));
    sort_by_codes(items, codes);
}

/// Sorts items by ascending key, with missing keys last. Where there are codes, [`unstable_by_code`] is quicker.
pub fn unstable_by<T: Copy, K: Into<f64>>(items: &mut [T], key: impl Fn(T) -> K) {
    let order = unstable_order(&items.iter().map(|&item| key(item).into()).collect::<Vec<f64>>());
    let sorted: Vec<T> = order.into_iter().map(|at| items[at]).collect();
    items.copy_from_slice(&sorted);
}

/// The positions of `keys` in ascending order, with missing keys last.
pub fn unstable_order(keys: &[f64]) -> Vec<usize> {
    let key = |at: u32| missing_last(keys[at as usize]) + 0.0;
    let mut positions: Vec<u32> = (0..keys.len() as u32).collect();
    let mut ascending: Vec<f64> = positions.iter().map(|&at| key(at)).collect();
    ascending.sort_unstable_by(f64::total_cmp);
    unstable_by_code(&mut positions, |at| ascending.partition_point(|&lower| lower < key(at)) as u32);
    positions.into_iter().map(|at| at as usize).collect()
}

pub fn missing_last(key: f64) -> f64 {
    if key.is_nan() { f64::MAX } else { key }
}

/// Packs each code above its item: in 32 bits where they fit, since a vector then holds twice as many.
fn sort_by_codes(items: &mut [u32], mut codes: Vec<u32>) {
    with_simd!(simd => {
        let (item_bits, code_bits) = (bits_needed(items), bits_needed(&codes).max(1));
        if item_bits + code_bits <= u32::BITS {
            let payload = (1 << item_bits) - 1;
            codes.iter_mut().zip(&*items).for_each(|(code, item)| *code = *code << item_bits | item);
            let mut windows = Windows::suit(simd, code_bits, item_bits).then(|| Windows::new(items.len()));
            sort_packed::<_, u32x16<_>>(simd, &mut codes, payload, windows.as_mut());
            if let Some(windows) = windows {
                windows.sort(simd, &mut codes, item_bits);
            }
            items.iter_mut().zip(codes).for_each(|(item, packed)| *item = packed & payload);
        } else {
            let mut packed = Vec::with_capacity(items.len() + SLACK);
            packed.extend(codes.iter().zip(&*items).map(|(&code, &item)| u64::from(code) << 32 | u64::from(item)));
            sort_packed::<_, u64x8<_>>(simd, &mut packed, u32::MAX.into(), None);
            items.iter_mut().zip(packed).for_each(|(item, packed)| *item = packed as u32);
        }
    });
}

#[inline(always)]
fn bits_needed(numbers: &[u32]) -> u32 {
    bits_for(numbers.iter().fold(0, |all, number| all | number))
}

#[inline(always)]
fn bits_for(number: u32) -> u32 {
    u32::BITS - number.leading_zeros()
}

/// Sorts by the bits above those of `payload`, and leaves slack at the end. Short stretches are left to `windows`.
#[inline(always)]
fn sort_packed<S: Simd, V: SimdInt<S>>(
    simd: S,
    items: &mut Vec<V::Element>,
    payload: V::Element,
    mut windows: Option<&mut Windows<S>>,
) {
    // Stretches still to sort, each with bounds of its keys.
    let (mut waiting, mut spare) = (Vec::with_capacity(32), Vec::new());
    waiting.push((0, items.len(), payload, !V::Element::default()));
    items.extend([V::Element::default(); SLACK]);
    let items = &mut items[..];
    while let Some((first, mut count, low, mut high)) = waiting.pop() {
        while count > 1 {
            if low == high {
                sort_equal(&mut items[first..first + count], &EQUAL_ORDERS, &mut spare);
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
            let pivot = Pivot { least: V::splat(simd, least), greatest: V::splat(simd, greatest) };
            items.swap(centre, last - 1);
            let place = first + 1 + pivot.partition(simd, &mut items[first + 1..], count - 3, &mut spare);
            items.swap(place, last - 1);
            if last - place > 1 {
                waiting.push((place + 1, last - place, greatest, high));
            }
            (count, high) = (place - first, greatest);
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
            let shift = [32, 54][random.below(2)];
            let mut expected: Vec<u64> =
                (0..count as u64).map(|item| (random.below(levels) as u64) << shift | item).collect();
            let mut items: Vec<u32> = (0..count as u32).collect();
            unstable_by_code(&mut items, |item| (expected[item as usize] >> 32) as u32);
            step_by_step(&mut expected);
            assert!(items.into_iter().eq(expected.into_iter().map(|item| item as u32)));
        }
    }
}
