//! Schemes that fit the coefficients of a function.

use crate::learner::Learner;
use crate::options::Registry;

pub fn register(registry: Registry) -> Registry {
    registry.with::<dyn Learner>(&[])
}
