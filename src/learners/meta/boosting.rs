//! What AdaBoostM1 and LogitBoost share.

use crate::data::{Rows, View};
use crate::learner::{Context, Iterative, Model, Result};
use crate::numeric::sort;
use crate::options::Options;
use std::sync::Arc;

#[derive(Clone, Copy)]
pub struct Boosting {
    pub rounds: usize,
    pub percent: u32,
    pub resample: bool,
    pub seed: i64,
}

impl Boosting {
    pub fn new(options: &mut Options) -> Self {
        Self {
            rounds: options.number("-I", 10, 0..=super::MOST_MEMBERS, "rounds"),
            percent: options.number("-P", 100, 1..=100, "percentage of the weight to train on, heaviest rows first"),
            resample: options.switch("-Q", "resample the rows in place of reweighting them"),
            seed: options.seed("-S", 1),
        }
    }

    /// The heaviest rows that together exceed the percentage of the weight, with any that tie with the last.
    pub fn heaviest(&self, data: &View) -> View {
        if self.percent == 100 {
            return data.clone();
        }
        let (weights, wanted) = (data.weights(), data.total_weight() * (f64::from(self.percent) / 100.0));
        let (mut kept, mut sum) = (Vec::<u32>::new(), 0.0);
        for at in sort::unstable_order(weights).into_iter().rev() {
            if sum > wanted && kept.last().is_some_and(|&last| weights[last as usize] != weights[at]) {
                break;
            }
            kept.push(at as u32);
            sum += weights[at];
        }
        data.select(&kept)
    }
}

/// Runs at most `rounds` rounds.
pub fn fit_rounds(learner: &dyn Iterative, data: &View, rounds: usize, context: &Context) -> Result<Arc<dyn Model>> {
    let mut model = learner.start(data, &Rows::new(data.rows().table().clone(), Vec::new()), context)?;
    for _ in 0..rounds {
        if !model.advance(context)? {
            break;
        }
    }
    Ok(model.finish())
}
