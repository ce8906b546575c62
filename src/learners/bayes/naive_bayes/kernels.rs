//! A density that is a sum of normal kernels, one at each training value.

use crate::numeric::normal;
use crate::numeric::simd::{LANES, with_simd};
use fearless_simd::prelude::*;
use fearless_simd::{f64x4, f64x8};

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
        let (mut masses, mut densities) = (Masses::new(&self.centres, step, deviation), vec![0.0; points.len()]);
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
        for (mut at, direction) in [(middle, 1), (middle.wrapping_sub(1), -1)] {
            'sweep: while at < self.count() {
                let first = if direction > 0 { at } else { at.saturating_sub(LANES - 1) };
                let mut known = masses.get(simd, at, point);
                if known.is_none() {
                    known = Some(masses.find(simd, first, point)[at - first]);
                }
                while let Some(mass) = known {
                    (sum, visited) = (sum + mass * self.weights[at], visited + self.weights[at]);
                    if mass * (self.total - visited) < sum * 0.01 {
                        break 'sweep;
                    }
                    at = at.wrapping_add_signed(direction);
                    known = masses.get(simd, at, point);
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

/// The masses of recent offsets, by their steps. Between nearby values, rounding gives those only a few forms.
struct Masses {
    step: f64,
    deviation: f64,
    centres: Vec<OnGrid>,
    recent: Vec<Recent>,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Recent {
    offsets: [f64; 4],
    masses: [f64; 4],
}

impl Masses {
    fn new(centres: &[f64], step: f64, deviation: f64) -> Self {
        let reach = ((8.0 * deviation / step) as usize).clamp(16, 1 << 14).next_power_of_two();
        let centres = centres.iter().map(|&centre| OnGrid::new(centre, step)).collect();
        Self { step, deviation, centres, recent: vec![Recent { offsets: [f64::NAN; 4], masses: [0.0; 4] }; reach] }
    }

    #[inline(always)]
    fn slot(&self, centre: OnGrid, point: OnGrid) -> usize {
        centre.steps.wrapping_sub(point.steps) & (self.recent.len() - 1)
    }

    #[inline(always)]
    fn get<S: Simd>(&self, simd: S, at: usize, point: OnGrid) -> Option<f64> {
        let centre = *self.centres.get(at)?;
        let Recent { offsets, masses } = &self.recent[self.slot(centre, point)];
        let matches = f64x4::load_array_ref(simd, offsets).simd_eq(centre.value - point.value).to_bitmask();
        masses.get(matches.trailing_zeros() as usize).copied()
    }

    /// Works out and keeps the masses of a few centres, from `first` on.
    #[inline(always)]
    fn find<S: Simd>(&mut self, simd: S, first: usize, point: OnGrid) -> [f64; LANES] {
        let last = self.centres.len() - 1;
        let offsets = f64x8::from_fn(simd, |lane| self.centres[last.min(first + lane)].value - point.value);
        let masses = mass(offsets, self.step, self.deviation).to_array();
        for ((at, offset), mass) in (first..=last).zip(offsets.to_array()).zip(masses) {
            if self.get(simd, at, point).is_none() {
                let slot = self.slot(self.centres[at], point);
                let Recent { offsets: [a, b, c, _], masses: [x, y, z, _] } = self.recent[slot];
                self.recent[slot] = Recent { offsets: [offset, a, b, c], masses: [mass, x, y, z] };
            }
        }
        masses
    }
}
