//! Tighter bounds for a query whose ranges are narrower than the index's, as those of a bag are.

use super::index::{Index, STRIDE};
use super::ranges::Ranges;
use crate::data::Groups;
use crate::numeric::simd::{self, LANES, load_or, with_simd};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;

/// With fewer axes, or distances that are longer by less, few points pass a bound in vain.
const FEWEST_AXES: usize = 2 * STRIDE;
const LEAST_GROWTH: f64 = 1.04;
const GREATEST_FACTOR: f64 = 1e3;
/// The part by which factors are lowered, so that a small `start` can make up for magnified rounding.
const SPARED: f64 = 5e-4;

pub struct Stretch {
    /// By axis, what a difference of coordinates is multiplied by.
    pub factors: Vec<f32>,
    /// What the sum starts from. It is below 0.
    pub start: f32,
    /// About how many times a distance is its plain bound.
    pub growth: f32,
}

impl Stretch {
    /// `positions` has each point's training rows. Four fifths of the points have nearly the ranges of all.
    pub fn may_pay(index: &Index, positions: &Groups) -> bool {
        let trained = || positions.starts().windows(2).filter(|ends| ends[0] < ends[1]).count();
        index.is_scaled && !index.is_exact && index.axes.len() >= FEWEST_AXES && 5 * trained() < 4 * index.points.len()
    }

    /// `widest` are the ranges of the index, and `own` those of the query.
    pub fn new(index: &Index, widest: &Ranges, own: &Ranges) -> Option<Self> {
        let width = own.lows.len();
        let mut factors = vec![0.0; width.next_multiple_of(LANES)];
        let mean = with_simd!(simd => {
            let (zero, one) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 1.0));
            let mut sums = zero;
            for at in (0..width).step_by(LANES) {
                let span = load_or(zero, &own.highs, at) - load_or(zero, &own.lows, at);
                let ratio = (load_or(zero, &widest.highs, at) - load_or(zero, &widest.lows, at)) / span;
                let own = ratio.simd_gt(one).select(ratio.min(GREATEST_FACTOR), one);
                simd::store(own, &mut factors, at);
                sums += own.min(2.0);
            }
            simd::sum(sums) / factors.len() as f64
        });
        (index.power(mean) >= LEAST_GROWTH).then(|| {
            let factors: Vec<f64> = index.axes.iter().map(|axis| factors[axis.attribute]).collect();
            // A difference is off by up to e = 2^-24 of its factor, and (d - e)² ≥ (1 - t) d² - e² / t for any t.
            let errors: f64 = factors.iter().map(|factor| index.power(1.2e-7 * factor)).sum();
            Self {
                start: -(if index.is_squared { errors / SPARED } else { errors }) as f32,
                factors: factors.iter().map(|factor| (factor * (1.0 - SPARED)) as f32).collect(),
                growth: index.power(mean) as f32,
            }
        })
    }
}
