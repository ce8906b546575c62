//! Attribute selection: evaluators and searches.

use crate::options::Registry;

pub fn register(registry: Registry) -> Registry {
    registry
}
