//! One numeric attribute's density in each class. Weka rounds values to a grid and integrates over a grid step.

use crate::data::{Column, View};
use crate::numeric::{normal, text};
use rustc_hash::FxHashMap;

pub struct Densities {
    step: f64,
    classes: Vec<Density>,
}

struct Density {
    deviation: f64,
    shape: Shape,
}

enum Shape {
    Normal {
        mean: f64,
    },
    /// Each kernel's centre and weight, in ascending order, and their total weight.
    Kernels(Vec<(f64, f64)>, f64),
}

fn on_grid(value: f64, step: f64) -> f64 {
    (value / step).round_ties_even() * step
}

impl Densities {
    pub fn fit(column: &Column, data: &View, classes: &[usize], kernels: bool) -> Self {
        let (codes, width) = (column.codes(), data.class_count());
        // A class's weight at each value, with -0 where the value does not occur: adding any weight clears the sign.
        let mut weights = vec![-0.0_f64; (codes.levels as usize + 1) * width];
        for ((&row, class), weight) in data.ids().iter().zip(classes).zip(data.weights()) {
            weights[codes.of_row[row as usize] as usize * width + class] += weight;
        }
        let values = codes.numbers.iter().copied().zip(weights.chunks_exact(width));
        let values: Vec<_> = values.filter(|(_, weights)| weights.iter().any(|w| w.is_sign_positive())).collect();
        // The gaps are summed one by one: the last bit of the step decides values half-way between grid points.
        let gaps = values.windows(2).fold(0.0, |sum, pair| sum + (pair[1].0 - pair[0].0));
        let step = if values.len() < 2 { 0.01 } else { gaps / (values.len() - 1) as f64 };
        let step = if kernels { step.max(1e-6) } else { step };
        let values: Vec<_> = values.into_iter().map(|(value, weights)| (on_grid(value, step), weights)).collect();
        let density = |class: usize| {
            let points = values.iter().map(|&(value, weights)| (value, weights[class])).filter(|point| point.1 > 0.0);
            let density = if kernels { Density::kernels(points) } else { Density::normal(points) };
            Density { deviation: density.deviation.max(step / 6.0), ..density }
        };
        Self { step, classes: (0..width).map(density).collect() }
    }

    pub fn remembering(&self) -> Remembered<'_> {
        Remembered { densities: self, places: FxHashMap::default(), factors: Vec::new() }
    }

    pub fn describe(&self, class: usize) -> String {
        let Density { deviation, shape } = &self.classes[class];
        match shape {
            Shape::Normal { mean } => format!("mean {}, deviation {}", text::number(*mean), text::number(*deviation)),
            Shape::Kernels(kernels, _) => {
                format!("{} kernels of deviation {}", kernels.len(), text::number(*deviation))
            }
        }
    }
}

/// The densities at the grid points met so far.
pub struct Remembered<'a> {
    densities: &'a Densities,
    places: FxHashMap<u64, usize>,
    factors: Vec<f64>,
}

impl Remembered<'_> {
    pub fn at(&mut self, value: f64) -> &[f64] {
        let Densities { step, classes } = self.densities;
        let point = on_grid(value, *step);
        let place = *self.places.entry(point.to_bits()).or_insert_with(|| {
            self.factors.extend(classes.iter().map(|density| density.at(point, *step)));
            self.factors.len() - classes.len()
        });
        &self.factors[place..place + classes.len()]
    }
}

impl Density {
    fn normal(points: impl Iterator<Item = (f64, f64)>) -> Self {
        let (weight, sum, squares) =
            points.fold((0.0, 0.0, 0.0), |(w, s, q), (x, by)| (w + by, s + x * by, q + x * x * by));
        let mean = if weight > 0.0 { sum / weight } else { 0.0 };
        let deviation = ((squares - mean * sum).abs() / weight).sqrt();
        Self { deviation: if deviation > 1e-10 { deviation } else { 0.0 }, shape: Shape::Normal { mean } }
    }

    fn kernels(points: impl Iterator<Item = (f64, f64)>) -> Self {
        let (mut kernels, mut total): (Vec<(f64, f64)>, f64) = (Vec::new(), 0.0);
        for (centre, weight) in points {
            match kernels.last_mut() {
                Some(last) if last.0 == centre => last.1 += weight,
                _ => kernels.push((centre, weight)),
            }
            total += weight;
        }
        let range = kernels.last().map_or(0.0, |last| last.0 - kernels[0].0);
        Self { deviation: range / total.sqrt(), shape: Shape::Kernels(kernels, total) }
    }

    /// The mass of a grid step around `offset`. Far above the mean both terms round to 1, and far below they do not;
    /// Weka's predictions depend on that.
    fn mass(&self, offset: f64, step: f64) -> f64 {
        normal::cdf((offset + step / 2.0) / self.deviation) - normal::cdf((offset - step / 2.0) / self.deviation)
    }

    fn at(&self, point: f64, step: f64) -> f64 {
        match &self.shape {
            Shape::Normal { mean } => self.mass(point - mean, step) / step,
            Shape::Kernels(kernels, _) if kernels.is_empty() => self.mass(point, step),
            Shape::Kernels(kernels, total) => {
                let (below, above) = kernels.split_at(kernels.partition_point(|kernel| kernel.0 < point));
                let (mut sum, mut visited) = (0.0, 0.0);
                // Weka ends each sweep once the remaining kernels could add under 1%.
                let mut ends_sweep = |&(centre, weight): &(f64, f64)| {
                    let mass = self.mass(centre - point, step);
                    sum += mass * weight;
                    visited += weight;
                    mass * (total - visited) < sum * 0.01
                };
                above.iter().any(&mut ends_sweep);
                below.iter().rev().any(ends_sweep);
                sum / (total * step)
            }
        }
    }
}
