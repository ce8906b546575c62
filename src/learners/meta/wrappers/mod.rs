//! Schemes that change the data or the question before one member sees them.

mod attribute_selected;
mod cost_matrix;
mod cost_sensitive;
mod filtered;
mod multi_class;
mod pass_through;
mod via_regression;

use crate::data::View;
use crate::learner::{Capabilities, Learner};
use crate::numeric::Random;
use crate::options::Registry;

pub fn register(registry: Registry) -> Registry {
    registry.with(&[
        &attribute_selected::ENTRY,
        &cost_sensitive::ENTRY,
        &filtered::ENTRY,
        &multi_class::ENTRY,
        &pass_through::INPUT_MAPPED,
        &pass_through::WEIGHTS_HANDLER,
        &via_regression::ENTRY,
    ])
}

/// The rows as they are if weights can be used. Otherwise rows of weight 1: a resample, unless all weigh the same.
fn suited(data: &View, takes_weights: bool, random: &mut Random) -> View {
    if takes_weights || data.has_unit_weights() {
        return data.clone();
    }
    if data.has_uniform_weights() { data.with_weights(vec![1.0; data.len()]) } else { data.resampled(random) }
}

/// What a member takes once its wrapper sees to the weights.
fn with_any_weights(member: &dyn Learner) -> Capabilities {
    Capabilities { weights: true, ..member.capabilities() }
}

/// What a member takes behind a filter, which alone meets the attributes as they are.
fn behind(filter: Capabilities, member: &dyn Learner) -> Capabilities {
    let member = Capabilities { date_attributes: true, text_attributes: true, ..member.capabilities() };
    Capabilities { weights: true, ..filter.and(member) }
}
