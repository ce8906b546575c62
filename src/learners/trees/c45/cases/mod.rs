//! The cases at each node of the current path.
//!
//! A case is a row of the table. Its weight is kept by row, and is scaled down while a branch has only a share of it.

mod division;

pub use division::Division;

use super::tables::{Row, Table, Tables};
use crate::data::Column;
use crate::numeric::simd;

/// How many cases are picked from at once.
const BATCH: usize = 16;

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
    /// The same but for shares of missing values.
    lightest_at_root: f64,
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
            lightest_at_root: f64::MAX,
        };
        cases.make_room(2 * count, 4 * root.end_run);
        cases.rows[..count].copy_from_slice(class.ascending());
        cases
    }

    /// One group's cases as the rows of a table of their own, in their present order.
    pub fn excerpt(&self, group: Group) -> (Self, Group) {
        let (rows, shift) = (self.rows(group), |at: usize| at - group.start);
        let runs = self.runs(group).iter().map(|run| Run { start: shift(run.start), end: shift(run.end), ..*run });
        let root = Group { start: 0, end: rows.len(), first_run: 0, end_run: runs.len() };
        let mut cases = Self {
            weights: rows.iter().map(|&row| self.weights[row as usize]).collect(),
            repeats: rows.iter().map(|&row| self.repeats[row as usize]).collect(),
            rows: (0..rows.len() as u32).collect(),
            branches: Vec::new(),
            runs: runs.collect(),
            root,
            lightest: self.lightest,
            lightest_at_root: self.lightest,
        };
        cases.make_room(2 * root.end, 4 * root.end_run);
        (cases, root)
    }

    /// Gives rows their weights, which makes them the root.
    pub fn start(&mut self, cases: impl Iterator<Item = (u32, f64)>) -> Group {
        let mut lightest = f64::MAX;
        for (row, weight) in cases {
            lightest = if weight < lightest { weight } else { lightest };
            self.weights[row as usize] += weight;
            self.repeats[row as usize] += 1;
        }
        (self.lightest, self.lightest_at_root) = (lightest, lightest);
        self.weigh_root()
    }

    /// Leaves some of the root's rows, which are listed in its order, a part of their weight. A part of 0 takes the row
    /// away. `count_lost` gets the cases as they were lost, in a group that is good only for counting.
    pub fn shrink_root(&mut self, parts: &[(u32, f64)], count_lost: impl FnOnce(&Self, Group)) {
        let Group { end: start, end_run: first_run, .. } = self.root;
        let (mut lost, mut end, mut end_run) = (Group { start, end: start, first_run, end_run: first_run }, 0, 0);
        let (mut rest_of_parts, mut left) = (parts, Vec::with_capacity(parts.len()));
        self.make_room(start + parts.len(), 2 * first_run);
        for place in 0..first_run {
            let (mut rest, start, first_lost) = (self.runs[place], end, lost.end);
            while let Some((&(row, part), others)) = rest_of_parts.split_first()
                && let Ok(before) = self.rows_of(&rest).binary_search(&row)
            {
                let (weight, kept) = (&mut self.weights[row as usize], before + usize::from(part > 0.0));
                left.push(*weight * part);
                self.lightest_at_root = self.lightest_at_root.min(if part > 0.0 { *weight * part } else { f64::MAX });
                *weight -= *weight * part;
                self.rows.copy_within(rest.start..rest.start + kept, end);
                self.rows[lost.end] = row;
                (rest.start, rest.weight) = (rest.start + before + 1, rest.weight - *weight);
                (end, lost.end, rest_of_parts) = (end + kept, lost.end + 1, others);
            }
            self.rows.copy_within(rest.start..rest.end, end);
            end += rest.end - rest.start;
            self.runs[lost.end_run] = Run { start: first_lost, end: lost.end, ..rest };
            lost.end_run += usize::from(lost.end > first_lost);
            self.runs[end_run] = Run { start, end, ..rest };
            end_run += usize::from(end > start);
        }
        (self.root, self.lightest) = (Group { end, end_run, ..self.root }, self.lightest_at_root);
        count_lost(self, lost);
        parts.iter().zip(left).for_each(|(&(row, _), left)| self.weights[row as usize] = left);
    }

    /// Sums the root's classes afresh, and drops the rows that were given no weight, not even 0.
    pub fn weigh_root(&mut self) -> Group {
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
        self.root = Group { end, end_run, ..self.root };
        self.root
    }

    #[inline(always)]
    pub fn root(&self) -> Group {
        self.root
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
}
