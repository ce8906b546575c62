//! Conditions, and rules made of them.

use crate::data::{Column, View};
use crate::numeric::bits::Bits;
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
    pub value: f64,
    pub relation: Relation,
}

impl Condition {
    #[inline]
    pub fn holds(&self, columns: &[Arc<Column>], row: u32) -> bool {
        let value = columns[self.attribute].value(row);
        match self.relation {
            Relation::Equals => value == self.value,
            Relation::AtLeast => value >= self.value,
            Relation::AtMost => value <= self.value,
        }
    }

    /// The positions whose rows meet the condition, in their order.
    pub fn filter(&self, positions: &[u32], data: &View) -> Vec<u32> {
        let (columns, ids) = (data.columns(), data.ids());
        positions.iter().copied().filter(|&position| self.holds(columns, ids[position as usize])).collect()
    }

    pub fn describe(&self, columns: &[Arc<Column>]) -> String {
        let column = &columns[self.attribute];
        match self.relation {
            Relation::Equals => format!("{} = {}", column.name(), column.labels()[self.value as usize]),
            Relation::AtLeast => format!("{} >= {}", column.name(), text::number(self.value)),
            Relation::AtMost => format!("{} <= {}", column.name(), text::number(self.value)),
        }
    }
}

#[derive(Clone)]
pub struct Rule {
    pub conditions: Vec<Condition>,
    /// The training positions that meet them all.
    pub covered: Bits,
}

impl Rule {
    pub fn new(conditions: Vec<Condition>, data: &View) -> Self {
        let covered =
            conditions.iter().fold(data.positions(), |positions, condition| condition.filter(&positions, data));
        Self { conditions, covered: Bits::of(data.len(), covered.into_iter().map(|position| position as usize)) }
    }
}
