//! Schemes that change the data or the question before one member sees them.

use crate::options::Registry;

pub fn register(registry: Registry) -> Registry {
    registry
}
