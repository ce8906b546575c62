//! SGD: a linear model by stochastic gradient descent, for two classes or a number.
//!
//! Bottou, "Large-scale machine learning with stochastic gradient descent", 2010.

use super::descent::{Loss, Schedule};
use super::linear::{Linear, attribute_names};
use super::matrix::Matrix;
use crate::data::{Rows, View};
use crate::filters::{Filtered, Fit, nominal_to_binary, replace_missing, scale};
use crate::learner::{Capabilities, Context, Learner, Model, Predictions, Result};
use crate::numeric::Random;
use crate::numeric::lanes::{add_scaled, dot, total};
use crate::numeric::simd::{LANES, load, with_simd};
use crate::options::Entry;
use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use std::sync::Arc;

pub static ENTRY: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.functions.SGD",
    summary: "A linear model by stochastic gradient descent, for two classes or a number.",
    revision: 1,
    configure: |options| {
        let epsilon = options.number("-C", 0.001, 0.0.., "epsilon of the losses 3 and 4");
        let losses = [
            ("0", Loss::Hinge),
            ("1", Loss::Log),
            ("2", Loss::Squared),
            ("3", Loss::Insensitive(epsilon)),
            ("4", Loss::Huber(epsilon)),
        ];
        Arc::new(Sgd {
            loss: options.choice("-F", &losses, "loss: 0 hinge, 1 log, 2 squared, 3 epsilon-insensitive, 4 Huber"),
            schedule: Schedule::from_options(options),
            normalizes: !options.switch("-N", "does not normalise the attributes"),
            replaces_missing: !options.switch("-M", "does not replace missing values"),
        })
    },
};

#[derive(Clone, Copy)]
struct Sgd {
    loss: Loss,
    schedule: Schedule,
    normalizes: bool,
    replaces_missing: bool,
}

impl Learner for Sgd {
    fn capabilities(&self) -> Capabilities {
        let class = if self.loss.classifies() { Capabilities::CLASSIFIER } else { Capabilities::REGRESSOR };
        Capabilities { two_classes_only: true, date_attributes: false, weights: false, fewest_rows: 0, ..class }
    }

    fn fit(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>> {
        nominal_to_binary::check_size(data)?;
        let mut filters: Vec<Fit> = Vec::new();
        filters.extend(self.replaces_missing.then_some(replace_missing::fit as Fit));
        filters.push(nominal_to_binary::supervised);
        filters.extend(self.normalizes.then_some(scale::normalize as Fit));
        let Filtered { data, transform } = Filtered::through(&data.labelled(), &filters);
        let data = data.shuffled(&mut Random::new(self.schedule.seed));

        let targets: Vec<f64> =
            data.targets().map(|y| if self.loss.classifies() { 2.0 * y - 1.0 } else { y }).collect();
        let matrix = Matrix::of(data.rows());
        let mut linear = with_simd!(simd => self.descend(simd, &matrix, &targets, context))?;
        linear.terms.retain(|&(attribute, _)| attribute < data.columns().len());
        Ok(transform.before(Arc::new(Score { linear, loss: self.loss, names: attribute_names(data.columns()) })))
    }

    fn with_seed(&self, seed: i64) -> Option<Arc<dyn Learner>> {
        let mut reseeded = *self;
        reseeded.schedule.seed = seed;
        Some(Arc::new(reseeded))
    }
}

impl Sgd {
    #[inline(always)]
    fn descend<S: Simd>(&self, simd: S, matrix: &Matrix, targets: &[f64], context: &Context) -> Result<Linear> {
        let (mut coefficients, mut intercept) = (self.schedule.coefficients(matrix.stride(), targets.len()), 0.0);
        let mut anchor = Anchor::new(simd, matrix, targets.len(), &coefficients.unscaled);
        for _ in 0..self.schedule.epochs {
            context.check()?;
            // Renewing costs one dot product a row, which is little beside those made since.
            if self.loss == Loss::Hinge && anchor.misses > 2 * targets.len() {
                anchor = Anchor::new(simd, matrix, targets.len(), &coefficients.unscaled);
            }
            for (position, &target) in targets.iter().enumerate() {
                let (row, mut step) = (matrix.row(position), 0.0);
                if self.loss != Loss::Hinge
                    || anchor.least_margin(position, target, coefficients.scale, intercept) < 1.0
                {
                    let score = coefficients.scale * dot(simd, &coefficients.unscaled, row) + intercept;
                    step = self.schedule.rate * self.loss.pull(target, score);
                    anchor.misses += 1;
                }
                if coefficients.decay() | (step != 0.0) {
                    add_scaled(&mut coefficients.unscaled, step * (1.0 / coefficients.scale), row);
                    intercept += step;
                    if self.loss == Loss::Hinge {
                        anchor.follow(simd, &coefficients.unscaled);
                    }
                }
            }
        }
        coefficients.check_finite(intercept)?;
        Ok(Linear::dense(coefficients.values(), intercept))
    }
}

/// Under hinge loss, a row beyond the margin changes nothing. Its dot product with earlier coefficients often shows
/// that it still is, by the inequality of Cauchy and Schwarz.
struct Anchor {
    coefficients: Vec<f64>,
    /// Each row's dot product with those, and its length.
    rows: Vec<(f64, f64)>,
    /// How far the present coefficients are from those, with room for rounding.
    distance: f64,
    rounding: f64,
    /// Dot products that had to be made all the same.
    misses: usize,
}

impl Anchor {
    #[inline(always)]
    fn new<S: Simd>(simd: S, matrix: &Matrix, count: usize, coefficients: &[f64]) -> Self {
        let mut rows = Vec::with_capacity(count);
        for row in (0..count).map(|position| matrix.row(position)) {
            rows.push((dot(simd, coefficients, row), dot(simd, row, row).sqrt()));
        }
        let rounding = 1e-9 * dot(simd, coefficients, coefficients).sqrt();
        Self { coefficients: coefficients.to_vec(), rows, distance: rounding, rounding, misses: 0 }
    }

    #[inline(always)]
    fn follow<S: Simd>(&mut self, simd: S, coefficients: &[f64]) {
        let mut squares = f64x8::splat(simd, 0.0);
        for from in (0..coefficients.len()).step_by(LANES) {
            let apart = load(simd, coefficients, from) - load(simd, &self.coefficients, from);
            squares += apart * apart;
        }
        self.distance = total(squares.to_array()).sqrt() * (1.0 + 1e-9) + self.rounding;
    }

    #[inline(always)]
    fn least_margin(&self, position: usize, target: f64, scale: f64, intercept: f64) -> f64 {
        let (product, length) = self.rows[position];
        target * (scale * product + intercept) - scale.abs() * self.distance * length
    }
}

struct Score {
    linear: Linear,
    loss: Loss,
    names: Vec<String>,
}

impl Model for Score {
    fn predict(&self, rows: &Rows, _: &Context) -> Result<Predictions> {
        let scores = self.linear.values(rows);
        if !self.loss.classifies() {
            return Ok(Predictions::new(1, scores));
        }
        Ok(Predictions::new(2, scores.into_iter().flat_map(|score| self.loss.probabilities(score)).collect()))
    }

    fn describe(&self) -> Option<String> {
        let left_side = if self.loss.classifies() { "score of the second class" } else { "prediction" };
        Some(self.linear.equation(left_side, &self.names))
    }
}
