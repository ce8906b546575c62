//! What the commands that compute folds have in common.

use super::progress::{self, Progress};
use super::resources::Resources;
use super::{Error, Result, Status, interrupt, notify};
use crate::execute::{Agenda, Execution, Log, Selection, Tally};
use crate::manifest::Source;
use crate::options::Registry;
use crate::plan::{Plan, Scope};
use crate::store::Store;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

pub struct Session {
    pub plan: Plan,
    pub store: Store,
    interrupt: Arc<AtomicBool>,
    start: Instant,
}

/// How computing ended.
pub struct Computed {
    pub tally: Tally,
    /// The exit status, if it stopped early. The reason has been printed.
    pub halt: Option<Status>,
}

impl Session {
    pub fn open(
        source: &Source,
        registry: &Registry,
        store: Store,
        resources: &Resources,
        scope: Scope,
    ) -> Result<Self> {
        let (start, interrupt) = (Instant::now(), interrupt::watch(&store)?);
        Ok(Self { plan: resources.plan(source, registry, &store, scope)?, store, interrupt, start })
    }

    pub fn unreadable_cache(&self, error: &std::io::Error) -> Error {
        Error::new(self.store.unreadable(error))
    }

    pub fn agenda(&self, selection: Selection) -> Result<Agenda> {
        let agenda = Agenda::new(&self.plan, &self.store, selection).map_err(|error| self.unreadable_cache(&error))?;
        for (_, path) in &agenda.damaged {
            notify(format!("warning: the cache file {} is damaged; its lost folds must be recomputed", path.display()));
        }
        Ok(agenda)
    }

    pub fn compute(&self, agenda: &Agenda, log: Log) -> Result<Computed> {
        let Self { plan, store, interrupt, .. } = self;
        if agenda.tally().left() > 0 {
            let root = store.root().display();
            let refusal = |error| format!("cannot write to the cache {root}: {error}; choose another with --cache");
            store.check_writable().map_err(|error| Error::new(refusal(error)))?;
        }
        for (set, path) in &agenda.damaged {
            // If it cannot be mended, it is only reported again next time.
            drop(store.shelf(plan.sets[*set].key).merge(std::slice::from_ref(path), |_| true));
        }
        let (log, mut progress) = (Arc::new(log), Progress::new(agenda.tally()));
        let execution = Execution { plan, agenda, store, log: &log, interrupt };
        let (tally, result) = execution.run(|tally, pace| progress.show(tally, pace));
        drop(progress);
        log.used_path().inspect(|path| notify(format!("the log is in {}", path.display())));
        let (status, cause) = match result {
            Err(error) => (Status::Incomplete, format!("error: {error}")),
            Ok(()) if interrupt.load(Ordering::Relaxed) => {
                (Status::Interrupted, format!("interrupted with {} folds to go", tally.left()))
            }
            Ok(()) => return Ok(Computed { tally, halt: None }),
        };
        let way_on =
            if store.is_scratch() { "without a cache nothing is kept" } else { "run the same command to continue" };
        notify(format!("{cause}; {way_on}"));
        Ok(Computed { tally, halt: Some(status) })
    }

    /// Prints the last line.
    pub fn close(&self, Computed { tally, halt }: Computed) -> Status {
        notify(format!("{tally} in {}", progress::duration(self.start.elapsed().as_secs_f64())));
        halt.unwrap_or(if tally.failed > 0 { Status::Incomplete } else { Status::Done })
    }
}
