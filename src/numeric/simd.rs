//! The choice of vector instructions, made at run time.
//!
//! A kernel is an `#[inline(always)]` function generic over `S: Simd`, called through
//! `fearless_simd::dispatch!(level(), simd => kernel(simd, ...))`.

use fearless_simd::Level;
use std::sync::LazyLock;

/// The widest instructions that the CPU has, unless `TENFOLD_SIMD` lowers them to `avx2` or `none`.
pub fn level() -> Level {
    static LEVEL: LazyLock<Level> = LazyLock::new(|| match std::env::var("TENFOLD_SIMD").as_deref() {
        Ok("none") => Level::baseline(),
        #[cfg(target_arch = "x86_64")]
        Ok("avx2") => Level::new().as_avx2().map_or_else(Level::new, Level::Avx2),
        _ => Level::new(),
    });
    *LEVEL
}
