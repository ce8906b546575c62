//! Rows grouped by their values on some nominal attributes. A missing value is a value of its own.

use crate::data::Rows;
use crate::learner::{Context, Result};
use crate::numeric::bits::Bits;
use rustc_hash::FxHashMap;

#[derive(Clone)]
pub struct Cells {
    /// Cells are numbered in order of their first rows.
    pub of_position: Vec<u32>,
    pub first_positions: Vec<u32>,
}

impl Cells {
    pub fn of(rows: &Rows, subset: &Bits) -> Self {
        let whole = Self { of_position: vec![0; rows.len()], first_positions: vec![0; rows.len().min(1)] };
        subset.iter().fold(whole, |cells, attribute| cells.refined(rows, attribute))
    }

    pub fn count(&self) -> usize {
        self.first_positions.len()
    }

    /// Scores the cells of each neighbour of `base`. An added attribute only subdivides the cells of `base`.
    pub fn score_neighbours(
        rows: &Rows,
        base: &Bits,
        flips: &[usize],
        context: &Context,
        score: impl Fn(&Self) -> f64 + Sync,
    ) -> Result<Vec<f64>> {
        let cells = Self::of(rows, base);
        let unchanged = score(&cells);
        context.map(flips.len(), |at| {
            let column = &rows.columns()[flips[at]];
            Ok(match base.contains(flips[at]) {
                _ if column.codes().levels == 1 && !column.has_missing() => unchanged,
                true => score(&Self::of(rows, &base.flipped(flips[at]))),
                false => score(&cells.refined(rows, flips[at])),
            })
        })
    }

    fn refined(&self, rows: &Rows, attribute: usize) -> Self {
        let codes = rows.columns()[attribute].codes();
        let width = codes.levels as usize + 1;
        let key = |(&cell, &row): (&u32, &u32)| cell as usize * width + codes.of_row[row as usize] as usize;
        let keys = self.of_position.iter().zip(rows.ids()).map(key).zip(0..);
        let mut first_positions = Vec::new();
        let mut number = |slot: &mut u32, position: u32| {
            if *slot == u32::MAX {
                *slot = first_positions.len() as u32;
                first_positions.push(position);
            }
            *slot
        };
        let of_position = if self.count() * width <= 16 * rows.len() {
            let mut slots = vec![u32::MAX; self.count() * width];
            keys.map(|(key, position)| number(&mut slots[key], position)).collect()
        } else {
            let mut slots = FxHashMap::default();
            keys.map(|(key, position)| number(slots.entry(key).or_insert(u32::MAX), position)).collect()
        };
        Self { of_position, first_positions }
    }
}
