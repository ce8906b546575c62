//! The choice of vector instructions, made at run time, and vector forms of the elementary functions.
//!
//! A kernel is an `#[inline(always)]` function generic over `S: Simd`, called through
//! `with_simd!(simd => kernel(simd, ...))`.

use super::java_exp::{LIMIT, java_exp};
use fearless_simd::prelude::*;
use fearless_simd::{Level, f64x2, f64x8, mask64x8};
use std::f64::consts::{LN_2, SQRT_2};
use std::sync::LazyLock;

/// The widest instructions that the CPU has, unless `TENFOLD_SIMD` lowers them to `avx2` or `none`.
pub fn level() -> Level {
    static LEVEL: LazyLock<Level> = LazyLock::new(|| match std::env::var("TENFOLD_SIMD").as_deref() {
        Ok("none") => Level::baseline(),
        #[cfg(target_arch = "x86_64")]
        Ok("avx2") => Level::new().as_avx2().map_or_else(Level::new, Level::Avx2),
        _ => Level::new(),
    });
    *LEVEL
}

/// Evaluates an expression compiled for the [`level`] in force. On x86-64 it is compiled for three levels, not for
/// all that the library knows, which keeps the build short. A generic function that cannot be inlined names its
/// own level: `with_simd!(@ token, simd => ...)`.
macro_rules! with_simd {
    ($simd:pat => $body:expr) => {
        match $crate::numeric::simd::level() {
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Avx512(token) => $crate::numeric::simd::with_simd!(@ token, $simd => $body),
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Avx2(token) => $crate::numeric::simd::with_simd!(@ token, $simd => $body),
            #[cfg(target_arch = "x86_64")]
            level => $crate::numeric::simd::with_simd!(@ level.as_sse2().expect("x86-64 has SSE2"), $simd => $body),
            #[cfg(not(target_arch = "x86_64"))]
            level => fearless_simd::dispatch!(level, $simd => $body),
        }
    };
    (@ $token:expr, $simd:pat => $body:expr) => {{
        let token = $token;
        fearless_simd::Simd::vectorize(token, #[inline(always)] || {
            let $simd = token;
            $body
        })
    }};
}
pub(crate) use with_simd;

/// Whether a register has 512 bits. There are then 32 of them, masks, and shuffles of all their bytes.
#[inline(always)]
pub fn has_wide_registers<S: Simd>(_: S) -> bool {
    S::u8s::LEN == 64
}

/// Lanes in the vectors of these kernels. Narrower CPUs take them in parts, with the same bits.
pub const LANES: usize = 8;

#[inline(always)]
pub fn load<S: Simd>(simd: S, values: &[f64], at: usize) -> f64x8<S> {
    f64x8::from_slice(simd, &values[at..at + LANES])
}

/// As [`load`], with `padding` in the lanes past the end.
#[inline(always)]
pub fn load_or<S: Simd>(mut padding: f64x8<S>, values: &[f64], at: usize) -> f64x8<S> {
    match values[at..].first_chunk() {
        Some(whole) => f64x8::load_array_ref(padding.token(), whole),
        None => {
            padding.as_mut_slice().iter_mut().zip(&values[at..]).for_each(|(lane, value)| *lane = *value);
            padding
        }
    }
}

#[inline(always)]
pub fn store<S: Simd>(vector: f64x8<S>, values: &mut [f64], at: usize) {
    vector.store_slice(&mut values[at..at + LANES]);
}

#[inline(always)]
pub fn add_to<S: Simd>(sums: &mut [f64; LANES], terms: f64x8<S>) {
    (f64x8::load_array_ref(terms.token(), sums) + terms).store_array(sums);
}

/// Takes one vector from each of up to eight planes of `blocks` vectors, and turns them so that the planes are in the
/// lanes. Spare lanes repeat the last plane.
#[inline(always)]
pub fn load_across<S: Simd>(simd: S, planes: &[[f64; LANES]], blocks: usize, block: usize) -> [f64x8<S>; LANES] {
    let mut vectors = [f64x8::splat(simd, 0.0); LANES];
    for (plane, vector) in vectors.iter_mut().enumerate() {
        *vector = f64x8::load_array_ref(simd, &planes[(plane * blocks).min(planes.len() - blocks) + block]);
    }
    for _ in 0..3 {
        let before = vectors;
        for at in 0..LANES / 2 {
            (vectors[2 * at], vectors[2 * at + 1]) = before[at].interleave(before[at + LANES / 2]);
        }
    }
    vectors
}

