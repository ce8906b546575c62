//! A quicker test of a leaf, for data with so many attributes that boxes rule out little.
//!
//! Coordinates are rounded to 16-bit steps. A squared distance is then two norms less twice a dot product, exactly, and
//! one instruction gives 32 of the product's terms.

use super::index::{FAN, PARTS, Strip};
use fearless_simd::prelude::*;
use fearless_simd::{i16x32, i32x16};

/// How many queries are tested at once.
pub const GROUP: usize = 4;

pub struct Sieve {
    axes: usize,
    steps: f32,
    /// For each leaf its points' squared norms, and then a strip for each pair of axes.
    strips: Vec<PairStrip>,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct PairStrip([[i32; FAN]; PARTS]);

/// A query's rounded coordinates in pairs, and their squared norm.
#[derive(Default)]
pub struct Rounded {
    pairs: Vec<i32>,
    norm: i32,
}

/// The steps from 0 to 1: as many as keep any squared distance within 31 bits.
fn steps(axes: usize) -> f32 {
    (f64::from(i32::MAX) / axes.max(3) as f64).sqrt().floor() as f32
}

/// Two coordinates as the halves of one number, and their squared norm.
#[inline(always)]
fn round_pair(coordinates: [f32; 2], steps: f32) -> (i32, i32) {
    // Adding 2^23 leaves the nearest whole number in the low bits.
    let [low, high] = coordinates.map(|at| (at * steps + 8_388_608.0).to_bits() as i32 & 0xFFFF);
    (high << 16 | low, low * low + high * high)
}

impl Rounded {
    pub fn new(coordinates: &[f32]) -> Self {
        let (steps, mut norm) = (steps(coordinates.len()), 0);
        let pair = |pair: &[f32]| {
            let (both, square) = round_pair([pair[0], pair.get(1).copied().unwrap_or(0.0)], steps);
            norm += square;
            both
        };
        Self { pairs: coordinates.chunks(2).map(pair).collect(), norm }
    }
}

impl Sieve {
    /// All coordinates must be from 0 to 1.
    pub fn new(leaves: &[Strip], axes: usize) -> Self {
        let (steps, zeros) = (steps(axes), Strip([[0.0; FAN]; PARTS]));
        let mut strips = Vec::with_capacity(leaves.len() / axes * (axes.div_ceil(2) + 1));
        for leaf in leaves.chunks_exact(axes) {
            let (first, mut norms) = (strips.len(), PairStrip([[0; FAN]; PARTS]));
            strips.push(norms);
            for pair in leaf.chunks(2) {
                let (mut strip, highs) = (norms, pair.get(1).unwrap_or(&zeros).0.as_flattened());
                let lanes = strip.0.as_flattened_mut().iter_mut().zip(norms.0.as_flattened_mut());
                for ((both, norm), (&low, &high)) in lanes.zip(pair[0].0.as_flattened().iter().zip(highs)) {
                    let (rounded, square) = round_pair([low, high], steps);
                    (*both, *norm) = (rounded, *norm + square);
                }
                strips.push(strip);
            }
            strips[first] = norms;
        }
        Self { axes, steps, strips }
    }

    /// The greatest squared distance in steps that a point within this limit can have. Rounding moves each of its
    /// differences by a step at most.
    #[inline]
    pub fn limit(&self, limit: f32) -> i32 {
        let length = limit.sqrt() * self.steps + (self.axes as f32).sqrt();
        (length * length * 1.001) as i32
    }

    /// Each query's least squared distance to the leaf's points, in steps.
    #[inline(always)]
    pub fn nearest<S: Simd>(&self, simd: S, leaf: usize, queries: [&Rounded; GROUP]) -> [i32; GROUP] {
        let pairs = self.axes.div_ceil(2);
        let (norms, strips) = (&self.strips[leaf * (pairs + 1)], &self.strips[leaf * (pairs + 1) + 1..][..pairs]);
        let (mut products, mut own) = ([[i32x16::splat(simd, 0); PARTS]; GROUP], [&[][..]; GROUP]);
        own.iter_mut().zip(queries).for_each(|(own, query)| *own = &query.pairs[..pairs]);
        for (at, strip) in strips.iter().enumerate() {
            for (products, own) in products.iter_mut().zip(own) {
                let own: i16x32<S> = i32x16::splat(simd, own[at]).bitcast();
                for (product, part) in products.iter_mut().zip(&strip.0) {
                    *product += own.pairwise_dot_product(i32x16::load_array_ref(simd, part).bitcast::<i16x32<S>>());
                }
            }
        }
        let mut nearest = [0; GROUP];
        for ((nearest, products), query) in nearest.iter_mut().zip(products).zip(queries) {
            let mut least = i32x16::splat(simd, i32::MAX);
            for (product, norms) in products.into_iter().zip(&norms.0) {
                least = least.min(i32x16::load_array_ref(simd, norms) - product - product + query.norm);
            }
            *nearest = least.reduce_min();
        }
        nearest
    }
}
