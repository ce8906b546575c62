//! Running folds so that a panic or a time-out harms no other fold.

use super::queue::{Queue, Stage};
use super::{TICK, lock};
use crate::learner::{Context, LearnError, Learner, Predictions};
use crate::plan::Plan;
use crate::store::{Finished, Outcome};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Instant;

/// Workers wait while this many numbers are waiting to be stored.
const MAX_BACKLOG: usize = 16 << 20;

pub struct Report {
    pub set: usize,
    pub classifier: usize,
    pub fold: Finished,
}

impl Report {
    pub fn is_predicted(&self) -> bool {
        matches!(self.fold.outcome, Outcome::Predicted(_))
    }

    /// How many numbers it holds.
    pub fn size(&self) -> usize {
        if let Outcome::Predicted(predictions) = &self.fold.outcome { predictions.values().len() } else { 0 }
    }
}

/// What the workers and their supervisor share.
pub struct Crew<'a> {
    plan: &'a Plan,
    learners: Vec<Arc<dyn Learner>>,
    queue: Queue<'a>,
    /// Each thread's current fold, with its deadline.
    running: Vec<Mutex<(Context, Option<Instant>)>>,
    reports: Mutex<Vec<Report>>,
    backlog: AtomicUsize,
    is_stopped: AtomicBool,
    error: Mutex<Option<String>>,
}

impl<'a> Crew<'a> {
    pub fn new(plan: &'a Plan, learners: Vec<Arc<dyn Learner>>, queue: Queue<'a>, threads: usize) -> Self {
        let running = (0..threads).map(|_| Mutex::default()).collect();
        let (reports, backlog, is_stopped, error) = Default::default();
        Self { plan, learners, queue, running, reports, backlog, is_stopped, error }
    }

    /// Runs folds until there are no more, or until stopped.
    pub fn work(&self, thread: usize) {
        while !self.is_stopped.load(Ordering::SeqCst) {
            if self.backlog.load(Ordering::Relaxed) > MAX_BACKLOG {
                std::thread::sleep(TICK);
                continue;
            }
            let next = catch_unwind(AssertUnwindSafe(|| self.queue.next(thread)));
            match next.unwrap_or_else(|_| Err("tenfold failed while preparing a fold".to_owned())) {
                Ok(Some((stage, classifier))) => self.run(&stage, classifier, thread),
                Ok(None) => return,
                Err(error) => self.stop(Some(error)),
            }
        }
    }

    fn run(&self, stage: &Stage, classifier: usize, thread: usize) {
        let (set, context, start) = (&self.plan.sets[stage.set], Context::default(), Instant::now());
        *lock(&self.running[thread]) = (context.clone(), set.timeout.and_then(|limit| start.checked_add(limit)));
        let result = predict(&*self.learners[classifier], stage, &context);
        let elapsed = start.elapsed();
        let outcome = match (result, set.timeout.filter(|&limit| elapsed >= limit)) {
            (_, Some(limit)) => {
                Outcome::TimedOut(format!("passed the timeout of {}", humantime::format_duration(limit)))
            }
            (Ok(predictions), _) => Outcome::Predicted(predictions),
            (Err(_), _) if self.is_stopped.load(Ordering::SeqCst) => return,
            (Err(error), _) => Outcome::Failed(error.to_string()),
        };
        let fold = Finished { id: set.design.id(stage.number), seconds: elapsed.as_secs_f64(), outcome };
        let report = Report { set: stage.set, classifier, fold };
        self.backlog.fetch_add(report.size(), Ordering::Relaxed);
        lock(&self.reports).push(report);
    }

    pub fn enforce_time_limits(&self) {
        for running in &self.running {
            let (context, deadline) = &*lock(running);
            if self.is_stopped.load(Ordering::SeqCst) || deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                context.cancel();
            }
        }
    }

    /// The folds that have finished since the last call.
    pub fn collect(&self) -> Vec<Report> {
        self.backlog.store(0, Ordering::Relaxed);
        std::mem::take(&mut lock(&self.reports))
    }

    /// Cancels the running folds and starts no more. The first error is kept.
    pub fn stop(&self, error: Option<String>) {
        let mut first = lock(&self.error);
        *first = first.take().or(error);
        self.is_stopped.store(true, Ordering::SeqCst);
        self.enforce_time_limits();
    }

    pub fn error(&self) -> Option<String> {
        lock(&self.error).clone()
    }
}

fn predict(learner: &dyn Learner, stage: &Stage, context: &Context) -> Result<Predictions, LearnError> {
    let attempt = AssertUnwindSafe(|| learner.train(&stage.train, context)?.predict(&stage.test, context));
    let predictions = catch_unwind(attempt).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(LearnError::Failed(format!("the scheme panicked: {}", text.unwrap_or("no reason given"))))
    })?;
    let (given, needed) =
        ((predictions.len(), predictions.width()), (stage.test.len(), stage.train.prediction_width()));
    if given == needed {
        return Ok(predictions);
    }
    Err(LearnError::Failed(format!(
        "the scheme gave {} × {} numbers, not {} × {}",
        given.0, given.1, needed.0, needed.1
    )))
}
