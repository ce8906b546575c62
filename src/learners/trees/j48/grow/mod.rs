//! Growing, collapsing and pruning in one descent, so that only the cases of the current path are held.

mod excerpt;

use super::J48;
use super::raise::Trial;
use super::shape::{Fork, Shape};
use crate::data::View;
use crate::learner::{Context, Result, descend};
use crate::learners::trees::c45::{
    Candidates, Cases, Division, Estimator, Foresight, Group, Pruning, Row, Search, Tables, Tally,
};
use crate::learners::trees::parts::Test;
use crate::numeric::simd::{self, LANES};
use crate::numeric::{bits, tolerant};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use std::hint::select_unpredictable;

/// In place of a home: a row that was not trained on, or that a missing value spread over several leaves.
pub const NO_HOME: u32 = u32::MAX;

pub struct Grown {
    pub shape: Shape,
    pub tables: Tables,
    /// Whether the tables have Weka's last bits, as they do where every sum is whole.
    pub is_exact: bool,
    /// By row of the table, its leaf.
    pub homes: Vec<u32>,
}

pub fn grow(options: &J48, training: &View, growing: &View, context: &Context) -> Result<Grown> {
    // Room for a small tree, whose lists would otherwise take a while to grow.
    let forks = (growing.len() / 4).min(256);
    let (mut cases, mut tables) = (Cases::new(growing.class()), Tables::with_room(forks, growing.class_count()));
    let group = cases.start(growing.ids().iter().copied().zip(growing.weights().iter().copied()));
    let table = cases.undivided(group, &mut tables);
    let (tally, (search, candidates)) = (tables.tally(table, 0), Search::new(options.splitting, training));
    let homes = vec![NO_HOME; growing.class().row_count()];
    let mut tree =
        Grown { shape: Shape::with_root(table, forks), tables, is_exact: growing.has_whole_weights(), homes };
    if !options.splitting.may_split(tally) {
        return Ok(tree);
    }
    let estimator = if let Pruning::Estimated(estimator) = options.pruning { Some(estimator) } else { None };
    let mut estimates = vec![estimator.map_or(0.0, |estimator| estimator.errors(tally)); LANES];
    // The order of a leaf's sums depends on the test that it had, if values are missing.
    let (columns, least_weight) = (training.columns(), options.splitting.least_weight);
    let is_complete = !columns.iter().any(|column| column.has_missing());
    let foresight = estimator.filter(|_| is_complete).map(|estimator| Foresight::new(estimator, least_weight));
    let Grown { shape, tables, homes, .. } = &mut tree;
    let (estimates, waiting) = (&mut estimates, Vec::new());
    let root = simd::with_simd!(simd => {
        let mut grower = Grower {
            simd, options, estimator, foresight, context, search, cases, homes, shape, tables, estimates, waiting
        };
        grower.grow(0, group, tally, Source::Search(candidates))
    })?;
    tree.is_exact &= !root.has_spread;
    Ok(tree)
}

struct Grower<'a, S> {
    simd: S,
    options: &'a J48,
    estimator: Option<Estimator>,
    /// Without it, every subtree is grown in full before it is pruned.
    foresight: Option<Foresight>,
    context: &'a Context,
    search: Search<'a>,
    cases: Cases,
    homes: &'a mut [u32],
    shape: &'a mut Shape,
    tables: &'a mut Tables,
    /// By node, the estimated errors of the leaves at and below it.
    estimates: &'a mut Vec<f64>,
    /// The branches along the current path that are still to be grown.
    waiting: Vec<(usize, Source)>,
}

/// Where a subtree's tests come from.
#[derive(Clone, Copy)]
enum Source {
    Search(Candidates),
    /// They are those of the subtree at this node, which is being raised.
    Raised(usize),
}

/// A finished subtree.
#[derive(Clone, Copy, Default)]
struct Subtree {
    /// The training errors of its leaves before any pruning.
    grown_errors: f64,
    /// Whether foresight kept a leaf from growing, so that those errors may be too many.
    is_cut_short: bool,
    /// Whether it shares out a case with a missing value.
    has_spread: bool,
}

