//! The range of a column at a fold's rows.

use super::{Column, Rows};
use crate::numeric::bits::{Bits, packed};
use crate::numeric::lanes::vectorized;
use crate::numeric::masks;
use crate::numeric::simd::{LANES, with_simd};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;

/// At least this many of a column's outermost rows are kept at each end.
const KEPT: usize = 6;
const MOST_KEPT: usize = 4 * KEPT;
/// A column of this many rows is read as soon as its outermost ones would be.
const SHORT: usize = 256;

/// The least and greatest known value; infinite, and the wrong way round, if there is none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub least: f64,
    pub greatest: f64,
}

impl Span {
    pub const EMPTY: Self = Self { least: f64::INFINITY, greatest: f64::NEG_INFINITY };

    pub fn of(column: &Column, rows: &Rows) -> Self {
        if column.is_numeric() && rows.are_many() && rows.table().row_count() <= SHORT {
            return with_simd!(simd => Self::of_members(simd, column.numbers(), rows.members()));
        }
        // A fold nearly always has one of the table's outermost rows, and then need not be read.
        let outermost = (column.is_numeric() && rows.are_many()).then(|| column.outermost());
        let least = |end: usize, sign: f64| {
            let kept = outermost.map_or(&[][..], |outermost| &outermost.0[end]);
            let found = least_of(kept.iter().filter(|(_, row)| rows.members()[*row as usize]).map(|kept| kept.0));
            if found.is_finite() { found } else { least_of(rows.ids().iter().map(|&row| sign * column.value(row))) }
        };
        Self { least: least(0, 1.0), greatest: -least(1, -1.0) }
    }

    #[inline(always)]
    fn of_members<S: Simd>(simd: S, numbers: &[f64], members: &[bool]) -> Self {
        let none = f64x8::splat(simd, f64::INFINITY);
        let (mut least, mut greatest) = (none, -none);
        let ((numbers, last_numbers), (members, last_members)) = (numbers.as_chunks(), members.as_chunks::<LANES>());
        for (numbers, members) in numbers.iter().zip(members) {
            let (numbers, is_member) = (f64x8::load_array_ref(simd, numbers), masks::of_bits(simd, packed(*members)));
            let is_known = is_member & numbers.simd_eq(numbers);
            least = least.min(is_known.select(numbers, none));
            greatest = greatest.max(is_known.select(numbers, -none));
        }
        let last =
            || last_numbers.iter().zip(last_members).filter(|(_, is_member)| **is_member).map(|(number, _)| *number);
        Self {
            least: last().fold(least.reduce_min(), lesser),
            greatest: -last().map(|number| -number).fold(-greatest.reduce_max(), lesser),
        }
    }
}

#[inline(always)]
fn lesser(least: f64, number: f64) -> f64 {
    if number < least { number } else { least }
}

#[inline(always)]
fn least_of(numbers: impl Iterator<Item = f64>) -> f64 {
    numbers.fold(f64::INFINITY, lesser)
}

/// A column's lowest numbers, and its lowest negated numbers, with their rows.
#[derive(Debug)]
pub struct Outermost([Vec<(f64, u32)>; 2]);

impl Outermost {
    pub fn of(numbers: &[f64]) -> Self {
        vectorized(
            #[inline(always)]
            || Self([lowest(numbers, 1.0), lowest(numbers, -1.0)]),
        )
    }
}

/// No number that is left out is below one that is listed.
#[inline(always)]
fn lowest(numbers: &[f64], sign: f64) -> Vec<(f64, u32)> {
    let mut lanes = [f64::INFINITY; 16];
    for block in numbers.as_chunks::<16>().0 {
        lanes.iter_mut().zip(block).for_each(|(least, number)| *least = lesser(*least, sign * number));
    }
    // Each lane's least number has a row of its own, so enough rows are at or below this limit, and seldom many more.
    let rank = |own: f64| lanes.iter().filter(|&&other| other <= own).count();
    let limit = least_of(lanes.into_iter().map(|own| if rank(own) >= KEPT { own } else { f64::INFINITY }));
    let below = Bits::matching(numbers, |number| sign * number < limit);
    let at = Bits::matching(numbers, |number| sign * number == limit);
    let mut lowest = Vec::with_capacity(2 * KEPT);
    lowest.extend(below.iter().chain(at.iter().take(KEPT)).map(|row| (sign * numbers[row], row as u32)));
    // In a column with a short period, the low numbers all fall in a few lanes.
    if lowest.len() > MOST_KEPT {
        lowest.select_nth_unstable_by(MOST_KEPT, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        lowest.truncate(MOST_KEPT);
        lowest.shrink_to_fit();
    }
    lowest
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Table;
    use crate::numeric::Random;
    use std::sync::Arc;

    #[test]
    fn only_the_given_rows_count() {
        let mut random = Random::new(1);
        for count in (1..1000).step_by(7) {
            let (steps, gaps) = ([2, 30, 1 << 30][count % 3], [0, 2, 9, 10][count % 4]);
            let mut number = |_| if random.below(10) < gaps { f64::NAN } else { random.below(steps) as f64 - 0.5 };
            let column = Arc::new(Column::numeric("x", (0..count).map(&mut number).collect()));
            let ids: Vec<u32> = (0..count as u32).filter(|_| random.below(2) == 0).collect();
            let values = || ids.iter().map(|&row| column.value(row));
            let (least, greatest) =
                (values().fold(f64::INFINITY, f64::min), values().fold(f64::NEG_INFINITY, f64::max));
            let rows = Rows::new(Arc::new(Table::new(vec![column.clone()], count)), ids.clone());
            assert_eq!(Span::of(&column, &rows), Span { least, greatest });
        }
    }

    #[test]
    fn few_rows_of_a_periodic_column_are_kept() {
        let numbers: Vec<f64> = (0..4000).map(|row| f64::from(row % 8)).collect();
        for (kept, outermost) in Outermost::of(&numbers).0.iter().zip([0.0, -7.0]) {
            assert!((KEPT..=MOST_KEPT).contains(&kept.len()));
            assert!(kept.iter().all(|&(number, _)| number == outermost));
        }
    }
}
