//! One numeric attribute's density in each class. Weka rounds values to a grid and integrates over a grid step.

use super::band::Band;
use super::kernels::Kernels;
use super::masses::mass;
use crate::data::{Column, View};
use crate::numeric::simd::{self, LANES};
use crate::numeric::{self, bits, sort, text};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use std::ops::{Add, Mul};

/// Weka disregards a deviation that is not above this.
const LEAST_DEVIATION: f64 = 1e-10;
/// With fewer, sorting the points takes longer than it saves.
const MANY_CLASSES: usize = 6;

pub struct Densities {
    step: f64,
    /// By class.
    deviations: Vec<f64>,
    shapes: Shapes,
}

enum Shapes {
    Normal { means: Vec<f64> },
    Kernels(Vec<Kernels>),
}

#[inline(always)]
fn on_grid(value: f64, step: f64) -> f64 {
    (value / step).round_ties_even() * step
}

#[inline(always)]
fn add_point<T: Copy + Add<Output = T> + Mul<Output = T>>(
    [weight, sum, squares]: [T; 3],
    (value, by): (T, T),
) -> [T; 3] {
    [weight + by, sum + value * by, squares + value * value * by]
}

/// The training positions in the order in which Weka sums them: sorted by each numeric attribute in turn.
struct SortedInTurn(Vec<u32>);

impl SortedInTurn {
    fn new(data: &View) -> Self {
        let mut positions = data.positions();
        for column in data.columns().iter().filter(|column| column.is_numeric()) {
            sort::unstable_by_code(&mut positions, |at| column.codes().of_row[data.ids()[at as usize] as usize]);
        }
        Self(positions)
    }
}

/// Fits one attribute after another on the same rows.
pub struct Estimator<'a> {
    data: &'a View,
    has_kernels: bool,
    bands: Vec<Band>,
    /// Scratch space: each code's grid point, and a band's weights.
    points: Vec<f64>,
    weights: Vec<f64>,
}

impl<'a> Estimator<'a> {
    pub fn new(data: &'a View, has_kernels: bool) -> Self {
        Self { data, has_kernels, bands: Band::all_of(data), points: Vec::new(), weights: Vec::new() }
    }

    pub fn fit(&mut self, column: &Column) -> Densities {
        simd::with_simd!(simd => self.fit_with(simd, column))
    }

    #[inline(always)]
    fn fit_with<S: Simd>(&mut self, simd: S, column: &Column) -> Densities {
        let (codes, width) = (column.codes(), self.data.class_count());
        let mut occurring = Band::codes_in(&self.bands, codes);
        let step = mean_gap(&codes.numbers, &occurring).unwrap_or(0.01);
        let step = if self.has_kernels { step.max(1e-6) } else { step };
        self.points.clone_from(&codes.numbers);
        self.points.iter_mut().for_each(|point| *point = on_grid(*point, step));
        let mut deviations = Vec::with_capacity(width);
        let mut shapes = match self.has_kernels {
            true => Shapes::Kernels(Vec::with_capacity(width)),
            false => Shapes::Normal { means: Vec::with_capacity(width) },
        };
        for band in &self.bands {
            if self.bands.len() > 1 {
                occurring = Band::codes_in(std::slice::from_ref(band), codes);
            }
            band.count(codes, &mut self.weights);
            let counts =
                Counts { codes: &occurring, points: &self.points, weights: &self.weights, classes: band.classes };
            match &mut shapes {
                Shapes::Kernels(all) => {
                    let kernels = counts.kernels(simd, band.row_count());
                    deviations.extend(kernels.iter().map(Kernels::deviation));
                    all.extend(kernels);
                }
                Shapes::Normal { means } => {
                    for (lane, &sums) in counts.sums(simd)[..band.classes].iter().enumerate() {
                        let mut normal = Normal::of_sums(sums);
                        if normal.depends_on_order(counts.points_of(lane), step) {
                            normal = self.in_wekas_order(column, means.len(), step);
                        }
                        means.push(normal.mean);
                        deviations.push(normal.deviation);
                    }
                }
            }
        }
        deviations.iter_mut().for_each(|deviation| *deviation = deviation.max(step / 6.0));
        Densities { step, deviations, shapes }
    }

