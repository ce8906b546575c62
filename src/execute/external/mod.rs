//! The user's own classifier: a program that answers one line of JSON for each fold.

mod messages;
mod process;

use super::{Log, lock};
use crate::data::{Rows, Table, View};
use crate::learner::{Capabilities, Context, LearnError, Learner, Model, Predictions, Result};
use process::{Launcher, Process};
use std::path::Path;
use std::sync::{Arc, Mutex, Weak};

/// How many commands take turns on a thread. A grid of a hundred must not keep a hundred programs alive.
pub const COMMANDS_AT_ONCE: usize = 4;

/// The processes that are waiting for a fold, the longest-waiting first.
#[derive(Clone, Default)]
pub struct Bench(Arc<Mutex<Vec<Worker>>>);

struct Worker {
    launcher: Arc<Launcher>,
    process: Process,
    /// The table that it was last sent.
    table: Weak<Table>,
}

impl Bench {
    fn take(&self, launcher: &Arc<Launcher>) -> Result<Worker> {
        let mut idle = lock(&self.0);
        let position = idle.iter().rposition(|worker| Arc::ptr_eq(&worker.launcher, launcher));
        let mut waiting = position.map(|position| idle.remove(position));
        drop(idle);
        let start = || Ok(Worker { launcher: launcher.clone(), process: launcher.start()?, table: Weak::new() });
        waiting.take_if(|worker| worker.process.is_alive()).map_or_else(start, Ok)
    }

    fn put_back(&self, worker: Worker) {
        let mut idle = lock(&self.0);
        idle.push(worker);
        let retired = (idle.len() > COMMANDS_AT_ONCE * rayon::current_num_threads()).then(|| idle.remove(0));
        drop((idle, retired));
    }
}

#[derive(Clone)]
pub struct External {
    launcher: Arc<Launcher>,
    bench: Bench,
}

impl External {
    pub fn new(name: &str, words: &[String], folder: &Path, log: &Arc<Log>, bench: &Bench) -> Self {
        let launcher = Launcher { name: name.into(), words: words.into(), folder: folder.into(), log: log.clone() };
        Self { launcher: Arc::new(launcher), bench: bench.clone() }
    }
}

impl Learner for External {
    fn capabilities(&self) -> Capabilities {
        Capabilities::ANYTHING
    }

    fn fit(&self, data: &View, _context: &Context) -> Result<Arc<dyn Model>> {
        Ok(Arc::new(Deferred { external: self.clone(), train: data.clone() }))
    }
}

/// Training waits for the test rows, so that a fold is one exchange.
struct Deferred {
    external: External,
    train: View,
}

impl Model for Deferred {
    fn predict(&self, rows: &Rows, context: &Context) -> Result<Predictions> {
        let Self { external: External { launcher, bench }, train } = self;
        let (mut worker, table) = (bench.take(launcher)?, Arc::downgrade(rows.table()));
        let mut request = if worker.table.ptr_eq(&table) { Vec::new() } else { messages::data(train) };
        request.extend(messages::fold(train, rows));
        // After a crash, a time-out or a malformed answer the worker is dropped, which ends it.
        let answer = worker.process.exchange(request, rows.len() * train.prediction_width(), context)?;
        let answer = messages::answer(&answer, rows.len(), train.class_count()).map_err(LearnError::Failed)?;
        bench.put_back(Worker { table, ..worker });
        answer.map_err(LearnError::Failed)
    }
}
