//! Running folds so that a panic, a time-out or a lack of memory harms no other fold.

use super::queue::{Queue, Stage};
use super::{TICK, lock};
use crate::learner::{Context, LearnError, Learner, Predictions};
use crate::plan::{Plan, memory};
use crate::store::{Finished, Outcome};
use std::cell::LazyCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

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

/// The fold that a thread is on.
struct Running {
    context: Context,
    start: Instant,
    timeout: Option<Duration>,
    lacks_memory: bool,
}

/// What the workers and their supervisor share.
pub struct Crew<'a> {
    plan: &'a Plan,
    learners: Vec<Arc<dyn Learner>>,
    queue: Queue<'a>,
    running: Vec<Mutex<Option<Running>>>,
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
        *lock(&self.running[thread]) =
            Some(Running { context: context.clone(), start, timeout: set.timeout, lacks_memory: false });
        let result = predict(&*self.learners[classifier], stage, &context);
        let elapsed = start.elapsed();
        let lacked_memory = lock(&self.running[thread]).take().is_some_and(|fold| fold.lacks_memory);
        if lacked_memory {
            // The allocator would hold on to what the fold has freed, and the next one would seem short too.
            mimalloc::collect(true);
        }
        let outcome = match (result, set.timeout.filter(|&limit| elapsed >= limit)) {
            (_, Some(limit)) => {
                Outcome::TimedOut(format!("passed the timeout of {}", humantime::format_duration(limit)))
            }
            (Ok(predictions), _) => Outcome::Predicted(predictions),
            (Err(_), _) if self.is_stopped.load(Ordering::SeqCst) => return,
            (Err(_), _) if lacked_memory => {
                Outcome::Failed("ran out of memory; use fewer --threads, a smaller model or a `subsample`".to_owned())
            }
            (Err(error), _) => Outcome::Failed(error.to_string()),
        };
        let fold = Finished { id: set.design.id(stage.number), seconds: elapsed.as_secs_f64(), outcome };
        let report = Report { set: stage.set, classifier, fold };
        self.backlog.fetch_add(report.size(), Ordering::Relaxed);
        lock(&self.reports).push(report);
    }

    /// Cancels the folds that are out of time or memory. Quick folds are not the ones that fill the memory.
    pub fn enforce_limits(&self) {
        let is_short = LazyCell::new(memory::is_running_out);
        for running in &self.running {
            let Some(fold) = &mut *lock(running) else { continue };
            let elapsed = fold.start.elapsed();
            fold.lacks_memory |= elapsed > TICK && *is_short;
            let is_late = fold.timeout.is_some_and(|limit| elapsed >= limit);
            if self.is_stopped.load(Ordering::SeqCst) || is_late || fold.lacks_memory {
                fold.context.cancel();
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
        self.enforce_limits();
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
