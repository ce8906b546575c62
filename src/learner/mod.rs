//! The traits that every scheme implements.

mod capabilities;
mod context;
mod predictions;
mod responses;

pub use capabilities::Capabilities;
pub use context::{Context, descend};
pub use predictions::Predictions;
pub use responses::{Fitter, Models, Planes, Response, Responses};

use crate::data::{Rows, View};
use crate::numeric::bits::Bits;
use crate::options::{Component, Configured, Options};
use std::sync::Arc;

/// Why a fit or a prediction gave no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LearnError {
    /// The run was interrupted, or the fold passed its time limit.
    #[error("cancelled")]
    Cancelled,
    /// The reason, for the user to read.
    #[error("{0}")]
    Failed(String),
}

impl LearnError {
    pub(crate) fn failed(reason: impl Into<String>) -> Self {
        Self::Failed(reason.into())
    }
}

pub type Result<T> = std::result::Result<T, LearnError>;

/// A learner built from an option string.
pub type Scheme = Configured<dyn Learner>;

/// For any subset of the attributes, what a model trained on those alone predicts for some rows.
pub type BySubset = Box<dyn Fn(&Bits) -> Result<Predictions> + Send + Sync>;

/// A learning scheme with valid options. It holds no state.
pub trait Learner: Send + Sync + 'static {
    /// The data that this learner takes. A meta scheme answers for its members too.
    fn capabilities(&self) -> Capabilities;

    /// Learns from data that suit [`Learner::capabilities`]. Rows may lack a class: see [`View::labelled`].
    /// The data have been checked against the capabilities.
    fn fit(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>>;

    /// As [`Learner::fit`], for a model that will only be asked to [`Model::decide`]. The last bits of its
    /// probabilities then do not matter.
    #[doc(hidden)]
    fn fit_voter(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>> {
        self.fit(data, context)
    }

    /// A way to learn many numeric targets on the same rows, if the learner can share work between them. The rows have
    /// an attribute and suit the learner.
    #[doc(hidden)]
    fn fitter(&self, _rows: &Rows) -> Option<Box<dyn Fitter>> {
        None
    }

    /// The same learner with another seed, if it has one that meta schemes replace.
    #[doc(hidden)]
    fn with_seed(&self, _seed: i64) -> Option<Arc<dyn Learner>> {
        None
    }

    /// One fit that stands for those on every subset of the attributes, if the learner treats each attribute alone.
    #[doc(hidden)]
    fn fit_all_subsets(&self, _data: &View, _test: &Rows, _context: &Context) -> Result<Option<BySubset>> {
        Ok(None)
    }

    /// The learner as one that adds a round at a time, if it is one.
    #[doc(hidden)]
    fn as_iterative(&self) -> Option<&dyn Iterative> {
        None
    }

    /// True if, on attributes like these, every row gets the same answer: a meta scheme over ZeroR, say, or a text
    /// scheme with no text.
    fn ignores_attributes(&self, _data: &Rows) -> bool {
        false
    }
}

impl dyn Learner {
    /// Checks that the data suit the learner, and fits it.
    pub(crate) fn train(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>> {
        self.check(data, context)?;
        self.fit(data, context)
    }

    /// As `train`, through [`Learner::fit_voter`].
    pub(crate) fn train_voter(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>> {
        self.check(data, context)?;
        self.fit_voter(data, context)
    }

    fn check(&self, data: &View, context: &Context) -> Result<()> {
        context.check()?;
        self.capabilities().check(data).map_err(|problem| LearnError::Failed(format!("the scheme {problem}")))
    }
}

impl Component for dyn Learner {
    const NOUN: &'static str = "classifier";

    fn common_options(options: &mut Options) {
        options.inert_number("-batch-size", "rows that Weka predicts at once");
        options.inert_number("-num-decimal-places", "decimals that Weka prints");
        options.inert_debug_info();
        options.inert_capability_check();
    }
}

/// What a learner has learned.
pub trait Model: Send + Sync {
    /// Predicts the rows, in order. Their table has the training table's attributes, but may be another one.
    fn predict(&self, rows: &Rows, context: &Context) -> Result<Predictions>;

    /// Each row's class as first maximum and as the model's own label. Only boosting asks, and only C4.5's
    /// models have labels that can differ.
    #[doc(hidden)]
    fn decide(&self, rows: &Rows, context: &Context) -> Result<Vec<Decision>> {
        let predictions = self.predict(rows, context)?;
        Ok((0..rows.len()).map(|at| Decision::agreed(predictions.class(at))).collect())
    }

    /// The tree, rules or coefficients as text for people, where the model has such a form.
    fn describe(&self) -> Option<String> {
        None
    }
}

/// A model's choice of class for one row; [`Decision::NONE`] if it makes none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decision {
    pub most_probable: u32,
    pub label: u32,
}

impl Decision {
    pub const NONE: u32 = u32::MAX;

    pub fn agreed(class: Option<usize>) -> Self {
        let class = class.map_or(Self::NONE, |class| class as u32);
        Self { most_probable: class, label: class }
    }
}

/// A learner whose model grows by rounds.
pub trait Iterative {
    /// A model of no rounds, ready to grow on `data`. `watched` rows can be predicted cheaply after each round.
    fn start(&self, data: &View, watched: &Rows, context: &Context) -> Result<Box<dyn Rounds>>;
}

/// A model in the making.
pub trait Rounds: Send {
    /// Adds a round. Returns false if the learner is at its limit or has ended by itself.
    fn advance(&mut self, context: &Context) -> Result<bool>;

    /// The watched rows' predictions after the rounds so far.
    fn watched(&mut self, context: &Context) -> Result<Predictions>;

    fn finish(self: Box<Self>) -> Arc<dyn Model>;
}
