//! The range of a column at a fold's rows.

use super::{Column, Rows};

/// How many of a column's outermost rows are kept at each end.
const KEPT: usize = 6;

/// The least and greatest known value; infinite, and the wrong way round, if there is none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub least: f64,
    pub greatest: f64,
}

impl Span {
    pub fn of(column: &Column, rows: &Rows) -> Self {
        // A fold nearly always has one of the table's outermost rows, and then need not be read.
        let outermost = (column.is_numeric() && rows.are_many()).then(|| column.outermost());
        let least = |end: usize, sign: f64| {
            let kept = outermost.map(|outermost| &outermost.0[end]);
            match kept.and_then(|kept| kept.iter().find(|(_, row)| rows.members()[*row as usize])) {
                Some(&(number, _)) => number,
                None if kept.is_some_and(|kept| kept.len() < KEPT) => f64::INFINITY,
                None => {
                    let values = rows.ids().iter().map(|&row| sign * column.value(row));
                    values.fold(f64::INFINITY, |least, value| if value < least { value } else { least })
                }
            }
        };
        Self { least: least(0, 1.0), greatest: -least(1, -1.0) }
    }
}

/// A column's lowest numbers, and its lowest negated numbers, in ascending order and with their rows.
#[derive(Debug)]
pub struct Outermost([Vec<(f64, u32)>; 2]);

impl Outermost {
    pub fn of(numbers: &[f64]) -> Self {
        Self([1.0, -1.0].map(|sign| lowest(numbers, sign)))
    }
}

fn lowest(numbers: &[f64], sign: f64) -> Vec<(f64, u32)> {
    let (mut lowest, mut limit) = (Vec::<(f64, u32)>::new(), f64::INFINITY);
    for (block, first) in numbers.chunks(16).zip((0..).step_by(16)) {
        if !block.iter().fold(false, |any, number| any | (sign * number < limit)) {
            continue;
        }
        for (number, row) in block.iter().map(|number| sign * number).zip(first..) {
            if number < limit {
                lowest.insert(lowest.partition_point(|old| old.0 <= number), (number, row));
                lowest.truncate(KEPT);
                limit = lowest.get(KEPT - 1).map_or(f64::INFINITY, |last| last.0);
            }
        }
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
            let mut number = |_| if random.below(5) == 0 { f64::NAN } else { random.double() - 0.5 };
            let column = Arc::new(Column::numeric("x", (0..count).map(&mut number).collect()));
            let ids: Vec<u32> = (0..count as u32).filter(|_| random.below(2) == 0).collect();
            let values = || ids.iter().map(|&row| column.value(row));
            let (least, greatest) =
                (values().fold(f64::INFINITY, f64::min), values().fold(f64::NEG_INFINITY, f64::max));
            let rows = Rows::new(Arc::new(Table::new(vec![column.clone()], count)), ids.clone());
            assert_eq!(Span::of(&column, &rows), Span { least, greatest });
        }
    }
}
