//! Schemes that keep the training rows.

mod ibk;

use crate::options::Registry;

pub fn register(registry: Registry) -> Registry {
    registry.with(&[&ibk::ENTRY]).with(&[&ibk::SEARCH]).with(&ibk::DISTANCES.each_ref())
}