/// A fork's finished branches, summed up.
struct Branches {
    together: Subtree,
    estimate: f64,
    /// The heaviest branch, unless it is a leaf, and whether it or the fork shares out a case.
    raisable: Option<(usize, bool)>,
}

enum Choice {
    Keep,
    Leaf,
    Raise { branch: usize },
}

impl<S: Simd> Grower<'_, S> {
    /// Turns a leaf into a pruned subtree, if it has a test.
    fn grow(&mut self, node: usize, group: Group, tally: Tally, source: Source) -> Result<Subtree> {
        let leaf = Subtree { grown_errors: tally.errors, ..Subtree::default() };
        let found = match source {
            Source::Search(_) if self.is_scattered(group, tally) => return self.grow_in_excerpt(node, group, tally),
            Source::Search(candidates) => {
                let best = self.search.best(&self.cases, group, tally.weight, candidates);
                best.map(|(test, candidates)| (test, Source::Search(candidates)))
            }
            Source::Raised(old) => self.shape.below(old).map(|fork| (fork.test, Source::Raised(fork.first))),
        };
        let Some((test, below)) = found else { return Ok(leaf) };
        self.context.check()?;
        let (fork, branches) = descend(|| simd::with_simd!(@ self.simd, _ => self.split(node, group, test, below)))?;
        let collapses = self.options.collapse
            && matches!(source, Source::Search(_))
            && branches.together.grown_errors >= tally.errors - 0.001;
        let is_sure = !branches.together.is_cut_short;
        let choice = if collapses && is_sure { Choice::Leaf } else { self.choose(node, &fork, group, &branches) };
        let has_spread = match choice {
            Choice::Leaf => {
                self.undo(node, &fork);
                self.cases.rows(group).iter().for_each(|&row| self.homes[row as usize] = node as u32);
                false
            }
            // Only the whole subtree can tell whether it collapses, and here that matters.
            _ if collapses && let Source::Search(candidates) = source => {
                self.undo(node, &fork);
                let foresight = self.foresight.take();
                let whole = self.grow(node, group, tally, Source::Search(candidates.uncounted()));
                self.foresight = foresight;
                return whole;
            }
            Choice::Keep => {
                self.estimates[node] = branches.estimate;
                branches.together.has_spread
            }
            Choice::Raise { branch } => self.grow(node, group, tally, Source::Raised(fork.first + branch))?.has_spread,
        };
        Ok(Subtree { has_spread, ..branches.together })
    }

    fn undo(&mut self, node: usize, fork: &Fork) {
        self.shape.make_leaf(node);
        self.shape.remove_from(fork, self.tables);
    }

    /// Gives a node its test, and grows the branches. Only those that may get a test of their own are visited.
    #[inline(always)]
    fn split(&mut self, node: usize, group: Group, test: Test, below: Source) -> Result<(Fork, Branches)> {
        let (simd, codes) = (self.simd, self.search.columns[test.attribute].codes());
        let division = self.cases.divide(simd, group, &test, codes, self.tables);
        let (fork, table) = (self.shape.split(node, test, division.table), division.table);
        let homes = &mut self.homes[..];
        for (&row, branch) in self.cases.rows(group).iter().zip(self.cases.branches(group)) {
            homes[row as usize] = fork.first as u32 + branch;
        }
        let (waiting, is_spread) = (self.waiting.len(), !division.missing.is_empty());
        let (mut together, mut estimate) = self.as_leaves(&fork, below);
        together.has_spread = is_spread;
        self.narrow(&division, waiting);
        let (mut heaviest, mut raisable) = (None, None);
        while self.waiting.len() > waiting
            && let Some((branch, source)) = self.waiting.pop()
        {
            let (child, tally) = (fork.first + branch, self.tables.tally(table, branch));
            let (own, as_leaf) = (self.cases.branch(simd, &division, branch, self.tables), self.estimates[child]);
            let subtree = self.grow(child, own, tally, source)?;
            together.grown_errors += subtree.grown_errors - tally.errors;
            together.is_cut_short |= subtree.is_cut_short;
            together.has_spread |= subtree.has_spread;
            estimate += self.estimates[child] - as_leaf;
            if self.shape.below(child).is_some() && *heaviest.get_or_insert_with(|| self.heaviest(&fork)) == branch {
                raisable = Some((branch, is_spread || subtree.has_spread));
            }
        }
        division.missing.iter().for_each(|&(row, _)| self.homes[row as usize] = NO_HOME);
        self.cases.close(division);
        Ok((fork, Branches { together, estimate, raisable }))
    }

    /// Sums up a new fork's branches and their estimates, and puts those that may grow on the waiting list.
    #[inline(always)]
    fn as_leaves(&mut self, fork: &Fork, below: Source) -> (Subtree, f64) {
        let (simd, table, zero) = (self.simd, fork.table, f64x8::splat(self.simd, 0.0));
        if self.estimates.len() < self.shape.node_count() {
            self.estimates.resize(2 * self.shape.node_count(), 0.0);
        }
        let (mut together, mut estimate) = (Subtree::default(), 0.0);
        for first in table.vectors() {
            let (tallies, is_branch) = (self.tables.tallies(simd, table, first), table.is_branch(simd, first));
            let estimates =
                if let Some(estimator) = &self.estimator { estimator.errors_of_each(tallies) } else { zero };
            simd::store(estimates, self.estimates, fork.first + first);
            together.grown_errors += simd::sum(is_branch.select(tallies.errors, zero));
            estimate += simd::sum(is_branch.select(estimates, zero));
            if let Source::Raised(old) = below {
                let inner = bits::ones(self.shape.inner_nodes(simd, old + first)).map(|lane| first + lane);
                self.waiting.extend(inner.map(|branch| (branch, Source::Raised(old + branch))));
                continue;
            }
            let mut open = (self.options.splitting.may_split_each(tallies) & is_branch).to_bitmask();
            if let Some(foresight) = &self.foresight {
                let futile = open & foresight.will_prune(tallies, estimates).to_bitmask();
                (open, together.is_cut_short) = (open & !futile, together.is_cut_short | (futile != 0));
            }
            for lane in bits::ones(open) {
                self.waiting.push((first + lane, below));
            }
        }
        (together, estimate)
    }

    /// Lets one of the branches waiting from `start` on take over the search's counts. It then has to be grown first.
    #[inline(always)]
    fn narrow(&mut self, division: &Division, start: usize) {
        for place in start..self.waiting.len() {
            let (branch, Source::Search(candidates)) = self.waiting[place] else { return };
            let own = (branch, self.tables.get(division.table, Row::Weight, branch));
            if let Some(candidates) = self.search.narrow(self.simd, &mut self.cases, division, own, candidates) {
                self.waiting.swap_remove(place);
                return self.waiting.push((branch, Source::Search(candidates)));
            }
        }
    }

    /// The last of the heaviest branches.
    #[inline(always)]
    fn heaviest(&self, fork: &Fork) -> usize {
        let (mut heaviest, mut most) = (0, 0.0);
        for branch in 0..fork.table.branches {
            let weight = self.tables.get(fork.table, Row::Weight, branch);
            (heaviest, most) = select_unpredictable(tolerant::ge(weight, most), (branch, weight), (heaviest, most));
        }
        heaviest
    }

    /// What pruning makes of a node whose branches are finished.
    fn choose(&mut self, node: usize, fork: &Fork, group: Group, branches: &Branches) -> Choice {
        let Some(estimator) = self.estimator else { return Choice::Keep };
        let (as_leaf, as_tree) = (self.estimates[node], branches.estimate);
        let mut trial = Trial {
            simd: self.simd,
            estimator,
            columns: self.search.columns,
            shape: self.shape,
            estimates: self.estimates,
            cases: &mut self.cases,
            tables: self.tables,
            limit: as_tree + 2.0 * Estimator::SLACK,
        };
        let (branch, raised) = match branches.raisable.filter(|_| self.options.raise) {
            Some((branch, has_spread)) => (branch, trial.estimate(fork, branch, group, has_spread)),
            None => (0, f64::INFINITY),
        };
        if Estimator::prefers(as_leaf, as_tree) && Estimator::prefers(as_leaf, raised) {
            Choice::Leaf
        } else if Estimator::prefers(raised, as_tree) {
            Choice::Raise { branch }
        } else {
            Choice::Keep
        }
    }
}
