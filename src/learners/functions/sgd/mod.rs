//! SGD: a linear model by stochastic gradient descent, for two classes or a number.
//!
//! Bottou, "Large-scale machine learning with stochastic gradient descent", 2010.

mod batch;
mod relay;
mod screen;

use super::descent::{Loss, Schedule, check_finite};
use super::linear::{Linear, attribute_names};
use super::matrix::{Matrix, Sparse};
use crate::data::{Rows, View};
use crate::filters::{Filtered, Fit, nominal_to_binary, remove, replace_missing, scale};
use crate::learner::{Capabilities, Context, Learner, Model, Predictions, Result};
use crate::numeric::Random;
use crate::numeric::simd::with_simd;
use crate::options::Entry;
use batch::{Course, Plane};
use fearless_simd::Simd;
use relay::Relay;
use screen::Screen;
use std::sync::Arc;

pub static ENTRY: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.functions.SGD",
    summary: "A linear model by stochastic gradient descent, for two classes or a number.",
    revision: 8,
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

/// From this many attributes on, zeros are skipped if there are this many cells for each that is not one.
const WIDE: usize = 128;
const CELLS_PER_TERM: usize = 16;

/// The epochs at which screening the rows is tried. Before the first, the plane moves too fast for it.
const TRIALS: [usize; 2] = [48, 200];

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
        if self.normalizes {
            // Normalising would turn a constant column into zeros.
            filters.extend([remove::useless, scale::normalize] as [Fit; 2]);
        }
        let Filtered { data, transform } = Filtered::through(&data.labelled(), &filters);
        let data = data.shuffled(&mut Random::new(self.schedule.seed));

        let targets: Vec<f64> =
            data.targets().map(|y| if self.loss.classifies() { 2.0 * y - 1.0 } else { y }).collect();
        let width = data.columns().len();
        let sparse = (width >= WIDE).then(|| Sparse::rows_of(data.rows(), data.len() * width / CELLS_PER_TERM));
        let Plane { coefficients, intercept } = if let Some(rows) = sparse.flatten() {
            self.descend_sparsely(&rows, &targets, width, context)?
        } else {
            let decay = self.schedule.decay(data.len());
            let decays = std::iter::successors(Some(1.0), |left| Some(left * decay)).take(data.len() + 1).collect();
            let course =
                Course { rows: Matrix::of(data.rows()), targets, loss: self.loss, rate: self.schedule.rate, decays };
            with_simd!(simd => self.descend(simd, &course, context))?
        };
        check_finite(coefficients.iter().copied(), intercept)?;
        let linear = Linear::dense(coefficients.into_iter().take(width), intercept);
        Ok(transform.before(Arc::new(Score { linear, loss: self.loss, names: attribute_names(data.columns()) })))
    }

    fn with_seed(&self, seed: i64) -> Option<Arc<dyn Learner>> {
        let mut reseeded = *self;
        reseeded.schedule.seed = seed;
        Some(Arc::new(reseeded))
    }
}

impl Sgd {
    fn descend_sparsely(&self, rows: &[Sparse], targets: &[f64], width: usize, context: &Context) -> Result<Plane> {
        let (mut coefficients, mut intercept) = (self.schedule.coefficients(width, rows.len()), 0.0);
        for _ in 0..self.schedule.epochs {
            context.check()?;
            for (row, &target) in rows.iter().zip(targets) {
                let sum = row.terms().fold(0.0, |sum, (column, value)| sum + coefficients.unscaled[column] * value);
                let step = self.schedule.rate * self.loss.pull(target, sum * coefficients.scale + intercept);
                coefficients.decay();
                if step != 0.0 {
                    row.add_to(&mut coefficients.unscaled, step / coefficients.scale);
                    intercept += step;
                }
            }
        }
        Ok(Plane { coefficients: coefficients.values().collect(), intercept })
    }

    #[inline(always)]
    fn descend<S: Simd>(&self, simd: S, course: &Course, context: &Context) -> Result<Plane> {
        let mut plane = Plane { coefficients: vec![0.0; course.rows.stride()], intercept: 0.0 };
        if self.loss.classifies() {
            let (mut relay, mut screen) = (Relay::new(simd, course), None);
            let may_screen = self.loss == Loss::Hinge && course.decays.get(1).is_some_and(|&decay| decay > 0.0);
            for epoch in 0..self.schedule.epochs {
                context.check()?;
                if may_screen && TRIALS.contains(&epoch) && screen.is_none() {
                    screen = Some((epoch, Screen::new(simd, course, plane.clone())));
                }
                let Some((start, own)) = &mut screen else {
                    relay.run_epoch(simd, &mut plane);
                    continue;
                };
                own.run_epoch(simd, epoch - *start, &mut plane);
                screen.take_if(|(_, own)| own.is_crowded());
            }
        } else {
            let mut batches = course.all_batches(simd);
            for _ in 0..self.schedule.epochs {
                context.check()?;
                for batch in &mut batches {
                    batch.descend(simd, course, &mut plane);
                }
            }
        }
        Ok(plane)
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::{Column, Dataset};
    use crate::learner::Scheme;

    #[test]
    fn skipping_zeros_changes_no_step() {
        let (mut random, count) = (Random::new(1), 60);
        let mut column = |share: f64| -> Vec<f64> {
            (0..count).map(|_| if random.double() < share { random.double() } else { 0.0 }).collect()
        };
        let (columns, targets): (Vec<_>, _) = ((0..WIDE).map(|_| column(0.03)).collect(), column(1.0));
        let all = columns.iter().chain([&targets]).map(|values| Arc::new(Column::numeric("x", values.clone())));
        let (data, context) = (Dataset::new(all.collect(), WIDE, None).view_all(), Context::default());
        let scheme: Scheme = crate::Registry::standard().parse("SGD -F 2 -N -E 9 -L 0.1 -R 2").ok().unwrap();
        let found = scheme.train(&data, &context).unwrap().predict(data.rows(), &context).unwrap();

        let (mut order, mut coefficients, mut intercept) = ((0..count).collect::<Vec<_>>(), [0.0; WIDE], 0.0);
        Random::new(1).shuffle(&mut order);
        let dot =
            |coefficients: &[f64], row: usize| columns.iter().zip(coefficients).map(|(x, c)| x[row] * c).sum::<f64>();
        for row in order.repeat(9) {
            let step = 0.1 * (targets[row] - dot(&coefficients, row) - intercept);
            coefficients
                .iter_mut()
                .zip(&columns)
                .for_each(|(c, x)| *c = *c * (1.0 - 0.2 / count as f64) + step * x[row]);
            intercept += step;
        }
        assert!((0..count).all(|row| (found.values()[row] - dot(&coefficients, row) - intercept).abs() < 1e-12));
    }
}
