//! A density that is a sum of normal kernels, one at each training value.

use crate::numeric::normal;
use crate::numeric::simd::{LANES, with_simd};
use fearless_simd::prelude::*;
use fearless_simd::{f64x8, u64x4};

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

    /// The density at each of some grid points.
    pub fn at_each(&self, points: &[f64], step: f64, deviation: f64) -> Vec<f64> {
        let (mut masses, mut densities) =
            (Masses::new(&self.centres, points.len(), step, deviation), vec![0.0; points.len()]);
        let mut ascending: Vec<usize> = (0..points.len()).collect();
        ascending.sort_unstable_by(|&a, &b| points[a].total_cmp(&points[b]));
        with_simd!(simd => for at in ascending {
            densities[at] = match self.centres.is_empty() {
                true => mass(f64x8::splat(simd, points[at]), step, deviation)[0],
                false => self.at(simd, points[at], &mut masses),
            };
        });
        densities
    }

    /// Sweeps up from the point and then down. Weka ends each sweep once the remaining kernels could add under 1%.
    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, point: f64, masses: &mut Masses) -> f64 {
        let (middle, mut sum, mut visited) = (self.centres.partition_point(|&centre| centre < point), 0.0, 0.0);
        let point = OnGrid::new(point, masses.step);
        let mut add_is_last = |mass: f64, weight: f64| {
            (sum, visited) = (sum + mass * weight, visited + weight);
            mass * (self.total - visited) < sum * 0.01
        };
        for (mut at, direction) in [(middle, 1), (middle.wrapping_sub(1), -1)] {
            'sweep: while at < self.count() {
                while let Some(mass) = masses.get(simd, at, point) {
                    if add_is_last(mass, self.weights[at]) {
                        break 'sweep;
                    }
                    at = at.wrapping_add_signed(direction);
                }
                if at >= self.count() {
                    break;
                }
                for mass in masses.find(simd, at, direction, point) {
                    if self.weights.get(at).is_none_or(|&weight| add_is_last(mass, weight)) {
                        break 'sweep;
                    }
                    at = at.wrapping_add_signed(direction);
                }
            }
        }
        sum / (self.total * masses.step)
    }
}

#[derive(Clone, Copy)]
struct OnGrid {
    value: f64,
    steps: usize,
}

impl OnGrid {
    #[inline(always)]
    fn new(value: f64, step: f64) -> Self {
        Self { value, steps: (value / step).round_ties_even() as isize as usize }
    }
}

/// Keeping masses pays with more pairs of a point and a centre than this for each grid step.
const VISITS_PER_STEP: f64 = 32.0;

/// The masses of recent offsets, by their steps. Between nearby values, rounding gives those only a few forms.
struct Masses {
    step: f64,
    deviation: f64,
    centres: Vec<OnGrid>,
    /// Empty if offsets will seldom come again.
    recent: Vec<Recent>,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Recent {
    /// As bits.
    offsets: [u64; 4],
    masses: [f64; 4],
}

impl Masses {
    fn new(centres: &[f64], points: usize, step: f64, deviation: f64) -> Self {
        let reach = ((8.0 * deviation / step) as usize).clamp(16, 1 << 14).next_power_of_two();
        let steps = centres.last().map_or(0.0, |last| (last - centres[0]) / step);
        let reach = if (points * centres.len()) as f64 > VISITS_PER_STEP * steps { reach } else { 0 };
        let centres = centres.iter().map(|&centre| OnGrid::new(centre, step)).collect();
        Self { step, deviation, centres, recent: vec![Recent { offsets: [u64::MAX; 4], masses: [f64::NAN; 4] }; reach] }
    }

    #[inline(always)]
    fn slot(&self, centre: OnGrid, point: OnGrid) -> usize {
        centre.steps.wrapping_sub(point.steps) & self.recent.len().wrapping_sub(1)
    }

    #[inline(always)]
    fn get<S: Simd>(&self, simd: S, at: usize, point: OnGrid) -> Option<f64> {
        let centre = *self.centres.get(at)?;
        let Recent { offsets, masses } = self.recent.get(self.slot(centre, point))?;
        let matches = u64x4::load_array_ref(simd, offsets).simd_eq((centre.value - point.value).to_bits()).to_bitmask();
        masses.get(matches.trailing_zeros() as usize).copied()
    }

    /// The masses of eight centres from one on.
    #[inline(always)]
    fn find<S: Simd>(&mut self, simd: S, at: usize, direction: isize, point: OnGrid) -> [f64; LANES] {
        let ahead = |lane: usize| at.saturating_add_signed(direction * lane as isize);
        let places: [usize; LANES] = std::array::from_fn(|lane| ahead(lane).min(self.centres.len() - 1));
        let offsets = places.map(|at| self.centres[at].value - point.value);
        let masses = mass(f64x8::load_array(simd, offsets), self.step, self.deviation).to_array();
        for ((at, offset), mass) in places.into_iter().zip(offsets).zip(masses).take(self.recent.len()) {
            if self.get(simd, at, point).is_none() {
                let slot = self.slot(self.centres[at], point);
                let Recent { offsets: [a, b, c, _], masses: [x, y, z, _] } = self.recent[slot];
                self.recent[slot] = Recent { offsets: [offset.to_bits(), a, b, c], masses: [mass, x, y, z] };
            }
        }
        masses
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::Random;

    #[test]
    fn a_density_has_the_same_bits_alone_as_among_other_points() {
        let mut random = Random::new(1);
        for round in 0..20 {
            let (step, origin) = (random.double(), [-300.0, 1e5][round % 2]);
            let mut draw = |_| (origin + random.below(600) as f64) * step;
            let [mut centres, points] = [300, 200].map(|count| (0..count).map(&mut draw).collect::<Vec<f64>>());
            centres.sort_by(f64::total_cmp);
            let kernels = Kernels::new(centres.into_iter().map(|centre| (centre, 1.0)));
            let at_each = |points: &[f64]| kernels.at_each(points, step, kernels.deviation());
            assert_eq!(at_each(&points), points.chunks(1).flat_map(at_each).collect::<Vec<_>>(), "round {round}");
        }
    }
}
