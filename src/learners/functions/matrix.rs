//! Dense copies of rows, laid out for vector instructions. A missing value becomes 0.

use crate::data::{Column, Rows};
use crate::numeric::lanes::LANES;

#[inline]
fn value_or_zero(column: &Column, row: u32) -> f64 {
    Some(column.value(row)).filter(|value| !value.is_nan()).unwrap_or(0.0)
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
        for (attribute, column) in rows.columns().iter().enumerate() {
            let cells = values.chunks_exact_mut(stride).zip(rows.ids());
            cells.for_each(|(cells, &row)| cells[attribute] = value_or_zero(column, row));
        }
        Self { stride, values }
    }

    pub fn stride(&self) -> usize {
        self.stride
    }

    #[inline(always)]
    pub fn row(&self, position: usize) -> &[f64] {
        &self.values[position * self.stride..][..self.stride]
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
            for (block, ids) in columns.chunks_exact_mut(width).zip(rows.ids().chunks(BLOCK)) {
                block[attribute].iter_mut().zip(ids).for_each(|(cell, &row)| *cell = value_or_zero(column, row));
            }
        }
        Self { width, len: rows.len(), columns }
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

    pub fn row(&self, position: usize) -> Vec<f64> {
        self.block(position / BLOCK).iter().map(|column| column[position % BLOCK]).collect()
    }

    pub fn push(&mut self, row: &[f64]) {
        self.len += 1;
        self.columns.resize(self.block_count() * self.width, [0.0; BLOCK]);
        self.set(self.len - 1, row);
    }

    /// Removes a row, and puts the last in its place.
    pub fn swap_remove(&mut self, position: usize) {
        self.len -= 1;
        self.set(position, &self.row(self.len));
    }

    fn set(&mut self, position: usize, row: &[f64]) {
        self.block_mut(position / BLOCK)
            .iter_mut()
            .zip(row)
            .for_each(|(column, &value)| column[position % BLOCK] = value);
    }
}

/// Each row's dot product with a vector, summed from left to right.
#[inline(always)]
pub fn dots(block: &[Lanes], vector: &[f64]) -> Lanes {
    let mut sums = [0.0; BLOCK];
    for (column, factor) in block.iter().zip(vector) {
        for lane in 0..BLOCK {
            sums[lane] += column[lane] * factor;
        }
    }
    sums
}

/// One number a row, cut into blocks and padded with zeros.
pub fn in_blocks(values: &[f64]) -> Vec<Lanes> {
    values.chunks(BLOCK).map(|chunk| std::array::from_fn(|lane| chunk.get(lane).copied().unwrap_or(0.0))).collect()
}
