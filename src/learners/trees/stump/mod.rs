//! DecisionStump: a tree of one test, with a third branch for missing values (Iba and Langley 1992).
//!
//! Weka compares scores exactly, so rounding picks among equal splits. A screen scores all splits with sums in any
//! order; only those within its error of the best are then scored with Weka's sums.

mod clear;
mod criterion;
mod exact;
mod explained;
mod labels;
mod layout;
mod merits;
mod model;
mod numbers;
mod orders;
mod screen_classes;
mod screen_numbers;
mod sieve;
mod sums;

use crate::data::{Rows, View};
use crate::learner::{Capabilities, Context, Fitter, LearnError, Learner, Model, Predictions, Responses, Result};
use crate::learners::rules::zero_r::Prior;
use crate::numeric;
use crate::options::Entry;
use criterion::Entropy;
use exact::{Search, Split};
use model::Stump;
use orders::Orders;
use std::sync::Arc;

pub static ENTRY: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.trees.DecisionStump",
    summary: "A tree with a single test.",
    revision: 1,
    configure: |_| Arc::new(DecisionStump),
};

struct DecisionStump;

impl Learner for DecisionStump {
    fn capabilities(&self) -> Capabilities {
        Capabilities::EITHER_CLASS
    }

    fn fit(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>> {
        fit(data, false, context)
    }

    fn fit_voter(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>> {
        fit(data, true, context)
    }

    fn fitter(&self, rows: &Rows) -> Option<Box<dyn Fitter>> {
        Some(numbers::fitter(rows))
    }
}

fn fit(data: &View, only_votes: bool, context: &Context) -> Result<Arc<dyn Model>> {
    let data = data.labelled();
    if data.columns().is_empty() {
        return Ok(Arc::new(Prior::of(&data)));
    }
    if data.class().is_numeric() {
        return Ok(numbers::fitter(data.rows()).fit_each(&Responses::of(&data), context)?.each().remove(0));
    }
    let orders = Orders::of(data.rows());
    let (contenders, clear) = screen_classes::run(&data, &orders, only_votes, context)?;
    let split = match clear {
        Some(split) => split,
        None => {
            let mut search = Search::new(data.rows(), &orders, data.class_count());
            search.best(&Entropy::new(&data), &contenders, context)?.clone()
        }
    };
    let (question, answers) = (split.question, class_answers(&split)?);
    let (column, class) = (data.columns()[question.attribute].clone(), Some(data.class().clone()));
    Ok(Arc::new(Stump { question, answers, column, class }))
}

/// Each group's probabilities. A group with no weight takes those for a missing value.
fn class_answers(split: &Split) -> Result<Predictions> {
    let (width, mut answers) = (split.known.len(), split.groups.clone());
    answers[2 * width..].copy_from_slice(split.for_missing());
    for group in 0..2 {
        if numeric::sum(&answers[group * width..][..width]) == 0.0 {
            answers.copy_within(2 * width.., group * width);
        }
    }
    let mut answers = Predictions::new(width, answers);
    if !answers.rows_mut().all(numeric::normalize) {
        return Err(LearnError::failed("DecisionStump was given rows that weigh nothing"));
    }
    Ok(answers)
}
