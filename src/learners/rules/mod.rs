//! Rule learners.

pub mod zero_r;

use crate::options::Registry;

pub fn register(registry: Registry) -> Registry {
    registry.with(&[&zero_r::ENTRY])
}
