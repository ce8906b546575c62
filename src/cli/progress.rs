//! A progress bar on a terminal, and a line a minute anywhere else.

use super::notify;
use crate::execute::{Pace, Tally};
use indicatif::{ProgressBar, ProgressStyle};
use std::time::{Duration, Instant};

const BAR_INTERVAL: Duration = Duration::from_millis(200);
const LINE_INTERVAL: Duration = Duration::from_secs(60);

pub struct Progress {
    bar: ProgressBar,
    last_shown: Instant,
}

impl Progress {
    pub fn new(tally: Tally) -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {msg}").unwrap_or_else(|_| ProgressStyle::default_bar());
        // Logs would be drawn over.
        let is_logging = tracing::enabled!(tracing::Level::INFO);
        let bar = if is_logging { ProgressBar::hidden() } else { ProgressBar::new(tally.total as u64) };
        Self { bar: bar.with_style(style), last_shown: Instant::now() }
    }

    pub fn show(&mut self, tally: Tally, pace: &Pace) {
        if self.last_shown.elapsed() < if self.bar.is_hidden() { LINE_INTERVAL } else { BAR_INTERVAL } {
            return;
        }
        self.last_shown = Instant::now();
        let done = tally.total - tally.left();
        let mut line = format!("{done} of {} folds done", tally.total);
        line.extend((tally.failed > 0).then(|| format!(", {} failed", tally.failed)));
        line.extend(pace.seconds_left().map(|seconds| format!(", about {} left", wall_time(seconds))));
        if self.bar.is_hidden() {
            notify(line);
        } else {
            self.bar.set_position(done as u64);
            self.bar.set_message(line);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// How long this much work takes on all the threads.
pub fn wall_time(thread_seconds: f64) -> String {
    duration((thread_seconds / rayon::current_num_threads() as f64).ceil())
}

pub fn duration(seconds: f64) -> String {
    match seconds {
        ..10.0 if seconds.fract() > 0.0 => format!("{seconds:.2} s"),
        ..120.0 => format!("{seconds:.0} s"),
        ..7200.0 => format!("{:.0} min", seconds / 60.0),
        _ => format!("{:.1} h", seconds / 3600.0),
    }
}
