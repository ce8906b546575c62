//! A node's weighted rows, and how a test deals them out to its branches.

use super::test::{Form, Test};
use crate::data::{Column, View};
use crate::numeric::tolerant;
use std::sync::Arc;

/// A training row, or the fraction of one that reaches a node.
#[derive(Clone, Copy, Default)]
pub struct Case {
    pub weight: f64,
    pub row: u32,
    pub class: u32,
}

/// The rows in their order. Under a numeric class all count as class 0.
pub fn in_order(data: &View) -> Vec<Case> {
    let classes: &[u32] = if data.class().is_nominal() { &data.class().codes().of_row } else { &[] };
    let case =
        |(&row, &weight): (&u32, &f64)| Case { weight, row, class: classes.get(row as usize).copied().unwrap_or(0) };
    data.ids().iter().zip(data.weights()).map(case).collect()
}

/// The rows, which must all have a class, with those of one class together. Dealing keeps them so.
pub fn grouped_by_class(data: &View) -> Vec<Case> {
    let mut cases = in_order(data);
    // In a table that outgrows the cache, rows are better read in the order in which they lie.
    if data.len() > 50_000 {
        cases.sort_by_key(|case| case.row);
    }
    let mut scratch = vec![Case::default(); cases.len()];
    if data.class_count() == 2 {
        move_to_front(&mut cases, &mut scratch, |case| case.class == 0);
    } else {
        deal_by(&mut cases, &mut scratch, data.class_count(), |case| case.class as usize);
    }
    cases
}

/// The cases of each class that is present, given cases that are grouped by class.
#[inline(always)]
pub fn runs(cases: &[Case]) -> Vec<&[Case]> {
    let (mut runs, mut rest) = (Vec::with_capacity(4), cases);
    while let Some(first) = rest.first() {
        let run;
        (run, rest) = rest.split_at(rest.partition_point(|case| case.class == first.class));
        runs.push(run);
    }
    runs
}

/// What some cases weigh, and how much of that lies outside their majority class.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub weight: f64,
    pub errors: f64,
}

impl Tally {
    /// Also leaves each class's weight in `classes`.
    pub fn count(cases: &[Case], classes: &mut [f64]) -> Self {
        classes.fill(0.0);
        Self::add(cases, classes)
    }

    /// As [`Tally::count`], on top of the weights that are in `classes` already.
    pub fn add(cases: &[Case], classes: &mut [f64]) -> Self {
        let (mut class, mut sum) = (0, classes[0]);
        // Cases come in runs of one class, whose sum can stay in a register.
        for case in cases {
            if case.class != class {
                classes[class as usize] = sum;
                (class, sum) = (case.class, classes[case.class as usize]);
            }
            sum += case.weight;
        }
        classes[class as usize] = sum;
        Self::of(classes)
    }

    pub fn of(classes: &[f64]) -> Self {
        // Two chains of each kind, for with many classes this is most of a small node's work.
        let (mut sums, mut largest) = ([0.0; 2], [0.0; 2]);
        let (pairs, odd) = classes.as_chunks::<2>();
        for pair in pairs.iter().chain(&[[odd.first().copied().unwrap_or(0.0), 0.0]]) {
            sums = [0, 1].map(|at| sums[at] + pair[at]);
            largest = [0, 1].map(|at| if pair[at] > largest[at] { pair[at] } else { largest[at] });
        }
        let weight = sums[0] + sums[1];
        Self { weight, errors: weight - largest[0].max(largest[1]) }
    }

    /// The heaviest class; near-ties go to the earlier.
    pub fn majority(classes: &[f64]) -> usize {
        tolerant::scan_max(classes, 0.0)
    }
}

/// A node's cases after dealing: each branch's in turn, then those with a missing value.
pub struct Branches {
    /// Where each branch's cases end, and its share of the cases with a missing value.
    ends: Vec<(usize, f64)>,
}

impl Branches {
    /// Reorders the cases by branch, and otherwise keeps their order. All shares are 0 until they are set.
    pub fn deal(test: &Test, columns: &[Arc<Column>], cases: &mut [Case], scratch: &mut Vec<Case>) -> Self {
        let (codes, count) = (columns[test.attribute].codes(), test.branch_count());
        let (of_row, missing) = (&codes.of_row[..], codes.levels);
        if scratch.len() < cases.len() {
            scratch.resize(cases.len(), Case::default());
        }
        let mut ends = match test.form {
            Form::Labels(2) => deal_in_two(cases, scratch, of_row, missing, |code| code == 0),
            Form::Labels(_) => deal_by(cases, scratch, count, |case| of_row[case.row as usize] as usize),
            Form::Equals(label) => deal_in_two(cases, scratch, of_row, missing, |code| code == label),
            Form::AtMost { rank, .. } => deal_in_two(cases, scratch, of_row, missing, |code| code <= rank),
        };
        ends.truncate(count);
        Self { ends }
    }

    /// As [`Branches::deal`], with C4.5's shares: those of the known weight, unless they are negligible.
    pub fn deal_by_weight(test: &Test, columns: &[Arc<Column>], cases: &mut [Case], scratch: &mut Vec<Case>) -> Self {
        let mut branches = Self::deal(test, columns, cases, scratch);
        if branches.has_missing(cases) {
            let shares = branches.known_shares(cases);
            branches.set_shares(shares.into_iter().map(|share| if tolerant::gt(share, 0.0) { share } else { 0.0 }));
        }
        branches
    }