    /// Weka updates the deviation row by row, and keeps the last one that was not negligible.
    fn in_wekas_order(&self, column: &Column, class: usize, step: f64) -> Normal {
        let (data, mut sums, mut deviation) = (self.data, [0.0; 3], 0.0);
        for &at in &data.rows().memo().get(|| SortedInTurn::new(data)).0 {
            let (row, weight) = (data.ids()[at as usize], data.weights()[at as usize]);
            let point = on_grid(column.value(row), step);
            if data.class().code(row) == Some(class) && !point.is_nan() && weight > 0.0 {
                sums = add_point(sums, (point, weight));
                deviation = Some(Normal::of_sums(sums).deviation).filter(|&new| new > 0.0).unwrap_or(deviation);
            }
        }
        Normal { deviation, ..Normal::of_sums(sums) }
    }
}

/// The gaps are summed one by one: the last bit of the step decides values half-way between grid points.
#[inline(always)]
fn mean_gap(numbers: &[f64], occurring: &[u32]) -> Option<f64> {
    let gap = |pair: &[u32]| numbers[pair[1] as usize] - numbers[pair[0] as usize];
    (occurring.len() > 1)
        .then(|| occurring.windows(2).fold(0.0, |sum, pair| sum + gap(pair)) / (occurring.len() - 1) as f64)
}

/// A band's weights at the codes that it has.
struct Counts<'a> {
    codes: &'a [u32],
    points: &'a [f64],
    weights: &'a [f64],
    classes: usize,
}

impl Counts<'_> {
    /// [`add_point`] over all points, with the classes in the first lanes.
    #[inline(always)]
    fn sums<S: Simd>(&self, simd: S) -> [[f64; 3]; LANES] {
        let zero = f64x8::splat(simd, 0.0);
        let mut sums = [zero; 3];
        for &code in self.codes {
            let weights = simd::load(simd, self.weights, code as usize * self.classes);
            let point = f64x8::splat(simd, self.points[code as usize]);
            sums = add_point(sums, (weights.simd_gt(0.0).select(point, zero), weights));
        }
        std::array::from_fn(|lane| [sums[0][lane], sums[1][lane], sums[2][lane]])
    }

    #[inline(always)]
    fn kernels<S: Simd>(&self, simd: S, rows: usize) -> Vec<Kernels> {
        let room = self.codes.len().min(rows / self.classes + LANES);
        let mut kernels: Vec<Kernels> = (0..self.classes).map(|_| Kernels::with_capacity(room)).collect();
        for &code in self.codes {
            let first = code as usize * self.classes;
            let has_weight = simd::load(simd, self.weights, first).simd_gt(0.0) & simd::first_lanes(simd, self.classes);
            for lane in bits::ones(has_weight.to_bitmask()) {
                kernels[lane].add(self.points[code as usize], self.weights[first + lane]);
            }
        }
        kernels
    }

    fn points_of(&self, lane: usize) -> impl Iterator<Item = f64> {
        let own = self.codes.iter().filter(move |&&code| self.weights[code as usize * self.classes + lane] > 0.0);
        own.map(|&code| self.points[code as usize])
    }
}

impl Densities {
    /// A table of each class's density at some grid points, and each value's row in it. A missing value has none.
    pub fn at_each(&self, values: &[f64]) -> (Vec<f64>, Vec<u32>) {
        simd::with_simd!(simd => {
            let (points, places) = self.grid_points(values);
            let by_class = match &self.shapes {
                Shapes::Normal { means } => self.normal_densities(simd, means, &points),
                Shapes::Kernels(kernels) => self.kernel_densities(simd, kernels, &points),
            };
            let width = self.deviations.len();
            let mut table = vec![0.0; points.len() * width];
            for (point, row) in table.chunks_exact_mut(width).enumerate() {
                row.iter_mut().enumerate().for_each(|(class, cell)| *cell = by_class[class * points.len() + point]);
            }
            (table, places)
        })
    }

