//! Reading a column at a fold's rows. They are shuffled, so on large data the cache sets the pace.

use crate::data::{Column, Rows};
use crate::numeric::lanes::vectorized;
use std::hint::{black_box, select_unpredictable};

/// With a smaller share of the table's rows, a pass over all of them does not pay.
fn are_many(rows: &Rows) -> bool {
    rows.len() > rows.table().row_count() / 4
}

/// The values by position. One pass in order brings them into the cache more quickly than scattered reads would.
pub fn at_rows<'a, T: Copy>(values: &'a [T], rows: &'a Rows) -> impl Iterator<Item = T> + 'a {
    if are_many(rows) {
        values.iter().step_by(64 / size_of::<T>()).for_each(|&value| _ = black_box(value));
    }
    rows.ids().iter().map(|&row| values[row as usize])
}

/// Whether each row of the table is among some rows.
struct Members(Vec<bool>);

/// The least and greatest known value; infinite, and the wrong way round, if there is none.
pub fn extremes(column: &Column, rows: &Rows) -> (f64, f64) {
    const NONE: (f64, f64) = (f64::INFINITY, f64::NEG_INFINITY);
    const WIDTH: usize = 32;
    if !(column.is_numeric() && are_many(rows)) {
        return rows.ids().iter().map(|&row| column.value(row)).fold(NONE, |span, value| joined(span, (value, value)));
    }
    let members = rows.memo().get(|| {
        let mut members = vec![false; column.row_count()];
        rows.ids().iter().for_each(|&row| members[row as usize] = true);
        Members(members)
    });
    let (mut least, mut greatest) = ([NONE.0; WIDTH], [NONE.1; WIDTH]);
    vectorized(
        #[inline(always)]
        || {
            for (numbers, members) in column.numbers().chunks(WIDTH).zip(members.0.chunks(WIDTH)) {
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
