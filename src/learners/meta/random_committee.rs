//! RandomCommittee: one randomised scheme, trained several times on the same rows with different seeds.

use super::members::{self, Average};
use crate::data::{Rows, View};
use crate::learner::{Capabilities, Context, Learner, Model, Result};
use crate::options::Entry;
use std::sync::Arc;

pub static ENTRY: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.meta.RandomCommittee",
    summary: "The average of models that differ only in their seed.",
    revision: 1,
    configure: |options| {
        let (members, seed) = (members::count(options, 10), options.seed("-S", 1));
        let base = options.base::<dyn Learner>("-W", "RandomTree", "the scheme to repeat").shared();
        if !members::takes_seed(&base) {
            options.refuse("-W", "the scheme to repeat must take a seed");
        }
        Arc::new(RandomCommittee { members, seed, base })
    },
};

#[derive(Clone)]
struct RandomCommittee {
    members: usize,
    seed: i64,
    base: Arc<dyn Learner>,
}

impl Learner for RandomCommittee {
    fn capabilities(&self) -> Capabilities {
        Capabilities { weights: true, ..self.base.capabilities() }
    }

    fn fit(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>> {
        let mut random = data.data_seeded(self.seed);
        let data = members::weighed_for(&self.base, data, &mut random);
        let learners: Vec<_> = (0..self.members).map(|_| members::reseeded(&self.base, &mut random)).collect();
        let members = context.map(self.members, |member| learners[member].train(&data, context))?;
        Ok(Arc::new(Average { members, classes: data.class_count() }))
    }

    fn with_seed(&self, seed: i64) -> Option<Arc<dyn Learner>> {
        Some(Arc::new(Self { seed, ..self.clone() }))
    }

    fn ignores_attributes(&self, data: &Rows) -> bool {
        self.base.ignores_attributes(data)
    }
}
