//! Rows grouped by their values on some attributes. A missing value is a value of its own.

use super::Rows;
use crate::numeric::bits::Bits;
use rustc_hash::{FxBuildHasher, FxHashMap};

#[derive(Clone, Default)]
pub struct Cells {
    /// Cells are numbered in order of their first rows.
    pub of_position: Vec<u32>,
    pub first_positions: Vec<u32>,
}

impl Cells {
    pub fn of(rows: &Rows, subset: &Bits) -> Self {
        let number = |keys: Vec<u64>, span| Self::by_key(keys.into_iter(), span, usize::MAX).unwrap_or_default();
        // Values are digits of one key, until it is full and gives way to the number of its cell.
        let (mut keys, mut span) = (vec![0; rows.len()], 1u64);
        for codes in subset.iter().map(|attribute| rows.columns()[attribute].codes()) {
            let width = u64::from(codes.levels) + 1;
            if span.checked_mul(width).is_none() {
                let cells = number(keys, span);
                (keys, span) = (cells.of_position.iter().map(|&cell| u64::from(cell)).collect(), cells.count() as u64);
            }
            keys.iter_mut()
                .zip(rows.ids())
                .for_each(|(key, &row)| *key = *key * width + u64::from(codes.of_row[row as usize]));
            span *= width;
        }
        number(keys, span)
    }

    pub fn count(&self) -> usize {
        self.first_positions.len()
    }

    /// The cells that one more attribute divides these into.
    pub fn refined(&self, rows: &Rows, attribute: usize) -> Self {
        self.refined_within(rows, attribute, usize::MAX).unwrap_or_default()
    }

    /// The same, unless there are more than `most`.
    pub fn refined_within(&self, rows: &Rows, attribute: usize, most: usize) -> Option<Self> {
        let codes = rows.columns()[attribute].codes();
        let width = u64::from(codes.levels) + 1;
        let key = |(&cell, &row): (&u32, &u32)| u64::from(cell) * width + u64::from(codes.of_row[row as usize]);
        Self::by_key(self.of_position.iter().zip(rows.ids()).map(key), self.count() as u64 * width, most)
    }

    /// Keys are below `span`. Gives up at more than `most` cells.
    fn by_key(keys: impl ExactSizeIterator<Item = u64>, span: u64, most: usize) -> Option<Self> {
        let (count, mut first_positions) = (keys.len(), Vec::new());
        let mut of_position = vec![0; count];
        let mut keys = keys.zip(&mut of_position).zip(0..);
        let mut number = |slot: &mut u32, cell: &mut u32, position: u32| {
            if *slot == u32::MAX {
                *slot = first_positions.len() as u32;
                (first_positions.len() < most).then(|| first_positions.push(position))?;
            }
            *cell = *slot;
            Some(())
        };
        if span <= 16 * count as u64 {
            let mut slots = vec![u32::MAX; span as usize];
            keys.try_for_each(|((key, cell), position)| number(&mut slots[key as usize], cell, position))?;
        } else {
            let mut slots = FxHashMap::with_capacity_and_hasher(count.min(most), FxBuildHasher);
            keys.try_for_each(|((key, cell), position)| number(slots.entry(key).or_insert(u32::MAX), cell, position))?;
        }
        Some(Self { of_position, first_positions })
    }
}
