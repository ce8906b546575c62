//! Sixteen lists sorted side by side, one in each lane, by the bitonic network of Batcher (1968).

use fearless_simd::prelude::*;
use fearless_simd::u32x16;

/// This many keys of each list are sorted in registers.
pub const RUN: usize = 8;

/// One key of each list.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Keys(pub [u32; 16]);

impl Keys {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> u32x16<S> {
        u32x16::load_array_ref(simd, &self.0)
    }
}

/// Makes these exchanges within each run. They are written out, so that the keys stay in registers.
macro_rules! exchange_in_runs {
    ($simd:expr, $keys:expr, $($low:literal $high:literal),*) => {
        for run in $keys.as_chunks_mut::<RUN>().0 {
            let mut own = [u32x16::splat($simd, 0); RUN];
            own.iter_mut().zip(&*run).for_each(#[inline(always)] |(own, keys)| *own = keys.load($simd));
            $((own[$low], own[$high]) = (own[$low].min(own[$high]), own[$low].max(own[$high]));)*
            own.into_iter().zip(run).for_each(#[inline(always)] |(own, keys)| keys.0 = own.to_array());
        }
    };
}

/// The length must be a multiple of [`RUN`]. Every exchange moves the greater key up, so those with keys past the end,
/// which count as infinite, are left out.
#[inline(always)]
pub fn sort_lanes<S: Simd>(simd: S, keys: &mut [Keys]) {
    // The shortest network for eight keys.
    exchange_in_runs!(simd, keys, 0 2, 1 3, 4 6, 5 7, 0 4, 1 5, 2 6, 3 7, 0 1, 2 3, 4 5, 6 7, 2 4, 3 5, 1 4, 3 6, 1 2, 3 4, 5 6);
    let mut sorted = RUN;
    while sorted < keys.len() {
        for (low, high) in keys.chunks_mut(2 * sorted).filter_map(|pair| pair.split_at_mut_checked(sorted)) {
            exchange(simd, low.iter_mut().rev().zip(high));
        }
        let mut gap = sorted / 2;
        while gap >= RUN {
            for (low, high) in keys.chunks_mut(2 * gap).filter_map(|pair| pair.split_at_mut_checked(gap)) {
                exchange(simd, low.iter_mut().zip(high));
            }
            gap /= 2;
        }
        exchange_in_runs!(simd, keys, 0 4, 1 5, 2 6, 3 7, 0 2, 1 3, 4 6, 5 7, 0 1, 2 3, 4 5, 6 7);
        sorted *= 2;
    }
}

#[inline(always)]
fn exchange<'a, S: Simd>(simd: S, pairs: impl Iterator<Item = (&'a mut Keys, &'a mut Keys)>) {
    for (low, high) in pairs {
        let (a, b) = (low.load(simd), high.load(simd));
        (low.0, high.0) = (a.min(b).to_array(), a.max(b).to_array());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::Random;
    use crate::numeric::simd::with_simd;

    #[test]
    fn each_lane_is_sorted_at_any_length() {
        let mut random = Random::new(1);
        for length in (0..=1040).step_by(RUN) {
            let mut keys = vec![Keys::default(); length];
            // The low lanes are full of ties.
            keys.iter_mut()
                .for_each(|keys| keys.0 = std::array::from_fn(|lane| random.int() as u32 >> (30 - 2 * lane)));
            let lane = |keys: &[Keys], lane: usize| keys.iter().map(|keys| keys.0[lane]).collect::<Vec<_>>();
            let mut expected: Vec<_> = (0..16).map(|at| lane(&keys, at)).collect();
            expected.iter_mut().for_each(|list| list.sort_unstable());
            with_simd!(simd => sort_lanes(simd, &mut keys));
            assert_eq!((0..16).map(|at| lane(&keys, at)).collect::<Vec<_>>(), expected, "{length} keys");
        }
    }
}
