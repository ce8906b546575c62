//! Rule learners.

mod one_r;
mod part;
pub mod zero_r;

use crate::options::Registry;

pub fn register(registry: Registry) -> Registry {
    registry.with(&[&one_r::ENTRY, &part::ENTRY, &zero_r::ENTRY])
}
