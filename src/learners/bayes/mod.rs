//! Schemes that apply Bayes' rule.

use crate::learner::Learner;
use crate::options::Registry;

pub fn register(registry: Registry) -> Registry {
    registry.with::<dyn Learner>(&[])
}
