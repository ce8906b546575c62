//! Transformations that are fitted on training rows.

use crate::options::Registry;

pub fn register(registry: Registry) -> Registry {
    registry
}
