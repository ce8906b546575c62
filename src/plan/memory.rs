//! Whether there is memory to spare.

use crate::formats::free_memory;
use std::hint::black_box;
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

/// Memory is asked for in pieces, as training does: one large block can be refused while there is plenty.
const PIECE_BYTES: usize = 1 << 20;
/// How much may be taken between two looks.
const SPARE_BYTES: usize = 48 << 20;
/// A smaller process is not what fills the memory, though its threads' stacks can fill a capped address space.
const LARGE_BYTES: u64 = 192 << 20;

/// Whether this process is about to run out, which would end it.
pub fn is_running_out() -> bool {
    !has_room(SPARE_BYTES) && resident_bytes().is_some_and(|bytes| bytes > LARGE_BYTES)
}

fn resident_bytes() -> Option<u64> {
    let (mut system, own) = (System::new().ok()?, Pid::from_u32(std::process::id()));
    let memory = ProcessRefreshKind::nothing().with_memory().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, memory);
    system.process(own).map(sysinfo::Process::memory)
}

/// Whether the machine has this much memory free, and the limits on the process let it take it.
pub fn has_room(bytes: usize) -> bool {
    let mut pieces = vec![Vec::<u8>::new(); bytes.div_ceil(PIECE_BYTES)];
    bytes as u64 <= free_memory()
        && pieces.iter_mut().all(|piece| black_box(piece).try_reserve_exact(PIECE_BYTES).is_ok())
}
