//! The question that a node or a rule's condition asks.

use crate::data::{Column, Rows};
use crate::numeric::text;
use std::sync::Arc;

#[derive(Clone, Copy)]
pub struct Test {
    pub attribute: usize,
    pub form: Form,
}

#[derive(Clone, Copy)]
pub enum Form {
    /// A branch for each of this many labels.
    Labels(u32),
    /// This label, or another.
    Equals(u32),
    /// At most `number`, or more. In the training table, `rank` is the highest code on the low side.
    AtMost { number: f64, rank: u32 },
}

impl Test {
    pub fn branch_count(&self) -> usize {
        if let Form::Labels(count) = self.form { count as usize } else { 2 }
    }

    /// The branch that a row of any table takes, unless its value is missing.
    #[inline]
    pub fn branch(&self, values: &Values, row: u32) -> Option<usize> {
        let column = &values.0[self.attribute];
        let label = || Some(column.codes[row as usize]).filter(|&code| code < column.levels);
        match self.form {
            Form::Labels(_) => label().map(|code| code as usize),
            Form::Equals(code) => label().map(|label| usize::from(label != code)),
            Form::AtMost { number, .. } => {
                let value = column.numbers[row as usize];
                (!value.is_nan()).then_some(usize::from(value > number))
            }
        }
    }

    /// The branch that a row of the training table takes, unless its code is `missing`.
    #[inline]
    pub fn branch_of_code(&self, code: u32, missing: u32) -> Option<usize> {
        (code != missing).then_some(match self.form {
            Form::Labels(_) => code as usize,
            Form::Equals(label) => usize::from(code != label),
            Form::AtMost { rank, .. } => usize::from(code > rank),
        })
    }

    /// The condition under which a row takes `branch`, in words.
    pub fn describe(&self, columns: &[Arc<Column>], branch: usize) -> String {
        let column = &columns[self.attribute];
        let (relation, value) = match self.form {
            Form::Labels(_) => ("=", column.labels()[branch].clone()),
            Form::Equals(code) => (["=", "!="][branch], column.labels()[code as usize].clone()),
            Form::AtMost { number, .. } => (["<=", ">"][branch], text::number(number)),
        };
        format!("{} {relation} {value}", column.name())
    }
}

/// A table's columns as plain slices, for walking many rows through tests.
pub struct Values<'a>(Vec<Slices<'a>>);

struct Slices<'a> {
    numbers: &'a [f64],
    codes: &'a [u32],
    levels: u32,
}

impl<'a> Values<'a> {
    pub fn of(rows: &'a Rows) -> Self {
        let slices = |column: &'a Arc<Column>| {
            let codes: &[u32] = if column.is_numeric() { &[] } else { &column.codes().of_row };
            Slices { numbers: column.numbers(), codes, levels: column.labels().len() as u32 }
        };
        Self(rows.columns().iter().map(slices).collect())
    }
}
