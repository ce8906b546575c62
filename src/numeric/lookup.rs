//! Reading a small table in every lane at once.

use super::simd::LANES;
use fearless_simd::prelude::*;
use fearless_simd::{f64x8, u64x8};

pub const ENTRIES: usize = 64;

#[repr(align(64))]
pub struct Lookup(pub [f64; ENTRIES]);

impl Lookup {
    /// Indices wrap around.
    #[inline(always)]
    pub fn at<S: Simd>(&self, indices: u64x8<S>) -> f64x8<S> {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx512) = indices.token().level().as_avx512() {
            return f64x8::load_array(indices.token(), by_permutation(avx512, self, indices.to_array()));
        }
        let mut entries = [0.0; LANES];
        for (entry, index) in entries.iter_mut().zip(indices.to_array()) {
            *entry = self.0[index as usize % ENTRIES];
        }
        f64x8::load_array(indices.token(), entries)
    }
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    /// Picking from whole vectors takes a third as long as a load for each lane.
    #[inline(always)]
    fn by_permutation(avx512: Avx512, table: &Lookup, indices: [u64; LANES]) -> [f64; LANES] {
        use std::arch::x86_64::{
            _mm512_mask_blend_pd, _mm512_permutex2var_pd, _mm512_set1_epi64, _mm512_test_epi64_mask,
        };
        let indices = u64x8::load_array(avx512, indices).into();
        let part = |at: usize| super::simd::load(avx512, &table.0, at).into();
        let sixteen = |at: usize| _mm512_permutex2var_pd(part(at), indices, part(at + LANES));
        let by_bit =
            |bit, low, high| _mm512_mask_blend_pd(_mm512_test_epi64_mask(indices, _mm512_set1_epi64(bit)), low, high);
        let entries = by_bit(32, by_bit(16, sixteen(0), sixteen(16)), by_bit(16, sixteen(32), sixteen(48)));
        f64x8::simd_from(avx512, entries).to_array()
    }
);
