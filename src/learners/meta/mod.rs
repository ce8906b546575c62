//! Schemes built from other schemes.

mod ada_boost;
mod boosting;
mod logit_boost;
pub mod members;
mod stacking;
mod wrappers;

use crate::options::Registry;

/// The most rounds or members that an ensemble may have.
pub const MOST_MEMBERS: usize = 1_000_000;

pub fn register(registry: Registry) -> Registry {
    wrappers::register(registry).with(&[&ada_boost::ENTRY, &logit_boost::ENTRY, &stacking::ENTRY])
}
