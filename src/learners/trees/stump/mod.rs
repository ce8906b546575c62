//! DecisionStump: a tree of one test, with a third branch for missing values (Iba and Langley 1992).
//!
//! Weka compares scores exactly, so rounding picks among equal splits. A screen scores all splits with sums in any
//! order; only those within its error of the best are then scored with Weka's sums.

mod criterion;
mod exact;
mod labels;
mod layout;
mod merits;
mod model;
mod orders;
mod screen_classes;
mod screen_numbers;
mod sums;

use crate::data::{Rows, View};
use crate::learner::{
    Capabilities, Context, LearnError, Learner, Model, Models, Planes, Predictions, Responses, Result,
};
use crate::learners::rules::zero_r::Prior;
use crate::numeric::{self, simd::LANES};
use crate::options::Entry;
use criterion::{Entropy, SquaredError};
use exact::{Search, Split};
use model::{Stump, Stumps};
use orders::Orders;
use screen_numbers::Screened;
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
        let data = data.labelled();
        if data.columns().is_empty() {
            return Ok(Arc::new(Prior::of(&data)));
        }
        if data.class().is_numeric() {
            return Ok(self.fit_each(data.rows(), &Responses::of(&data), context)?.each().remove(0));
        }
        let orders = Orders::of(data.rows());
        let (criterion, contenders) = (Entropy::new(&data), screen_classes::contenders(&data, &orders, context)?);
        let mut search = Search::new(data.rows(), &orders, data.class_count());
        let split = search.best(&criterion, &contenders, context)?;
        let (question, answers) = (split.question, class_answers(split)?);
        let (column, class) = (data.columns()[question.attribute].clone(), Some(data.class().clone()));
        Ok(Arc::new(Stump { question, answers, column, class }))
    }

    fn fit_each(&self, rows: &Rows, responses: &Responses, context: &Context) -> Result<Box<dyn Models>> {
        let (orders, mut stumps) = (Orders::of(rows), Vec::with_capacity(responses.count()));
        let (mut search, mut room) = (Search::new(rows, &orders, SquaredError::WIDTH), Planes::zeros(2, rows.len()));
        let mut screened = Screened::default();
        for first in (0..responses.count()).step_by(LANES) {
            screened.fill(rows, responses, first, &orders, context)?;
            for lane in 0..LANES.min(responses.count() - first) {
                let criterion = SquaredError::new(responses, first + lane, &mut room);
                let split = search.best(&criterion, &screened.contenders[lane], context)?;
                stumps.push((
                    split.question,
                    number_answers(rows, &orders, &criterion, (screened.lows[lane], screened.highs[lane]), split),
                ));
            }
        }
        Ok(Box::new(Stumps { table: rows.table().clone(), stumps }))
    }
}

/// Each group's probabilities. A group with no weight takes those of the missing values, or of the known ones.
fn class_answers(split: &Split) -> Result<Predictions> {
    let (width, mut answers) = (split.known.len(), split.groups.clone());
    if numeric::sum(&answers[2 * width..]) == 0.0 {
        answers[2 * width..].copy_from_slice(&split.known);
    }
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

/// Each group's mean. `low` and `high` are the least and greatest target.
fn number_answers(
    rows: &Rows,
    orders: &Orders,
    criterion: &SquaredError,
    (low, high): (f64, f64),
    split: &Split,
) -> [f64; 3] {
    let attribute = split.question.attribute;
    let is_reachable = |group: usize| group < 2 || rows.columns()[attribute].has_missing();
    [0, 1, 2].map(|group| match SquaredError::mean_of(&split.groups[group * SquaredError::WIDTH..]) {
        // Cancellation among tiny weights can give a "mean" far outside the responses, which wrecks a long run of
        // boosting in Weka.
        Some(mean) if (mean - mean.clamp(low, high)).abs() > 1e-3 * high.max(-low) => mean.clamp(low, high),
        Some(mean) => mean,
        None if is_reachable(group) => criterion.mean(orders.before(rows, attribute)),
        None => SquaredError::mean_of(&split.known).unwrap_or(0.0),
    })
}