    /// One class runs on into the next, so that no lane is idle however few the points are.
    #[inline(always)]
    fn normal_densities<S: Simd>(&self, simd: S, means: &[f64], points: &[f64]) -> Vec<f64> {
        let size = (points.len() * means.len()).next_multiple_of(LANES);
        let (mut cells, mut deviations) = (Vec::with_capacity(size), Vec::with_capacity(size));
        for (mean, &deviation) in means.iter().zip(&self.deviations) {
            cells.extend(points.iter().map(|point| point - mean));
            deviations.resize(cells.len(), deviation);
        }
        cells.resize(size, 0.0);
        deviations.resize(size, 1.0);
        for (cells, deviations) in cells.chunks_exact_mut(LANES).zip(deviations.chunks_exact(LANES)) {
            let masses = mass(simd::load(simd, cells, 0), self.step, simd::load(simd, deviations, 0));
            simd::store(masses / self.step, cells, 0);
        }
        cells
    }

    #[inline(always)]
    fn kernel_densities<S: Simd>(&self, simd: S, kernels: &[Kernels], points: &[f64]) -> Vec<f64> {
        let padded: Vec<f64> =
            (0..points.len().next_multiple_of(LANES)).map(|at| points[at.min(points.len() - 1)]).collect();
        let mut cells = Vec::with_capacity(points.len() * kernels.len());
        for (own, &deviation) in kernels.iter().zip(&self.deviations) {
            cells.extend_from_slice(&own.at_each(simd, &padded, self.step, deviation)[..points.len()]);
        }
        cells
    }

    /// The values' points with few repeats, and each value's place among them.
    #[inline(always)]
    fn grid_points(&self, values: &[f64]) -> (Vec<f64>, Vec<u32>) {
        let mut points = values.to_vec();
        // A missing value takes any point, and then loses its place.
        points.iter_mut().for_each(|point| *point = if point.is_nan() { 0.0 } else { on_grid(*point, self.step) });
        // Points that lie together need the same kernels, and the same formula for their masses.
        let is_sorted = matches!(self.shapes, Shapes::Kernels(_)) || self.deviations.len() >= MANY_CLASSES;
        let (mut places, mut points) = if is_sorted { numeric::ranks(&points) } else { numeric::thinned(&points) };
        // An infinite step gives points that are no numbers, and these rank after all others.
        points.extend(places.contains(&(points.len() as u32)).then_some(f64::NAN));
        places
            .iter_mut()
            .zip(values)
            .for_each(|(place, value)| *place = if value.is_nan() { u32::MAX } else { *place });
        (points, places)
    }

    pub fn describe(&self, class: usize) -> String {
        let deviation = text::number(self.deviations[class]);
        match &self.shapes {
            Shapes::Normal { means } => format!("mean {}, deviation {deviation}", text::number(means[class])),
            Shapes::Kernels(kernels) => format!("{} kernels of deviation {deviation}", kernels[class].count()),
        }
    }
}

struct Normal {
    mean: f64,
    deviation: f64,
}

impl Normal {
    #[inline(always)]
    fn of_sums([weight, sum, squares]: [f64; 3]) -> Self {
        let mean = if weight > 0.0 { sum / weight } else { 0.0 };
        let deviation = ((squares - mean * sum).abs() / weight).sqrt();
        Self { mean, deviation: if deviation > LEAST_DEVIATION { deviation } else { 0.0 } }
    }

    /// Whether the deviation is so small that Weka's order of sums may give another above the grid's floor.
    #[inline(always)]
    fn depends_on_order(&self, points: impl Iterator<Item = f64>, step: f64) -> bool {
        let noise = 1e-6 * self.mean.abs();
        self.deviation <= noise
            && points
                .map(|point| (point - self.mean).abs() + noise)
                .any(|reach| reach > LEAST_DEVIATION.max(step / 6.0))
    }
}
