//! Ctrl-C and SIGTERM.

use super::{Result, Status, notify};
use crate::store::Store;
use signal_hook::consts::{SIGINT, SIGTERM};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{fs, process, thread};

/// Finished folds are stored at once. This is how long the running ones get to notice that they are cancelled.
const GRACE: Duration = Duration::from_millis(1500);

/// A flag that the signals set. The process ends soon after, whatever it is doing.
pub fn watch(store: &Store) -> Result<Arc<AtomicBool>> {
    let flag = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, flag.clone())?;
    }
    let (is_set, scratch) = (flag.clone(), store.is_scratch().then(|| store.root().to_owned()));
    thread::spawn(move || {
        while !is_set.load(Ordering::Relaxed) {
            thread::sleep(Duration::from_millis(50));
        }
        thread::sleep(GRACE);
        notify("interrupted; run the same command to continue");
        drop(scratch.map(fs::remove_dir_all));
        process::exit(Status::Interrupted as i32);
    });
    Ok(flag)
}
