//! Rows grouped by their values on some nominal attributes. A missing value is a value of its own.

use crate::data::Rows;
use crate::learner::{Context, Result};
use crate::numeric::bits::Bits;
use rustc_hash::{FxBuildHasher, FxHashMap};

#[derive(Clone)]
pub struct Cells {
    /// Cells are numbered in order of their first rows.
    pub of_position: Vec<u32>,
    pub first_positions: Vec<u32>,
}

impl Cells {
    pub fn of(rows: &Rows, subset: &Bits) -> Self {
        // Values are digits of one key, until it is full and gives way to the number of its cell.
        let (mut keys, mut span) = (vec![0; rows.len()], 1u64);
        for codes in subset.iter().map(|attribute| rows.columns()[attribute].codes()) {
            let width = u64::from(codes.levels) + 1;
            if span.checked_mul(width).is_none() {
                let cells = Self::by_key(keys.into_iter(), span);
                (keys, span) = (cells.of_position.iter().map(|&cell| u64::from(cell)).collect(), cells.count() as u64);
            }
            keys.iter_mut()
                .zip(rows.ids())
                .for_each(|(key, &row)| *key = *key * width + u64::from(codes.of_row[row as usize]));
            span *= width;
        }
        Self::by_key(keys.into_iter(), span)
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
        let width = u64::from(codes.levels) + 1;
        let key = |(&cell, &row): (&u32, &u32)| u64::from(cell) * width + u64::from(codes.of_row[row as usize]);
        Self::by_key(self.of_position.iter().zip(rows.ids()).map(key), self.count() as u64 * width)
    }

    /// Keys are below `span`.
    fn by_key(keys: impl ExactSizeIterator<Item = u64>, span: u64) -> Self {
        let (count, keys) = (keys.len(), keys.zip(0..));
        let mut first_positions = Vec::new();
        let mut number = |slot: &mut u32, position: u32| {
            if *slot == u32::MAX {
                *slot = first_positions.len() as u32;
                first_positions.push(position);
            }
            *slot
        };
        let of_position = if span <= 16 * count as u64 {
            let mut slots = vec![u32::MAX; span as usize];
            keys.map(|(key, position)| number(&mut slots[key as usize], position)).collect()
        } else {
            let mut slots = FxHashMap::with_capacity_and_hasher(count, FxBuildHasher);
            keys.map(|(key, position)| number(slots.entry(key).or_insert(u32::MAX), position)).collect()
        };
        Self { of_position, first_positions }
    }
}
