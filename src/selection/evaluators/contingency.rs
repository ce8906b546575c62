//! A table of counts for two nominal variables, and measures of their dependence. Ties between attributes are
//! settled by rounding, so the formulas keep Weka's form.

use crate::numeric::entropy::{class_entropy, conditional_entropy, x_ln_x};
use crate::numeric::{sum, tolerant};

/// The last row and the last column are for missing values.
pub struct Contingency {
    width: usize,
    cells: Vec<f64>,
}

impl Contingency {
    pub fn new(row_levels: u32, column_levels: u32) -> Self {
        let width = column_levels as usize + 1;
        Self { width, cells: vec![0.0; (row_levels as usize + 1) * width] }
    }

    /// `counts` has the cells row after row.
    pub fn of_counts(counts: &[u32], width: usize) -> Self {
        Self { width, cells: counts.iter().map(|&count| f64::from(count)).collect() }
    }

    #[inline]
    pub fn cell(&mut self, row: u32, column: u32) -> &mut f64 {
        &mut self.cells[row as usize * self.width + column as usize]
    }

    fn row_sums(&self) -> impl Iterator<Item = f64> {
        self.cells.chunks(self.width).map(sum)
    }

    pub fn column_sum(&self, column: usize) -> f64 {
        self.cells[column..].iter().step_by(self.width).fold(0.0, |sum, cell| sum + cell)
    }

    fn column_sums(&self) -> impl Iterator<Item = f64> {
        (0..self.width).map(|column| self.column_sum(column))
    }

    /// Shares out the counts of missing values in proportion to the known ones, unless a variable is always missing.
    pub fn spread_missing(&mut self) {
        let (rows, columns): (Vec<f64>, Vec<f64>) = (self.row_sums().collect(), self.column_sums().collect());
        let original = self.cells.clone();
        let (last_row, last_column) = (rows.len() - 1, self.width - 1);
        let (known_rows, known_columns) = (sum(&rows[..last_row]), sum(&columns[..last_column]));
        if !(known_rows > 0.0 && known_columns > 0.0) {
            return;
        }
        let at = |row: usize, column: usize| original[row * self.width + column];
        let (neither, both) =
            (at(last_row, last_column), known_rows - (columns[last_column] - at(last_row, last_column)));
        self.cells.fill(0.0);
        for (row, cells) in self.cells.chunks_mut(self.width).take(last_row).enumerate() {
            for (column, cell) in cells[..last_column].iter_mut().enumerate() {
                *cell = at(row, column) + rows[row] / known_rows * at(last_row, column);
                *cell += columns[column] / known_columns * at(row, last_column);
                *cell += if both > 0.0 { at(row, column) / both * neither } else { 0.0 };
            }
        }
        self.cells[last_row * self.width + last_column] = if both > 0.0 { 0.0 } else { neither };
    }

    pub fn information_gain(&self) -> f64 {
        class_entropy(&self.cells, self.width) - conditional_entropy(&self.cells, self.width)
    }

    pub fn gain_ratio(&self) -> f64 {
        let [columns, rows, conditional] = self.scaled_entropies();
        if tolerant::eq(rows, 0.0) { 0.0 } else { (columns - conditional) / rows }
    }

    pub fn symmetrical_uncertainty(&self) -> f64 {
        let [columns, rows, conditional] = self.scaled_entropies();
        let is_constant = tolerant::eq(columns, 0.0) || tolerant::eq(rows, 0.0);
        if is_constant { 0.0 } else { 2.0 * ((columns - conditional) / (columns + rows)) }
    }

    /// The entropy of the columns, of the rows, and of the columns given the rows, each times minus the total.
    fn scaled_entropies(&self) -> [f64; 3] {
        let add_term = |sum: f64, count: f64| sum + x_ln_x(count);
        let rows = self.row_sums().fold(0.0, add_term);
        let (columns, total) =
            self.column_sums().fold((0.0, 0.0), |sums, count| (add_term(sums.0, count), sums.1 + count));
        let total = x_ln_x(total);
        [columns - total, rows - total, self.cells.iter().copied().fold(0.0, add_term) - rows]
    }

    pub fn chi_squared(&self) -> f64 {
        let (columns, total): (Vec<f64>, _) = (self.column_sums().collect(), sum(&self.cells));
        let margins = self.row_sums().flat_map(|row| columns.iter().map(move |&column| (row, column)));
        margins.zip(&self.cells).fold(0.0, |statistic, ((row, column), observed)| {
            let expected = column * row / total;
            let counts = [row, column, expected].iter().all(|&weight| tolerant::gt(weight, 0.0));
            statistic + if counts { (observed - expected) * (observed - expected) / expected } else { 0.0 }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outlook_scores_as_in_the_weather_example() {
        let mut table = Contingency::new(3, 2);
        for (row, column, count) in [(0, 0, 2.0), (0, 1, 3.0), (1, 0, 4.0), (2, 0, 3.0), (2, 1, 2.0)] {
            *table.cell(row, column) = count;
        }
        // Quinlan (1986) gives the first two. Chi-squared is 14 · (Σ cell² / (row · column) − 1).
        assert!((table.information_gain() - 0.246).abs() < 1e-3);
        assert!((table.gain_ratio() - 0.156).abs() < 1e-3);
        assert!((table.chi_squared() - 3.5467).abs() < 1e-4);
    }
}
