//! A quicker test of a leaf, for data with so many attributes that boxes rule out little.
//!
//! Coordinates are rounded to 16-bit steps. A squared distance is then two norms less twice a dot product, exactly, and
//! one instruction gives 32 of the product's terms.

use super::index::{FAN, LEAF, PARTS, Strip};
use crate::numeric::simd::{has_wide_registers, with_simd};
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i16x32, i32x16};

/// How many queries are tested at once.
pub const GROUP: usize = 4;

pub struct Sieve {
    axes: usize,
    steps: f32,
    /// How many steps rounding can add to the length between two points. Queries are points too.
    slack: f32,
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

/// Two coordinates as the halves of one number, their squared norm, and the square of the way that they moved.
#[inline(always)]
fn round_pair(coordinates: [f32; 2], steps: f32) -> (i32, i32, f32) {
    // Adding 2^23 leaves the nearest whole number in the low bits.
    let [low, high] = coordinates.map(|at| (at * steps + 8_388_608.0).to_bits() as i32 & 0xFFFF);
    let errors = [coordinates[0] * steps - low as f32, coordinates[1] * steps - high as f32];
    (high << 16 | low, low * low + high * high, errors[0] * errors[0] + errors[1] * errors[1])
}

impl Rounded {
    #[inline(always)]
    pub fn new(coordinates: &[f32]) -> Self {
        let (steps, (whole, odd)) = (steps(coordinates.len()), coordinates.as_chunks());
        let (mut pairs, mut norm) = (vec![0; coordinates.len().div_ceil(2)], 0);
        for (both, &pair) in pairs.iter_mut().zip(whole) {
            let (rounded, square, _) = round_pair(pair, steps);
            (*both, norm) = (rounded, norm + square);
        }
        if let [last] = *odd {
            let (rounded, square, _) = round_pair([last, 0.0], steps);
            (pairs[whole.len()], norm) = (rounded, norm + square);
        }
        Self { pairs, norm }
    }
}

impl Sieve {
    /// With room for so many leaves.
    pub fn new(axes: usize, leaves: usize) -> Self {
        let strips = Vec::with_capacity(leaves * (axes.div_ceil(2) + 1));
        Self { axes, steps: steps(axes), slack: 0.0, strips }
    }

    /// All coordinates must be from 0 to 1.
    pub fn add_leaf(&mut self, leaf: &[Strip]) {
        let (first, steps, zeros) = (self.strips.len(), self.steps, Strip([[0.0; FAN]; PARTS]));
        let (mut norms, mut errors) = (PairStrip([[0; FAN]; PARTS]), [0.0; LEAF]);
        self.strips.push(norms);
        with_simd!(_ => for pair in leaf.chunks(2) {
            let (mut strip, highs) = (norms, pair.get(1).unwrap_or(&zeros).0.as_flattened());
            let lanes = strip.0.as_flattened_mut().iter_mut().zip(norms.0.as_flattened_mut()).zip(&mut errors);
            for (((both, norm), error), (&low, &high)) in lanes.zip(pair[0].0.as_flattened().iter().zip(highs)) {
                let (rounded, square, moved) = round_pair([low, high], steps);
                (*both, *norm, *error) = (rounded, *norm + square, *error + moved);
            }
            self.strips.push(strip);
        });
        self.strips[first] = norms;
        // Both ends of a length move, and a little is added for the arithmetic.
        let farthest = errors.into_iter().fold(0.0, f32::max).sqrt();
        self.slack = self.slack.max(2.0 * farthest + 0.02 * (self.axes as f32).sqrt());
    }

