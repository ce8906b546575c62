//! Computing the folds that the cache lacks.

mod agenda;
mod external;
mod gather;
mod log;
mod pace;
mod queue;
mod recorder;
mod shard;
mod worker;

pub use agenda::{Agenda, Selection};
pub use gather::{Gathered, Receipt, describe, gather};
pub use log::Log;
pub use pace::Pace;
pub use shard::Shard;

use crate::learner::Learner;
use crate::manifest::Program;
use crate::plan::{Contender, Plan};
use crate::store::Store;
use external::{Bench, External};
use queue::Queue;
use recorder::Recorder;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Barrier, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;
use worker::Crew;

/// How often time limits, memory and signals are looked at.
const TICK: Duration = Duration::from_millis(25);

/// How far an execution has come.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub total: usize,
    pub cached: usize,
    pub computed: usize,
    pub failed: usize,
}

impl Tally {
    pub fn left(&self) -> usize {
        self.total - self.cached - self.computed - self.failed
    }
}

impl std::fmt::Display for Tally {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { total, cached, computed, failed } = self;
        write!(formatter, "{total} folds: {computed} computed, {cached} cached, {failed} failed")
    }
}

pub struct Execution<'a> {
    pub plan: &'a Plan,
    pub agenda: &'a Agenda,
    pub store: &'a Store,
    pub log: &'a Arc<Log>,
    /// Set it to stop early. Finished folds are stored.
    pub interrupt: &'a AtomicBool,
}

impl Execution<'_> {
    /// Runs the agenda on rayon's pool, while this thread keeps time, stores results and calls `watch`.
    /// If the cache or the data fail, the tally so far comes with the reason.
    pub fn run(&self, mut watch: impl FnMut(Tally, &Pace)) -> (Tally, Result<(), String>) {
        if self.agenda.tally().left() == 0 {
            return (self.agenda.tally(), Ok(()));
        }
        let bench = Bench::default();
        let learners = self.plan.contenders.iter().map(|one| learner(one, self.plan, self.log, &bench)).collect();
        let pace = Pace::new(self.plan, self.agenda);
        let threads = rayon::current_num_threads();
        let crew = Crew::new(self.plan, learners, Queue::new(self.plan, self.agenda, &pace, threads), threads);
        let (is_over, supervisor) = (AtomicBool::new(false), thread::current());
        thread::scope(|scope| {
            let mut recorder = Recorder::new(self, &pace, scope);
            scope.spawn(|| {
                // No thread may help with another's fold before it has begun its own loop.
                let start = Barrier::new(threads);
                rayon::broadcast(|thread| {
                    start.wait();
                    crew.work(thread.index());
                });
                is_over.store(true, Ordering::Release);
                supervisor.unpark();
            });
            loop {
                let (is_last, is_interrupted) =
                    (is_over.load(Ordering::Acquire), self.interrupt.load(Ordering::Relaxed));
                crew.enforce_limits();
                // Ctrl-C reaches a user's own program too, and its death is then no failure.
                let reports = crew.collect().into_iter().filter(|report| !is_interrupted || report.is_predicted());
                if is_interrupted {
                    crew.stop(None);
                }
                recorder.record(reports, is_last || is_interrupted).unwrap_or_else(|error| crew.stop(Some(error)));
                watch(recorder.tally(), &pace);
                if is_last {
                    return (recorder.tally(), crew.error().map_or(Ok(()), Err));
                }
                thread::park_timeout(TICK);
            }
        })
    }
}

fn learner(contender: &Contender, plan: &Plan, log: &Arc<Log>, bench: &Bench) -> Arc<dyn Learner> {
    match &contender.classifier.program {
        Program::Scheme(scheme) => scheme.shared(),
        Program::Command(words) => Arc::new(External::new(contender.name(), words, &plan.folder, log, bench)),
    }
}

/// Folds run outside every lock, so a panic leaves nothing half-changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests;
