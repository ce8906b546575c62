//! The user's own classifier: a program that answers one line of JSON for each fold.

mod messages;
mod process;

use super::{Log, lock};
use crate::data::{Rows, View};
use crate::learner::{Capabilities, Context, LearnError, Learner, Model, Predictions, Result};
use process::{Launcher, Process};
use std::path::Path;
use std::sync::{Arc, Mutex, Weak};

#[derive(Clone)]
pub struct External {
    launcher: Arc<Launcher>,
    /// Processes that are waiting for a fold, each with the table that it was last sent.
    idle: Arc<Mutex<Vec<(Process, Weak<crate::data::Table>)>>>,
}

impl External {
    pub fn new(name: &str, words: &[String], folder: &Path, log: &Arc<Log>) -> Self {
        let launcher = Launcher { name: name.into(), words: words.into(), folder: folder.into(), log: log.clone() };
        Self { launcher: Arc::new(launcher), idle: Arc::default() }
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
        let Self { external, train } = self;
        let waiting = lock(&external.idle).pop().and_then(|(process, table)| Some((process.if_alive()?, table)));
        let (mut process, known) =
            waiting.map_or_else(|| external.launcher.start().map(|new| (new, Weak::new())), Ok)?;
        let table = Arc::downgrade(rows.table());
        let mut request = if known.ptr_eq(&table) { Vec::new() } else { messages::data(train) };
        request.extend(messages::fold(train, rows));
        // After a crash, a time-out or a malformed answer the process is dropped, which ends it.
        let answer = process.exchange(request, rows.len() * train.prediction_width(), context)?;
        let answer = messages::answer(&answer, rows.len(), train.class_count()).map_err(LearnError::Failed)?;
        lock(&external.idle).push((process, table));
        answer.map_err(LearnError::Failed)
    }
}
