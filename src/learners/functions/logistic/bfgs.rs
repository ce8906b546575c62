//! The BFGS method with the line search of Dennis and Schnabel, "Numerical methods for unconstrained optimization
//! and nonlinear equations", 1983.
//!
//! On separable classes the search ends far short of the optimum, so its path decides the predictions. That is why
//! the steps, restarts and stopping rules are Weka's, and not those of a library.

use crate::learner::{LearnError, Result};
use crate::numeric::lanes::{self, add_scaled};
use crate::numeric::simd::with_simd;
use fearless_simd::Simd;

/// The root of the precision of a double.
const EPSILON: f64 = 1.0 / (1 << 26) as f64;
const ITERATIONS_PER_ROUND: usize = 200;
const SUFFICIENT_DECREASE: f64 = 1e-4;
const SUFFICIENT_FLATTENING: f64 = 0.9;

pub struct Point {
    pub parameters: Vec<f64>,
    pub value: f64,
    pub gradient: Vec<f64>,
}

type Objective<'a> = dyn Fn(Vec<f64>) -> Result<Point> + 'a;

/// With no limit on the iterations, rounds follow one another until one stops by itself.
pub fn minimize(start: Vec<f64>, most_iterations: Option<usize>, objective: &Objective) -> Result<Vec<f64>> {
    let mut point = objective(start)?;
    while round(&mut point, most_iterations.unwrap_or(ITERATIONS_PER_ROUND), objective)? && most_iterations.is_none() {}
    Ok(point.parameters)
}

/// Returns whether the iterations ran out.
fn round(point: &mut Point, iterations: usize, objective: &Objective) -> Result<bool> {
    let longest = 100.0 * norm(&point.gradient).max(point.gradient.len() as f64);
    if !(longest.is_finite() && point.value.is_finite()) {
        return Err(LearnError::failed("the numbers are too large for Logistic"));
    }
    let mut updates: Vec<Update> = Vec::new();
    for _ in 0..iterations {
        let mut direction = with_simd!(simd => descent(simd, &point.gradient, &updates));
        let length = norm(&direction);
        if length > longest {
            direction.iter_mut().for_each(|component| *component *= longest / length);
        }
        let line = Line { origin: point, slope: dot(&point.gradient, &direction), direction: &direction, objective };
        let Some(next) = line.search(longest / length.min(longest))? else { return Ok(false) };
        let (step, change) =
            (difference(&next.parameters, &point.parameters), difference(&next.gradient, &point.gradient));
        *point = next;

        let curvature = dot(&step, &change);
        let steepest = largest(point.gradient.iter().zip(&direction).map(|(slope, d)| slope.abs() * d.abs().max(1.0)));
        let progress = [relative_size(&step, point), steepest / point.value.abs().max(1.0), curvature.abs()];
        if progress.iter().any(|&progress| progress < EPSILON) {
            return Ok(false);
        }
        if curvature >= EPSILON * norm(&step) * norm(&change) {
            updates.push(Update { step, change, curvature });
        }
    }
    Ok(true)
}

/// A step and the change of gradient over it.
struct Update {
    step: Vec<f64>,
    change: Vec<f64>,
    curvature: f64,
}

/// The quasi-Newton direction by Nocedal's two loops. With every update kept this is BFGS itself, with no matrix.
#[inline(always)]
fn descent<S: Simd>(simd: S, gradient: &[f64], updates: &[Update]) -> Vec<f64> {
    let mut direction: Vec<f64> = gradient.iter().map(|slope| -slope).collect();
    let mut factors = vec![0.0; updates.len()];
    for (update, factor) in updates.iter().zip(&mut factors).rev() {
        *factor = lanes::dot(simd, &update.step, &direction) / update.curvature;
        add_scaled(&mut direction, -*factor, &update.change);
    }
    for (update, factor) in updates.iter().zip(&factors) {
        let correction = factor - lanes::dot(simd, &update.change, &direction) / update.curvature;
        add_scaled(&mut direction, correction, &update.step);
    }
    direction
}

struct Line<'a> {
    origin: &'a Point,
    direction: &'a [f64],
    slope: f64,
    objective: &'a Objective<'a>,
}

/// A point on the line, and how it meets Wolfe's two conditions.
struct Trial {
    step: f64,
    point: Point,
    slope: f64,
    is_low: bool,
    is_flat: bool,
}

