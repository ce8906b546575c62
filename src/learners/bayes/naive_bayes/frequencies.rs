//! Each label's probability in each class, with Laplace's correction.

use crate::data::{Column, View};
use crate::numeric::keyed;
use std::ops::AddAssign;

/// How many attributes are counted in one pass, so that repeats of a value do not wait for each other.
const TOGETHER: usize = 4;

/// A table for each column, with a row for each label.
pub fn of_each<'a>(columns: &'a [&Column], data: &'a View, classes: &'a [usize]) -> impl Iterator<Item = Vec<f64>> {
    // Integers are added several times faster, and give the same sums.
    let whole: Option<Vec<i64>> =
        data.has_whole_weights().then(|| data.weights().iter().map(|&weight| weight as i64).collect());
    columns.chunks(TOGETHER).flat_map(move |columns| {
        let tables = match &whole {
            Some(weights) => count(columns, data, classes, weights, 1)
                .map(|table| table.into_iter().map(|cell| cell as f64).collect()),
            None => count(columns, data, classes, data.weights(), 1.0),
        };
        let is_whole = whole.is_some();
        tables.into_iter().zip(columns).map(move |(table, column)| finish(table, column, data, classes, is_whole))
    })
}

fn count<T: Copy + AddAssign>(
    columns: &[&Column],
    data: &View,
    classes: &[usize],
    weights: &[T],
    one: T,
) -> [Vec<T>; TOGETHER] {
    let (width, rows) = (data.class_count(), data.class().row_count());
    let column = |slot: usize| columns[slot.min(columns.len() - 1)].codes();
    let codes: [&[u32]; TOGETHER] = std::array::from_fn(|slot| &column(slot).of_row[..rows]);
    let mut tables = std::array::from_fn(|slot| vec![one; (column(slot).levels as usize + 1) * width]);
    let mut cells = tables.each_mut().map(Vec::as_mut_slice);
    for ((&row, class), &weight) in data.ids().iter().zip(classes).zip(weights) {
        for (cells, codes) in cells.iter_mut().zip(codes) {
            cells[codes[row as usize] as usize * width + class] += weight;
        }
    }
    tables
}

/// Drops the row of missing values, and divides by each class's total.
fn finish(mut table: Vec<f64>, column: &Column, data: &View, classes: &[usize], is_whole: bool) -> Vec<f64> {
    let mut totals = vec![0.0; data.class_count()];
    table.truncate(table.len() - totals.len());
    if is_whole {
        for cells in table.chunks_exact(totals.len()) {
            totals.iter_mut().zip(cells).for_each(|(sum, cell)| *sum += cell);
        }
    } else {
        // Fractions have to be summed in row order for the last bits to be Weka's.
        totals.fill(column.labels().len() as f64);
        let rows = data.ids().iter().zip(classes).zip(data.weights());
        keyed::add(
            &mut totals,
            rows.map(|((&row, &class), &weight)| (class, if column.is_missing(row) { 0.0 } else { weight })),
        );
    }
    for cells in table.chunks_exact_mut(totals.len()) {
        cells.iter_mut().zip(&totals).for_each(|(cell, total)| *cell /= total);
    }
    table
}
