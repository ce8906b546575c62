//! The ranges that scale distances.

use crate::data::{Rows, Span};

/// The least and greatest known value of each attribute that counts. A nominal attribute's range is empty.
#[derive(Clone, Default)]
pub struct Ranges {
    pub lows: Vec<f64>,
    pub highs: Vec<f64>,
    pub is_nominal: Vec<bool>,
}

impl Ranges {
    pub fn of(rows: &Rows, attributes: &[usize]) -> Self {
        let mut ranges = Self::default();
        ranges.complete(rows, attributes);
        ranges
    }

    /// Adds those of the attributes that come after its own.
    pub fn complete(&mut self, rows: &Rows, attributes: &[usize]) {
        for column in attributes.iter().skip(self.lows.len()).map(|&attribute| &rows.columns()[attribute]) {
            let span = if column.is_numeric() { Span::of(column, rows) } else { Span::EMPTY };
            self.lows.push(span.least);
            self.highs.push(span.greatest);
            self.is_nominal.push(column.is_nominal());
        }
    }

    #[inline(always)]
    pub fn get(&self, at: usize) -> (f64, f64) {
        (self.lows[at], self.highs[at])
    }

    /// Whether a value would widen its attribute's range.
    #[inline(always)]
    pub fn lacks(&self, at: usize, value: f64) -> bool {
        !self.is_nominal[at] && (value < self.lows[at] || value > self.highs[at])
    }

    #[inline]
    pub fn widen_one(&mut self, at: usize, value: f64) {
        if self.lacks(at, value) {
            (self.lows[at], self.highs[at]) = (self.lows[at].min(value), self.highs[at].max(value));
        }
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
