//! Whether there is memory to spare.

use crate::formats::free_memory;

/// Whether the machine has this much memory free, and the limits on the process let it take it.
pub fn has_room(bytes: usize) -> bool {
    // An allocation that is never used could be optimised away.
    let can_reserve = || std::hint::black_box(&mut Vec::<u8>::new()).try_reserve_exact(bytes).is_ok();
    bytes as u64 <= free_memory() && can_reserve()
}
