//! A node's rows, and their order by each attribute.

use super::split::{Search, Split};
use crate::data::{Column, View};
use crate::numeric::bits::retained;
use crate::numeric::sort;

pub struct Sample {
    rows: Vec<u32>,
    /// With a class of 0 and 1 all sums are exact, so ties may come in any order, and each attribute's order is
    /// inherited from the parent. Otherwise rounding picks among splits, and Weka's sorts are made one by one.
    inherited: Option<Vec<Vec<u32>>>,
}

impl Sample {
    pub fn root(data: &View) -> Self {
        let is_indicator = data.targets().all(|target| target == 0.0 || target == 1.0);
        let inherited = is_indicator.then(|| {
            let mut copies = vec![0; data.class().row_count()];
            data.ids().iter().for_each(|&row| copies[row as usize] += 1);
            data.columns().iter().map(|column| in_order(column, data.ids(), &copies)).collect()
        });
        Self { rows: data.ids().to_vec(), inherited }
    }

    pub fn rows(&self) -> &[u32] {
        &self.rows
    }

    pub fn best_split(&mut self, data: &View) -> Option<Split> {
        let mut search = Search::new(data.class().numbers(), &self.rows, self.inherited.is_some());
        for (attribute, column) in data.columns().iter().enumerate() {
            let values = column.numbers();
            if let Some(orders) = &self.inherited {
                search.try_attribute(attribute, values, &orders[attribute]);
                continue;
            }
            let codes = &column.codes().of_row;
            sort::unstable_by_code(&mut self.rows, |row| codes[row as usize]);
            search.try_attribute(attribute, values, &self.rows);
        }
        search.best()
    }

    /// Returns the rows, and those on either side. Orders are passed on only if a side may be split in turn.
    pub fn divide(self, split: Split, data: &View, may_split: impl Fn(&[u32]) -> bool) -> (Vec<u32>, [Self; 2]) {
        let values = data.columns()[split.attribute].numbers();
        let goes_left = |row: u32| values[row as usize] <= split.threshold;
        let left_count = self.rows.iter().filter(|&&row| goes_left(row)).count();
        let mut sides = divided(&self.rows, left_count, goes_left).map(|rows| {
            let inherited =
                self.inherited.as_ref().filter(|_| may_split(&rows)).map(|all| Vec::with_capacity(all.len()));
            Self { rows, inherited }
        });
        if sides.iter().any(|side| side.inherited.is_some()) {
            for order in self.inherited.iter().flatten() {
                for (side, part) in sides.iter_mut().zip(divided(order, left_count, goes_left)) {
                    if let Some(orders) = &mut side.inherited {
                        orders.push(part);
                    }
                }
            }
        }
        (self.rows, sides)
    }
}

/// Each row is written to both sides and kept on one, since no branch could be predicted.
fn divided(rows: &[u32], left_count: usize, goes_left: impl Fn(u32) -> bool) -> [Vec<u32>; 2] {
    let (mut left, mut right, mut lefts) = (vec![0; left_count + 1], vec![0; rows.len() - left_count + 1], 0);
    for (at, &row) in rows.iter().enumerate() {
        (left[lefts], right[at - lefts]) = (row, row);
        lefts += usize::from(goes_left(row));
    }
    left.pop();
    right.pop();
    [left, right]
}

/// The rows by ascending value. `copies` says how often each row of the table is among them.
fn in_order(column: &Column, rows: &[u32], copies: &[u32]) -> Vec<u32> {
    let (values, total) = (column.numbers(), rows.len());
    // The many indicators of a nominal attribute need not be ranked.
    if values.chunks(32).all(|values| values.iter().fold(true, |all, &value| all & ((value == 0.0) | (value == 1.0)))) {
        let (mut order, mut ends) = (vec![0; total], [0, total]);
        for &row in rows {
            let is_one = values[row as usize] == 1.0;
            (order[ends[0]], order[ends[1] - 1]) = (row, row);
            ends = [ends[0] + usize::from(!is_one), ends[1] - usize::from(is_one)];
        }
        return order;
    }
    let present = retained(column.ascending(), total, |row| copies[row as usize] > 0);
    if present.len() == total {
        return present;
    }
    present.into_iter().flat_map(|row| std::iter::repeat_n(row, copies[row as usize] as usize)).collect()
}
