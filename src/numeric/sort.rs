//! Weka's unstable sort: a median-of-three quicksort. The order in which it leaves equal keys decides the
//! rounding of later sums, so some schemes have to make the very same exchanges.

/// Sorts by ascending key. Keys must not be NaN: see [`missing_last`].
pub fn unstable_by<T: Copy, K: PartialOrd + Copy>(items: &mut [T], key: impl Fn(T) -> K + Copy) {
    let mut rest = items;
    while rest.len() > 3 {
        let split = partition(rest, key);
        let (left, right) = rest.split_at_mut(split);
        let right = &mut right[1..];
        // The two sides are independent; recursing into the shorter one bounds the stack.
        let (shorter, longer) = if left.len() < right.len() { (left, right) } else { (right, left) };
        unstable_by(shorter, key);
        rest = longer;
    }
    match rest.len() {
        2 => order(rest, 0, 1, key),
        3 => order_three(rest, 1, key),
        _ => {}
    }
}

/// Sorts items by a code that is looked up once for each.
pub fn unstable_by_code(items: &mut [u32], code: impl Fn(u32) -> u32) {
    let mut keyed: Vec<u64> = items.iter().map(|&item| u64::from(code(item)) << 32 | u64::from(item)).collect();
    unstable_by(&mut keyed, |keyed| (keyed >> 32) as u32);
    items.iter_mut().zip(keyed).for_each(|(item, keyed)| *item = keyed as u32);
}

/// The positions of `keys` in ascending order, with missing keys last.
pub fn unstable_order(keys: &[f64]) -> Vec<usize> {
    let mut positions: Vec<usize> = (0..keys.len()).collect();
    unstable_by(&mut positions, |at| missing_last(keys[at]));
    positions
}

#[inline]
pub fn missing_last(key: f64) -> f64 {
    if key.is_nan() { f64::MAX } else { key }
}

#[inline]
fn order<T: Copy, K: PartialOrd>(items: &mut [T], left: usize, right: usize, key: impl Fn(T) -> K) {
    let (a, b) = (items[left], items[right]);
    (items[left], items[right]) = std::hint::select_unpredictable(key(a) > key(b), (b, a), (a, b));
}

#[inline]
fn order_three<T: Copy, K: PartialOrd>(items: &mut [T], middle: usize, key: impl Fn(T) -> K + Copy) {
    let last = items.len() - 1;
    order(items, 0, middle, key);
    order(items, 0, last, key);
    order(items, middle, last, key);
}

/// Returns where the pivot ends up.
#[inline]
fn partition<T: Copy, K: PartialOrd + Copy>(items: &mut [T], key: impl Fn(T) -> K + Copy) -> usize {
    let (middle, parked) = ((items.len() - 1) / 2, items.len() - 2);
    order_three(items, middle, key);
    let pivot = key(items[middle]);
    items.swap(middle, parked);
    let (mut left, mut right) = (0, parked);
    loop {
        left += 1;
        while key(items[left]) < pivot {
            left += 1;
        }
        right -= 1;
        while key(items[right]) > pivot {
            right -= 1;
        }
        if left >= right {
            items.swap(left, parked);
            return left;
        }
        items.swap(left, right);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_fall_as_in_weka() {
        let keys = [2.0, 1.0, 2.0, 0.0, 1.0, 2.0, 0.0, 1.0, 2.0, 1.0];
        assert_eq!(unstable_order(&keys), [3, 6, 7, 4, 9, 1, 8, 5, 2, 0]);
        assert_eq!(unstable_order(&[1.0; 8]), [0, 5, 4, 3, 2, 1, 6, 7]);
        assert_eq!(unstable_order(&[f64::NAN, 2.0, 1.0]), [2, 1, 0]);
    }
}
