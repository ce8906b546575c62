//! An evaluator and a search that go together, and the AttributeSelection filter.

use super::{Evaluator, Found, Search};
use crate::data::View;
use crate::filters::{Filter, Filtered, Transform};
use crate::learner::{Capabilities, Context, LearnError, Result};
use crate::options::{Configured, Entry, Options};
use std::sync::Arc;

pub static FILTER: Entry<dyn Filter> = Entry {
    class: "weka.filters.supervised.attribute.AttributeSelection",
    summary: "Keeps the attributes that an evaluator and a search select.",
    revision: 1,
    configure: |options| Arc::new(Selector::from_options(options)),
};

pub struct Selector {
    evaluator: Configured<Evaluator>,
    search: Configured<Search>,
}

pub struct Selection {
    /// What was chosen from: the training rows, or their principal components.
    pub candidates: Filtered,
    pub found: Found,
}

impl Selector {
    pub const DEFAULT_EVALUATOR: &str = "CfsSubsetEval";

    pub fn new(evaluator: Configured<Evaluator>, search: Configured<Search>) -> Self {
        Self { evaluator, search }
    }

    /// Declares `-E` and `-S`.
    pub fn from_options(options: &mut Options) -> Self {
        let evaluator = options.nested("-E", Self::DEFAULT_EVALUATOR, "what scores attributes or subsets");
        let search = options.nested("-S", Self::default_search(&evaluator), "the search; Ranker for single attributes");
        let selector = Self { evaluator, search };
        if let Some(mismatch) = selector.mismatch() {
            options.refuse("-S", mismatch);
        }
        selector
    }

    pub fn default_search(evaluator: &Evaluator) -> &'static str {
        if matches!(evaluator, Evaluator::Attributes(_)) { "Ranker" } else { "BestFirst" }
    }

    /// Why the evaluator and the search do not go together.
    pub fn mismatch(&self) -> Option<String> {
        let name = self.evaluator.entry().name();
        match (&*self.evaluator, &*self.search) {
            (Evaluator::Attributes(_), Search::Ranker(_)) | (Evaluator::Subsets(_), Search::Subsets(_)) => None,
            (Evaluator::Subsets(evaluator), Search::Race(_)) if evaluator.racer().is_some() => None,
            (_, Search::Race(_)) => Some(format!("RaceSearch needs ClassifierSubsetEval, not {name}")),
            (Evaluator::Attributes(_), _) => {
                Some(format!("{name} scores single attributes, so the search must be Ranker"))
            }
            (Evaluator::Subsets(_), _) => {
                Some(format!("{name} scores subsets, so it needs a search such as BestFirst, not Ranker"))
            }
        }
    }

    pub fn select(&self, data: &View, context: &Context) -> Result<Selection> {
        let mismatch = || LearnError::Failed(self.mismatch().unwrap_or_default());
        let mut candidates = Filtered::rows(data.clone());
        let found = match (&*self.evaluator, &*self.search) {
            (Evaluator::Attributes(evaluator), Search::Ranker(ranker)) => {
                let (merits, derived) = evaluator.merits(data, context)?;
                candidates = derived.unwrap_or(candidates);
                Found::Ranking(ranker.rank(&merits, &candidates.data)?)
            }
            (Evaluator::Subsets(evaluator), Search::Subsets(search)) => {
                let judge = evaluator.prepare(data, context)?;
                match search.search(&*judge, data, context)? {
                    Found::Subset(subset) => Found::Subset(judge.complete(subset)),
                    ranking @ Found::Ranking(_) => ranking,
                }
            }
            (Evaluator::Subsets(evaluator), Search::Race(race)) => {
                Found::Subset(race.search(&evaluator.racer().ok_or_else(mismatch)?, data, context)?)
            }
            _ => return Err(mismatch()),
        };
        Ok(Selection { candidates, found })
    }
}

impl Selection {
    /// The chosen attributes in the order found, and then the class.
    pub fn reduced(self) -> Filtered {
        let attributes = self.found.attributes();
        let class_position = attributes.len();
        let reduced = Filtered::by(&self.candidates.data, Transform::keeping(attributes, class_position));
        self.candidates.followed_by(reduced)
    }
}

impl Filter for Selector {
    fn capabilities(&self) -> Capabilities {
        Capabilities { weights: true, ..self.evaluator.capabilities() }
    }

    fn fit(&self, data: &View, context: &Context) -> Result<Filtered> {
        Ok(self.select(data, context)?.reduced())
    }
}
