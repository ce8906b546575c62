//! The choice of vector instructions, made at run time, and vector forms of the elementary functions.
//!
//! A kernel is an `#[inline(always)]` function generic over `S: Simd`, called through
//! `with_simd!(simd => kernel(simd, ...))`.

use fearless_simd::prelude::*;
use fearless_simd::{Level, f64x8, u64x8};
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
/// all that the library knows, which keeps the build short.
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

/// x·ln x to within 2e-11·x, and 0 below `floor`, which must be positive.
#[inline(always)]
pub fn x_ln_x<S: Simd>(x: f64x8<S>, floor: f64) -> f64x8<S> {
    let bits = x.to_bits();
    // The exponent field becomes a number when placed in the low bits of 2^52.
    let exponent = f64x8::from_bits((bits >> 52) | (0x433 << 52)) - (4_503_599_627_370_496.0 + 1023.0) + 0.5;
    let mantissa = f64x8::from_bits((bits & (u64::MAX >> 12)) | (0x3FF << 52));
    // ln m = ln √2 + 2 atanh s.
    let s = (mantissa - SQRT_2) / (mantissa + SQRT_2);
    let t = s * s;
    let t2 = t * t;
    let series = (t * (2.0 / 3.0) + 2.0) + t2 * ((t * (2.0 / 7.0) + 0.4) + t2 * (t * (2.0 / 11.0) + 2.0 / 9.0));
    x.simd_lt(floor).select(f64x8::splat(x.token(), 0.0), x * (exponent * LN_2 + s * series))
}

/// The sum of [`x_ln_x`] for a part of `total` and for the rest.
#[inline(always)]
pub fn both_sides<S: Simd>(part: f64x8<S>, total: f64, floor: f64) -> f64x8<S> {
    x_ln_x(part, floor) + x_ln_x(f64x8::splat(part.token(), total) - part, floor)
}

/// e^x for x ≤ 0. It differs from the correctly rounded value about once in ten thousand.
#[inline(always)]
pub fn exp<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    let simd = x.token();
    if !x.simd_ge(-700.0).all_true() {
        return f64x8::load_array(simd, exp_of_each(x.to_array()));
    }
    // x = k·ln 2 / 16 + r. Adding and subtracting a large number rounds to its grid.
    let (whole, grid) = (6_755_399_441_055_744.0, 6_291_456.0);
    let shifted = x * (16.0 / LN_2) + whole;
    let k = shifted - whole;
    let (reduced, slip) = (x - k * STEP.0, k * STEP.1);
    // The head of r is short enough for its product with a table entry to be exact; the rest is tiny.
    let head = (reduced + grid) - grid;
    let (tail, r) = ((reduced - head) - slip, reduced - slip);
    let r2 = r * r;
    let high = (r * (1.0 / 5040.0) + 1.0 / 720.0) + r2 * (1.0 / 40320.0);
    let rest = tail + r2 * ((r * (1.0 / 6.0) + r2 * ((r * (1.0 / 120.0) + 1.0 / 24.0) + r2 * high)) + 0.5);
    let bits = shifted.to_bits();
    let (power, power_rest, lead) = (look_up(&POWERS, bits), look_up(&POWER_RESTS, bits), head + 1.0);
    let scaled = power * lead + (power * rest + power_rest * (lead + rest));
    f64x8::from_bits(scaled.to_bits() + ((bits >> 4) << 52))
}

#[cold]
fn exp_of_each(values: [f64; LANES]) -> [f64; LANES] {
    values.map(super::exp)
}

/// The entries named by each lane's low four bits.
#[inline(always)]
fn look_up<S: Simd>(table: &[f64; 16], index: u64x8<S>) -> f64x8<S> {
    let simd = index.token();
    let bytes = (index & 15) * 0x0808_0808_0808_0808 + 0x0706_0504_0302_0100;
    load(simd, table, 0).concat_swizzle_dyn(load(simd, table, LANES), bytes.to_bytes())
}

/// ln 2 / 16 in two parts.
const STEP: (f64, f64) = (0.04332169878489367, 1.0291218489310676e-13);
/// The leading 21 bits of 2^(j/16), and what remains.
#[rustfmt::skip]
const POWERS: [f64; 16] = [
    1.0, 1.0442733764648438, 1.0905075073242188, 1.1387882232666016, 1.1892070770263672, 1.2418575286865234,
    1.296839714050293, 1.3542556762695313, 1.4142131805419922, 1.4768257141113281, 1.542210578918457,
    1.6104907989501953, 1.681793212890625, 1.7562522888183594, 1.8340082168579102, 1.9152069091796875,
];
#[rustfmt::skip]
const POWER_RESTS: [f64; 16] = [
    0.0, 4.0596257009032195e-07, 2.25341038909207e-07, 4.1149009009120385e-07, 3.79763538792175e-08,
    2.833869606110937e-07, -1.5939928330281624e-07, -1.2933263852170199e-07, 3.818311028613017e-07,
    4.318281711863869e-07, 2.464894837923623e-07, -4.6700094100432046e-07, -3.8238319591393776e-07,
    -1.2844505989188783e-07, -1.304485676927629e-07, -3.477825402061274e-07,
];

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::{self, Random};

    #[test]
    fn vector_functions_agree_with_the_correctly_rounded_ones() {
        let (mut random, mut last_bit_differs) = (Random::new(1), 0);
        for _ in 0..10_000 {
            let x = [(); LANES].map(|()| -720.0 * random.double().powi(4));
            let powers = with_simd!(simd => exp(load(simd, &x, 0)).to_array());
            let products = with_simd!(simd => x_ln_x(-load(simd, &x, 0), 1e-300).to_array());
            for ((x, power), product) in x.into_iter().zip(powers).zip(products) {
                assert!(power.to_bits().abs_diff(numeric::exp(x).to_bits()) <= 1, "exp {x}");
                assert!((product + x * numeric::ln(-x)).abs() <= -2e-11 * x, "x ln x at {x}");
                last_bit_differs += usize::from(power != numeric::exp(x));
            }
        }
        assert!(last_bit_differs < 40, "{last_bit_differs} of 80,000");
    }
}
