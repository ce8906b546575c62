//! Attribute selection. An evaluator scores attributes or subsets of them, and a search uses the scores to choose.

mod cells;
mod evaluators;
mod measure;
mod searches;
mod selector;
mod subset_fold;
mod team;

pub use cells::score_neighbouring_cells;
pub use measure::{Measure, Scores};
pub use selector::{Selection, Selector};
pub use team::Team;

use crate::data::View;
use crate::filters::Filtered;
use crate::learner::{Capabilities, Context, Result, Scheme};
use crate::numeric::bits::Bits;
use crate::options::{Component, Options, Registry};

pub fn register(registry: Registry) -> Registry {
    searches::register(evaluators::register(registry)).with(&[&selector::FILTER])
}

/// A greater merit is always better.
pub enum Evaluator {
    Attributes(Box<dyn AttributeEvaluator>),
    Subsets(Box<dyn SubsetEvaluator>),
}

impl Evaluator {
    pub fn capabilities(&self) -> Capabilities {
        match self {
            Self::Attributes(evaluator) => evaluator.capabilities(),
            Self::Subsets(evaluator) => evaluator.capabilities(),
        }
    }
}

impl Component for Evaluator {
    const NOUN: &'static str = "attribute evaluator";

    fn common_options(options: &mut Options) {
        options.inert_capability_check();
    }
}

pub trait AttributeEvaluator: Send + Sync {
    fn capabilities(&self) -> Capabilities;

    /// Each attribute's merit. An evaluator that makes attributes of its own returns them too.
    fn merits(&self, data: &View, context: &Context) -> Result<(Vec<f64>, Option<Filtered>)>;
}

pub trait SubsetEvaluator: Send + Sync {
    fn capabilities(&self) -> Capabilities;

    fn prepare(&self, data: &View, context: &Context) -> Result<Box<dyn SubsetMerit>>;

    /// The scheme that RaceSearch may race, if the evaluator lends one.
    fn racer(&self) -> Option<Scheme> {
        None
    }
}

/// A subset evaluator that has seen the training rows.
pub trait SubsetMerit: Sync {
    fn merit(&self, subset: &Bits, context: &Context) -> Result<f64>;

    /// The merit of `base` with each of these attributes, one at a time, added or removed.
    fn neighbours(&self, base: &Bits, flips: &[usize], context: &Context) -> Result<Vec<f64>> {
        self.merits(&flips.iter().map(|&attribute| base.flipped(attribute)).collect::<Vec<_>>(), context)
    }

    fn merits(&self, subsets: &[Bits], context: &Context) -> Result<Vec<f64>> {
        if !self.is_repeatable() {
            return subsets.iter().map(|subset| self.merit(subset, context)).collect();
        }
        context.map(subsets.len(), |at| self.merit(&subsets[at], context))
    }

    fn merits_of_team(&self, team: &Team, context: &Context) -> Result<Vec<f64>> {
        self.merits(&(0..team.len()).map(|place| team.subset(place)).collect::<Vec<_>>(), context)
    }

    /// False if a merit depends on what was asked before.
    fn is_repeatable(&self) -> bool {
        true
    }

    /// A last word on the subset that a search has found.
    fn complete(&self, subset: Bits) -> Bits {
        subset
    }
}

pub enum Search {
    Ranker(searches::Ranker),
    Subsets(Box<dyn SubsetSearch>),
    Race(searches::Race),
}

impl Component for Search {
    const NOUN: &'static str = "search";
}

pub trait SubsetSearch: Send + Sync {
    fn search(&self, judge: &dyn SubsetMerit, data: &View, context: &Context) -> Result<Found>;
}

pub enum Found {
    Subset(Bits),
    /// Attributes with their merits, best first.
    Ranking(Vec<(usize, f64)>),
}

impl Found {
    pub fn attributes(&self) -> Vec<usize> {
        match self {
            Self::Subset(subset) => subset.to_vec(),
            Self::Ranking(ranking) => ranking.iter().map(|&(attribute, _)| attribute).collect(),
        }
    }
}
