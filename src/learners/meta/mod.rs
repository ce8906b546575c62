//! Schemes built from other schemes.

mod wrappers;

use crate::learner::Learner;
use crate::options::Registry;

pub fn register(registry: Registry) -> Registry {
    wrappers::register(registry).with::<dyn Learner>(&[])
}
