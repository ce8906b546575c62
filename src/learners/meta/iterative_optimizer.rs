//! IterativeClassifierOptimizer: chooses the number of rounds of an iterative scheme by cross-validation.

use super::boosting;
use super::contest;
use crate::data::{InnerFold, Rows, View};
use crate::learner::{Capabilities, Context, Iterative, LearnError, Learner, Model, Predictions, Result, Rounds};
use crate::numeric::Random;
use crate::options::{Entry, Options};
use std::sync::{Arc, Mutex, PoisonError};

pub static ENTRY: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.meta.IterativeClassifierOptimizer",
    summary: "Picks how many rounds of an iterative scheme to run, up to that scheme's own limit.",
    revision: 1,
    configure: |options| Arc::new(Optimizer::new(options)),
};

#[derive(Clone, Copy, PartialEq)]
enum Metric {
    SquaredError,
    AbsoluteError,
    Correct,
    Incorrect,
}

const METRICS: [(&str, Metric); 4] = [
    ("RMSE", Metric::SquaredError),
    ("MAE", Metric::AbsoluteError),
    ("correct", Metric::Correct),
    ("incorrect", Metric::Incorrect),
];

#[derive(Clone)]
struct Optimizer {
    average: bool,
    look_ahead: usize,
    step: usize,
    folds: usize,
    runs: usize,
    metric: Metric,
    seed: i64,
    base: Arc<dyn Learner>,
}

impl Optimizer {
    fn new(options: &mut Options) -> Self {
        options.inert_number("-P", "Weka's threads");
        options.inert_number("-E", "Weka's threads for predicting");
        options.number("-percentage", 0.0, 0.0..=0.0, "only 0, for cross-validation, is supported");
        let optimizer = Self {
            average: options.switch("-A", "average the metric over the folds in place of pooling it"),
            look_ahead: options.number("-L", 50, 1.., "stop this many rounds after the best"),
            step: options.number("-I", 1, 1.., "score after every so many rounds"),
            folds: options.number("-F", 10, 2..=1000, "inner folds"),
            runs: options.number("-R", 1, 1..=100, "inner runs"),
            metric: options.choice("-metric", &METRICS, "what to optimise"),
            seed: options.seed("-S", 1),
            base: options.base::<dyn Learner>("-W", "LogitBoost", "the iterative scheme").shared(),
        };
        if optimizer.base.as_iterative().is_none() {
            options.refuse("-W", "the scheme must be iterative, as LogitBoost and AdaBoostM1 are");
        }
        optimizer
    }

    fn best_rounds(&self, base: &dyn Iterative, data: &View, context: &Context) -> Result<usize> {
        let (mut random, mut data) = (Random::new(self.seed), data.labelled());
        let (folds, mut models, mut tests) = (self.folds.min(data.len()), Vec::new(), Vec::new());
        for _ in 0..self.runs {
            data = data.shuffled(&mut random).stratified(folds);
            for fold in 0..folds {
                let InnerFold { train, test } = data.fold(folds, fold, Some(&mut random));
                models.push(Mutex::new(base.start(&train, test.rows(), context)?));
                tests.push(test);
            }
        }
        let (mut best, mut best_loss) = (0, f64::INFINITY);
        for rounds in 0.. {
            if rounds % self.step == 0 {
                let loss = self.loss(&each(&models, context, |model| model.watched(context))?, &tests);
                if loss < best_loss {
                    (best, best_loss) = (rounds, loss);
                }
            }
            if rounds - best >= self.look_ahead
                || each(&models, context, |model| model.advance(context))?.contains(&false)
            {
                break;
            }
        }
        Ok(best)
    }

    fn loss(&self, predictions: &[Predictions], tests: &[View]) -> f64 {
        let folds: Vec<_> = predictions.iter().zip(tests).collect();
        if self.average {
            folds.chunks(1).fold(0.0, |sum, fold| sum + self.metric.loss(fold)) / folds.len() as f64
        } else {
            self.metric.loss(&folds)
        }
    }
}

fn each<T: Send>(
    models: &[Mutex<Box<dyn Rounds>>],
    context: &Context,
    task: impl Fn(&mut dyn Rounds) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    context.map(models.len(), |at| task(models[at].lock().unwrap_or_else(PoisonError::into_inner).as_mut()))
}

impl Metric {
    /// The metric pooled over the folds, negated if more is better.
    fn loss(self, folds: &[(&Predictions, &View)]) -> f64 {
        let (mut sum, mut rows) = (0.0, 0.0);
        for (predictions, test) in folds {
            for ((position, answer), target) in predictions.rows().enumerate().zip(test.targets()) {
                let truth = |class: usize| {
                    if answer.len() == 1 { target } else { f64::from(u8::from(class == target as usize)) }
                };
                let errors = answer.iter().enumerate().map(|(class, p)| p - truth(class));
                let class = predictions.class(position);
                sum += match self {
                    Self::SquaredError => errors.fold(0.0, |sum, error| sum + error * error) / answer.len() as f64,
                    Self::AbsoluteError => errors.fold(0.0, |sum, error| sum + error.abs()) / answer.len() as f64,
                    Self::Correct => -f64::from(u8::from(class == Some(target as usize))),
                    Self::Incorrect => f64::from(u8::from(class.is_some_and(|class| class != target as usize))),
                };
                rows += 1.0;
            }
        }
        match self {
            Self::SquaredError => (sum / rows).sqrt(),
            Self::AbsoluteError => sum / rows,
            Self::Correct | Self::Incorrect => sum,
        }
    }
}

impl Learner for Optimizer {
    fn capabilities(&self) -> Capabilities {
        let numeric_class = matches!(self.metric, Metric::SquaredError | Metric::AbsoluteError);
        self.base.capabilities().and(Capabilities { numeric_class, ..contest::capabilities(2) })
    }

    fn fit(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>> {
        let base = self.base.as_iterative().ok_or_else(|| LearnError::failed("the scheme is not iterative"))?;
        boosting::fit_rounds(base, data, self.best_rounds(base, data, context)?, context)
    }

    fn with_seed(&self, seed: i64) -> Option<Arc<dyn Learner>> {
        Some(Arc::new(Self { seed, ..self.clone() }))
    }

    fn ignores_attributes(&self, data: &Rows) -> bool {
        self.base.ignores_attributes(data)
    }
}
