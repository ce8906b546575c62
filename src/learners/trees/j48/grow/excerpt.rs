//! Growing a subtree of a long table on a compact copy of its cases, which stays in the CPU's cache.

use super::{Grower, Source, Subtree};
use crate::data::Table;
use crate::learner::Result;
use crate::learners::trees::c45::{Group, Tally};
use crate::learners::trees::j48::shape::Fork;
use crate::learners::trees::parts::Form;
use fearless_simd::Simd;
use std::sync::Arc;

/// A copy pays for less than one row in `THIN` of a table with more rows than `LONG_TABLE`.
const LONG_TABLE: usize = 30_000;
const THIN: usize = 8;
/// With no more rows than this outside its majority, a subtree is too shallow to pay for one.
const FEW_ERRORS: f64 = 32.0;

impl<S: Simd> Grower<'_, S> {
    pub(super) fn is_scattered(&self, group: Group, tally: Tally) -> bool {
        let (own, all) = (self.cases.rows(group).len(), self.search.class.row_count());
        all > LONG_TABLE && own * THIN < all && own as f64 * tally.errors > FEW_ERRORS * tally.weight
    }

    #[inline(never)]
    pub(super) fn grow_in_excerpt(&mut self, node: usize, group: Group, tally: Tally) -> Result<Subtree> {
        let (rows, first_fork) = (self.cases.rows(group), self.shape.forks.len());
        let columns = self.search.columns.iter().map(|column| Arc::new(column.excerpt(rows))).collect();
        let (table, class) = (Table::new(columns, rows.len()), self.search.class.excerpt(rows));
        let ((search, candidates), (cases, group)) =
            (self.search.in_excerpt(&table, &class), self.cases.excerpt(group));
        let mut homes = vec![node as u32; rows.len()];
        let (columns, waiting) = (table.columns(), Vec::new());
        let (shape, tables, estimates) = (&mut *self.shape, &mut *self.tables, &mut *self.estimates);
        let mut grower = Grower { search, cases, homes: &mut homes, shape, tables, estimates, waiting, ..*self };
        let subtree = grower.grow(node, group, tally, Source::Search(candidates))?;
        rows.iter().zip(homes).for_each(|(&row, home)| self.homes[row as usize] = home);
        // Raising may yet send other rows through these tests.
        for Fork { test, .. } in &mut self.shape.forks[first_fork..] {
            if let Form::AtMost { number, rank } = &mut test.form {
                let highest = number.max(columns[test.attribute].codes().numbers[*rank as usize]);
                let numbers = &self.search.columns[test.attribute].codes().numbers;
                *rank = numbers.partition_point(|&own| own <= highest) as u32 - 1;
            }
        }
        Ok(subtree)
    }
}
