//! Numbers as their places among the distinct ones.

use std::hint::select_unpredictable;

/// The most numbers that are remembered while looking for repeats.
const REMEMBERED: usize = 1 << 13;

/// Each number's rank, and the distinct numbers in ascending order. −0 counts as 0, and NaN ranks after all of them.
pub fn ranks(numbers: &[f64]) -> (Vec<u32>, Vec<f64>) {
    let (mut ranks, mut keys) = without_most_repeats(numbers);
    keys.sort_unstable_by_key(|&(key, _)| key);
    let (mut rank_of, mut distinct, mut count) = (vec![0; keys.len()], vec![0.0; keys.len() + 1], 0);
    let mut previous = keys.first().map_or(0, |first| first.0);
    for (key, place) in keys {
        count += usize::from(key != std::mem::replace(&mut previous, key));
        (rank_of[place as usize], distinct[count]) = (count as u32, number_of(key));
    }
    distinct.truncate(count + usize::from(!numbers.is_empty() && previous != i64::MAX));
    distinct.shrink_to_fit();
    ranks.iter_mut().for_each(|place| *place = rank_of[*place as usize]);
    (ranks, distinct)
}

/// Each number's place in a list of them in which few repeat, and that list.
pub fn thinned(numbers: &[f64]) -> (Vec<u32>, Vec<f64>) {
    let (places, keys) = without_most_repeats(numbers);
    (places, keys.into_iter().map(|(key, _)| number_of(key)).collect())
}

/// Each number's place in a list of keys, and that list with its places. A repeat gets the place of the earlier
/// number, unless another with the same hash came between.
fn without_most_repeats(numbers: &[f64]) -> (Vec<u32>, Vec<(i64, u32)>) {
    // No number has the least key.
    let mut latest = vec![(i64::MIN, 0); numbers.len().next_power_of_two().clamp(2, REMEMBERED)];
    let (mut places, mut keys, mut count) = (vec![0; numbers.len()], vec![(0, 0); numbers.len()], 0);
    let shift = u64::BITS - latest.len().ilog2();
    for (&number, place) in numbers.iter().zip(&mut places) {
        let key = if number.is_nan() { i64::MAX } else { flip((number + 0.0).to_bits() as i64) };
        let slot = &mut latest[(((key ^ key >> 32) as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> shift) as usize];
        let is_new = slot.0 != key;
        *place = select_unpredictable(is_new, count, slot.1);
        (*slot, keys[count as usize]) = ((key, *place), (key, count));
        count += u32::from(is_new);
    }
    keys.truncate(count as usize);
    (places, keys)
}

fn number_of(key: i64) -> f64 {
    f64::from_bits(flip(key) as u64)
}

/// Turns a number's bits into an integer of the same order, and back.
fn flip(bits: i64) -> i64 {
    bits ^ ((bits >> 63) & i64::MAX)
}

#[cfg(test)]
mod tests {
    use crate::numeric::Random;

    #[test]
    fn a_rank_counts_the_distinct_numbers_below() {
        let mut random = Random::new(1);
        for count in (0..200).chain([40_000]) {
            let (spread, odd) = (1 + random.below(count + 1), [f64::NAN, -0.0, f64::MIN, f64::MAX, f64::INFINITY]);
            let number = |_| match random.below(20) {
                0 => odd[random.below(odd.len())],
                _ => random.below(spread) as f64 / 7.0 - 3.0,
            };
            let numbers: Vec<f64> = (0..count).map(number).collect();
            let mut distinct: Vec<f64> = numbers.iter().copied().filter(|number| !number.is_nan()).collect();
            distinct.sort_by(f64::total_cmp);
            distinct.dedup();
            let below = |number: &f64| distinct.partition_point(|lower| lower < number || number.is_nan()) as u32;
            assert_eq!(super::ranks(&numbers), (numbers.iter().map(below).collect(), distinct.clone()));
        }
    }
}
