//! The cases at each node of the current path, and how a test divides them.
//!
//! A case is a row of the table. Its weight is kept by row, and is scaled down while a branch has only a share of it.

use super::tables::{Row, Table, Tables};
use crate::data::{Codes, Column, Groups};
use crate::learners::trees::parts::{Form, Test};
use crate::numeric::tolerant::EPSILON;
use crate::numeric::{keyed, simd};
use fearless_simd::prelude::*;
use fearless_simd::{mask32x16, u32x16};

/// How many cases are picked from at once.
const BATCH: usize = 16;
/// With more branches than this, listing the cases of each once beats picking from all for each.
const FEW_BRANCHES: usize = 48;

/// A stack of groups. Making a group from another discards those that came after that one.
pub struct Cases {
    /// By row of the table. Repeats of a row are one case.
    weights: Vec<f64>,
    repeats: Vec<u32>,
    rows: Vec<u32>,
    /// Beside each of `rows`, its branch when its group was last divided.
    branches: Vec<u32>,
    runs: Vec<Run>,
    root: Group,
    /// No case has weighed less than this.
    lightest: f64,
}

/// The cases of one class in a group.
#[derive(Clone, Copy, Default)]
pub struct Run {
    pub class: u32,
    start: usize,
    end: usize,
    pub weight: f64,
}

