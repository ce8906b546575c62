//! MultilayerPerceptron: a network of sigmoid units, trained row by row by back-propagation with momentum.
//!
//! Rumelhart, Hinton and Williams, "Learning representations by back-propagating errors", 1986.

mod layout;
mod network;

use super::matrix::Matrix;
use crate::data::{Column, Rows, Span, View};
use crate::filters::{Derived, Filtered, Fit, Transform, nominal_to_binary};
use crate::learner::{Capabilities, Context, LearnError, Learner, Model, Predictions, Result};
use crate::learners::rules::zero_r::Prior;
use crate::numeric::simd::with_simd;
use crate::numeric::{Random, normalize};
use crate::options::Entry;
use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use layout::Layout;
use network::{Network, Pace, Teacher};
use std::ops::Bound::{Excluded, Included};
use std::ops::{Add, Mul};
use std::sync::Arc;

pub static ENTRY: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.functions.MultilayerPerceptron",
    summary: "A network of sigmoid units, trained by back-propagation.",
    revision: 3,
    configure: |options| {
        Arc::new(MultilayerPerceptron {
            rate: options.number("-L", 0.3, (Excluded(0.0), Included(1.0)), "learning rate"),
            momentum: options.number("-M", 0.2, 0.0..=1.0, "momentum"),
            epochs: options.number("-N", 500, 1.., "passes over the rows"),
            validation_percent: options.number("-V", 0, 0..=99, "percentage of rows held out to end training early"),
            seed: options.seed("-S", 0),
            patience: options.number("-E", 20, 1.., "epochs by which the held-out error may fail to fall"),
            layout: options.parsed("-H", Layout::default(), "sizes of the hidden layers; 0 for none"),
            decays: options.switch("-D", "divides the rate by the number of the epoch"),
            scales_inputs: !options.switch("-I", "does not scale the attributes"),
            scales_class: !options.switch("-C", "does not scale a numeric class"),
            uses_indicators: !options.switch("-B", "feeds in a label's position, not indicators"),
            restarts: !options.switch("-R", "fails if training diverges, and does not restart at half the rate"),
        })
    },
};

#[derive(Clone)]
struct MultilayerPerceptron {
    rate: f64,
    momentum: f64,
    epochs: usize,
    validation_percent: usize,
    seed: i64,
    patience: usize,
    layout: Layout,
    decays: bool,
    scales_inputs: bool,
    scales_class: bool,
    uses_indicators: bool,
    restarts: bool,
}

impl Learner for MultilayerPerceptron {
    fn capabilities(&self) -> Capabilities {
        Capabilities::EITHER_CLASS
    }

