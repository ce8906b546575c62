//! Logarithms in single precision.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use std::f32::consts::{LN_2, SQRT_2};

/// Logarithms of weights in a unit near the node's own weight, which keeps the terms of an entropy small.
#[derive(Clone, Copy, Default)]
pub struct Logs {
    /// A power of two.
    pub unit: f32,
    bias: f32,
}

impl Logs {
    pub fn near(weight: f32) -> Self {
        let exponent = weight.max(1e-20).to_bits() >> 23;
        Self { unit: f32::from_bits(exponent << 23), bias: (1 << 23 | exponent) as f32 }
    }

    /// To about the last bit. What is not positive counts as tiny.
    #[inline(always)]
    pub fn ln<S: Simd>(self, x: f32x16<S>) -> f32x16<S> {
        let bits = x.max(1e-37).to_bits();
        // The exponent field becomes a number when placed in the low bits of 2^23.
        let exponent = f32x16::from_bits((bits >> 23) | (0x96 << 23)) - self.bias;
        let mantissa = f32x16::from_bits((bits & (u32::MAX >> 9)) | (0x7F << 23));
        // ln m = ln √2 + 2 atanh s.
        let s = (mantissa - SQRT_2) / (mantissa + SQRT_2);
        let t = s * s;
        s.mul_add(t.mul_add(t.mul_add(t.mul_add(2.0 / 7.0, 0.4), 2.0 / 3.0), 2.0), exponent.mul_add(LN_2, 0.5 * LN_2))
    }

    #[inline(always)]
    pub fn x_ln_x<S: Simd>(self, x: f32x16<S>) -> f32x16<S> {
        x.max(0.0) * self.ln(x)
    }

    /// The terms for a part of `total` and for the rest.
    #[inline(always)]
    pub fn both_sides<S: Simd>(self, part: f32x16<S>, total: f32) -> f32x16<S> {
        self.x_ln_x(part) + self.x_ln_x(-part + total)
    }
}
