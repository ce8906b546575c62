//! PART's rules, and the list of them.

use crate::data::{Column, Rows};
use crate::learner::{Context, Decision, Model, Predictions, Result};
use crate::learners::trees::c45::{self, Piece};
use crate::learners::trees::outline;
use crate::learners::trees::parts::{Case, Test, Values};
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
    /// Sums the shares and the leaf's weights afresh in Weka's order, because their last bits settle ties. Returns what
    /// [`Rule::met_by`] would.
    pub fn weigh(&mut self, columns: &[Arc<Column>], cases: &[Case]) -> Vec<u32> {
        let mut pieces = Piece::all_of(cases);
        for condition in &mut self.conditions {
            condition.share = c45::keep_branch(&condition.test, condition.branch, columns, &mut pieces);
        }
        self.classes.fill(0.0);
        keyed::add(&mut self.classes, pieces.iter().map(|own| (cases[own.place as usize].class as usize, own.weight)));
        self.weight = pieces.iter().fold(0.0, |sum, piece| sum + piece.weight);
        pieces.iter().map(|piece| piece.place).collect()
    }

    /// The places of the rows that meet each condition or lack its value.
    pub fn met_by(&self, values: &Values, count: usize, row_at: impl Fn(usize) -> u32) -> Vec<u32> {
        let mut places: Vec<u32> = (0..count as u32).collect();
        for Condition { test, branch, .. } in &self.conditions {
            let question = test.on(values);
            places = retained(&places, places.len(), |place| {
                let (own, is_known) = question.branch(row_at(place as usize));
                (own as usize == *branch) | !is_known
            });
        }
        places
    }

    /// The part of such a row that is covered.
    fn coverage(&self, values: &Values, row: u32) -> f64 {
        let lacked = self.conditions.iter().filter(|own| own.test.branch(values, row).is_none());
        lacked.fold(1.0, |covered, own| covered * own.share)
    }

    /// Takes away as much of the cases at these places as the rule covers. Returns them, with the parts that are left.
    pub fn remove_covered(&self, values: &Values, cases: &mut Vec<Case>, places: Vec<u32>) -> Vec<(Case, f64)> {
        let (mut parts, mut kept, mut next) = (Vec::with_capacity(places.len()), 0, 0);
        for place in places.into_iter().map(|place| place as usize) {
            let covered = self.coverage(values, cases[place].row);
            let left = if tolerant::lt(covered, 1.0) { 1.0 - covered } else { 0.0 };
            parts.push((cases[place], left));
            cases[place].weight *= left;
            if left == 0.0 {
                cases.copy_within(next..place, kept);
                (kept, next) = (kept + place - next, place + 1);
            }
        }
        cases.drain(kept..next);
        parts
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
            for at in rule.met_by(&values, open.len(), |at| rows.ids()[open[at].0]) {
                let (place, remainder) = &mut open[at as usize];
                let covered = rule.coverage(&values, rows.ids()[*place]);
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
