//! Decision and model trees.

mod m5p;

use crate::learner::Learner;
use crate::options::Registry;

pub fn register(registry: Registry) -> Registry {
    m5p::register(registry).with::<dyn Learner>(&[])
}
