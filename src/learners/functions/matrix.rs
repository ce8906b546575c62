//! Dense copies of rows, laid out for vector instructions. A missing value becomes 0.

use crate::data::{Column, Groups, Rows, write_points};
use crate::numeric::simd::{LANES, load, store};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;

/// The values by position.
fn values_or_zeros(column: &Column, rows: &Rows) -> Vec<f64> {
    let known = |value: f64| if value.is_nan() { 0.0 } else { value };
    if column.is_numeric() {
        rows.read(column.numbers()).map(known).collect()
    } else {
        rows.ids().iter().map(|&row| known(column.value(row))).collect()
    }
}

/// Rows one after another, for schemes that visit a row at a time. Each is padded with zeros to whole vectors.
pub struct Matrix {
    stride: usize,
    values: Vec<f64>,
}

impl Matrix {
    pub fn of(rows: &Rows) -> Self {
        let stride = rows.columns().len().max(1).next_multiple_of(LANES);
        let mut values = vec![0.0; rows.len() * stride];
        write_points(rows, &Vec::from_iter(0..rows.columns().len()), 0.0, stride, &mut values);
        Self { stride, values }
    }

    pub fn stride(&self) -> usize {
        self.stride
    }

    #[inline(always)]
    pub fn row(&self, position: usize) -> &[f64] {
        &self.values[position * self.stride..][..self.stride]
    }

    /// Several rows, each cut into vectors.
    #[inline(always)]
    pub fn vectors<const N: usize>(&self, positions: [usize; N]) -> [&[[f64; LANES]]; N] {
        let mut rows: [&[[f64; LANES]]; N] = [&[]; N];
        rows.iter_mut().zip(positions).for_each(|(row, position)| *row = self.row(position).as_chunks().0);
        rows
    }
}

/// Rows in a block of a [`Panel`]: enough independent sums to keep the adders busy.
pub const BLOCK: usize = 32;

/// One number for each row of a block.
pub type Lanes = [f64; BLOCK];

/// Rows in blocks, and each block column by column. A vector instruction then serves several rows, and each row's
/// sum still runs from left to right.
pub struct Panel {
    width: usize,
    len: usize,
    columns: Vec<Lanes>,
}

impl Panel {
    pub fn new(width: usize) -> Self {
        Self { width, len: 0, columns: Vec::new() }
    }

    pub fn of(rows: &Rows) -> Self {
        let width = rows.columns().len();
        let mut columns = vec![[0.0; BLOCK]; rows.len().div_ceil(BLOCK) * width];
        for (attribute, column) in rows.columns().iter().enumerate() {
            for (block, values) in columns.chunks_exact_mut(width).zip(values_or_zeros(column, rows).chunks(BLOCK)) {
                block[attribute][..values.len()].copy_from_slice(values);
            }
        }
        Self { width, len: rows.len(), columns }
    }

