//! The random subspace method (Ho 1998, *The random subspace method for constructing decision forests*).

use super::members::{self, Average};
use crate::data::{Rows, View};
use crate::learner::{Capabilities, Context, Learner, Model, Predictions, Result};
use crate::learners::rules::zero_r::Prior;
use crate::options::{Between, Entry};
use std::sync::Arc;

pub static ENTRY: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.meta.RandomSubSpace",
    summary: "The average of models that each see a random part of the attributes.",
    revision: 1,
    configure: |options| {
        Arc::new(RandomSubSpace {
            size: options.number("-P", 0.5, Between(0.0, None), "attributes for each member; below 1, their share"),
            members: members::count(options, 10),
            seed: options.seed("-S", 1),
            base: options.base::<dyn Learner>("-W", "REPTree", "the members' scheme").shared(),
        })
    },
};

#[derive(Clone)]
struct RandomSubSpace {
    size: f64,
    members: usize,
    seed: i64,
    base: Arc<dyn Learner>,
}

impl Learner for RandomSubSpace {
    fn capabilities(&self) -> Capabilities {
        Capabilities { weights: true, ..self.base.capabilities() }
    }

    fn fit(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>> {
        let all = data.columns().len();
        if all == 0 {
            return Ok(Arc::new(Prior::of(data)));
        }
        let size = ((if self.size < 1.0 { all as f64 * self.size } else { self.size } + 0.5) as usize).clamp(1, all);
        let (mut random, mut attributes) = (data.data_seeded(self.seed), (0..all).collect::<Vec<_>>());
        let draw = |_| {
            let seed = random.int();
            random.shuffle(&mut attributes);
            (seed, attributes[..size].to_vec())
        };
        let draws: Vec<(i32, Vec<usize>)> = (0..self.members).map(draw).collect();
        let members = context.map(self.members, |member| {
            let (seed, attributes) = &draws[member];
            let mut random = data.data_seeded((*seed).into());
            let rows = members::weighed_for(&self.base, data, &mut random);
            let learner = members::reseeded(&self.base, &mut random);
            // A member that sees every attribute sees them in file order.
            if size == all {
                return learner.train(&rows, context);
            }
            let model = learner.train(&rows.project(attributes), context)?;
            Ok(Arc::new(Projected { attributes: attributes.clone(), model }))
        })?;
        Ok(Arc::new(Average { members, classes: data.class_count() }))
    }

    fn with_seed(&self, seed: i64) -> Option<Arc<dyn Learner>> {
        Some(Arc::new(Self { seed, ..self.clone() }))
    }

    fn ignores_attributes(&self, data: &Rows) -> bool {
        self.base.ignores_attributes(data)
    }
}

struct Projected {
    attributes: Vec<usize>,
    model: Arc<dyn Model>,
}

impl Model for Projected {
    fn predict(&self, rows: &Rows, context: &Context) -> Result<Predictions> {
        self.model.predict(&rows.project(&self.attributes), context)
    }

    fn describe(&self) -> Option<String> {
        self.model.describe()
    }
}
