//! Storing finished folds about once a second, and merging the files that this makes.

use super::worker::Report;
use super::{Execution, Pace, Tally};
use crate::store::{Batch, Finished, Outcome, Shelf};
use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::Scope;
use std::time::{Duration, Instant};

const INTERVAL: Duration = Duration::from_secs(1);
/// Folds are stored early once they hold this many numbers.
const MAX_PENDING: usize = 1 << 20;
/// How many files of one generation are merged into one of the next.
const GENERATION: usize = 32;

pub struct Recorder<'a> {
    execution: &'a Execution<'a>,
    pace: &'a Pace,
    tally: Tally,
    /// By data set, then by classifier.
    pending: BTreeMap<usize, BTreeMap<usize, Vec<Finished>>>,
    pending_size: usize,
    due_by_set: Vec<usize>,
    last_stored: Instant,
    merger: Sender<Written>,
}

struct Written {
    shelf: Shelf,
    path: PathBuf,
    is_last: bool,
}

impl<'a> Recorder<'a> {
    pub fn new<'s>(execution: &'a Execution<'a>, pace: &'a Pace, scope: &'s Scope<'s, '_>) -> Self {
        let (merger, written) = mpsc::channel();
        if !execution.store.is_scratch() {
            scope.spawn(|| merge_as_they_come(written));
        }
        let due_by_set = execution.agenda.pairs.iter().map(|row| row.iter().map(|pair| pair.due).sum()).collect();
        let (tally, pending, last_stored) = (execution.agenda.tally(), BTreeMap::new(), Instant::now());
        Self { execution, pace, tally, pending, pending_size: 0, due_by_set, last_stored, merger }
    }

    pub fn tally(&self) -> Tally {
        self.tally
    }

    pub fn record(&mut self, reports: impl Iterator<Item = Report>, is_urgent: bool) -> Result<(), String> {
        let plan = self.execution.plan;
        for report in reports {
            self.pending_size += report.size();
            let Report { set, classifier, fold } = report;
            let what = || format!("{}, {}, {}", plan.sets[set].name, plan.contenders[classifier].name(), fold.id);
            tracing::debug!("{}: {:.6} s", what(), fold.seconds);
            if let Outcome::Failed(reason) | Outcome::TimedOut(reason) = &fold.outcome {
                self.execution.log.line(&format!("{}: {reason}", what()));
                self.tally.failed += 1;
            } else {
                self.tally.computed += 1;
            }
            self.pace.record(set, classifier, fold.seconds);
            self.due_by_set[set] -= 1;
            self.pending.entry(set).or_default().entry(classifier).or_default().push(fold);
        }
        if is_urgent || self.pending_size > MAX_PENDING || self.last_stored.elapsed() >= INTERVAL {
            let root = self.execution.store.root().display();
            self.store().map_err(|error| format!("cannot write to the cache {root}: {error}"))?;
        }
        Ok(())
    }

    fn store(&mut self) -> std::io::Result<()> {
        (self.last_stored, self.pending_size) = (Instant::now(), 0);
        let Execution { plan, store, .. } = self.execution;
        for (position, by_classifier) in std::mem::take(&mut self.pending) {
            let (set, shelf) = (&plan.sets[position], store.shelf(plan.sets[position].key));
            let batch = |(classifier, folds): (usize, _)| {
                let contender = &plan.contenders[classifier];
                Batch { classifier: contender.key, scheme: &contender.canonical, dataset: &set.name, folds }
            };
            if let Some(path) = shelf.add(&by_classifier.into_iter().map(batch).collect::<Vec<_>>())? {
                tracing::info!("stored folds of {}; {} to go", set.name, self.due_by_set[position]);
                // A scratch store has no merger to receive it.
                drop(self.merger.send(Written { shelf, path, is_last: self.due_by_set[position] == 0 }));
            }
        }
        Ok(())
    }
}

/// Merges only this run's own files, so that shards do not copy one another's. A failed merge loses nothing.
fn merge_as_they_come(written: Receiver<Written>) {
    let mut shelves = HashMap::<_, Vec<(usize, PathBuf)>>::new();
    for Written { shelf, path, is_last } in written {
        let files = shelves.entry(shelf.key()).or_default();
        files.push((0, path));
        while let Some(&(generation, _)) = files.last() {
            let first = if is_last { 0 } else { files.partition_point(|file| file.0 > generation) };
            if files.len() - first < if is_last { 2 } else { GENERATION } {
                break;
            }
            let paths: Vec<_> = files.drain(first..).rev().map(|(_, path)| path).collect();
            files.extend(shelf.merge(&paths, |_| true).ok().flatten().map(|merged| (generation + 1, merged)));
        }
    }
}
