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

    pub fn zeros(rows: usize, width: usize) -> Self {
        Self::new(width, vec![0.0; rows * width])
    }

    /// The same answer for every row.
    pub fn repeated(answer: &[f64], rows: usize) -> Self {
        Self::new(answer.len(), answer.repeat(rows))
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn len(&self) -> usize {
        self.values.len() / self.width
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub fn values(&self) -> &[f64] {
        &self.values
    }

    pub fn values_mut(&mut self) -> &mut [f64] {
        &mut self.values
    }

    pub fn row(&self, position: usize) -> &[f64] {
        &self.values[position * self.width..][..self.width]
    }

    pub fn rows(&self) -> std::slice::ChunksExact<'_, f64> {
        self.values.chunks_exact(self.width)
    }

    pub fn rows_mut(&mut self) -> std::slice::ChunksExactMut<'_, f64> {
        self.values.chunks_exact_mut(self.width)
    }

    /// The first most probable class, unless the row is unclassified.
    pub fn class(&self, position: usize) -> Option<usize> {
        let row = self.row(position);
        Some(numeric::first_max(row)).filter(|&class| row[class] > 0.0)
    }
}
