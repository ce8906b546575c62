//! Transformations that are fitted on training rows.
//!
//! An attribute filter yields a [`Transform`], which test rows pass through too. An instance filter changes the
//! training rows only.

mod class_balancer;
pub mod discretize;
mod multi_filter;
pub mod nominal_to_binary;
mod range;
pub mod remove;
pub mod replace_missing;
mod resample;
pub mod scale;
mod smote;
pub mod spread_subsample;
mod transform;
pub mod words;

pub use range::AttributeRange;
pub use transform::{Derived, Filtered, Fit, Transform};

use crate::data::View;
use crate::learner::{Capabilities, Context, LearnError, Result};
use crate::options::{Component, Options, Registry};
use std::sync::Arc;

pub fn register(registry: Registry) -> Registry {
    registry.with(&[&words::TOKENIZER]).with(&[
        &class_balancer::ENTRY,
        &discretize::SUPERVISED,
        &discretize::UNSUPERVISED,
        &multi_filter::ENTRY,
        &multi_filter::IDENTITY,
        &nominal_to_binary::SUPERVISED,
        &nominal_to_binary::UNSUPERVISED,
        &remove::LISTED,
        &remove::USELESS,
        &replace_missing::ENTRY,
        &resample::SUPERVISED,
        &resample::UNSUPERVISED,
        &scale::CENTER,
        &scale::NORMALIZE,
        &scale::STANDARDIZE,
        &smote::ENTRY,
        &spread_subsample::ENTRY,
    ])
}

/// A filter with valid options. It holds no state.
pub trait Filter: Send + Sync + 'static {
    fn capabilities(&self) -> Capabilities {
        Capabilities::ANYTHING
    }

    /// Learns from the training rows and filters them. Callers use `run`, which checks the data first.
    fn fit(&self, data: &View, context: &Context) -> Result<Filtered>;

    /// The same filter with another seed, if it has one that FilteredClassifier replaces.
    fn with_seed(&self, _seed: i64) -> Option<Arc<dyn Filter>> {
        None
    }
}

impl dyn Filter {
    /// Checks that the data suit the filter, and fits it. A filter that makes no use of weights passes them on.
    pub fn run(&self, data: &View, context: &Context) -> Result<Filtered> {
        context.check()?;
        let capabilities = Capabilities { weights: true, ..self.capabilities() };
        capabilities.check(data).map_err(|problem| LearnError::Failed(format!("the filter {problem}")))?;
        self.fit(data, context)
    }
}

impl Component for dyn Filter {
    const NOUN: &'static str = "filter";

    fn common_options(options: &mut Options) {
        options.inert_debug_info();
        options.inert_capability_check();
    }
}

/// Any attributes, with a nominal class.
const NOMINAL_CLASS: Capabilities = Capabilities { numeric_class: false, ..Capabilities::ANYTHING };

/// The greatest percentage by which a filter may multiply the rows.
const MAX_PERCENT: f64 = 100_000.0;

/// Fails if a filter would make more than a few gigabytes of values.
fn check_size(rows: usize, columns: usize) -> Result<()> {
    if rows.saturating_mul(columns.max(1)) > 1 << 29 {
        return Err(LearnError::Failed(format!("the filter would make {rows} rows of {columns} attributes: too many")));
    }
    Ok(())
}

/// The positions of each declared class's rows, in order. Rows without a class are in no group.
pub fn positions_by_class(data: &View) -> Vec<Vec<u32>> {
    let mut groups = vec![Vec::new(); data.class_count() + 1];
    data.classes().zip(0..).for_each(|(class, position)| groups[class].push(position));
    groups.pop();
    groups
}
