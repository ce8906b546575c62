//! PART's rules, and the list of them.

use crate::data::{Column, Rows};
use crate::learner::{Context, Decision, Model, Predictions, Result};
use crate::learners::trees::parts::{Case, Question, Test, Values};
use crate::learners::trees::{c45, outline};
use crate::numeric::{keyed, tolerant};
use std::borrow::Cow;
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
        let mut cases = Cow::from(cases);
        for condition in &mut self.conditions {
            let (shares, mut branches) = c45::share_out(&condition.test, columns, &cases);
            (condition.share, cases) = (shares[condition.branch], branches.swap_remove(condition.branch).into());
        }
        self.classes.fill(0.0);
        keyed::add(&mut self.classes, cases.iter().map(|case| (case.class as usize, case.weight)));
        self.weight = cases.iter().fold(0.0, |sum, case| sum + case.weight);
    }

    pub fn coverage<'a>(&self, values: &Values<'a>) -> Coverage<'a> {
        Coverage(self.conditions.iter().map(|own| (own.test.on(values), own.branch as u32, own.share)).collect())
    }
}

/// A rule's conditions on one table: each one's test, branch and share.
pub struct Coverage<'a>(Vec<(Question<'a>, u32, f64)>);

impl Coverage<'_> {
    /// The part of a row that the rule covers.
    #[inline]
    pub fn of(&self, row: u32) -> f64 {
        let mut covered = 1.0;
        for (question, own, share) in &self.0 {
            match question.branch(row) {
                (_, false) => covered *= share,
                (branch, true) if branch != *own => return 0.0,
                _ => {}
            }
        }
        covered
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
        let coverages: Vec<Coverage> = self.rules.iter().map(|rule| rule.coverage(&values)).collect();
        for (&row, answer) in rows.ids().iter().zip(predictions.rows_mut()) {
            let mut remainder = 1.0;
            for (rule, coverage) in self.rules.iter().zip(&coverages) {
                let covered = coverage.of(row);
                if !tolerant::gt(covered, 0.0) {
                    continue;
                }
                if !tolerant::eq(rule.weight, 0.0) {
                    answer
                        .iter_mut()
                        .zip(&rule.classes)
                        .for_each(|(p, class)| *p += remainder * (covered * (class / rule.weight)));
                }
                remainder *= 1.0 - covered;
                if !tolerant::gt(remainder, 0.0) {
                    break;
                }
            }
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
