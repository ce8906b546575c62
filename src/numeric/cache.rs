//! Help for the CPU's caches.

/// Reads a list in order, which brings it in much sooner than the scattered reads that are to follow would.
#[inline]
pub fn warm<T: Copy>(items: &[T]) {
    items.iter().step_by(64 / size_of::<T>()).for_each(|&item| _ = std::hint::black_box(item));
}