impl Line<'_> {
    /// `None` if no step is worth taking.
    fn search(&self, longest_step: f64) -> Result<Option<Point>> {
        let size = relative_size(self.direction, self.origin);
        if !(self.slope < -EPSILON && size > EPSILON) {
            return Ok(None);
        }
        let shortest_step = 1e-6 / size;
        let (mut latest, mut previous) = (self.trial(1.0)?, None);
        let grows = latest.is_low;
        while latest.is_low == grows && !(latest.is_low && latest.is_flat) {
            let step = match grows {
                true if latest.step >= longest_step => break,
                true => (2.0 * latest.step).min(longest_step),
                false if latest.step < shortest_step => return Ok(None),
                false => self.shorter(&latest, previous.as_ref()),
            };
            previous = Some(std::mem::replace(&mut latest, self.trial(step)?));
        }
        match previous {
            Some(previous) if !(latest.is_low && latest.is_flat) => {
                let (low, high) = if grows { (previous, latest) } else { (latest, previous) };
                self.narrow(low, high, shortest_step).map(Some)
            }
            _ => Ok(Some(latest.point)),
        }
    }

    fn trial(&self, step: f64) -> Result<Trial> {
        let mut parameters = self.origin.parameters.clone();
        add_scaled(&mut parameters, step, self.direction);
        let point = (self.objective)(parameters)?;
        let slope = dot(&point.gradient, self.direction);
        let is_low = point.value <= self.origin.value + SUFFICIENT_DECREASE * step * self.slope;
        Ok(Trial { step, point, slope, is_low, is_flat: slope >= SUFFICIENT_FLATTENING * self.slope })
    }

    /// The minimum of the parabola through the one failed trial, or of the cubic through the last two.
    fn shorter(&self, latest: &Trial, previous: Option<&Trial>) -> f64 {
        let bend = |trial: &Trial| {
            (trial.point.value - self.origin.value - trial.step * self.slope) / (trial.step * trial.step)
        };
        let minimum = previous.map_or(-0.5 * self.slope / bend(latest), |previous| {
            let apart = latest.step - previous.step;
            let cubic = (bend(latest) - bend(previous)) / apart;
            let square = (latest.step * bend(previous) - previous.step * bend(latest)) / apart;
            let root = (square * square - 3.0 * cubic * self.slope).max(0.0).sqrt();
            let minimum = if cubic == 0.0 { -self.slope / (2.0 * square) } else { (root - square) / (3.0 * cubic) };
            minimum.min(0.5 * latest.step)
        });
        minimum.max(0.1 * latest.step)
    }

    /// Looks between a trial that is low but not flat and a longer one.
    fn narrow(&self, mut low: Trial, mut high: Trial, narrowest: f64) -> Result<Point> {
        loop {
            let width = high.step - low.step;
            let minimum = -0.5 * low.slope * width * width / (high.point.value - low.point.value - low.slope * width);
            let step = (low.step + minimum.max(0.2 * width)).min(high.step);
            if width < narrowest || step == low.step || (step == high.step && !high.is_low) {
                return Ok(low.point);
            }
            match self.trial(step)? {
                trial if !trial.is_low => high = trial,
                trial if !trial.is_flat => low = trial,
                trial => return Ok(trial.point),
            }
        }
    }
}

/// The greatest change of a parameter, relative to its size.
fn relative_size(step: &[f64], from: &Point) -> f64 {
    largest(step.iter().zip(&from.parameters).map(|(change, parameter)| change.abs() / parameter.abs().max(1.0)))
}

fn largest(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(0.0, f64::max)
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    with_simd!(simd => lanes::dot(simd, a, b))
}

fn norm(vector: &[f64]) -> f64 {
    dot(vector, vector).sqrt()
}

fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_floor_of_rosenbrocks_valley() {
        let valley = |parameters: Vec<f64>| {
            let (x, y) = (parameters[0], parameters[1]);
            let gradient = vec![-400.0 * x * (y - x * x) - 2.0 * (1.0 - x), 200.0 * (y - x * x)];
            Ok(Point { value: 100.0 * (y - x * x).powi(2) + (1.0 - x).powi(2), gradient, parameters })
        };
        let best = minimize(vec![-1.2, 1.0], None, &valley).unwrap();
        assert!(best.iter().all(|coordinate| (coordinate - 1.0).abs() < 1e-3), "{best:?}");
    }
}
