//! PART's rules, and the list of them.

use crate::data::{Column, Rows};
use crate::learner::{Context, Decision, Model, Predictions, Result};
use crate::learners::trees::parts::{Case, Test, Values};
use crate::learners::trees::{c45, outline};
use crate::numeric::bits::retained;
use crate::numeric::{keyed, tolerant};
use std::sync::Arc;

pub struct Condition {
    pub test: Test,
    pub branch: usize,
    /// How far a missing value meets the condition.
    pub share: f64,
}

pub struct Rule {
    pub conditions: Vec<Condition>,
    pub classes: Vec<f64>,
    pub weight: f64,
}

impl Rule {
    /// Sums the shares and the leaf's weights afresh in Weka's order, because their last bits settle ties.
    pub fn weigh(&mut self, columns: &[Arc<Column>], cases: &[Case]) {
        let mut cases = cases.to_vec();
        for condition in &mut self.conditions {
            condition.share = c45::keep_branch(&condition.test, condition.branch, columns, &mut cases);
        }
        self.classes.fill(0.0);
        keyed::add(&mut self.classes, cases.iter().map(|case| (case.class as usize, case.weight)));
        self.weight = cases.iter().fold(0.0, |sum, case| sum + case.weight);
    }

    /// The place of each row that meets the rule or lacks a value, and the part of it that is covered.
    pub fn coverage(&self, values: &Values, count: usize, row_at: impl Fn(usize) -> u32) -> Vec<(usize, f64)> {
        let mut places: Vec<u32> = (0..count as u32).collect();
        for Condition { test, branch, .. } in &self.conditions {
            let question = test.on(values);
            places = retained(&places, places.len(), |place| {
                let (own, is_known) = question.branch(row_at(place as usize));
                (own as usize == *branch) | !is_known
            });
        }
        let covered = |place: usize| {
            let lacked = self.conditions.iter().filter(|own| own.test.branch(values, row_at(place)).is_none());
            (place, lacked.fold(1.0, |covered, own| covered * own.share))
        };
        places.into_iter().map(|place| covered(place as usize)).collect()
    }

    /// Takes away as much of each case as the rule covers.
    pub fn remove_covered(&self, values: &Values, cases: &mut Vec<Case>) {
        let (mut kept, mut next) = (0, 0);
        for (place, covered) in self.coverage(values, cases.len(), |place| cases[place].row) {
            cases[place].weight *= 1.0 - covered;
            if !tolerant::lt(covered, 1.0) {
                cases.copy_within(next..place, kept);
                (kept, next) = (kept + place - next, place + 1);
            }
        }
        cases.drain(kept..next);
    }
}

pub struct DecisionList {
    pub rules: Vec<Rule>,
    pub columns: Vec<Arc<Column>>,
    pub class: Arc<Column>,
}

impl Model for DecisionList {
    fn predict(&self, rows: &Rows, _: &Context) -> Result<Predictions> {
        let (values, mut predictions) = (Values::of(rows), Predictions::zeros(rows.len(), self.class.labels().len()));
        // Each row that is not yet wholly covered: its place, and how much of it remains.
        let mut open: Vec<(usize, f64)> = (0..rows.len()).map(|place| (place, 1.0)).collect();
        let width = predictions.width();
        for rule in &self.rules {
            for (at, covered) in rule.coverage(&values, open.len(), |at| rows.ids()[open[at].0]) {
                let (place, remainder) = &mut open[at];
                if !tolerant::gt(covered, 0.0) {
                    continue;
                }
                if !tolerant::eq(rule.weight, 0.0) {
                    let answer = predictions.values_mut()[*place * width..].iter_mut().zip(&rule.classes);
                    answer.for_each(|(p, class)| *p += *remainder * (covered * (class / rule.weight)));
                }
                *remainder *= 1.0 - covered;
            }
            open.retain(|&(_, remainder)| tolerant::gt(remainder, 0.0));
        }
        Ok(predictions)
    }

    fn decide(&self, rows: &Rows, context: &Context) -> Result<Vec<Decision>> {
        Ok(self.predict(rows, context)?.rows().map(|answer| c45::decide(answer, answer)).collect())
    }

    fn describe(&self) -> Option<String> {
        let line = |rule: &Rule| {
            let conditions: Vec<String> =
                rule.conditions.iter().map(|c| c.test.describe(&self.columns, c.branch)).collect();
            let when = if conditions.is_empty() { "otherwise".to_owned() } else { conditions.join(" and ") };
            format!("{when}: {}\n", outline::class_leaf(&self.class, c45::majority(&rule.classes), &rule.classes))
        };
        Some(format!("{}\nRules: {}\n", self.rules.iter().map(line).collect::<String>(), self.rules.len()))
    }
}
