//! Which folds the cache has, and which are to be computed.

use super::Tally;
use crate::plan::Plan;
use crate::store::{Index, Pair, Store};
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

/// Whether a fold is asked for, given the positions of its data set and classifier, and its number.
pub type Selection<'a> = &'a (dyn Fn(usize, usize, usize) -> bool + Sync);

pub struct Agenda {
    /// By data set, then by classifier.
    pub pairs: Vec<Vec<Chores>>,
    /// Each damaged cache file, with the position of its data set.
    pub damaged: Vec<(usize, PathBuf)>,
}

/// What is left to do for one classifier on one data set.
#[derive(Clone, Default)]
pub struct Chores {
    pub(super) is_due: Vec<bool>,
    pub due: usize,
    pub cached: usize,
    /// The time that the cached folds took.
    pub(super) cached_seconds: f64,
    pub has_failed: bool,
    /// Why the due folds are not in the cache.
    pub reason: &'static str,
}

impl Agenda {
    pub fn new(plan: &Plan, store: &Store, selection: Selection) -> io::Result<Self> {
        let mut agenda = Self { pairs: Vec::new(), damaged: Vec::new() };
        for (position, set) in plan.sets.iter().enumerate() {
            let shelf = store.shelf(set.key);
            let index = Arc::new(shelf.index()?);
            agenda.damaged.extend(index.damaged.iter().map(|path| (position, path.clone())));
            let mut row = vec![Chores::default(); plan.contenders.len()];
            for (classifier, chores) in row.iter_mut().enumerate().filter(|(at, _)| set.obstacles[*at].is_none()) {
                let contender = &plan.contenders[classifier];
                let pair = Pair::new(&shelf, index.clone(), contender.key, set.design);
                chores.is_due = vec![false; set.design.fold_count()];
                for number in (0..set.design.fold_count()).filter(|&number| selection(position, classifier, number)) {
                    if let Some(seconds) = pair.seconds(number) {
                        chores.cached += 1;
                        chores.cached_seconds += seconds;
                    } else {
                        chores.is_due[number] = true;
                        chores.due += 1;
                        chores.has_failed |= pair.has_failed(number);
                    }
                }
                if chores.due > 0 {
                    chores.reason = if chores.has_failed { "failed last time" } else { reason(&index, contender) };
                }
            }
            agenda.pairs.push(row);
        }
        Ok(agenda)
    }

    pub fn tally(&self) -> Tally {
        let sum = |count: fn(&Chores) -> usize| self.pairs.iter().flatten().map(count).sum();
        Tally { total: sum(|pair| pair.due + pair.cached), cached: sum(|pair| pair.cached), ..Tally::default() }
    }
}

fn reason(index: &Index, contender: &crate::plan::Contender) -> &'static str {
    let is_known = |canonical: &str| index.headers().any(|header| header.scheme == canonical);
    match () {
        () if !index.damaged.is_empty() => "a cache file is damaged",
        () if index.files.is_empty() => "new or changed data, or another way of splitting them",
        () if index.headers().any(|header| header.classifier() == contender.key) => "new or unfinished runs",
        () if !is_known(&contender.canonical) => "new classifier or options",
        () if contender.is_command() => "a file that the command names has changed",
        () => "the scheme was revised in this version of tenfold",
    }
}
