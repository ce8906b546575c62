//! DecisionStump: a tree of one test, with a third branch for missing values (Iba and Langley 1992).
//!
//! Weka compares scores exactly, so rounding picks among equal splits. A screen scores all splits with sums in any
//! order; only those within its error of the best are then scored with Weka's sums.

mod criterion;
mod exact;
mod labels;
mod orders;
mod screen;
mod sums;

use super::outline::{self, Outline};
use crate::data::{Column, Rows, View};
use crate::learner::{Capabilities, Context, Decision, LearnError, Learner, Model, Predictions, Response, Result};
use crate::learners::rules::zero_r::Prior;
use crate::numeric::simd::{self, LANES};
use crate::numeric::{self, text};
use crate::options::Entry;
use criterion::{Entropy, SquaredError};
use exact::{Condition, Split};
use orders::Orders;
use std::hint::select_unpredictable;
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
            let response = Response { targets: &data.targets().collect::<Vec<_>>(), weights: data.weights() };
            return Ok(self.fit_each(data.rows(), &[response], context)?.remove(0));
        }
        let orders = Orders::of(data.rows());
        let (criterion, scores) = (Entropy::new(&data), screen::classes(&data, &orders, context)?);
        let split = exact::best_split(data.rows(), &orders, &criterion, scores.lane(0), context)?;
        Ok(Arc::new(Stump::for_classes(&data, split)?))
    }

    fn fit_each(&self, rows: &Rows, responses: &[Response], context: &Context) -> Result<Vec<Arc<dyn Model>>> {
        if rows.columns().is_empty() {
            return responses.iter().map(|response| self.fit(&response.view(rows), context)).collect();
        }
        let orders = Orders::of(rows);
        let mut stumps: Vec<Arc<dyn Model>> = Vec::with_capacity(responses.len());
        for together in responses.chunks(LANES) {
            let (scores, ranges) = screen::numbers(rows, together, &orders, context)?;
            for (lane, (&response, range)) in together.iter().zip(ranges).enumerate() {
                let split = exact::best_split(rows, &orders, &SquaredError(response), scores.lane(lane), context)?;
                stumps.push(Arc::new(Stump::for_numbers(rows, &orders, response, range, split)));
            }
        }
        Ok(stumps)
    }
}

struct Stump {
    attribute: usize,
    condition: Condition,
    /// The answers for rows that meet the condition, that fail it, and that lack the value.
    answers: Predictions,
    column: Arc<Column>,
    class: Option<Arc<Column>>,
}

impl Stump {
    fn new(rows: &Rows, split: &Split, answers: Predictions, class: Option<Arc<Column>>) -> Self {
        let column = rows.columns()[split.attribute].clone();
        Self { attribute: split.attribute, condition: split.condition, answers, column, class }
    }

    fn for_classes(data: &View, split: Split) -> Result<Self> {
        let (width, mut answers) = (data.class_count(), split.groups.clone());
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
        Ok(Self::new(data.rows(), &split, answers, Some(data.class().clone())))
    }

    fn for_numbers(rows: &Rows, orders: &Orders, response: Response, (low, high): (f64, f64), split: Split) -> Self {
        let is_reachable = |group: usize| group < 2 || rows.columns()[split.attribute].has_missing();
        let answer = |(group, sums): (usize, &[f64])| match SquaredError::mean_of(sums) {
            // Cancellation among tiny weights can give a "mean" far outside the responses, which wrecks a long run
            // of boosting in Weka.
            Some(mean) if (mean - mean.clamp(low, high)).abs() > 1e-3 * high.max(-low) => mean.clamp(low, high),
            Some(mean) => mean,
            None if is_reachable(group) => SquaredError(response).mean(orders.before(rows, split.attribute)),
            None => SquaredError::mean_of(&split.known).unwrap_or(0.0),
        };
        let answers = split.groups.chunks_exact(SquaredError::WIDTH).enumerate().map(answer).collect();
        Self::new(rows, &split, Predictions::new(1, answers), None)
    }

    /// Maps each row's group through `answers`.
    fn answer<T: Copy>(&self, rows: &Rows, [meets, fails, missing]: [T; 3]) -> Vec<T> {
        let (low, high) = match self.condition {
            Condition::Equals(label) => (label.into(), label.into()),
            Condition::AtMost(threshold) => (f64::MIN, threshold),
        };
        let mut answers = vec![missing; rows.len()];
        simd::with_simd!(_ => for (answer, &value) in answers.iter_mut().zip(rows.values(self.attribute)) {
            let known = select_unpredictable((low <= value) & (value <= high), meets, fails);
            *answer = select_unpredictable(value.is_nan(), missing, known);
        });
        answers
    }
}

impl Model for Stump {
    fn predict(&self, rows: &Rows, _: &Context) -> Result<Predictions> {
        let values = match *self.answers.values() {
            [meets, fails, missing] => self.answer(rows, [meets, fails, missing]),
            _ => self.answer(rows, [0, 1, 2].map(|group| self.answers.row(group))).concat(),
        };
        Ok(Predictions::new(self.answers.width(), values))
    }

    fn decide(&self, rows: &Rows, _: &Context) -> Result<Vec<Decision>> {
        let classes = [0, 1, 2].map(|group| Decision::agreed(self.answers.class(group)).label);
        Ok(self
            .answer(rows, classes)
            .into_iter()
            .map(|class| Decision { most_probable: class, label: class })
            .collect())
    }

    fn describe(&self) -> Option<String> {
        Some(outline::write(self))
    }
}

impl Outline for Stump {
    fn branches(&self, node: usize) -> Vec<(String, usize)> {
        let (relations, value) = match self.condition {
            _ if node > 0 => return Vec::new(),
            Condition::Equals(label) => {
                (["=", "!="], self.column.labels().get(label as usize).cloned().unwrap_or_default())
            }
            Condition::AtMost(threshold) => (["<=", ">"], text::number(threshold)),
        };
        let name = self.column.name();
        let known = relations.map(|relation| format!("{name} {relation} {value}"));
        known.into_iter().chain([format!("{name} is missing")]).zip(1..).collect()
    }

    fn leaf(&self, node: usize, _: usize) -> String {
        let answer = self.answers.row(node - 1);
        let chosen = numeric::first_max(answer);
        let number = text::number(answer[chosen]);
        self.class.as_ref().map_or(number.clone(), |class| format!("{} (probability {number})", class.labels()[chosen]))
    }
}
