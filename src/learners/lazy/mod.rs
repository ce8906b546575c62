//! Schemes that keep the training rows.

use crate::learner::Learner;
use crate::options::Registry;

pub fn register(registry: Registry) -> Registry {
    registry.with::<dyn Learner>(&[])
}
