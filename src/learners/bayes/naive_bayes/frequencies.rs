//! Each label's probability in each class, with Laplace's correction.

use crate::data::{Column, View};
use crate::numeric::{bits, keyed};
use std::ops::AddAssign;
use std::sync::Arc;

/// How many attributes are counted in one pass, so that repeats of a value do not wait for each other.
const TOGETHER: usize = 4;

/// A table for each nominal attribute, with a row for each label.
pub fn of_each(data: &View) -> Vec<Vec<f64>> {
    let columns: Vec<&Column> = data.columns().iter().filter(|column| column.is_nominal()).map(Arc::as_ref).collect();
    if columns.is_empty() {
        return Vec::new();
    }
    let by_row = data.counts_by_row();
    let is_whole = by_row.is_some();
    let tables = if let Some(by_row) = by_row {
        let tables = count_whole(&columns, data, &by_row).into_iter();
        tables.map(|table| table.into_iter().map(|cell| cell as f64).collect()).collect()
    } else {
        let mut tables = blank(&columns, data, 1.0);
        count(&mut tables, &columns, data, (data.ids(), data.weights()));
        tables
    };
    tables.into_iter().zip(columns).map(|(table, column)| finish(table, column, data, is_whole)).collect()
}

/// The counts with every labelled row of a table, for the first class that was asked about.
struct Totals {
    class: Arc<Column>,
    tables: Vec<Vec<i64>>,
}

/// Whole weights sum exactly in any order, so a fold's counts are the table's less those of the rows that it lacks.
fn count_whole(columns: &[&Column], data: &View, by_row: &[u32]) -> Vec<Vec<i64>> {
    let (table, class) = (data.rows().table(), data.class());
    let mut weights: Vec<i64> = by_row.iter().map(|&count| i64::from(count)).collect();
    let add = |mut tables: Vec<Vec<i64>>, by_row: &[i64]| {
        let rows = bits::Bits::matching(by_row, |&weight| weight != 0);
        let (rows, weights): (Vec<u32>, Vec<i64>) = rows.iter().map(|row| (row as u32, by_row[row])).unzip();
        count(&mut tables, columns, data, (&rows, &weights));
        tables
    };
    if 2 * weights.iter().filter(|&&weight| weight == 1).count() > weights.len() {
        let ones = || class.codes().of_row.iter().map(|&code| i64::from(code < class.codes().levels));
        let all = || Totals { class: class.clone(), tables: add(blank(columns, data, 1), &ones().collect::<Vec<_>>()) };
        let totals = table.memo().get(all);
        if Arc::ptr_eq(&totals.class, class) {
            weights.iter_mut().zip(ones()).for_each(|(weight, one)| *weight -= one);
            return add(totals.tables.clone(), &weights);
        }
    }
    add(blank(columns, data, 1), &weights)
}

/// Tables with a row for missing values too.
fn blank<T: Copy>(columns: &[&Column], data: &View, one: T) -> Vec<Vec<T>> {
    columns.iter().map(|column| vec![one; (column.labels().len() + 1) * data.class_count()]).collect()
}

fn count<T: Copy + AddAssign>(tables: &mut [Vec<T>], columns: &[&Column], data: &View, cases: (&[u32], &[T])) {
    let ((together, rest), classes) = (tables.as_chunks_mut::<TOGETHER>(), &data.class().codes().of_row);
    let classes: Vec<u32> = cases.0.iter().map(|&row| classes[row as usize]).collect();
    for (tables, columns) in together.iter_mut().zip(columns.as_chunks().0) {
        count_together(tables.each_mut(), *columns, data, cases, &classes);
    }
    for (table, &column) in rest.iter_mut().zip(columns.as_chunks::<TOGETHER>().1) {
        count_together([table], [column], data, cases, &classes);
    }
}

fn count_together<T: Copy + AddAssign, const N: usize>(
    tables: [&mut Vec<T>; N],
    columns: [&Column; N],
    data: &View,
    (rows, weights): (&[u32], &[T]),
    classes: &[u32],
) {
    let (width, row_count) = (data.class_count(), data.class().row_count());
    let (mut tables, codes) =
        (tables.map(Vec::as_mut_slice), columns.map(|column| &column.codes().of_row[..row_count]));
    for ((&row, &class), &weight) in rows.iter().zip(classes).zip(weights) {
        for (cells, codes) in tables.iter_mut().zip(codes) {
            cells[codes[row as usize] as usize * width + class as usize] += weight;
        }
    }
}

/// Drops the row of missing values, and divides by each class's total.
fn finish(mut table: Vec<f64>, column: &Column, data: &View, is_whole: bool) -> Vec<f64> {
    let mut totals = vec![0.0; data.class_count()];
    table.truncate(table.len() - totals.len());
    if is_whole {
        for cells in table.chunks_exact(totals.len()) {
            totals.iter_mut().zip(cells).for_each(|(sum, cell)| *sum += cell);
        }
    } else {
        // Fractions have to be summed in row order for the last bits to be Weka's.
        totals.fill(column.labels().len() as f64);
        let rows = data.ids().iter().zip(data.classes()).zip(data.weights());
        keyed::add(
            &mut totals,
            rows.map(|((&row, class), &weight)| (class, if column.is_missing(row) { 0.0 } else { weight })),
        );
    }
    for cells in table.chunks_exact_mut(totals.len()) {
        cells.iter_mut().zip(&totals).for_each(|(cell, total)| *cell /= total);
    }
    table
}
