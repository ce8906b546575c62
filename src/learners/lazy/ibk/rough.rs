//! Scaled, squared distances between complete rows of numbers, with no division and in any order. They mostly show which
//! points are nearest, and in what order, without Weka's sums.

use super::ranges::Ranges;
use crate::numeric::simd::{self, LANES, load, load_or, with_simd};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use std::sync::atomic::{AtomicIsize, Ordering};

/// In terms of Weka's sum: the start of a rough distance, and sorting a candidate and offering it again.
const START_COST: usize = 12;
const CANDIDATE_COST: usize = 32;

/// How many terms of Weka's sums rough distances have saved. They lose where most points that are measured tie, or are
/// neighbours.
pub struct Savings(AtomicIsize);

impl Savings {
    /// It starts with a loan, so that a few unlucky queries do not decide.
    pub fn new(width: usize) -> Self {
        Self(AtomicIsize::new(64 * width as isize))
    }

    #[inline]
    pub fn remain(&self) -> bool {
        self.0.load(Ordering::Relaxed) >= 0
    }

    /// For a query that measured some points roughly, kept some of those, and needed Weka's sums for some of these.
    #[inline]
    pub fn add(&self, width: usize, [measured, kept, exact]: [usize; 3]) {
        let cost = measured * START_COST + 2 * exact * width + kept * CANDIDATE_COST;
        self.0.fetch_add((measured * width) as isize - cost as isize, Ordering::Relaxed);
    }
}

/// One query's ranges.
#[derive(Default)]
pub struct Ruler {
    /// What differences are multiplied by. Where a range is empty or extreme, that is no finite number.
    scales: Vec<f64>,
}

impl Ruler {
    pub fn set(&mut self, ranges: &Ranges) {
        self.scales.resize(ranges.lows.len(), 0.0);
        with_simd!(_ => for ((scale, low), high) in self.scales.iter_mut().zip(&ranges.lows).zip(&ranges.highs) {
            let inverse = if (high - low).abs() < 1e300 { 1.0 / (high - low) } else { f64::NAN };
            *scale = if low == high { 0.0 } else { inverse };
        });
    }

    /// None if a value is missing or a scale is not finite.
    #[inline(never)]
    pub fn between(&self, a: &[f64], b: &[f64]) -> Option<f64> {
        let (whole, scales) = (self.scales.len() / LANES * LANES, &self.scales[..]);
        let sum = with_simd!(simd => {
            let zero = f64x8::splat(simd, 0.0);
            let last = (load_or(zero, a, whole) - load_or(zero, b, whole)) * load_or(zero, scales, whole);
            let mut sums = last * last;
            let [a, b, scales] = [a, b, scales].map(|values| values.as_chunks::<LANES>().0);
            for ((a, b), scales) in a.iter().zip(b).zip(scales) {
                let differences = (load(simd, a, 0) - load(simd, b, 0)) * load(simd, scales, 0);
                sums += differences * differences;
            }
            simd::sum(sums)
        });
        sum.is_finite().then_some(sum)
    }

    /// Any greater distance is clearly greater, whether each is rough or Weka's. The two differ by up to 8ε in each
    /// term, and by ε of the sum in each step.
    #[inline]
    pub fn blurred(&self, distance: f64) -> f64 {
        distance + 32.0 * f64::EPSILON * self.scales.len() as f64 * (1.0 + distance)
    }
}

#[cfg(test)]
mod tests {
    use super::super::distance::Distance;
    use super::*;
    use crate::numeric::Random;
    use crate::options::Registry;

    #[test]
    fn wekas_sum_is_within_half_the_blur() {
        let distance = Registry::default().with(&[&super::super::DISTANCES[0]]).parse::<Distance>("EuclideanDistance");
        let (distance, mut random, mut measured) = (distance.unwrap(), Random::new(1), 0);
        for case in 0..3000 {
            let (width, size) = (1 + random.below(300), [1.0, 1e-300, 1e299, 3e-310, 1.7e308][case % 5]);
            let (origin, nearness) = ([-0.5, 1e-9, 1e7][case % 3], [1.0, 1e-8, 1e-15, 0.0][case % 4]);
            let mut draw = |_| {
                let (a, step) = (random.double(), (random.double() - 0.5) * nearness);
                [0.0, 1.0, a, (a + step).clamp(0.0, 1.0)].map(|place| ((origin + place) * size).min(f64::MAX))
            };
            let attributes: Vec<[f64; 4]> = (0..width).map(&mut draw).collect();
            let [lows, highs, a, b] = [0, 1, 2, 3].map(|at| attributes.iter().map(|own| own[at]).collect::<Vec<_>>());
            let (ranges, mut ruler) = (Ranges { lows, highs, is_nominal: vec![false; width] }, Ruler::default());
            ruler.set(&ranges);
            if let Some(rough) = ruler.between(&a, &b) {
                let exact = distance.between(&a, &b, &ranges, &mut vec![0.0; width]);
                assert!(
                    2.0 * (rough - exact).abs() < ruler.blurred(rough.min(exact)) - rough.min(exact),
                    "case {case}"
                );
                measured += 1;
            }
        }
        assert!(measured > 1500);
    }
}
