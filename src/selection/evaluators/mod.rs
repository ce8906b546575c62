//! The evaluators, one a file.

mod cfs;
mod classifier;
mod consistency;
mod contingency;
mod dependence;
mod principal_components;
mod relief;

use crate::options::Registry;

pub fn register(registry: Registry) -> Registry {
    registry.with(&[
        &cfs::ENTRY,
        &classifier::ONE_R,
        &classifier::SINGLE_FIT,
        &classifier::WRAPPER,
        &consistency::ENTRY,
        &dependence::CHI_SQUARED,
        &dependence::GAIN_RATIO,
        &dependence::INFO_GAIN,
        &dependence::SYMMETRICAL_UNCERTAINTY,
        &principal_components::ENTRY,
        &relief::ENTRY,
    ])
}