/// The cases at one node.
#[derive(Clone, Copy)]
pub struct Group {
    start: usize,
    end: usize,
    first_run: usize,
    end_run: usize,
}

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
    /// Every row that has a class. Within a class the rows ascend, which keeps reads in order.
    pub fn new(class: &Column) -> Self {
        let (starts, count) = (class.groups().starts(), class.row_count());
        let run = |(class, bounds): (u32, &[u32])| Run {
            class,
            start: bounds[0] as usize,
            end: bounds[1] as usize,
            weight: 0.0,
        };
        let runs: Vec<Run> = (0..).zip(starts.windows(2)).take(class.labels().len()).map(run).collect();
        let root = Group { start: 0, end: count, first_run: 0, end_run: runs.len() };
        let mut cases = Self {
            weights: vec![0.0; count],
            repeats: vec![0; count],
            rows: Vec::new(),
            branches: Vec::new(),
            runs,
            root,
            lightest: f64::MAX,
        };
        cases.make_room(2 * count, 4 * root.end_run);
        cases.rows[..count].copy_from_slice(class.ascending());
        cases
    }

    /// Starts afresh with these rows and weights, which are among those of the last start.
    pub fn root(&mut self, cases: impl Iterator<Item = (u32, f64)>) -> Group {
        let mut lightest = f64::MAX;
        for (row, weight) in cases {
            lightest = if weight < lightest { weight } else { lightest };
            self.weights[row as usize] += weight;
            self.repeats[row as usize] += 1;
        }
        let (mut end, mut end_run) = (0, 0);
        for place in 0..self.root.end_run {
            let (run, start, mut weight) = (self.runs[place], end, 0.0);
            for at in run.start..run.end {
                let row = self.rows[at];
                self.rows[end] = row;
                end += usize::from(self.repeats[row as usize] > 0);
                weight += self.weights[row as usize];
            }
            self.runs[end_run] = Run { start, end, weight, ..run };
            end_run += usize::from(end > start);
        }
        (self.root, self.lightest) = (Group { end, end_run, ..self.root }, lightest);
        self.root
    }

    /// Takes away the weights, before another start.
    pub fn clear(&mut self) {
        for &row in &self.rows[..self.root.end] {
            (self.weights[row as usize], self.repeats[row as usize]) = (0.0, 0);
        }
    }

    #[inline(always)]
    fn make_room(&mut self, rows: usize, runs: usize) {
        if self.rows.len() < rows + BATCH || self.runs.len() < runs {
            self.rows.resize(self.rows.len().max(rows + rows / 2 + BATCH), 0);
            self.branches.resize(self.rows.len(), 0);
            self.runs.resize(self.runs.len().max(2 * runs), Run::default());
        }
    }

    #[inline(always)]
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    #[inline(always)]
    pub fn lightest(&self) -> f64 {
        self.lightest
    }

    #[inline(always)]
    pub fn rows(&self, group: Group) -> &[u32] {
        &self.rows[group.start..group.end]
    }

    /// Each row's branch in the group's last division; the number of branches if it lacks the value.
    #[inline(always)]
    pub fn branches(&self, group: Group) -> &[u32] {
        &self.branches[group.start..group.end]
    }

    #[inline(always)]
    pub fn runs(&self, group: Group) -> &[Run] {
        &self.runs[group.first_run..group.end_run]
    }

    #[inline(always)]
    pub fn rows_of(&self, run: &Run) -> &[u32] {
        &self.rows[run.start..run.end]
    }

    /// How many cases the group's last division gave to a branch.
    #[inline(always)]
    pub fn count_in(&self, group: Group, branch: usize) -> usize {
        self.branches(group).iter().map(|&own| u32::from(own == branch as u32)).sum::<u32>() as usize
    }

    /// How many training rows a case stands for.
    #[inline(always)]
    pub fn repeats(&self, row: u32) -> usize {
        self.repeats[row as usize] as usize
    }

    /// A table of one branch, which has the whole group.
    pub fn undivided(&self, group: Group, tables: &mut Tables) -> Table {
        let table = tables.add(1, self.runs(group).iter().map(|run| run.class));
        for (place, run) in self.runs(group).iter().enumerate() {
            tables.row_mut(table, Row::Class(place))[0] = run.weight;
        }
        simd::with_simd!(simd => tables.complete(simd, table));
        table
    }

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
        self.make_room(2 * from.end - from.start, 2 * from.end_run - from.first_run);
        let (mut end, mut end_run) = (from.end, from.end_run);
        for place in 0..from.end_run - from.first_run {
            let (run, start) = (self.runs[from.first_run + place], end);
            for list in &mut lists {
                while let Some(&at) = list.first().filter(|&&at| (at as usize) < run.end) {
                    (self.rows[end], end, *list) = (self.rows[at as usize], end + 1, &list[1..]);
                }
            }
            self.runs[end_run] = Run { class: run.class, start, end, weight: weight_of_run(place) };
            end_run += usize::from(end > start);
        }
        Group { start: from.end, end, first_run: from.end_run, end_run }
    }

    /// A group of the cases in either branch, or with `others` in neither.
    #[inline(always)]
    fn pick<S: Simd>(
        &mut self,
        simd: S,
        from: Group,
        branches: [u32; 2],
        others: bool,
        weight_of_run: impl Fn(usize) -> f64,
    ) -> Group {
        self.make_room(2 * from.end - from.start, 2 * from.end_run - from.first_run);
        let (mut end, mut end_run) = (from.end, from.end_run);
        for place in 0..from.end_run - from.first_run {
            let (run, start) = (self.runs[from.first_run + place], end);
            let mut at = run.start;
            while at < run.end {
                let own = u32x16::from_slice(simd, &self.branches[at..at + BATCH]);
                let listed = (own.simd_eq(branches[0]) | own.simd_eq(branches[1])).to_bitmask();
                let picked = (if others { !listed } else { listed }) & !(u64::MAX << (run.end - at).min(BATCH));
                let rows = u32x16::from_slice(simd, &self.rows[at..at + BATCH]);
                // Zeroing the spare lanes makes some processors wait for the last result.
                let own = rows.compress_merge(mask32x16::from_bitmask(simd, picked), rows);
                own.store_slice(&mut self.rows[end..end + BATCH]);
                end += picked.count_ones() as usize;
                at += BATCH;
            }
            self.runs[end_run] = Run { class: run.class, start, end, weight: weight_of_run(place) };
            end_run += usize::from(end > start);
        }
        Group { start: from.end, end, first_run: from.end_run, end_run }
    }
}
