//! Rule learners.

mod decision_table;
mod jrip;
mod one_r;
mod part;
pub mod zero_r;

use crate::options::Registry;

pub fn register(registry: Registry) -> Registry {
    registry.with(&[&decision_table::ENTRY, &jrip::ENTRY, &one_r::ENTRY, &part::ENTRY, &zero_r::ENTRY])
}
