//! What a table's cells hold: a count for each class, or a weighted sum and a weight.

use crate::data::{Cells, View};
use crate::learners::rules::zero_r::Prior;
use crate::numeric::{normalize, tolerant};
use std::hint::select_unpredictable;

pub struct Counts {
    is_nominal: bool,
    width: usize,
    of_cell: Vec<f64>,
    prior: Vec<f64>,
}

/// Class counts that start from 1, or the mean. As in Weka, a row without a class counts for the first.
pub fn prior(data: &View) -> Vec<f64> {
    if data.class().is_numeric() {
        return Prior::of(data).answer().to_vec();
    }
    let mut counts = vec![1.0; data.class_count()];
    data.targets().zip(data.weights()).for_each(|(class, weight)| counts[class as usize] += weight);
    counts
}

impl Counts {
    pub fn new(cells: &Cells, data: &View, prior: Vec<f64>) -> Self {
        let mut counts = Self::of_no_rows(cells, data, prior);
        for ((&cell, target), &weight) in cells.of_position.iter().zip(data.targets()).zip(data.weights()) {
            counts.add_to_cell(cell as usize, target, weight);
        }
        counts
    }

    /// Cells that have yet to be given their rows.
    pub fn of_no_rows(cells: &Cells, data: &View, prior: Vec<f64>) -> Self {
        let is_nominal = data.class().is_nominal();
        let width = if is_nominal { data.class_count() } else { 2 };
        let mut of_cell = vec![f64::from(is_nominal); cells.count() * width];
        if is_nominal {
            // Weka gives every class a count of 1 to start from, except that of the cell's first row.
            for (counts, &first) in of_cell.chunks_mut(width).zip(&cells.first_positions) {
                counts[data.class().value(data.ids()[first as usize]) as usize] = 0.0;
            }
        }
        Self { is_nominal, width, of_cell, prior }
    }

    pub fn cell(&self, cell: usize) -> &[f64] {
        &self.of_cell[cell * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn add_to_cell(&mut self, cell: usize, target: f64, weight: f64) {
        if self.is_nominal {
            self.add_to_class(cell, target as usize, weight);
        } else {
            self.of_cell[cell * self.width] += target * weight;
            self.of_cell[cell * self.width + 1] += weight;
        }
    }

    #[inline(always)]
    pub fn add_to_class(&mut self, cell: usize, class: usize, weight: f64) {
        self.of_cell[cell * self.width + class] += weight;
    }

    /// Adds a row, or with a negative weight takes it off. The mean of a numeric class stays that of all rows.
    #[inline(always)]
    pub fn add(&mut self, cell: usize, target: f64, weight: f64) {
        self.add_to_cell(cell, target, weight);
        if self.is_nominal {
            self.prior[target as usize] += weight;
        }
    }

    /// The answer for a row that has been taken off: the prior's, if too little is left in its cell.
    #[inline(always)]
    pub fn held_out_answer(&self, cell: usize, answer: &mut [f64]) {
        let counts = self.cell(cell);
        let is_usable = !self.is_nominal || counts.iter().fold(false, |any, &count| any | tolerant::gt(count, 1.0));
        self.answer(is_usable.then_some(cell), answer);
    }

    /// The most probable class of [`Counts::held_out_answer`], if that is the cell's and all counts are whole.
    #[inline(always)]
    pub fn held_out_class(&self, cell: usize) -> Option<u32> {
        let greater = |most: (f64, u32), own: (f64, u32)| select_unpredictable(own.0 > most.0, own, most);
        let (_, class) = self.cell(cell).iter().copied().zip(0..).fold((1.0, u32::MAX), greater);
        (class != u32::MAX).then_some(class)
    }

    /// The answer for a cell, or the prior's.
    #[inline(always)]
    pub fn answer(&self, cell: Option<usize>, answer: &mut [f64]) {
        match cell.map(|cell| self.cell(cell)) {
            Some(counts) if self.is_nominal => answer.copy_from_slice(counts),
            Some(&[sum, weight]) => {
                answer[0] = select_unpredictable(tolerant::eq(weight, 0.0), self.prior[0], sum / weight)
            }
            _ => answer.copy_from_slice(&self.prior),
        }
        if self.is_nominal {
            normalize(answer);
        }
    }
}
