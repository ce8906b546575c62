//! A model's answers for a batch of rows.

use crate::numeric;

/// For each row, one probability for each declared class (all 0: unclassified), or one number (NaN: no answer).
#[derive(Clone, Debug, PartialEq)]
pub struct Predictions {
    width: usize,
    values: Vec<f64>,
}

impl Predictions {
    /// Takes the answers row after row, `width` numbers each.
    pub fn new(width: usize, values: Vec<f64>) -> Self {
        debug_assert!(width > 0 && values.len().is_multiple_of(width));
        Self { width, values }
    }

    /// All zeros, to be filled in.
    pub fn zeros(rows: usize, width: usize) -> Self {
        Self::new(width, vec![0.0; rows * width])
    }

    /// The same answer for every row.
    pub(crate) fn repeated(answer: &[f64], rows: usize) -> Self {
        Self::new(answer.len(), answer.repeat(rows))
    }

    pub(crate) fn width(&self) -> usize {
        self.width
    }

    pub(crate) fn len(&self) -> usize {
        self.values.len() / self.width
    }

    pub(crate) fn values(&self) -> &[f64] {
        &self.values
    }

    pub(crate) fn values_mut(&mut self) -> &mut [f64] {
        &mut self.values
    }

    pub(crate) fn row(&self, position: usize) -> &[f64] {
        &self.values[position * self.width..][..self.width]
    }

    pub(crate) fn rows(&self) -> std::slice::ChunksExact<'_, f64> {
        self.values.chunks_exact(self.width)
    }

    /// Each row's answer, in order.
    pub fn rows_mut(&mut self) -> std::slice::ChunksExactMut<'_, f64> {
        self.values.chunks_exact_mut(self.width)
    }

    /// The first most probable class, unless the row is unclassified.
    pub(crate) fn class(&self, position: usize) -> Option<usize> {
        let row = self.row(position);
        Some(numeric::first_max(row)).filter(|&class| row[class] > 0.0)
    }
}
