//! The linear congruential generator that the Java platform specifies for `java.util.Random`.

const MULTIPLIER: u64 = 0x5_DEEC_E66D;
const STATE_MASK: u64 = (1 << 48) - 1;

#[derive(Clone, Debug)]
pub struct Random {
    state: u64,
}

impl Random {
    pub fn new(seed: i64) -> Self {
        Self { state: (seed as u64 ^ MULTIPLIER) & STATE_MASK }
    }

    #[inline]
    fn bits(&mut self, count: u32) -> u32 {
        self.state = self.state.wrapping_mul(MULTIPLIER).wrapping_add(11) & STATE_MASK;
        (self.state >> (48 - count)) as u32
    }

    /// Any 32-bit integer.
    #[inline]
    pub fn int(&mut self) -> i32 {
        self.bits(32) as i32
    }

    /// A whole number from 0 up to, but not including, `bound`.
    #[inline]
    pub fn below(&mut self, bound: usize) -> usize {
        let bound = bound as u32;
        if bound.is_power_of_two() {
            return ((u64::from(bound) * u64::from(self.bits(31))) >> 31) as usize;
        }
        loop {
            let draw = self.bits(31);
            let value = draw % bound;
            if draw - value + (bound - 1) < 1 << 31 {
                return value as usize;
            }
        }
    }

    /// A number in [0, 1).
    #[inline]
    pub fn double(&mut self) -> f64 {
        // Both steps start from the present state, so that the second need not wait for the first.
        let first = self.state.wrapping_mul(MULTIPLIER).wrapping_add(11) & STATE_MASK;
        self.state = self.state.wrapping_mul(MULTIPLIER.wrapping_mul(MULTIPLIER)).wrapping_add(11 * MULTIPLIER + 11)
            & STATE_MASK;
        let whole = (first >> 22 << 27 | self.state >> 21) as i64;
        whole as f64 / (1u64 << 53) as f64
    }

    /// Makes the draws of a shuffle of `count` items.
    pub fn skip_shuffle(&mut self, count: usize) {
        (2..=count).rev().for_each(|bound| _ = self.below(bound));
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn draws<T>(seed: i64, count: usize, mut draw: impl FnMut(&mut Random) -> T) -> Vec<T> {
        let mut random = Random::new(seed);
        (0..count).map(|_| draw(&mut random)).collect()
    }

    #[test]
    fn draws_equal_javas() {
        assert_eq!(draws(1, 3, Random::int), [-1155869325, 431529176, 1761283695]);
        assert_eq!(draws(-7, 1, Random::int), [1155869324]);
        assert_eq!(draws(1, 6, |random| random.below(16)), [11, 1, 6, 6, 3, 0]);
        assert_eq!(draws(1, 6, |random| random.below(10)), [5, 8, 7, 3, 4, 4]);
        assert_eq!(draws(1, 3, |random| random.below(1_200_000_000)), [215764588, 880641847, 874970313]);
        assert_eq!(draws(1, 2, Random::double), [0.7308781907032909, 0.41008081149220166]);
    }

    #[test]
    fn shuffle_equals_wekas() {
        let mut items: Vec<u32> = (0..10).collect();
        Random::new(1).shuffle(&mut items);
        assert_eq!(items, [6, 9, 7, 8, 4, 2, 0, 3, 1, 5]);
    }
}
