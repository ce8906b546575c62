//! Schemes built from other schemes.

mod ada_boost;
pub mod bagging;
mod boosting;
mod contest;
mod iterative_optimizer;
mod logit_boost;
pub mod members;
mod multi_scheme;
mod parameter_selection;
mod random_committee;
mod random_subspace;
mod stacking;
mod vote;
mod wrappers;

use crate::options::Registry;

/// The most rounds or members that an ensemble may have.
pub const MOST_MEMBERS: usize = 1_000_000;

pub fn register(registry: Registry) -> Registry {
    wrappers::register(registry).with(&[
        &ada_boost::ENTRY,
        &bagging::ENTRY,
        &iterative_optimizer::ENTRY,
        &logit_boost::ENTRY,
        &multi_scheme::ENTRY,
        &parameter_selection::ENTRY,
        &random_committee::ENTRY,
        &random_subspace::ENTRY,
        &stacking::ENTRY,
        &vote::ENTRY,
    ])
}