    /// Each query's squared distances to the leaf's points, in steps.
    #[inline(always)]
    pub fn distances<S: Simd>(&self, simd: S, leaf: usize, queries: [&Rounded; GROUP]) -> [[i32x16<S>; PARTS]; GROUP] {
        let pairs = self.axes.div_ceil(2);
        let (norms, strips) = (&self.strips[leaf * (pairs + 1)], &self.strips[leaf * (pairs + 1) + 1..][..pairs]);
        let (mut products, mut own) = ([[i32x16::splat(simd, 0); PARTS]; GROUP], [&[][..]; GROUP]);
        own.iter_mut().zip(queries).for_each(|(own, query)| *own = &query.pairs[..pairs]);
        if has_wide_registers(simd) {
            write_products::<S, PARTS>(simd, own, strips, 0, &mut products);
        } else {
            // Narrow registers hold the sums of one part.
            for part in 0..PARTS {
                write_products::<S, 1>(simd, own, strips, part, &mut products);
            }
        }
        for (products, query) in products.iter_mut().zip(queries) {
            for (product, norms) in products.iter_mut().zip(&norms.0) {
                *product = i32x16::load_array_ref(simd, norms) - *product - *product + query.norm;
            }
        }
        products
    }

    /// The greatest squared distance in steps whose [`Sieve::bounds`] can be within this limit.
    #[inline]
    pub fn limit(&self, limit: f32) -> i32 {
        let length = limit.sqrt() * self.steps + self.slack;
        (length * length * 1.0001) as i32
    }

    /// Lower bounds of the distances between the coordinates themselves.
    #[inline(always)]
    pub fn bounds<S: Simd>(&self, distances: i32x16<S>) -> f32x16<S> {
        let lengths = (distances.to_float::<f32x16<S>>().sqrt() - self.slack).max(0.0) * (1.0 / self.steps);
        lengths * lengths * 0.99999
    }

    /// Below this squared distance in steps, a bound may fall short by more than a few percent.
    #[inline]
    pub fn blur(&self) -> i32 {
        (50.0 * self.slack).powi(2) as i32
    }
}

/// Writes each query's dot products with the points of `N` parts from the `first`.
#[inline(always)]
fn write_products<S: Simd, const N: usize>(
    simd: S,
    queries: [&[i32]; GROUP],
    strips: &[PairStrip],
    first: usize,
    products: &mut [[i32x16<S>; PARTS]; GROUP],
) {
    let mut sums = [[i32x16::splat(simd, 0); N]; GROUP];
    for (at, strip) in strips.iter().enumerate() {
        for (sums, query) in sums.iter_mut().zip(queries) {
            let own: i16x32<S> = i32x16::splat(simd, query[at]).bitcast();
            for (sum, part) in sums.iter_mut().zip(&strip.0[first..]) {
                *sum += own.pairwise_dot_product(i32x16::load_array_ref(simd, part).bitcast::<i16x32<S>>());
            }
        }
    }
    for (products, sums) in products.iter_mut().zip(sums) {
        products[first..][..N].copy_from_slice(&sums);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::Random;
    use std::array::from_fn;

    #[test]
    fn bounds_hold_where_rounding_moves_points_apart() {
        let mut random = Random::new(1);
        for (axes, shift) in [(24, 0.0), (25, 0.49), (301, 0.2), (1500, 0.49)] {
            // Even points lie just above low steps, and odd ones just below high steps.
            let steps = steps(axes);
            let mut coordinate = |point: usize| match random.below(steps as usize / 100) as f32 {
                step if point.is_multiple_of(2) => (step + shift) / steps,
                step => 1.0 - (step + shift) / steps,
            };
            let points: Vec<Vec<f32>> = (0..LEAF).map(|point| (0..axes).map(|_| coordinate(point)).collect()).collect();
            let strip = |axis: usize| Strip(from_fn(|part| from_fn(|lane| points[part * FAN + lane][axis])));
            let mut sieve = Sieve::new(axes, 1);
            sieve.add_leaf(&(0..axes).map(strip).collect::<Vec<_>>());
            let query = Rounded::new(&points[0]);
            let bounds = with_simd!(simd => {
                sieve.distances(simd, 0, [&query; GROUP])[0].map(|part| sieve.bounds(part).to_array())
            });
            for (&bound, point) in bounds.as_flattened().iter().zip(&points) {
                let distance: f64 = point.iter().zip(&points[0]).map(|(a, b)| f64::from(a - b).powi(2)).sum();
                assert!(f64::from(bound) <= distance && f64::from(bound) > 0.99 * distance - 0.05, "{axes} axes");
            }
        }
    }
}
