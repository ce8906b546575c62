//! Schemes that apply Bayes' rule.

mod naive_bayes;

use crate::options::Registry;

pub fn register(registry: Registry) -> Registry {
    registry.with(&[&naive_bayes::ENTRY])
}
