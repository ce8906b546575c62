//! A density that is a sum of normal kernels, one at each training value.

use crate::numeric::normal;
use crate::numeric::simd::{self, LANES};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;

/// The normal mass of a grid step around each offset. Far above the mean both terms round to 1, and far below they do
/// not; Weka's predictions depend on that.
#[inline(always)]
pub fn mass<S: Simd>(offsets: f64x8<S>, step: f64, deviation: f64) -> f64x8<S> {
    normal::cdf((offsets + step / 2.0) / deviation) - normal::cdf((offsets - step / 2.0) / deviation)
}

#[derive(Default)]
pub struct Kernels {
    /// In ascending order.
    centres: Vec<f64>,
    weights: Vec<f64>,
    total: f64,
}

impl Kernels {
    /// From ascending values with their weights.
    pub fn new(points: impl Iterator<Item = (f64, f64)>) -> Self {
        let mut kernels = Self::default();
        for (centre, weight) in points {
            match kernels.weights.last_mut() {
                Some(last) if kernels.centres.last() == Some(&centre) => *last += weight,
                _ => {
                    kernels.centres.push(centre);
                    kernels.weights.push(weight);
                }
            }
            kernels.total += weight;
        }
        kernels
    }

    pub fn count(&self) -> usize {
        self.centres.len()
    }

    pub fn deviation(&self) -> f64 {
        self.centres.last().map_or(0.0, |last| last - self.centres[0]) / self.total.sqrt()
    }

    /// Sweeps up from the point and then down. Weka ends each sweep once the remaining kernels could add under 1%.
    #[inline(always)]
    pub fn at<S: Simd>(&self, simd: S, point: f64, step: f64, deviation: f64) -> f64 {
        let own = f64x8::splat(simd, point);
        if self.centres.is_empty() {
            return mass(own, step, deviation)[0];
        }
        let (middle, mut sum, mut visited) = (self.centres.partition_point(|&centre| centre < point), 0.0, 0.0);
        for (is_upward, mut rest) in [(true, middle..self.count()), (false, 0..middle)] {
            'sweep: while !rest.is_empty() {
                let count = rest.len().min(LANES);
                let first = if is_upward { rest.start } else { rest.end - count };
                let masses = mass(simd::load_or(own, &self.centres, first) - point, step, deviation).to_array();
                for turn in 0..count {
                    let lane = if is_upward { turn } else { count - 1 - turn };
                    let (mass, weight) = (masses[lane], self.weights[first + lane]);
                    (sum, visited) = (sum + mass * weight, visited + weight);
                    if mass * (self.total - visited) < sum * 0.01 {
                        break 'sweep;
                    }
                }
                rest = if is_upward { first + count..rest.end } else { rest.start..first };
            }
        }
        sum / (self.total * step)
    }
}
