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
        let (branch, is_known) = self.on(values).branch(row);
        is_known.then_some(branch as usize)
    }

    #[inline(always)]
    pub fn on<'a>(&self, values: &Values<'a>) -> Question<'a> {
        let (label, last, number) = match self.form {
            Form::Labels(_) => (0, u32::MAX, 0.0),
            Form::Equals(label) => (label, 1, 0.0),
            Form::AtMost { number, .. } => (0, 0, number),
        };
        Question { column: values.0[self.attribute], label, last, number }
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

/// The kind of value that a column lacks is a single 0.
#[derive(Clone, Copy)]
struct Slices<'a> {
    numbers: &'a [f64],
    codes: &'a [u32],
    missing: u32,
}

impl<'a> Values<'a> {
    pub fn of(rows: &'a Rows) -> Self {
        let slices = |column: &'a Arc<Column>| match column.is_numeric() {
            true => Slices { numbers: column.numbers(), ..Slices::NONE },
            false => Slices { codes: &column.codes().of_row, missing: column.codes().levels, ..Slices::NONE },
        };
        Self(rows.columns().iter().map(slices).collect())
    }
}

impl Slices<'_> {
    const NONE: Self = Self { numbers: &[0.0], codes: &[0], missing: u32::MAX };
}

/// A test on one table. All forms are worked out by the same steps, as a processor cannot foresee which comes next.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    column: Slices<'a>,
    label: u32,
    /// The last branch that a label can take.
    last: u32,
    number: f64,
}

impl Question<'_> {
    /// No row has its value.
    pub const UNANSWERED: Self = Self { column: Slices { missing: 0, ..Slices::NONE }, label: 0, last: 0, number: 0.0 };

    /// The row's branch, and whether it has the value.
    #[inline(always)]
    pub fn branch(&self, row: u32) -> (u32, bool) {
        let Slices { numbers, codes, missing } = self.column;
        let (number, code) =
            (numbers[(row as usize).min(numbers.len() - 1)], codes[(row as usize).min(codes.len() - 1)]);
        (u32::from(number > self.number) + (code ^ self.label).min(self.last), !number.is_nan() & (code != missing))
    }
}