    pub fn of_vectors(vectors: &[&Sparse], width: usize) -> Self {
        let columns = vec![[0.0; BLOCK]; vectors.len().div_ceil(BLOCK) * width];
        let mut panel = Self { width, len: vectors.len(), columns };
        vectors.iter().enumerate().for_each(|(position, vector)| panel.set(position, vector, 1.0));
        panel
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn block_count(&self) -> usize {
        self.len.div_ceil(BLOCK)
    }

    #[inline(always)]
    pub fn block(&self, block: usize) -> &[Lanes] {
        &self.columns[block * self.width..][..self.width]
    }

    pub fn block_mut(&mut self, block: usize) -> &mut [Lanes] {
        &mut self.columns[block * self.width..][..self.width]
    }

    pub fn row(&self, position: usize) -> Sparse {
        let values = self.block(position / BLOCK).iter().map(|column| column[position % BLOCK]);
        let (mut terms, mut count) = (vec![(0, 0.0); self.width], 0);
        for (column, value) in values.enumerate() {
            terms[count] = (column, value);
            count += usize::from(value != 0.0);
        }
        Sparse::new(&terms[..count])
    }

    pub fn rows(&self) -> Vec<Sparse> {
        (0..self.len).map(|position| self.row(position)).collect()
    }

    pub fn push(&mut self, row: &Sparse) {
        let position = self.len;
        self.len += 1;
        self.columns.resize(self.columns.len().max(self.block_count() * self.width), [0.0; BLOCK]);
        self.set(position, row, 1.0);
    }

    /// Removes a row, and puts the last in its place. The caller knows both, which saves visiting their zeros.
    pub fn swap_remove(&mut self, position: usize, removed: &Sparse, last: &Sparse) {
        self.len -= 1;
        self.set(position, removed, 0.0);
        self.set(position, last, 1.0);
        self.set(self.len, last, 0.0);
    }

    fn set(&mut self, position: usize, row: &Sparse, factor: f64) {
        let block = self.block_mut(position / BLOCK);
        row.terms().for_each(|(column, value)| block[column][position % BLOCK] = factor * value);
    }
}

/// A row without its zeros, which add nothing to a dot product.
pub struct Sparse {
    terms: Box<[(usize, f64)]>,
    pub squares: f64,
}

impl Sparse {
    /// Every row, unless together they have more than `most` terms.
    pub fn rows_of(rows: &Rows, most: usize) -> Option<Vec<Self>> {
        let (mut all, mut room) = (vec![Vec::new(); rows.len()], most);
        let positions = Groups::of_positions(rows.ids(), rows.table().row_count());
        for (at, column) in rows.columns().iter().enumerate() {
            for &(row, value) in column.nonzero().iter().filter(|(_, value)| !value.is_nan()) {
                let positions = positions.get(row as usize);
                room = room.checked_sub(positions.len())?;
                positions.iter().for_each(|&position| all[position as usize].push((at, value)));
            }
        }
        Some(all.iter().map(|terms| Self::new(terms)).collect())
    }

    fn new(terms: &[(usize, f64)]) -> Self {
        Self { squares: terms.iter().fold(0.0, |sum, term| sum + term.1 * term.1), terms: terms.into() }
    }

    /// The number of terms.
    pub fn len(&self) -> usize {
        self.terms.len()
    }

    #[inline(always)]
    pub fn terms(&self) -> impl Iterator<Item = (usize, f64)> + '_ {
        self.terms.iter().copied()
    }

    /// `sums += factor · self`.
    #[inline(always)]
    pub fn add_to(&self, sums: &mut [f64], factor: f64) {
        self.terms().for_each(|(column, value)| sums[column] += factor * value);
    }
}

/// Each row's dot product with a vector, which is given by column, summed from left to right.
#[inline(always)]
pub fn dots<S: Simd>(simd: S, block: &[Lanes], vector: impl Iterator<Item = (usize, f64)>) -> Lanes {
    let mut sums = [f64x8::splat(simd, 0.0); BLOCK / LANES];
    for (column, factor) in vector {
        for (part, sums) in sums.iter_mut().enumerate() {
            *sums += load(simd, &block[column], part * LANES) * factor;
        }
    }
    let mut dots = [0.0; BLOCK];
    for (part, sums) in sums.into_iter().enumerate() {
        store(sums, &mut dots, part * LANES);
    }
    dots
}

/// A full vector, in the form that [`dots`] takes.
#[inline(always)]
pub fn dense(vector: &[f64]) -> impl Iterator<Item = (usize, f64)> + '_ {
    vector.iter().copied().enumerate()
}

/// Each row's sum of squares.
pub fn squares(block: &[Lanes]) -> Lanes {
    block.iter().fold([0.0; BLOCK], |sums, column| std::array::from_fn(|lane| sums[lane] + column[lane] * column[lane]))
}

/// One number a row, cut into blocks and padded with zeros.
pub fn in_blocks(values: &[f64]) -> Vec<Lanes> {
    values.chunks(BLOCK).map(|chunk| std::array::from_fn(|lane| chunk.get(lane).copied().unwrap_or(0.0))).collect()
}
