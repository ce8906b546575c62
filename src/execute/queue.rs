//! The order of work.
//!
//! A thread takes one split and runs all its classifiers, slowest first, on the same [`View`], so that they share
//! sorts and models through its memos. When no split is left, threads help with each other's.

use super::external::COMMANDS_AT_ONCE;
use super::{Agenda, Pace, lock};
use crate::data::{Rows, View};
use crate::plan::Plan;
use std::iter::once;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

/// One split, and the classifiers that are due on it.
pub struct Stage {
    pub set: usize,
    pub number: usize,
    pub train: View,
    pub test: Rows,
    classifiers: Vec<usize>,
    taken: AtomicUsize,
}

impl Stage {
    fn take(self: &Arc<Self>) -> Option<(Arc<Self>, usize)> {
        self.classifiers.get(self.taken.fetch_add(1, Ordering::Relaxed)).map(|&classifier| (self.clone(), classifier))
    }
}

type Stages<'a> = Box<dyn Iterator<Item = Result<Stage, String>> + Send + 'a>;

pub struct Queue<'a> {
    fresh: Mutex<Stages<'a>>,
    /// The stage that each thread is on.
    open: Vec<Mutex<Option<Arc<Stage>>>>,
}

impl<'a> Queue<'a> {
    pub fn new(plan: &'a Plan, agenda: &'a Agenda, pace: &'a Pace, threads: usize) -> Self {
        let mut sets: Vec<usize> = (0..plan.sets.len()).collect();
        sets.retain(|&set| agenda.pairs[set].iter().any(|pair| pair.due > 0));
        sets.sort_by_key(|&set| std::cmp::Reverse(plan.sets[set].cells));
        let fresh = sets.into_iter().flat_map(move |set| stages(plan, agenda, pace, set));
        Self { fresh: Mutex::new(Box::new(fresh)), open: (0..threads).map(|_| Mutex::default()).collect() }
    }

    /// The next fold for a thread: a stage and a classifier.
    pub fn next(&self, thread: usize) -> Result<Option<(Arc<Stage>, usize)>, String> {
        let take_from = |open: &Mutex<Option<Arc<Stage>>>| lock(open).as_ref().and_then(Stage::take);
        if let Some(task) = take_from(&self.open[thread]) {
            return Ok(Some(task));
        }
        drop(lock(&self.open[thread]).take());
        // The stage is opened under the lock, so that a thread which finds nothing fresh sees every open stage.
        let mut fresh = lock(&self.fresh);
        let Some(stage) = fresh.next().transpose()?.map(Arc::new) else {
            return Ok(self.open.iter().find_map(take_from));
        };
        let task = stage.take();
        *lock(&self.open[thread]) = Some(stage);
        Ok(task)
    }
}

/// Loads a data set, which is released with the last of its stages. Many commands take several passes over it.
fn stages<'a>(plan: &'a Plan, agenda: &'a Agenda, pace: &'a Pace, set: usize) -> Stages<'a> {
    let prepared = match plan.sets[set].load() {
        Ok(prepared) => prepared,
        Err(error) => return Box::new(once(Err(error))),
    };
    let due = (0..plan.contenders.len()).filter(|&classifier| agenda.pairs[set][classifier].due > 0);
    let (commands, mut schemes): (Vec<_>, Vec<_>) = due.partition(|&at| plan.contenders[at].is_command());
    let mut turns = commands.chunks(COMMANDS_AT_ONCE);
    schemes.extend(turns.next().unwrap_or_default());
    let passes: Vec<Arc<[usize]>> = once(schemes.into()).chain(turns.map(Arc::from)).collect();
    let design = plan.sets[set].design;
    let runs = passes.into_iter().flat_map(move |pass| (0..design.runs).map(move |run| (pass.clone(), run)));
    Box::new(runs.flat_map(move |(pass, run)| {
        let numbers = run as usize * design.method.folds()..(run as usize + 1) * design.method.folds();
        let due_on = move |number| pass.iter().copied().filter(|&at| agenda.pairs[set][at].is_due[number]).collect();
        let due: Vec<Vec<usize>> = numbers.clone().map(due_on).collect();
        let (data, is_needed) = (prepared.data.clone(), due.iter().any(|classifiers| !classifiers.is_empty()));
        let splits = is_needed.then(|| design.splits(&data, &prepared.ties, design.first_run + run));
        let folds = splits.into_iter().flatten().zip(numbers).zip(due).filter(|(_, due)| !due.is_empty());
        folds.map(move |((split, number), mut classifiers)| {
            let seconds = pace.fold_seconds(set);
            classifiers.sort_by(|&a, &b| seconds[b].unwrap_or(f64::MAX).total_cmp(&seconds[a].unwrap_or(f64::MAX)));
            let (train, test) = (data.view(split.train), data.rows(split.test));
            Ok(Stage { set, number, train, test, classifiers, taken: AtomicUsize::new(0) })
        })
    }))
}
