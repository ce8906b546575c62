//! FilteredClassifier: a filter fitted on the training rows, and a classifier on its output.

use super::{behind, suited};
use crate::data::{Rows, View};
use crate::filters::{Filter, Filtered, Transform};
use crate::learner::{
    Capabilities, Context, Iterative, LearnError, Learner, Model, Predictions, Result, Rounds, Scheme,
};
use crate::learners::meta::members;
use crate::options::{Configured, Entry};
use std::sync::Arc;

pub static ENTRY: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.meta.FilteredClassifier",
    summary: "Fits a filter on the training rows, and a classifier on its output.",
    revision: 1,
    configure: |options| {
        Arc::new(FilteredClassifier {
            filter: options.nested("-F", "weka.filters.supervised.attribute.Discretize", "the filter"),
            seed: options.seed("-S", 1),
            base: options.base("-W", "J48", "the classifier"),
        })
    },
};

#[derive(Clone)]
struct FilteredClassifier {
    filter: Configured<dyn Filter>,
    seed: i64,
    base: Scheme,
}

impl FilteredClassifier {
    /// The filtered rows and the classifier for them. The seeds of filter and classifier are replaced by draws.
    fn prepare(&self, data: &View, context: &Context) -> Result<(Filtered, Arc<dyn Learner>)> {
        let mut random = data.data_seeded(self.seed);
        let data = suited(data, self.filter.capabilities().weights, &mut random);
        let reseeded = self.filter.with_seed(0).and_then(|filter| filter.with_seed(random.int().into()));
        let mut filtered = reseeded.unwrap_or_else(|| self.filter.shared()).run(&data, context)?;
        filtered.data = suited(&filtered.data, self.base.capabilities().weights, &mut random);
        Ok((filtered, members::reseeded(&self.base.shared(), &mut random)))
    }
}

impl Learner for FilteredClassifier {
    fn capabilities(&self) -> Capabilities {
        behind(self.filter.capabilities(), &*self.base)
    }

    fn fit(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>> {
        let (Filtered { data, transform }, base) = self.prepare(data, context)?;
        Ok(transform.before(base.train(&data, context)?))
    }

    fn with_seed(&self, seed: i64) -> Option<Arc<dyn Learner>> {
        Some(Arc::new(Self { seed, ..self.clone() }))
    }

    fn as_iterative(&self) -> Option<&dyn Iterative> {
        self.base.as_iterative().map(|_| self as _)
    }

    fn ignores_attributes(&self, data: &Rows) -> bool {
        self.base.ignores_attributes(data)
    }
}

impl Iterative for FilteredClassifier {
    fn start(&self, data: &View, watched: &Rows, context: &Context) -> Result<Box<dyn Rounds>> {
        let (Filtered { data, transform }, base) = self.prepare(data, context)?;
        base.capabilities().check(&data).map_err(|problem| LearnError::Failed(format!("the scheme {problem}")))?;
        let base = base.as_iterative().ok_or_else(|| LearnError::failed("the scheme does not learn in rounds"))?;
        Ok(Box::new(FilteredRounds { rounds: base.start(&data, &transform.apply(watched), context)?, transform }))
    }
}

struct FilteredRounds {
    rounds: Box<dyn Rounds>,
    transform: Transform,
}

impl Rounds for FilteredRounds {
    fn advance(&mut self, context: &Context) -> Result<bool> {
        self.rounds.advance(context)
    }

    fn watched(&mut self, context: &Context) -> Result<Predictions> {
        self.rounds.watched(context)
    }

    fn finish(self: Box<Self>) -> Arc<dyn Model> {
        self.transform.before(self.rounds.finish())
    }
}
