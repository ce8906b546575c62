//! SGD: a linear model by stochastic gradient descent, for two classes or a number.
//!
//! Bottou, "Large-scale machine learning with stochastic gradient descent", 2010.

use super::descent::{Loss, Schedule};
use super::linear::{Linear, attribute_names};
use super::matrix::Matrix;
use crate::data::{Rows, View};
use crate::filters::{Filtered, Transform, nominal_to_binary, replace_missing, scale};
use crate::learner::{Capabilities, Context, Learner, Model, Predictions, Result};
use crate::numeric::Random;
use crate::numeric::lanes::{add_scaled, dot};
use crate::numeric::simd::level;
use crate::options::Entry;
use fearless_simd::{Simd, dispatch};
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
        let mut filters: Vec<fn(&View) -> Transform> = Vec::new();
        filters.extend(self.replaces_missing.then_some(replace_missing::fit as fn(&View) -> Transform));
        filters.push(nominal_to_binary::supervised);
        filters.extend(self.normalizes.then_some(scale::normalize as fn(&View) -> Transform));
        let Filtered { data, transform } = Filtered::through(&data.labelled(), &filters);
        let data = data.shuffled(&mut Random::new(self.schedule.seed));

        let targets: Vec<f64> =
            data.targets().map(|y| if self.loss.classifies() { 2.0 * y - 1.0 } else { y }).collect();
        let matrix = Matrix::of(data.rows());
        let mut linear = dispatch!(level(), simd => self.descend(simd, &matrix, &targets, context))?;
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
        for _ in 0..self.schedule.epochs {
            context.check()?;
            for (position, &target) in targets.iter().enumerate() {
                let row = matrix.row(position);
                let score = coefficients.scale * dot(simd, &coefficients.unscaled, row) + intercept;
                coefficients.decay();
                let step = self.schedule.rate * self.loss.pull(target, score);
                if step != 0.0 {
                    add_scaled(&mut coefficients.unscaled, step * (1.0 / coefficients.scale), row);
                    intercept += step;
                }
            }
        }
        Ok(Linear::dense(coefficients.values(), intercept))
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
