//! Cancellation and parallel work inside a fold.

use super::{LearnError, Result};
use rayon::prelude::*;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Lets a fold be stopped from outside. Clones share one flag.
#[derive(Clone, Debug, Default)]
pub struct Context {
    cancelled: Arc<AtomicBool>,
}

impl Context {
    pub(crate) fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// Fails once cancelled. Every loop that can run for more than a few milliseconds calls this.
    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Ordering::Relaxed) { Err(LearnError::Cancelled) } else { Ok(()) }
    }

    /// Runs `task(0)` to `task(count - 1)`, on idle threads too, and returns their results in order. Of several
    /// errors the first is returned, so the outcome does not depend on the number of threads.
    pub fn map<T: Send>(&self, count: usize, task: impl Fn(usize) -> Result<T> + Sync) -> Result<Vec<T>> {
        let checked = |index| self.check().and_then(|()| task(index));
        if count < 2 || rayon::current_num_threads() == 1 {
            return (0..count).map(checked).collect();
        }
        // One instance of rayon's machinery for each result type, not for each task.
        let checked: &(dyn Fn(usize) -> Result<T> + Sync) = &checked;
        (0..count).into_par_iter().with_max_len(1).map(checked).collect::<Vec<_>>().into_iter().collect()
    }
}

/// Wraps a recursive call whose depth depends on the data, so that no tree can overflow the stack.
#[inline]
pub fn descend<T>(call: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 8 << 20, call)
}
