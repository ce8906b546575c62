//! Weka's unstable sort: a median-of-three quicksort. The order in which it leaves equal keys decides the
//! rounding of later sums, so some schemes have to make the very same exchanges.

use super::simd::with_simd;
use fearless_simd::prelude::*;
use fearless_simd::u64x8;
use std::hint::select_unpredictable;
use std::sync::LazyLock;

/// How many items are compared with the pivot at once. The items have this much padding at each end.
const BLOCK: usize = 32;

/// Sorts items by ascending code.
pub fn unstable_by_code(items: &mut [u32], code: impl Fn(u32) -> u32) {
    let mut keyed = Vec::with_capacity(items.len() + 2 * BLOCK);
    keyed.extend([0; BLOCK]);
    keyed.extend(items.iter().map(|&item| u64::from(code(item)) << 32 | u64::from(item)));
    keyed.extend([0; BLOCK]);
    sort_padded(&mut keyed);
    items.iter_mut().zip(&keyed[BLOCK..]).for_each(|(item, &keyed)| *item = keyed as u32);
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

/// Each item has its key in the upper half.
fn sort_padded(items: &mut [u64]) {
    // Stretches still to sort, each with bounds of its keys.
    let mut waiting = vec![(BLOCK, items.len() - 2 * BLOCK, 0, u64::MAX >> 32)];
    let mut spare = Vec::new();
    with_simd!(simd => while let Some((first, mut count, low, mut high)) = waiting.pop() {
        while count > 1 {
            if low == high {
                sort_equal(&mut items[first..first + count], &EQUAL_ORDERS, &mut spare);
                break;
            }
            let (centre, last) = (first + (count - 1) / 2, first + count - 1);
            // With two items the centre is the first, and these three steps come to the one that is due.
            order(items, first, centre);
            order(items, first, last);
            order(items, centre, last);
            if count <= 3 {
                break;
            }
            let pivot = items[centre] >> 32;
            items.swap(centre, last - 1);
            let place = partition(simd, items, first, last - 1, pivot);
            items.swap(place, last - 1);
            if last - place > 1 {
                waiting.push((place + 1, last - place, pivot, high));
            }
            (count, high) = (place - first, pivot);
        }
    });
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

fn sort_equal(items: &mut [u64], known_orders: &[Vec<u8>], spare: &mut Vec<u64>) {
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
fn order(items: &mut [u64], left: usize, right: usize) {
    let (a, b) = (items[left], items[right]);
    (items[left], items[right]) = select_unpredictable(a >> 32 > b >> 32, (b, a), (a, b));
}

/// Two cursors move towards each other from `first` and `parked`, and exchange the items that they stop at. Their
/// stops are read from bit masks, which leaves few branches to mispredict. Returns the pivot's place.
#[inline(always)]
fn partition<S: Simd>(simd: S, items: &mut [u64], first: usize, parked: usize, pivot: u64) -> usize {
    let (not_below, not_above) = (pivot << 32, pivot << 32 | u64::from(u32::MAX));
    let (mut left, mut right, mut last_exchanged) = (first + 1, parked - BLOCK, parked);
    let (mut ups, mut downs) =
        (stops::<S, true>(simd, items, left, not_below), stops::<S, false>(simd, items, right, not_above));
    loop {
        while ups == 0 {
            left += BLOCK;
            ups = stops::<S, true>(simd, items, left, not_below);
        }
        while downs == 0 {
            right -= BLOCK;
            downs = stops::<S, false>(simd, items, right, not_above);
        }
        let (up, down) = (left + ups.trailing_zeros() as usize, right + downs.ilog2() as usize);
        if up >= down {
            // A mask may be older than the last exchange, whose item would have stopped the cursor.
            return up.min(last_exchanged);
        }
        items.swap(up, down);
        (ups, downs, last_exchanged) = (ups & (ups - 1), downs ^ 1 << downs.ilog2(), down);
    }
}

/// Marks the items of a block that are at least `limit`, or at most.
#[inline(always)]
fn stops<S: Simd, const AT_LEAST: bool>(simd: S, items: &[u64], first: usize, limit: u64) -> u32 {
    let mut marks = 0;
    for (part, items) in items[first..first + BLOCK].as_chunks::<8>().0.iter().enumerate() {
        let items = u64x8::load_array_ref(simd, items);
        marks |= (if AT_LEAST { items.simd_ge(limit) } else { items.simd_le(limit) }.to_bitmask() as u32) << (8 * part);
    }
    marks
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
        [(0, last / 2), (0, last), (last / 2, last)].into_iter().for_each(|(left, right)| order(items, left, right));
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
    fn blocks_make_the_same_exchanges_as_single_steps() {
        let mut random = Random::new(1);
        for _ in 0..2000 {
            let (count, levels) = (random.below(700), 1 << random.below(10));
            let mut expected: Vec<u64> =
                (0..count as u64).map(|item| (random.below(levels) as u64) << 32 | item).collect();
            let mut items: Vec<u32> = (0..count as u32).collect();
            unstable_by_code(&mut items, |item| (expected[item as usize] >> 32) as u32);
            step_by_step(&mut expected);
            assert!(items.into_iter().eq(expected.into_iter().map(|item| item as u32)));
        }
    }
}
