//! The sizes past which a file is refused.

use super::ReadSettings;

pub const MAX_LINE_BYTES: usize = 32 << 20;
pub const MAX_COLUMNS: usize = 250_000;
const MAX_ROWS: usize = 2_000_000_000;

/// Below this size a table is taken to fit, and the system is not asked.
const SMALL_BYTES: u64 = 64 << 20;

/// After this many rows, their length is taken for that of the rest.
const TELLING_ROWS: usize = 2000;

pub fn too_many_columns() -> String {
    format!("there are more than {MAX_COLUMNS} columns")
}

/// Grows a table's capacity in steps, and refuses a step that memory cannot hold.
pub struct Room {
    rows: usize,
    limit: Option<u64>,
}

impl Room {
    pub fn new(settings: &ReadSettings) -> Self {
        Self { rows: 0, limit: settings.memory_limit }
    }

    /// Makes room for the 0-based `row`. `reserve` grows every column to a capacity, and says whether it could.
    /// Room that is never filled costs nothing, and growing copies, so the rows likely `to_come` get theirs too.
    #[inline]
    pub fn admit(
        &mut self,
        row: usize,
        columns: usize,
        to_come: impl FnOnce() -> usize,
        mut reserve: impl FnMut(usize) -> bool,
    ) -> Result<(), String> {
        if row < self.rows {
            return Ok(());
        }
        let row_bytes = (columns.max(1) * size_of::<f64>()) as u64;
        let to_come = if row < TELLING_ROWS { 0 } else { to_come().min(MAX_ROWS) };
        for more in [(row / 2).max(to_come + to_come / 8), row / 2] {
            self.rows = (row + more + 16).min(MAX_ROWS);
            if self.limit.is_some() || self.rows as u64 * row_bytes > SMALL_BYTES {
                self.rows = self.rows.min((*self.limit.get_or_insert_with(free_memory) / row_bytes) as usize);
            }
            if row < self.rows && reserve(self.rows) {
                return Ok(());
            }
        }
        let taken = (row as u64 * row_bytes) >> 20;
        Err(format!("the data do not fit in memory: the first {row} rows of {columns} columns take {taken} MB"))
    }
}

pub fn reserve<T>(values: &mut Vec<T>, capacity: usize) -> bool {
    values.try_reserve_exact(capacity.saturating_sub(values.len())).is_ok()
}

pub fn free_memory() -> u64 {
    let Ok(mut system) = sysinfo::System::new() else { return u64::MAX };
    system.refresh_memory();
    let container = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    Some(system.available_memory().min(container)).filter(|&free| free > 0).unwrap_or(u64::MAX)
}
