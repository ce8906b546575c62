//! Decision and model trees.

pub mod c45;
mod j48;
mod m5p;
pub mod outline;
mod stump;

use crate::options::Registry;

pub fn register(registry: Registry) -> Registry {
    m5p::register(registry).with(&[&j48::ENTRY, &stump::ENTRY])
}
