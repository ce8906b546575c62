//! An attribute's numbers, for reading at scattered rows.

use crate::data::Column;
use crate::numeric::bits::Bits;

pub enum Values<'a> {
    Numbers(&'a [f64]),
    /// The rows that have 1, if all others have 0.
    Ones(&'a Bits),
}

impl<'a> Values<'a> {
    pub fn of(column: &'a Column) -> Self {
        column.ones().map_or(Self::Numbers(column.numbers()), Self::Ones)
    }

    #[inline(always)]
    pub fn get(&self, row: u32) -> f64 {
        match self {
            Self::Numbers(numbers) => numbers[row as usize],
            Self::Ones(ones) => f64::from(u8::from(ones.contains(row as usize))),
        }
    }
}
