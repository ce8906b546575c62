//! One numeric attribute's density in each class. Weka rounds values to a grid and integrates over a grid step.

use super::kernels::{Kernels, mass};
use crate::data::{Column, View};
use crate::numeric::simd::{self, LANES};
use crate::numeric::{self, sort, text};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use std::ops::{Add, Mul};

/// Weka disregards a deviation that is not above this.
const LEAST_DEVIATION: f64 = 1e-10;

pub struct Densities {
    step: f64,
    classes: Vec<Density>,
}

struct Density {
    deviation: f64,
    shape: Shape,
}

enum Shape {
    Normal { mean: f64 },
    Kernels(Kernels),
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

/// [`add_point`] over the values, each of which says where its classes' weights start.
#[inline(always)]
fn sums_of_each_class<S: Simd>(simd: S, values: &[(f64, usize)], weights: &[f64], classes: usize) -> Vec<[f64; 3]> {
    let (zero, mut all) = (f64x8::splat(simd, 0.0), Vec::with_capacity(classes + LANES));
    for first in (0..classes).step_by(LANES) {
        let mut sums = [zero; 3];
        for &(value, row) in values {
            let weights = simd::load(simd, weights, row + first);
            sums = add_point(sums, (weights.simd_gt(0.0).select(f64x8::splat(simd, value), zero), weights));
        }
        all.extend((0..LANES).map(|lane| [sums[0][lane], sums[1][lane], sums[2][lane]]));
    }
    all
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

impl Densities {
    /// `counted` are the rows of `data` in an order that gives the same sums, with their classes.
    pub fn fit(column: &Column, data: &View, (counted, classes): (&View, &[usize]), kernels: bool) -> Self {
        let (codes, width) = (column.codes(), data.class_count());
        // A row for each value, with each class's weight there.
        let (mut weights, mut occurs) =
            (vec![0.0; (codes.levels as usize + 1) * width + LANES], vec![false; codes.levels as usize + 1]);
        for ((&row, class), weight) in counted.ids().iter().zip(classes).zip(counted.weights()) {
            let code = codes.of_row[row as usize] as usize;
            weights[code * width + class] += weight;
            occurs[code] = true;
        }
        let (mut values, mut count) = (vec![(0.0, 0); codes.numbers.len()], 0);
        for ((code, &number), occurs) in codes.numbers.iter().enumerate().zip(occurs) {
            values[count] = (number, code * width);
            count += usize::from(occurs);
        }
        values.truncate(count);
        // The gaps are summed one by one: the last bit of the step decides values half-way between grid points.
        let gaps = values.windows(2).fold(0.0, |sum, pair| sum + (pair[1].0 - pair[0].0));
        let step = if values.len() < 2 { 0.01 } else { gaps / (values.len() - 1) as f64 };
        let step = if kernels { step.max(1e-6) } else { step };
        let sums = simd::with_simd!(simd => {
            for (value, _) in &mut values {
                *value = on_grid(*value, step);
            }
            sums_of_each_class(simd, &values, &weights, width)
        });
        let density = |class: usize| {
            let points = values.iter().map(|&(value, row)| (value, weights[row + class])).filter(|point| point.1 > 0.0);
            let mut density = if kernels { Density::kernels(points.clone()) } else { Density::of_sums(sums[class]) };
            if !kernels && density.depends_on_order(points, step) {
                let order = data.rows().memo().get(|| SortedInTurn::new(data));
                let own = order
                    .0
                    .iter()
                    .map(|&at| at as usize)
                    .filter(|&at| data.class().code(data.ids()[at]) == Some(class));
                let points = own.map(|at| (on_grid(column.value(data.ids()[at]), step), data.weights()[at]));
                density = Density::normal_in_order(points.filter(|&(value, weight)| !value.is_nan() && weight > 0.0));
            }
            Density { deviation: density.deviation.max(step / 6.0), ..density }
        };
        Self { step, classes: (0..width).map(density).collect() }
    }

    /// A table of each class's density at some grid points, and each value's row in it. A missing value has none.
    pub fn at_each(&self, values: &[f64]) -> (Vec<f64>, Vec<u32>) {
        simd::with_simd!(simd => {
            let (points, places) = self.grid_points(values);
            let (width, step) = (self.classes.len(), self.step);
            let mut table = vec![0.0; points.len() * width];
            for (class, Density { deviation, shape }) in self.classes.iter().enumerate() {
                match shape {
                    Shape::Normal { mean } => {
                        for (first, rows) in (0..).step_by(LANES).zip(table.chunks_mut(LANES * width)) {
                            let own = simd::load_or(f64x8::splat(simd, points[first]), &points, first);
                            let densities = (mass(own - *mean, step, *deviation) / step).to_array();
                            rows[class..].iter_mut().step_by(width).zip(densities).for_each(|(cell, own)| *cell = own);
                        }
                    }
                    Shape::Kernels(kernels) => {
                        let densities = kernels.at_each(&points, step, *deviation);
                        table.chunks_mut(width).zip(densities).for_each(|(row, density)| row[class] = density);
                    }
                }
            }
            (table, places)
        })
    }

    /// The values' points with few repeats, and each value's place among them.
    #[inline(always)]
    fn grid_points(&self, values: &[f64]) -> (Vec<f64>, Vec<u32>) {
        let mut points = values.to_vec();
        // A missing value takes any point, and then loses its place.
        points.iter_mut().for_each(|point| *point = if point.is_nan() { 0.0 } else { on_grid(*point, self.step) });
        let (mut places, points) = numeric::thinned(&points);
        places
            .iter_mut()
            .zip(values)
            .for_each(|(place, value)| *place = if value.is_nan() { u32::MAX } else { *place });
        (points, places)
    }

    pub fn describe(&self, class: usize) -> String {
        let Density { deviation, shape } = &self.classes[class];
        match shape {
            Shape::Normal { mean } => format!("mean {}, deviation {}", text::number(*mean), text::number(*deviation)),
            Shape::Kernels(kernels) => {
                format!("{} kernels of deviation {}", kernels.count(), text::number(*deviation))
            }
        }
    }
}

impl Density {
    fn of_sums([weight, sum, squares]: [f64; 3]) -> Self {
        let mean = if weight > 0.0 { sum / weight } else { 0.0 };
        let deviation = ((squares - mean * sum).abs() / weight).sqrt();
        Self { deviation: if deviation > LEAST_DEVIATION { deviation } else { 0.0 }, shape: Shape::Normal { mean } }
    }

    /// Whether the deviation is so small that [`Density::normal_in_order`] may give another above the grid's floor.
    fn depends_on_order(&self, points: impl Iterator<Item = (f64, f64)>, step: f64) -> bool {
        let Shape::Normal { mean } = self.shape else { return false };
        let noise = 1e-6 * mean.abs();
        self.deviation <= noise
            && points.map(|point| (point.0 - mean).abs() + noise).any(|reach| reach > LEAST_DEVIATION.max(step / 6.0))
    }

    /// Weka updates the deviation row by row, and keeps the last one that was not negligible.
    fn normal_in_order(points: impl Iterator<Item = (f64, f64)>) -> Self {
        let (mut sums, mut deviation) = ([0.0; 3], 0.0);
        for point in points {
            sums = add_point(sums, point);
            deviation = Some(Self::of_sums(sums).deviation).filter(|&new| new > 0.0).unwrap_or(deviation);
        }
        Self { deviation, ..Self::of_sums(sums) }
    }

    fn kernels(points: impl Iterator<Item = (f64, f64)>) -> Self {
        let kernels = Kernels::new(points);
        Self { deviation: kernels.deviation(), shape: Shape::Kernels(kernels) }
    }
}
