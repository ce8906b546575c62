//! MultiScheme: the best of several schemes, by training error or by cross-validation.

use super::contest::{self, Error};
use super::members;
use crate::data::{Rows, View};
use crate::learner::{Capabilities, Context, Learner, Model, Result};
use crate::numeric::Random;
use crate::options::Entry;
use std::sync::Arc;

pub static ENTRY: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.meta.MultiScheme",
    summary: "Picks the scheme with the least error on the training rows or in an inner cross-validation.",
    revision: 1,
    configure: |options| {
        Arc::new(MultiScheme {
            folds: options.number("-X", 0, 0.., "inner folds; 0 or 1 uses the training error"),
            seed: options.seed("-S", 1),
            candidates: members::list(options, "a scheme to choose from"),
        })
    },
};

#[derive(Clone)]
struct MultiScheme {
    folds: usize,
    seed: i64,
    candidates: Vec<Arc<dyn Learner>>,
}

impl Learner for MultiScheme {
    fn capabilities(&self) -> Capabilities {
        members::capabilities(&self.candidates).and(contest::capabilities(self.folds))
    }

    fn fit(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>> {
        let data = data.labelled().shuffled(&mut Random::new(self.seed));
        if self.folds > 1 {
            let data = data.stratified(self.folds);
            return self.candidates[contest::winner(&self.candidates, &data, self.folds, context)?]
                .train(&data, context);
        }
        let mut models =
            context.map(self.candidates.len(), |candidate| self.candidates[candidate].train(&data, context))?;
        let error =
            |model: usize| Ok(Error::default().add(&models[model].predict(data.rows(), context)?, &data).value());
        let errors = context.map(models.len(), error)?;
        Ok(models.swap_remove(contest::first_least(&errors)))
    }

    fn with_seed(&self, seed: i64) -> Option<Arc<dyn Learner>> {
        Some(Arc::new(Self { seed, ..self.clone() }))
    }

    fn ignores_attributes(&self, data: &Rows) -> bool {
        self.candidates.iter().all(|candidate| candidate.ignores_attributes(data))
    }
}