/// The first and second members of eight pairs.
#[inline(always)]
pub fn separate<S: Simd>(pairs: &[f64x2<S>]) -> (f64x8<S>, f64x8<S>) {
    let pairs = &pairs[..LANES];
    let low = pairs[0].combine(pairs[1]).combine(pairs[2].combine(pairs[3]));
    low.deinterleave(pairs[4].combine(pairs[5]).combine(pairs[6].combine(pairs[7])))
}

/// 0, 1, 2 and so on.
#[inline(always)]
pub fn lane_numbers<S: Simd>(simd: S) -> f64x8<S> {
    f64x8::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0])
}

/// Picks this many lanes, or all.
#[inline(always)]
pub fn first_lanes<S: Simd>(simd: S, count: usize) -> mask64x8<S> {
    super::masks::of_bits(simd, !(u32::MAX << count.min(LANES)) as u8)
}

/// The sum of the lanes, with the same bits at any vector width.
#[inline(always)]
pub fn sum<S: Simd>(vector: f64x8<S>) -> f64 {
    let (low, high) = vector.split();
    let (low, high) = (low + high).split();
    let pair = low + high;
    pair[0] + pair[1]
}

/// x·ln x to within 2e-12·x, and 0 below `floor`, which must be positive.
#[inline(always)]
pub fn x_ln_x<S: Simd>(x: f64x8<S>, floor: f64) -> f64x8<S> {
    let bits = x.to_bits();
    // The exponent field becomes a number when placed in the whole bits of 2048.
    let exponent = f64x8::from_bits(((bits >> 11) & (0x7FF << 41)) | 2048.0_f64.to_bits());
    let mantissa = f64x8::from_bits((bits & (u64::MAX >> 12)) | 1.0_f64.to_bits());
    // ln m = ln √2 + 2 atanh s, by a minimax polynomial.
    let s = (mantissa - SQRT_2) / (mantissa + SQRT_2);
    let t = s * s;
    let high = (t * 0.237_624_989_873_659_3 + 0.285_253_784_013_582_7) * t + 0.400_005_980_252_004_35;
    let series = (t * 0.666_666_635_051_655_1 + 2.000_000_000_046_752_4) + (t * t) * high;
    let ln = s * series + (exponent + (0.5 - 2048.0 - 1023.0)) * LN_2;
    x.simd_ge(floor).select(x * ln, f64x8::splat(x.token(), 0.0))
}

/// The sum of [`x_ln_x`] for a part of `total` and for the rest.
#[inline(always)]
pub fn both_sides<S: Simd>(part: f64x8<S>, total: f64, floor: f64) -> f64x8<S> {
    x_ln_x(part, floor) + x_ln_x(f64x8::splat(part.token(), total) - part, floor)
}

/// [`super::exp`] of each lane, for x ≤ 0.
#[inline(always)]
pub fn exp<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    if x.simd_ge(-LIMIT).all_true() { java_exp(x) } else { f64x8::load_array(x.token(), exp_of_each(x.to_array())) }
}

#[cold]
fn exp_of_each(values: [f64; LANES]) -> [f64; LANES] {
    values.map(super::exp)
}

/// 1 / (1 + e^-x). As in Weka's networks, it is exactly 0 below -45 and 1 above 45.
#[inline(always)]
pub fn sigmoid<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    let (zero, one) = (f64x8::splat(x.token(), 0.0), f64x8::splat(x.token(), 1.0));
    let extremes = x.simd_lt(0.0).select(zero, one);
    x.abs().simd_gt(45.0).select(extremes, one / (java_exp(-x) + 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::{self, Random};

    #[test]
    fn vector_functions_agree_with_the_correctly_rounded_ones() {
        let mut random = Random::new(1);
        for _ in 0..10_000 {
            let x = [(); LANES].map(|()| -720.0 * random.double().powi(4));
            let powers = with_simd!(simd => exp(load(simd, &x, 0)).to_array());
            let products = with_simd!(simd => x_ln_x(-load(simd, &x, 0), 1e-300).to_array());
            for ((x, power), product) in x.into_iter().zip(powers).zip(products) {
                assert!(power.to_bits().abs_diff(pxfm::f_exp(x).to_bits()) <= 1, "exp {x}");
                assert!((product + x * numeric::ln(-x)).abs() <= -2e-12 * x, "x ln x at {x}");
            }
        }
    }
}
