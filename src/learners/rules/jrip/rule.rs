//! Conditions, and rules made of them.

use super::training::Training;
use crate::data::Column;
use crate::numeric::bits::{self, Bits};
use crate::numeric::lanes::vectorized;
use crate::numeric::text;
use std::sync::Arc;

/// In the order in which candidates at one value are tried.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Relation {
    Equals,
    AtLeast,
    AtMost,
}

/// A missing value meets no condition. Conditions are ordered as candidates are tried.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Condition {
    pub attribute: usize,
    /// The label, or the rank of the number, in the training table.
    pub code: u32,
    pub relation: Relation,
}

impl Condition {
    /// Whether a row meets the condition. `trained` are the training table's columns.
    pub fn holds(&self, columns: &[Arc<Column>], row: u32, trained: &[Arc<Column>]) -> bool {
        let value = columns[self.attribute].value(row);
        match self.relation {
            Relation::Equals => value == f64::from(self.code),
            Relation::AtLeast => value >= self.threshold(trained),
            Relation::AtMost => value <= self.threshold(trained),
        }
    }

    fn threshold(&self, trained: &[Arc<Column>]) -> f64 {
        trained[self.attribute].codes().numbers[self.code as usize]
    }

    /// The training positions that meet the condition.
    pub fn covered(&self, training: &Training) -> Bits {
        let (codes, is_met) = (training.codes(self.attribute), self.test(training));
        vectorized(
            #[inline(always)]
            || Bits::matching(codes, |&code| is_met(code)),
        )
    }

    /// Those of some training positions that meet the condition, in their order.
    pub fn filter(&self, training: &Training, positions: &[u32]) -> Vec<u32> {
        let (codes, is_met) = (training.codes(self.attribute), self.test(training));
        bits::retained(positions, positions.len(), |position| is_met(codes[position as usize]))
    }

    fn test(&self, training: &Training) -> impl Fn(u32) -> bool + use<> {
        let (least, most) = match self.relation {
            Relation::Equals => (self.code, self.code),
            Relation::AtLeast => (self.code, training.data.columns()[self.attribute].codes().levels - 1),
            Relation::AtMost => (0, self.code),
        };
        move |code| code.wrapping_sub(least) <= most - least
    }

    pub fn describe(&self, trained: &[Arc<Column>]) -> String {
        let column = &trained[self.attribute];
        match self.relation {
            Relation::Equals => format!("{} = {}", column.name(), column.labels()[self.code as usize]),
            Relation::AtLeast => format!("{} >= {}", column.name(), text::number(self.threshold(trained))),
            Relation::AtMost => format!("{} <= {}", column.name(), text::number(self.threshold(trained))),
        }
    }
}

#[derive(Clone)]
pub struct Rule {
    pub conditions: Vec<Condition>,
    /// The training positions that meet them all.
    pub covered: Bits,
}
