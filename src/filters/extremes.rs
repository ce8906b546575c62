//! The range of a column at a fold's rows.

use crate::data::{Column, Rows};
use crate::numeric::lanes::vectorized;
use std::hint::select_unpredictable;

/// The least and greatest known value; infinite, and the wrong way round, if there is none.
pub fn extremes(column: &Column, rows: &Rows) -> (f64, f64) {
    const NONE: (f64, f64) = (f64::INFINITY, f64::NEG_INFINITY);
    const WIDTH: usize = 32;
    if !(column.is_numeric() && rows.are_many()) {
        return rows.ids().iter().map(|&row| column.value(row)).fold(NONE, |span, value| joined(span, (value, value)));
    }
    let members = rows.members();
    let (mut least, mut greatest) = ([NONE.0; WIDTH], [NONE.1; WIDTH]);
    vectorized(
        #[inline(always)]
        || {
            for (numbers, members) in column.numbers().chunks(WIDTH).zip(members.chunks(WIDTH)) {
                for ((least, greatest), (&number, &is_member)) in
                    least.iter_mut().zip(&mut greatest).zip(numbers.iter().zip(members))
                {
                    let value = select_unpredictable(is_member, number, f64::NAN);
                    (*least, *greatest) = joined((*least, *greatest), (value, value));
                }
            }
        },
    );
    least.into_iter().zip(greatest).fold(NONE, joined)
}

/// A NaN in the second span changes nothing.
#[inline(always)]
fn joined((least, greatest): (f64, f64), (low, high): (f64, f64)) -> (f64, f64) {
    (if low < least { low } else { least }, if high > greatest { high } else { greatest })
}
