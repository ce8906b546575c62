//! Choosing between schemes by their error inside the training rows.

use crate::data::{InnerFold, View};
use crate::learner::{Capabilities, Context, Learner, Predictions, Result};
use crate::numeric::Random;
use std::sync::Arc;

pub fn capabilities(folds: usize) -> Capabilities {
    Capabilities { weights: false, fewest_rows: folds, ..Capabilities::ANYTHING }
}

/// The share of wrongly classified rows, or the root mean squared error. Rows all weigh 1.
#[derive(Clone, Copy, Default)]
pub struct Error {
    loss: f64,
    rows: f64,
    is_squared: bool,
}

impl Error {
    #[must_use]
    pub fn add(mut self, predictions: &Predictions, test: &View) -> Self {
        self.is_squared = test.class().is_numeric();
        for (position, target) in test.targets().enumerate() {
            let loss = match *predictions.row(position) {
                [number] if number.is_nan() => continue,
                [number] => (number - target) * (number - target),
                _ => f64::from(u8::from(predictions.class(position).is_some_and(|class| class != target as usize))),
            };
            (self.loss, self.rows) = (self.loss + loss, self.rows + 1.0);
        }
        self
    }

    pub fn value(self) -> f64 {
        if self.is_squared { (self.loss / self.rows).sqrt() } else { self.loss / self.rows }
    }
}

pub fn first_least(errors: &[f64]) -> usize {
    (1..errors.len()).fold(0, |best, at| if errors[at] < errors[best] { at } else { best })
}

/// The first candidate of least error over the folds of `data`, which is already shuffled and stratified.
pub fn winner(candidates: &[Arc<dyn Learner>], data: &View, folds: usize, context: &Context) -> Result<usize> {
    if candidates.len() == 1 {
        return Ok(0);
    }
    let mut errors = vec![Error::default(); candidates.len()];
    for fold in 0..folds {
        // Weka shuffles every training part with the same fixed seed.
        let InnerFold { train, test } = data.fold(folds, fold, Some(&mut Random::new(1)));
        errors = context.map(candidates.len(), |candidate| {
            Ok(errors[candidate]
                .add(&candidates[candidate].train(&train, context)?.predict(test.rows(), context)?, &test))
        })?;
    }
    Ok(first_least(&errors.into_iter().map(Error::value).collect::<Vec<_>>()))
}