    fn fit(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>> {
        let prior = Prior::of(data);
        if data.columns().is_empty() {
            return Ok(Arc::new(prior));
        }
        let mut filters: Vec<Fit> = Vec::new();
        if self.uses_indicators {
            nominal_to_binary::check_size(data)?;
            filters.push(nominal_to_binary::unsupervised);
        }
        filters.extend(self.scales_inputs.then_some(scaled_inputs as Fit));
        let mut random = Random::new(self.seed);
        let Filtered { data, transform } = Filtered::through(&data.labelled().shuffled(&mut random), &filters);

        let class = data.class().is_numeric().then(|| Extent::of(data.class(), data.rows()));
        let goal = Goal { class, scales_class: self.scales_class };
        let examples = Examples {
            inputs: Matrix::of(data.rows()),
            targets: data.targets().collect(),
            weights: data.weights(),
            goal,
        };
        let sizes = self.layout.sizes(data.columns().len(), data.prediction_width())?;
        let untrained = Network::new(&sizes, class.is_some(), &mut random);
        let mut rate = self.rate;
        loop {
            let trained = with_simd!(simd => self.descend(simd, untrained.clone(), &examples, rate, context))?;
            match trained {
                Some(network) => return Ok(transform.before(Arc::new(Trained { network, goal, prior }))),
                None if self.restarts && rate > 1e-6 => rate /= 2.0,
                None => return Err(LearnError::failed("the network's training diverged; try a lower rate")),
            }
        }
    }

    fn with_seed(&self, seed: i64) -> Option<Arc<dyn Learner>> {
        // Weka ignores a negative seed.
        Some(Arc::new(Self { seed: if seed < 0 { self.seed } else { seed }, ..self.clone() }))
    }
}

impl MultilayerPerceptron {
    /// `None` if the error ceases to be finite.
    #[inline(always)]
    fn descend<S: Simd>(
        &self,
        simd: S,
        mut network: Network,
        examples: &Examples,
        rate: f64,
        context: &Context,
    ) -> Result<Option<Network>> {
        let rows = examples.targets.len();
        if rows == 0 {
            return Ok(Some(network));
        }
        let share = (self.validation_percent as f64 / 100.0 * rows as f64) as usize;
        let held_out = if self.validation_percent > 0 { share.max(1) } else { 0 };
        let (mut best, mut least_error, mut last_error, mut setbacks) = (None, f64::MAX, f64::INFINITY, 0);
        for epoch in 1..=self.epochs {
            let divisor = if self.decays { epoch as f64 } else { 1.0 };
            let (mut training_error, mut error) = (0.0, 0.0);
            let (inputs, target) = examples.at(held_out.min(rows - 1));
            let mut delta = network.run(simd, inputs, target);
            for position in held_out..rows {
                context.check()?;
                training_error += network.mean_squared_error() * examples.weights[position];
                let pace = Pace { rate: rate * examples.weights[position] / divisor, momentum: self.momentum };
                let next = examples.at((position + 1).min(rows - 1));
                delta = network.learn_and_run(simd, (examples.inputs.row(position), delta), pace, next);
            }
            if !training_error.is_finite() {
                return Ok(None);
            }
            if held_out == 0 {
                continue;
            }
            for position in 0..held_out {
                let (inputs, target) = examples.at(position);
                network.run(simd, inputs, target);
                error += network.mean_squared_error() * examples.weights[position];
            }
            if error < least_error {
                (best, least_error, setbacks) = (Some(network.clone()), error, 0);
            } else if error >= last_error {
                setbacks += 1;
            }
            last_error = error;
            if setbacks > self.patience || epoch + 1 >= self.epochs {
                break;
            }
        }
        Ok(best.or(Some(network)))
    }
}

/// The middle of a column's training values, and their distance from there to either end.
#[derive(Clone, Copy)]
struct Extent {
    middle: f64,
    radius: f64,
}

impl Extent {
    fn of(column: &Column, rows: &Rows) -> Self {
        let Span { least, greatest } = Span::of(column, rows);
        Self { middle: (greatest + least) / 2.0, radius: (greatest - least) / 2.0 }
    }
}

/// Brings the training values to between -1 and 1. A column without any becomes missing, and so 0.
fn scaled_inputs(data: &View) -> Transform {
    Transform::replacing(data.columns().iter().map(|column| {
        let Extent { middle, radius } = Extent::of(column, data.rows());
        let divisor = if radius == 0.0 { 1.0 } else { radius };
        Some(Box::new(move |column: &Arc<Column>| {
            let scaled = (0..column.row_count() as u32).map(|row| (column.value(row) - middle) / divisor);
            vec![Arc::new(Column::numeric(column.name(), scaled.collect()))]
        }) as Derived)
    }))
}

/// What the outputs stand for: classes, or one number with this extent.
#[derive(Clone, Copy)]
struct Goal {
    class: Option<Extent>,
    scales_class: bool,
}

impl Goal {
    #[inline(always)]
    fn answer<T: Mul<f64, Output = T> + Add<f64, Output = T> + Copy>(self, output: T) -> T {
        match self.class {
            Some(extent) if self.scales_class => output * extent.radius + extent.middle,
            _ => output,
        }
    }
}

/// One row's class or number.
#[derive(Clone, Copy)]
struct Target(Goal, f64);

impl Teacher for Target {
    #[inline(always)]
    fn errors<S: Simd>(self, first_unit: usize, outputs: f64x8<S>) -> f64x8<S> {
        let (Self(goal, target), simd) = (self, outputs.token());
        let (zero, one) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 1.0));
        match goal.class {
            None => {
                let units = f64x8::load_array(simd, std::array::from_fn(|lane| lane as f64)) + first_unit as f64;
                units.simd_eq(target).select(one, zero) - outputs
            }
            Some(_) if !goal.scales_class => -outputs + target,
            Some(Extent { radius: 0.0, .. }) => zero,
            Some(extent) => (-goal.answer(outputs) + target) / extent.radius,
        }
    }
}

struct Examples<'a> {
    inputs: Matrix,
    targets: Vec<f64>,
    weights: &'a [f64],
    goal: Goal,
}

impl Examples<'_> {
    #[inline(always)]
    fn at(&self, position: usize) -> (&[f64], Target) {
        (self.inputs.row(position), Target(self.goal, self.targets[position]))
    }
}

struct Trained {
    network: Network,
    goal: Goal,
    prior: Prior,
}

impl Model for Trained {
    fn predict(&self, rows: &Rows, context: &Context) -> Result<Predictions> {
        let (inputs, mut network) = (Matrix::of(rows), self.network.clone());
        let mut predictions = Predictions::zeros(rows.len(), self.prior.answer().len());
        for (position, answers) in predictions.rows_mut().enumerate() {
            context.check()?;
            with_simd!(simd => network.run(simd, inputs.row(position), Target(self.goal, f64::NAN)));
            answers.iter_mut().zip(network.outputs()).for_each(|(answer, &output)| *answer = self.goal.answer(output));
            if self.goal.class.is_none() && !normalize(answers) {
                answers.copy_from_slice(self.prior.answer());
            }
        }
        Ok(predictions)
    }
}
