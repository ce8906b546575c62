//! Fitted stumps.

use crate::data::{Column, Rows, Table};
use crate::learner::{Context, Decision, Model, Models, Planes, Predictions, Result};
use crate::learners::trees::outline::{self, Outline};
use crate::numeric::{self, lanes, text};
use std::hint::select_unpredictable;
use std::sync::Arc;

#[derive(Clone, Copy)]
pub enum Condition {
    Equals(u32),
    AtMost(f64),
}

/// Sorts rows into three groups: those that meet the condition, that fail it, and that lack the value.
#[derive(Clone, Copy)]
pub struct Question {
    pub attribute: usize,
    pub condition: Condition,
}

impl Question {
    /// Writes the answer of each row's group.
    #[inline(always)]
    fn answer<T: Copy>(&self, rows: &Rows, [meets, fails, missing]: [T; 3], answers: &mut [T]) {
        let (low, high) = match self.condition {
            Condition::Equals(label) => (label.into(), label.into()),
            Condition::AtMost(threshold) => (f64::MIN, threshold),
        };
        for (answer, &value) in answers.iter_mut().zip(rows.values(self.attribute)) {
            let known = select_unpredictable((low <= value) & (value <= high), meets, fails);
            *answer = select_unpredictable(value.is_nan(), missing, known);
        }
    }
}

pub struct Stump {
    pub question: Question,
    /// A row for each group.
    pub answers: Predictions,
    pub column: Arc<Column>,
    pub class: Option<Arc<Column>>,
}

impl Model for Stump {
    fn predict(&self, rows: &Rows, _: &Context) -> Result<Predictions> {
        let (mut groups, mut predictions) = (vec![0; rows.len()], Predictions::zeros(rows.len(), self.answers.width()));
        lanes::vectorized(
            #[inline(always)]
            || self.question.answer(rows, [0_u8, 1, 2], &mut groups),
        );
        // Rows are too short for a call that copies each.
        for class in 0..self.answers.width() {
            let answers = [0, 1, 2].map(|group| self.answers.row(group)[class]);
            predictions.rows_mut().zip(&groups).for_each(|(row, &group)| row[class] = answers[usize::from(group)]);
        }
        Ok(predictions)
    }

    fn decide(&self, rows: &Rows, _: &Context) -> Result<Vec<Decision>> {
        let (labels, mut own) =
            ([0, 1, 2].map(|group| Decision::agreed(self.answers.class(group)).label), vec![0; rows.len()]);
        Ok(lanes::vectorized(
            #[inline(always)]
            || {
                self.question.answer(rows, labels, &mut own);
                own.iter().map(|&label| Decision { most_probable: label, label }).collect()
            },
        ))
    }

    fn describe(&self) -> Option<String> {
        Some(outline::write(self))
    }
}

impl Outline for Stump {
    fn branches(&self, node: usize) -> Vec<(String, usize)> {
        let (relations, value) = match self.question.condition {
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

/// A stump for each of several numeric targets.
pub struct Stumps {
    pub table: Arc<Table>,
    pub stumps: Vec<(Question, [f64; 3])>,
}

impl Models for Stumps {
    fn predict(&self, rows: &Rows, numbers: &mut Planes, _: &Context) -> Result<()> {
        lanes::vectorized(
            #[inline(always)]
            || {
                for (plane, (question, answers)) in self.stumps.iter().enumerate() {
                    question.answer(rows, *answers, numbers.get_mut(plane));
                }
            },
        );
        Ok(())
    }

    fn each(&self) -> Vec<Arc<dyn Model>> {
        let alone = |&(question, answers): &(Question, [f64; 3])| -> Arc<dyn Model> {
            let column = self.table.columns()[question.attribute].clone();
            Arc::new(Stump { question, answers: Predictions::new(1, answers.into()), column, class: None })
        };
        self.stumps.iter().map(alone).collect()
    }
}
