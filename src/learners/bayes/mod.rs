//! Schemes that apply Bayes' rule.

mod bayes_net;
mod multinomial_text;
mod naive_bayes;

use crate::options::Registry;

pub fn register(registry: Registry) -> Registry {
    let parts = registry.with(&[&bayes_net::SEARCH]).with(&[&bayes_net::ESTIMATOR]);
    parts.with(&[&bayes_net::ENTRY, &multinomial_text::ENTRY, &naive_bayes::ENTRY])
}
