//! How a test divides a group of cases.

use super::{BATCH, Cases, Group, Run};
use crate::data::{Codes, Groups};
use crate::learners::trees::c45::{Row, Table, Tables};
use crate::learners::trees::parts::{Form, Test};
use crate::numeric::keyed;
use crate::numeric::masks::{self, first};
use crate::numeric::tolerant::EPSILON;
use fearless_simd::prelude::*;
use fearless_simd::u32x16;

/// With more branches than this, listing the cases of each once beats picking from all for each.
const FEW_BRANCHES: usize = 48;

/// A group's cases by branch. It must be given back to [`Cases::close`].
pub struct Division {
    pub group: Group,
    pub table: Table,
    /// The rows that lack the value, with their whole weights.
    pub missing: Vec<(u32, f64)>,
    lightest: f64,
    /// By branch, where its cases lie, if there are many branches.
    places: Option<Groups>,
}

impl Cases {
    /// Adds the test's table to `tables`. `codes` are those of its attribute.
    #[inline(always)]
    pub fn divide<S: Simd>(
        &mut self,
        simd: S,
        group: Group,
        test: &Test,
        codes: &Codes,
        tables: &mut Tables,
    ) -> Division {
        let table = tables.add(test.branch_count(), self.runs(group).iter().map(|run| run.class));
        let two_ways = |low: u32, high: u32| {
            let missing = codes.levels;
            move |code: u32| u32::from(code.wrapping_sub(low) > high - low) + u32::from(code == missing)
        };
        match test.form {
            Form::Labels(_) => self.count(simd, group, &codes.of_row, |code| code, tables, table),
            Form::Equals(label) => self.count(simd, group, &codes.of_row, two_ways(label, label), tables, table),
            Form::AtMost { rank, .. } => self.count(simd, group, &codes.of_row, two_ways(0, rank), tables, table),
        }
        tables.complete(simd, table);
        let mut missing = Vec::new();
        if tables.has_missing(table) {
            let lacking = self.pick(simd, group, [table.branches as u32; 2], false, |_| 0.0);
            missing.extend(self.rows(lacking).iter().map(|&row| (row, self.weights[row as usize])));
        }
        let lightest = missing.iter().fold(f64::INFINITY, |least, case| case.1.min(least));
        let list =
            || Groups::new(group.start as u32..group.end as u32, table.branches + 1, |at| self.branches[at as usize]);
        let places = (table.branches.min(group.end - group.start) > FEW_BRANCHES).then(list);
        Division { group, table, missing, lightest, places }
    }

    #[inline(always)]
    fn count<S: Simd>(
        &mut self,
        simd: S,
        group: Group,
        codes: &[u32],
        branch_of: impl Fn(u32) -> u32,
        tables: &mut Tables,
        table: Table,
    ) {
        let weights = &self.weights[..codes.len()];
        for (place, run) in self.runs[group.first_run..group.end_run].iter().enumerate() {
            let cases = self.rows[run.start..run.end].iter().zip(&mut self.branches[run.start..run.end]);
            let keyed = cases.map(|(&row, branch)| {
                *branch = branch_of(codes[row as usize]);
                (*branch as usize, weights[row as usize])
            });
            keyed::add_weights(simd, tables.vectors_mut(table, Row::Class(place)), keyed);
        }
    }

    /// One branch's cases, with its share of those that lack the value unless that is negligible.
    #[inline(always)]
    pub fn branch<S: Simd>(&mut self, simd: S, division: &Division, branch: usize, tables: &Tables) -> Group {
        let (table, share) = (division.table, tables.get(division.table, Row::Share, branch));
        for &(row, weight) in &division.missing {
            self.weights[row as usize] = share * weight;
        }
        self.lightest = self.lightest.min(share.max(EPSILON) * division.lightest);
        let wanted = [branch, if share > EPSILON { table.branches } else { branch }].map(|branch| branch as u32);
        let weight_of_run = |place: usize| tables.get(table, Row::Class(place), branch);
        let Some(places) = &division.places else {
            return self.pick(simd, division.group, wanted, false, weight_of_run);
        };
        let shared = if share > EPSILON { places.get(table.branches) } else { &[] };
        self.pick_listed(division.group, [places.get(branch), shared], weight_of_run)
    }

    /// The cases of all other branches, good only for dividing: their runs have no weights.
    #[inline(always)]
    pub fn other_branches<S: Simd>(&mut self, simd: S, group: Group, branch: usize) -> Group {
        self.pick(simd, group, [branch as u32; 2], true, |_| 0.0)
    }

    /// Makes the cases that were shared out whole again.
    #[inline(always)]
    pub fn close(&mut self, division: Division) {
        division.missing.into_iter().for_each(|(row, weight)| self.weights[row as usize] = weight);
    }

    /// A group of the cases at these places, which ascend in each list.
    fn pick_listed(&mut self, from: Group, mut lists: [&[u32]; 2], weight_of_run: impl Fn(usize) -> f64) -> Group {
        self.stack(from, weight_of_run, |rows, _, run, mut end| {
            for list in &mut lists {
                while let Some(&at) = list.first().filter(|&&at| (at as usize) < run.end) {
                    (rows[end], end, *list) = (rows[at as usize], end + 1, &list[1..]);
                }
            }
            end
        })
    }

    /// A group of the cases in either branch, or with `others` in neither.
    #[inline(always)]
    fn pick<S: Simd>(
        &mut self,
        simd: S,
        from: Group,
        wanted: [u32; 2],
        others: bool,
        weight_of_run: impl Fn(usize) -> f64,
    ) -> Group {
        self.stack(
            from,
            weight_of_run,
            #[inline(always)]
            |rows, branches, run, mut end| {
                let mut at = run.start;
                while at < run.end {
                    let own = u32x16::from_slice(simd, &branches[at..at + BATCH]);
                    let is_listed = own.simd_eq(wanted[0]) | own.simd_eq(wanted[1]);
                    let is_picked = (if others { !is_listed } else { is_listed }) & first(simd, run.end - at);
                    let batch = u32x16::from_slice(simd, &rows[at..at + BATCH]);
                    end += masks::store_picked(batch, is_picked, &mut rows[end..]);
                    at += BATCH;
                }
                end
            },
        )
    }

    /// Puts a new group after `from`. Given all rows and their branches, `copy` writes some cases of a run from a place
    /// on, and returns where they end.
    #[inline(always)]
    fn stack(
        &mut self,
        from: Group,
        weight_of_run: impl Fn(usize) -> f64,
        mut copy: impl FnMut(&mut [u32], &[u32], Run, usize) -> usize,
    ) -> Group {
        self.make_room(2 * from.end - from.start, 2 * from.end_run - from.first_run);
        let (rows, branches, runs) = (&mut self.rows[..], &self.branches[..], &mut self.runs[..]);
        let (mut end, mut end_run) = (from.end, from.end_run);
        for place in 0..from.end_run - from.first_run {
            let (run, start) = (runs[from.first_run + place], end);
            end = copy(rows, branches, run, start);
            runs[end_run] = Run { class: run.class, start, end, weight: weight_of_run(place) };
            end_run += usize::from(end > start);
        }
        Group { start: from.end, end, first_run: from.end_run, end_run }
    }
}
