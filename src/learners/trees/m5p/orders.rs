//! The rows in each attribute's order, with ties in any. A node's rows are one stretch of every order.

use super::values::Values;
use crate::data::{Column, View};
use crate::numeric::bits::retained;
use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::Arc;

/// Stands first in a stretch whose rows all have one value. The rest of it means nothing.
pub const CONSTANT: u32 = u32::MAX;

pub struct Orders<'a> {
    count: usize,
    /// One order after the other, so that a wide table is read straight through.
    rows: Vec<u32>,
    /// By attribute, its values if they are so few that a node may well have only one.
    coarse: Vec<Option<&'a Values<'a>>>,
}

impl<'a> Orders<'a> {
    pub fn new(data: &View, values: &'a [Values]) -> Self {
        let (count, copies) = (data.len(), data.rows().copies());
        let mut rows = vec![0; count * data.columns().len()];
        let fill = |((column, values), order): ((&Arc<Column>, &'a Values), &mut [u32])| {
            // An indicator need not be ranked.
            if let Values::Ones(ones) = values {
                let is_zero = |row: u32| !ones.contains(row as usize);
                partition(data.ids(), data.ids().iter().filter(|&&row| is_zero(row)).count(), is_zero, order);
                return Some(values);
            }
            write_in_order(column, &copies, order);
            (4 * column.codes().numbers.len() < column.row_count()).then_some(values)
        };
        let coarse = data.columns().iter().zip(values).zip(rows.chunks_exact_mut(count.max(1))).map(fill).collect();
        Self { count, rows, coarse }
    }

    pub fn of(&self, attribute: usize) -> &[u32] {
        &self.rows[attribute * self.count..][..self.count]
    }

    /// Makes a node's stretch into those of its children, of which neither is empty.
    pub fn divide(&mut self, stretch: Range<usize>, left_count: usize, goes_left: impl Fn(u32) -> bool + Copy) {
        let mut divided = vec![0; stretch.len()];
        for (order, coarse) in self.rows.chunks_exact_mut(self.count).zip(&self.coarse) {
            let own = &mut order[stretch.clone()];
            let (first, last) = (own[0], own[own.len() - 1]);
            if first == CONSTANT || coarse.is_some_and(|values| values.get(first) == values.get(last)) {
                (own[0], own[left_count]) = (CONSTANT, CONSTANT);
            } else {
                partition(own, left_count, goes_left, &mut divided);
                own.copy_from_slice(&divided);
            }
        }
    }
}

/// Writes the rows that go left and then the others, both in their present order.
pub fn partition(rows: &[u32], left_count: usize, goes_left: impl Fn(u32) -> bool, divided: &mut [u32]) {
    let mut lefts = 0;
    for (at, &row) in rows.iter().enumerate() {
        let is_left = goes_left(row);
        divided[select_unpredictable(is_left, lefts, left_count + at - lefts)] = row;
        lefts += usize::from(is_left);
    }
}

/// `copies` says how often each row of the table belongs in the order.
fn write_in_order(column: &Column, copies: &[u32], order: &mut [u32]) {
    let present = retained(column.ascending(), order.len(), |row| copies[row as usize] > 0);
    if present.len() == order.len() {
        return order.copy_from_slice(&present);
    }
    let repeated = present.into_iter().flat_map(|row| std::iter::repeat_n(row, copies[row as usize] as usize));
    order.iter_mut().zip(repeated).for_each(|(slot, row)| *slot = row);
}
