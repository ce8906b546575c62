//! M5P: model trees.

use crate::options::Registry;

pub fn register(registry: Registry) -> Registry {
    registry
}
