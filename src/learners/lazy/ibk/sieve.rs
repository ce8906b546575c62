//! A quicker test of a leaf, for data with so many attributes that boxes rule out little.
//!
//! Coordinates are rounded to 16-bit steps. A squared distance is then two norms less twice a dot product, exactly, and
//! one instruction gives 32 of the product's terms. The axes are taken in blocks, so that steps can be fine however many
//! there are.

use super::index::{FAN, LEAF, PARTS, Strip};
use crate::numeric::simd::{has_wide_registers, with_simd};
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i16x32, i32x16};

/// How many queries are tested at once.
pub const GROUP: usize = 4;
const BLOCK: usize = 256;
/// A block is written as its squared norm, and then a number for each pair of axes.
const BLOCK_LENGTH: usize = 1 + BLOCK / 2;

pub struct Sieve {
    axes: usize,
    length: usize,
    steps: f32,
    /// How many steps rounding can add to the length between two points. Queries are points too.
    slack: f32,
    /// For each part of each leaf, its points' blocks.
    strips: Vec<PairStrip>,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct PairStrip([i32; FAN]);

/// A query's blocks.
#[derive(Default)]
pub struct Rounded(Vec<i32>);

/// The steps from 0 to 1: as many as keep any squared distance in a block within 31 bits.
fn steps(axes: usize) -> f32 {
    (f64::from(i32::MAX) / axes.clamp(3, BLOCK) as f64).sqrt().floor() as f32
}

/// That of all a point's blocks.
fn length(axes: usize) -> usize {
    axes.div_ceil(BLOCK) + axes.div_ceil(2)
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
        let (steps, mut blocks) = (steps(coordinates.len()), vec![0; length(coordinates.len())]);
        for (block, coordinates) in blocks.chunks_mut(BLOCK_LENGTH).zip(coordinates.chunks(BLOCK)) {
            let ((whole, odd), mut norm) = (coordinates.as_chunks(), 0);
            for (both, &pair) in block[1..].iter_mut().zip(whole) {
                let (rounded, square, _) = round_pair(pair, steps);
                (*both, norm) = (rounded, norm + square);
            }
            if let [last] = *odd {
                let (rounded, square, _) = round_pair([last, 0.0], steps);
                (block[1 + whole.len()], norm) = (rounded, norm + square);
            }
            block[0] = norm;
        }
        Self(blocks)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Sieve {
    /// With room for so many leaves.
    pub fn new(axes: usize, leaves: usize) -> Self {
        let length = length(axes);
        Self { axes, length, steps: steps(axes), slack: 0.0, strips: Vec::with_capacity(leaves * PARTS * length) }
    }

    /// All coordinates must be from 0 to 1.
    pub fn add_leaf(&mut self, leaf: &[Strip]) {
        let mut errors = [[0.0; FAN]; PARTS];
        with_simd!(_ => for (part, errors) in errors.iter_mut().enumerate() {
            for block in leaf.chunks(BLOCK) {
                let (first, mut norms) = (self.strips.len(), PairStrip([0; FAN]));
                self.strips.push(norms);
                for pair in block.chunks(2) {
                    let (mut strip, highs) = (norms, pair.get(1).map_or(&[0.0; FAN], |strip| &strip.0[part]));
                    for lane in 0..FAN {
                        let (rounded, square, moved) = round_pair([pair[0].0[part][lane], highs[lane]], self.steps);
                        (strip.0[lane], norms.0[lane], errors[lane]) = (rounded, norms.0[lane] + square, errors[lane] + moved);
                    }
                    self.strips.push(strip);
                }
                self.strips[first] = norms;
            }
        });
        // Both ends of a length move. A little is added for the arithmetic in each axis, and in the sum of the blocks.
        let (farthest, axes) = (errors.into_iter().flatten().fold(0.0, f32::max).sqrt(), self.axes as f32);
        self.slack = self.slack.max(2.0 * farthest + (0.02 + 1e-6 * axes) * axes.sqrt());
    }

    /// Writes each query's squared distances to the leaf's points, in steps.
    #[inline(always)]
    pub fn measure<S: Simd>(&self, simd: S, queries: [&Rounded; GROUP], leaf: usize, distances: &mut [Strip; GROUP]) {
        let queries = queries.map(|query| &query.0[..]);
        let mut start = 0;
        while start < self.length {
            self.add_block(simd, (queries, |&own, _| own), leaf, start, distances);
            start += BLOCK_LENGTH;
        }
    }

    /// The same for all points of one leaf.
    #[inline(never)]
    pub fn between(&self, own: usize, leaf: usize) -> Vec<Strip> {
        let mut distances = vec![Strip::default(); LEAF];
        with_simd!(simd => for start in (0..self.length).step_by(BLOCK_LENGTH) {
            for (group, distances) in distances.as_chunks_mut().0.iter_mut().enumerate() {
                let (part, first) = (self.part(own, group * GROUP / FAN), group * GROUP % FAN);
                self.add_block(simd, ([part; GROUP], |own, member| own.0[first + member]), leaf, start, distances);
            }
        });
        distances
    }

    #[inline(always)]
    fn part(&self, leaf: usize, part: usize) -> &[PairStrip] {
        &self.strips[(leaf * PARTS + part) * self.length..][..self.length]
    }

    /// `queries` are the members' blocks, and the way to read a member's number from an item of them.
    #[inline(always)]
    fn add_block<S: Simd, T>(
        &self,
        simd: S,
        queries: ([&[T]; GROUP], impl Fn(&T, usize) -> i32 + Copy),
        leaf: usize,
        start: usize,
        distances: &mut [Strip; GROUP],
    ) {
        if has_wide_registers(simd) {
            self.add_parts::<S, T, PARTS>(simd, queries, (leaf, 0), start, distances);
        } else {
            // Narrow registers hold the sums of one part.
            for part in 0..PARTS {
                self.add_parts::<S, T, 1>(simd, queries, (leaf, part), start, distances);
            }
        }
    }

    /// For `N` parts from the `first`.
    #[inline(always)]
    fn add_parts<S: Simd, T, const N: usize>(
        &self,
        simd: S,
        (queries, read): ([&[T]; GROUP], impl Fn(&T, usize) -> i32),
        (leaf, first): (usize, usize),
        start: usize,
        distances: &mut [Strip; GROUP],
    ) {
        let size = BLOCK_LENGTH.min(self.length - start);
        let (mut own, mut parts): ([&[T]; GROUP], [&[PairStrip]; N]) = ([&[]; GROUP], [&[]; N]);
        own.iter_mut().zip(queries).for_each(|(own, query)| *own = &query[start..][..size]);
        for (at, part) in parts.iter_mut().enumerate() {
            *part = &self.part(leaf, first + at)[start..][..size];
        }
        let mut products = [[i32x16::splat(simd, 0); N]; GROUP];
        for at in 1..size {
            for (member, products) in products.iter_mut().enumerate() {
                let own: i16x32<S> = i32x16::splat(simd, read(&own[member][at], member)).bitcast();
                for (product, part) in products.iter_mut().zip(parts) {
                    let others: i16x32<S> = i32x16::load_array_ref(simd, &part[at].0).bitcast();
                    *product += own.pairwise_dot_product(others);
                }
            }
        }
        for (member, (distances, products)) in distances.iter_mut().zip(products).enumerate() {
            for ((distances, product), part) in distances.0[first..][..N].iter_mut().zip(products).zip(parts) {
                let norms = i32x16::load_array_ref(simd, &part[0].0) + read(&own[member][0], member);
                let own: f32x16<S> = (norms - product - product).to_float();
                (if start == 0 { own } else { own + f32x16::load_array_ref(simd, distances) }).store_array(distances);
            }
        }
    }

    /// The greatest squared distance in steps whose [`Sieve::bounds`] can be within this limit.
    #[inline]
    pub fn limit(&self, limit: f32) -> f32 {
        let length = limit.sqrt() * self.steps + self.slack;
        length * length * 1.0001
    }

    /// Lower bounds of the distances between the coordinates themselves.
    #[inline(always)]
    pub fn bounds<S: Simd>(&self, distances: f32x16<S>) -> f32x16<S> {
        let lengths = (distances.sqrt() - self.slack).max(0.0) * (1.0 / self.steps);
        lengths * lengths * 0.99999
    }

    /// Below this squared distance in steps, a bound may fall short by more than a few percent.
    #[inline]
    pub fn blur(&self) -> f32 {
        (50.0 * self.slack).powi(2)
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
        for (axes, shift) in [(24, 0.0), (25, 0.49), (301, 0.2), (1500, 0.49), (20_001, 0.49)] {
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
                let mut distances = [Strip::default(); GROUP];
                sieve.measure(simd, [&query; GROUP], 0, &mut distances);
                distances[0].0.map(|part| sieve.bounds(f32x16::load_array(simd, part)).to_array())
            });
            for (&bound, point) in bounds.as_flattened().iter().zip(&points) {
                let distance: f64 = point.iter().zip(&points[0]).map(|(a, b)| f64::from(a - b).powi(2)).sum();
                assert!(f64::from(bound) <= distance, "{axes} axes");
                // Rounding can take a step from each axis, and the slack takes another.
                let shortfall = 0.9999 * distance.sqrt() as f32 - bound.sqrt();
                assert!(shortfall < 2.1 * (axes as f32).sqrt() / steps, "{axes} axes");
            }
        }
    }
}