    pub fn count(&self) -> usize {
        self.ends.len()
    }

    pub fn has_missing(&self, cases: &[Case]) -> bool {
        self.ends[self.count() - 1].0 < cases.len()
    }

    /// Each branch's part of the known weight; equal parts if there is none.
    pub fn known_shares(&self, cases: &[Case]) -> Vec<f64> {
        let weight = |branch| cases[self.known(branch)].iter().map(|case| case.weight).sum();
        let mut shares: Vec<f64> = (0..self.count()).map(weight).collect();
        let known = crate::numeric::sum(&shares);
        let share = |weight: f64| if tolerant::eq(known, 0.0) { 1.0 / self.count() as f64 } else { weight / known };
        shares.iter_mut().for_each(|weight| *weight = share(*weight));
        shares
    }

    pub fn set_shares(&mut self, shares: impl IntoIterator<Item = f64>) {
        self.ends.iter_mut().zip(shares).for_each(|(end, share)| end.1 = share);
    }

    /// Where one branch's own cases lie.
    pub fn known(&self, branch: usize) -> std::ops::Range<usize> {
        branch.checked_sub(1).map_or(0, |before| self.ends[before].0)..self.ends[branch].0
    }

    /// Calls `visit` with one branch's cases, its share of those with a missing value included.
    #[inline]
    pub fn visit<T>(&self, branch: usize, cases: &mut [Case], visit: impl FnOnce(&mut [Case]) -> T) -> T {
        let (known, missing) = cases.split_at_mut(self.ends[self.count() - 1].0);
        let (own, share) = (&mut known[self.known(branch)], self.ends[branch].1);
        let mut merged;
        visit(if missing.is_empty() || share <= 0.0 {
            own
        } else {
            merged = merge(own, missing, share);
            &mut merged
        })
    }
}

/// Each branch's cases in their present order, with its share of each case that lacks the value.
pub fn deal_in_order(test: &Test, shares: &[f64], columns: &[Arc<Column>], cases: &[Case]) -> Vec<Vec<Case>> {
    let codes = columns[test.attribute].codes();
    let room =
        |share: f64| if share > 0.0 { cases.len().min(8 + (1.3 * share * cases.len() as f64) as usize) } else { 0 };
    let mut branches: Vec<Vec<Case>> = shares.iter().map(|&share| Vec::with_capacity(room(share))).collect();
    for case in cases {
        if let Some(branch) = test.branch_of_code(codes.of_row[case.row as usize], codes.levels) {
            branches[branch].push(*case);
            continue;
        }
        let sharing = branches.iter_mut().zip(shares).filter(|(_, share)| **share > 0.0);
        sharing.for_each(|(own, share)| own.push(Case { weight: share * case.weight, ..*case }));
    }
    branches
}

fn merge(mut known: &[Case], missing: &[Case], share: f64) -> Vec<Case> {
    let mut merged = Vec::with_capacity(known.len() + missing.len());
    for run in missing.chunk_by(|a, b| a.class == b.class) {
        let (before, after) = known.split_at(known.iter().take_while(|case| case.class <= run[0].class).count());
        merged.extend_from_slice(before);
        merged.extend(run.iter().map(|case| Case { weight: share * case.weight, ..*case }));
        known = after;
    }
    merged.extend_from_slice(known);
    merged
}

/// A stable counting sort by branch; `branch` gives `count` for a missing value.
fn deal_by(
    cases: &mut [Case],
    scratch: &mut [Case],
    count: usize,
    branch: impl Fn(&Case) -> usize,
) -> Vec<(usize, f64)> {
    let mut next = vec![(0, 0.0); count + 2];
    for (case, copy) in cases.iter().zip(&mut *scratch) {
        *copy = *case;
        next[branch(case) + 1].0 += 1;
    }
    (1..count + 1).for_each(|branch| next[branch].0 += next[branch - 1].0);
    for case in &scratch[..cases.len()] {
        let slot = &mut next[branch(case)].0;
        cases[*slot] = *case;
        *slot += 1;
    }
    next
}

fn deal_in_two(
    cases: &mut [Case],
    scratch: &mut [Case],
    codes: &[u32],
    missing: u32,
    is_first: impl Fn(u32) -> bool,
) -> Vec<(usize, f64)> {
    let first = move_to_front(cases, scratch, |case| is_first(codes[case.row as usize]));
    let is_known = |case: &Case| codes[case.row as usize] != missing;
    let rest = &mut cases[first..];
    let second = if rest.iter().all(is_known) { rest.len() } else { move_to_front(rest, scratch, is_known) };
    vec![(first, 0.0), (first + second, 0.0)]
}

/// A stable partition with no branch to mispredict. Returns how many cases are chosen.
#[inline]
fn move_to_front(cases: &mut [Case], scratch: &mut [Case], is_chosen: impl Fn(&Case) -> bool) -> usize {
    let mut chosen = 0;
    for at in 0..cases.len() {
        let case = cases[at];
        cases[chosen] = case;
        scratch[at - chosen] = case;
        chosen += usize::from(is_chosen(&case));
    }
    let others = cases.len() - chosen;
    cases[chosen..].copy_from_slice(&scratch[..others]);
    chosen
}
