//! The ranges that scale distances.

use crate::data::{Rows, Table};

/// How many of an attribute's outermost rows are kept at each end.
const KEPT: usize = 4;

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
        // A fold nearly always has one of the table's outermost rows, and then need not be read.
        let outermost = table.memo().get(|| Outermost::of(table));
        let extremes = attributes.iter().map(|&attribute| {
            let numbers = columns[attribute].numbers();
            let least =
                |sign: f64, lowest: &[(f64, u32)]| match lowest.iter().find(|(_, row)| rows.members()[*row as usize]) {
                    Some(&(number, _)) => number,
                    None if lowest.len() < KEPT => f64::INFINITY,
                    None => rows.ids().iter().fold(f64::INFINITY, |low, &row| low.min(sign * numbers[row as usize])),
                };
            let [lowest, highest] = &outermost.0[attribute];
            (least(1.0, lowest), -least(-1.0, highest))
        });
        let (lows, highs) = extremes.unzip();
        Self { lows, highs, is_nominal: attributes.iter().map(|&attribute| columns[attribute].is_nominal()).collect() }
    }

    /// Takes in a row's values, and returns whether any range grew.
    #[inline(always)]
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

    /// What differences are multiplied by, or 0 where that is no number.
    #[inline(always)]
    pub fn write_scales(&self, scales: &mut Vec<f64>) {
        scales.resize(self.lows.len(), 0.0);
        for ((scale, low), high) in scales.iter_mut().zip(&self.lows).zip(&self.highs) {
            let inverse = 1.0 / (high - low);
            *scale = if inverse.is_finite() { inverse } else { 0.0 };
        }
    }

    pub fn cover(&mut self, other: &Self) {
        self.lows.iter_mut().zip(&other.lows).for_each(|(own, &other)| *own = if other < *own { other } else { *own });
        self.highs
            .iter_mut()
            .zip(&other.highs)
            .for_each(|(own, &other)| *own = if other > *own { other } else { *own });
    }

    pub fn contains(&self, other: &Self) -> bool {
        self.lows.iter().zip(&other.lows).all(|(own, other)| own <= other)
            && self.highs.iter().zip(&other.highs).all(|(own, other)| own >= other)
    }
}

/// For each attribute, the rows of its lowest numbers, and of its lowest negated numbers, in ascending order.
struct Outermost(Vec<[Vec<(f64, u32)>; 2]>);

impl Outermost {
    fn of(table: &Table) -> Self {
        Self(table.columns().iter().map(|column| [1.0, -1.0].map(|sign| lowest(column.numbers(), sign))).collect())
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
