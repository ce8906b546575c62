//! Reading a small table in every lane at once.

use super::simd::LANES;
use fearless_simd::prelude::*;
use fearless_simd::{f64x2, f64x8, u64x8};

pub const ENTRIES: usize = 64;

/// A table of pairs, held both ways.
#[repr(C, align(64))]
pub struct Lookup {
    members: [[f64; ENTRIES]; 2],
    pairs: [[f64; 2]; ENTRIES],
}

impl Lookup {
    pub const fn new(pairs: [[f64; 2]; ENTRIES]) -> Self {
        let (mut members, mut at) = ([[0.0; ENTRIES]; 2], 0);
        while at < ENTRIES {
            [members[0][at], members[1][at]] = pairs[at];
            at += 1;
        }
        Self { members, pairs }
    }

    /// Indices wrap around.
    #[inline(always)]
    pub fn pair(&self, index: u64) -> [f64; 2] {
        self.pairs[index as usize % ENTRIES]
    }

    /// The first and the second members of each lane's pair.
    #[inline(always)]
    pub fn at<S: Simd>(&self, indices: u64x8<S>) -> (f64x8<S>, f64x8<S>) {
        let (simd, indices) = (indices.token(), indices.to_array());
        #[cfg(target_arch = "x86_64")]
        if let Some(avx512) = simd.level().as_avx512() {
            let firsts = f64x8::load_array(simd, by_permutation(avx512, &self.members[0], indices));
            return (firsts, f64x8::load_array(simd, by_permutation(avx512, &self.members[1], indices)));
        }
        let mut pairs = [f64x2::splat(simd, 0.0); LANES];
        for (pair, index) in pairs.iter_mut().zip(indices) {
            *pair = f64x2::load_array(simd, self.pair(index));
        }
        super::simd::separate(&pairs)
    }
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    /// Picking from whole vectors takes a third as long as a load for each lane.
    #[inline(always)]
    fn by_permutation(avx512: Avx512, table: &[f64; ENTRIES], indices: [u64; LANES]) -> [f64; LANES] {
        use std::arch::x86_64::{
            _mm512_mask_blend_pd, _mm512_permutex2var_pd, _mm512_set1_epi64, _mm512_test_epi64_mask,
        };
        let indices = u64x8::load_array(avx512, indices).into();
        let part = |at: usize| super::simd::load(avx512, table, at).into();
        let sixteen = |at: usize| _mm512_permutex2var_pd(part(at), indices, part(at + LANES));
        let by_bit =
            |bit, low, high| _mm512_mask_blend_pd(_mm512_test_epi64_mask(indices, _mm512_set1_epi64(bit)), low, high);
        let entries = by_bit(32, by_bit(16, sixteen(0), sixteen(16)), by_bit(16, sixteen(32), sixteen(48)));
        f64x8::simd_from(avx512, entries).to_array()
    }
);
