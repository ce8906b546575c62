//! The ranges that scale distances.

use crate::data::{Rows, Table};

/// The least and greatest known value of each attribute that counts. A nominal attribute's range is empty.
#[derive(Clone)]
pub struct Ranges {
    pub lows: Vec<f64>,
    pub highs: Vec<f64>,
    pub is_nominal: Vec<bool>,
}

impl Ranges {
    pub fn of(rows: &Rows, attributes: &[usize]) -> Self {
        let (table, columns) = (rows.table(), rows.columns());
        // A fold mostly has the rows that hold the table's extremes, and then need not be read.
        let mut is_present = Vec::new();
        if attributes.iter().any(|&attribute| columns[attribute].is_numeric()) {
            is_present.resize(table.row_count(), false);
            rows.ids().iter().for_each(|&row| is_present[row as usize] = true);
        }
        let holders = table.memo().get(|| ExtremeRows::of(table));
        let extremes = attributes.iter().map(|&attribute| match holders.0[attribute] {
            None => extremes(&[], &[]),
            Some(both) if both.iter().all(|&row| is_present[row as usize]) => {
                extremes(columns[attribute].numbers(), &both)
            }
            Some(_) => extremes(columns[attribute].numbers(), rows.ids()),
        });
        let (lows, highs) = extremes.unzip();
        Self { lows, highs, is_nominal: attributes.iter().map(|&attribute| columns[attribute].is_nominal()).collect() }
    }

    /// Takes in a row's values, and returns whether any range grew.
    pub fn widen(&mut self, values: &[f64]) -> bool {
        let mut grew = false;
        for (((low, high), &is_nominal), &value) in
            self.lows.iter_mut().zip(&mut self.highs).zip(&self.is_nominal).zip(values)
        {
            let (is_lower, is_higher) = (!is_nominal & (value < *low), !is_nominal & (value > *high));
            (*low, *high) = (if is_lower { value } else { *low }, if is_higher { value } else { *high });
            grew |= is_lower | is_higher;
        }
        grew
    }

    pub fn contains(&self, other: &Self) -> bool {
        self.lows.iter().zip(&other.lows).all(|(own, other)| own <= other)
            && self.highs.iter().zip(&other.highs).all(|(own, other)| own >= other)
    }
}

/// For each attribute that has any numbers, a row with the least and one with the greatest.
struct ExtremeRows(Vec<Option<[u32; 2]>>);

impl ExtremeRows {
    fn of(table: &Table) -> Self {
        let all: Vec<u32> = (0..table.row_count() as u32).collect();
        let holders = |numbers: &[f64]| {
            let (low, high) = extremes(numbers, &all[..numbers.len()]);
            let holder = |extreme: f64| numbers.iter().position(|&number| number == extreme).map(|row| row as u32);
            Some([holder(low)?, holder(high)?])
        };
        Self(table.columns().iter().map(|column| holders(column.numbers())).collect())
    }
}

fn extremes(numbers: &[f64], rows: &[u32]) -> (f64, f64) {
    let widen = |(low, high): (f64, f64), x: f64| (if x < low { x } else { low }, if x > high { x } else { high });
    rows.iter().map(|&row| numbers[row as usize]).fold((f64::INFINITY, f64::NEG_INFINITY), widen)
}
