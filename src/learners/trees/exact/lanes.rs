//! The screen's vectors of sixteen lanes, and lists that can be read a vector at a time.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, mask32x16};

pub const LANES: usize = 16;

/// A number for each lane.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Lanes(pub [f32; LANES]);

impl Lanes {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0)
    }
}

/// Grows like a vector, but keeps its old contents as slack, so that whole vectors can be read and written at its end.
#[derive(Default)]
pub struct Buffer<T> {
    pub items: Vec<T>,
    pub used: usize,
}

impl<T: Copy + Default> Buffer<T> {
    /// Returns where the room starts.
    #[inline(always)]
    pub fn make_room(&mut self, count: usize) -> usize {
        if self.items.len() < self.used + count + LANES {
            self.items.resize(self.used + count + LANES, T::default());
        }
        self.used
    }
}

/// Each lane's number.
#[inline(always)]
pub fn steps<S: Simd>(simd: S) -> i32x16<S> {
    i32x16::from_fn(simd, |lane| lane as i32)
}

/// The first `count` lanes, or all.
#[inline(always)]
pub fn first<S: Simd>(simd: S, count: usize) -> mask32x16<S> {
    steps(simd).simd_lt(count as i32)
}
