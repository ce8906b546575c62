//! A density that is a sum of normal kernels, one at each training value.

use super::masses::Masses;
use crate::numeric::simd::{self, LANES};
use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask64x8};

/// Keeping masses pays with more pairs of a point and a centre than this for each grid step.
const VISITS_PER_STEP: f64 = 32.0;

pub struct Kernels {
    /// Ascending centres with their weights.
    kernels: Vec<(f64, f64)>,
    total: f64,
}

impl Kernels {
    pub fn with_capacity(count: usize) -> Self {
        Self { kernels: Vec::with_capacity(count), total: 0.0 }
    }

    /// Centres must come in ascending order.
    #[inline(always)]
    pub fn add(&mut self, centre: f64, weight: f64) {
        match self.kernels.last_mut() {
            Some(last) if last.0 == centre => last.1 += weight,
            _ => self.kernels.push((centre, weight)),
        }
        self.total += weight;
    }

    pub fn count(&self) -> usize {
        self.kernels.len()
    }

    fn range(&self) -> f64 {
        self.kernels.last().map_or(0.0, |last| last.0 - self.kernels[0].0)
    }

    pub fn deviation(&self) -> f64 {
        self.range() / self.total.sqrt()
    }

    /// The densities at ascending grid points, which fill whole vectors.
    #[inline(always)]
    pub fn at_each<S: Simd>(&self, simd: S, points: &[f64], step: f64, deviation: f64) -> Vec<f64> {
        let offsets_recur = (points.len() * self.count()) as f64 > VISITS_PER_STEP * self.range() / step;
        let (mut masses, mut among) = (Masses::new(step, deviation, offsets_recur), Vec::with_capacity(self.count()));
        let mut densities = vec![0.0; points.len()];
        for first in (0..points.len()).step_by(LANES) {
            let points = simd::load(simd, points, first);
            let own = match self.kernels.is_empty() {
                true => masses.of(points),
                false => self.sums(points, &mut masses, &mut among) / (self.total * step),
            };
            simd::store(own, &mut densities, first);
        }
        densities
    }

    /// Each sum sweeps up from its point and then down. Both sweeps need the masses of the kernels `among` the points.
    #[inline(always)]
    fn sums<S: Simd>(&self, points: f64x8<S>, masses: &mut Masses, among: &mut Vec<f64x8<S>>) -> f64x8<S> {
        let (simd, below) = (points.token(), |point: f64| self.kernels.partition_point(|kernel| kernel.0 < point));
        let (lowest, highest, zero) = (below(points[0]), below(points[LANES - 1]), f64x8::splat(simd, 0.0));
        let mut sweep = Sweep { total: self.total, sum: zero, visited: zero, is_open: mask64x8::splat(simd, true) };
        among.clear();
        for &(centre, weight) in &self.kernels[lowest..] {
            let mass = masses.of(f64x8::splat(simd, centre) - points);
            among.push(mass);
            if !sweep.add(mass, weight, !points.simd_gt(centre)) {
                break;
            }
        }
        among.truncate(highest - lowest);
        sweep.is_open = mask64x8::splat(simd, true);
        for &(centre, weight) in self.kernels[..highest].iter().rev() {
            let mass = match among.pop() {
                Some(mass) => mass,
                None => masses.of(f64x8::splat(simd, centre) - points),
            };
            if !sweep.add(mass, weight, points.simd_gt(centre)) {
                break;
            }
        }
        sweep.sum
    }
}

/// The sums of eight points.
struct Sweep<S: Simd> {
    total: f64,
    sum: f64x8<S>,
    /// The weight of the kernels in the sum.
    visited: f64x8<S>,
    is_open: mask64x8<S>,
}

impl<S: Simd> Sweep<S> {
    /// Weka ends a sweep once the remaining kernels could add under 1%. Returns whether any goes on.
    #[inline(always)]
    fn add(&mut self, mass: f64x8<S>, weight: f64, is_on_the_way: mask64x8<S>) -> bool {
        let counts = self.is_open & is_on_the_way;
        self.sum = counts.select(self.sum + mass * weight, self.sum);
        self.visited = counts.select(self.visited + weight, self.visited);
        let remaining = f64x8::splat(mass.token(), self.total) - self.visited;
        self.is_open &= !(counts & (mass * remaining).simd_lt(self.sum * 0.01));
        self.is_open.any_true()
    }
}

#[cfg(test)]
mod tests {
    use super::super::masses::mass;
    use super::*;
    use crate::numeric::Random;
    use crate::numeric::simd::with_simd;

    /// One point's sweeps, one kernel at a time.
    fn plain_density(kernels: &[(f64, f64)], point: f64, step: f64, deviation: f64) -> f64 {
        let mass_at =
            |offset| with_simd!(simd => mass(f64x8::splat(simd, offset), step, f64x8::splat(simd, deviation))[0]);
        let (below, above) = kernels.split_at(kernels.partition_point(|kernel| kernel.0 < point));
        let (total, mut sum, mut visited) = (kernels.iter().map(|kernel| kernel.1).sum::<f64>(), 0.0, 0.0);
        for sweep in [above.to_vec(), below.iter().rev().copied().collect()] {
            for (centre, weight) in sweep {
                let mass = mass_at(centre - point);
                (sum, visited) = (sum + mass * weight, visited + weight);
                if mass * (total - visited) < sum * 0.01 {
                    break;
                }
            }
        }
        if kernels.is_empty() { mass_at(point) } else { sum / (total * step) }
    }

    #[test]
    fn densities_have_the_bits_of_plain_sweeps() {
        let mut random = Random::new(1);
        for round in 0..60 {
            let (step, origin) = (random.double(), [-30.0, 1e5, -1e13][round % 3]);
            let (spread, point_count) = (1 + random.below(200), LANES * (1 + random.below(12)));
            let mut ascending = |count: usize, spread: usize| {
                let mut steps: Vec<usize> = (0..count).map(|_| random.below(spread)).collect();
                steps.sort_unstable();
                steps.into_iter().map(|steps| (origin + steps as f64 - (spread / 2) as f64) * step).collect::<Vec<_>>()
            };
            let (mut centres, points) = (ascending(2 * round, spread), ascending(point_count, 2 * spread));
            centres.dedup();
            let weighted: Vec<_> =
                centres.into_iter().map(|centre| (centre, 1e-3 + 9.0 * random.double().powi(4))).collect();
            let mut kernels = Kernels::with_capacity(0);
            weighted.iter().for_each(|&(centre, weight)| kernels.add(centre, weight));
            let deviation = kernels.deviation().max(step / 6.0);
            let expected: Vec<f64> =
                points.iter().map(|&point| plain_density(&weighted, point, step, deviation)).collect();
            assert_eq!(with_simd!(simd => kernels.at_each(simd, &points, step, deviation)), expected, "round {round}");
        }
    }
}
