//! Decision and model trees.

pub mod c45;
mod exact;
mod j48;
mod m5p;
pub mod outline;
pub mod parts;
mod random_forest;
pub mod random_tree;
mod rep_tree;
mod stump;

use crate::options::Registry;

pub fn register(registry: Registry) -> Registry {
    m5p::register(registry).with(&[
        &j48::ENTRY,
        &random_forest::ENTRY,
        &random_tree::ENTRY,
        &rep_tree::ENTRY,
        &stump::ENTRY,
    ])
}
