//! Wrappers whose model is their member's own.

use super::{suited, with_any_weights};
use crate::data::{Rows, View};
use crate::learner::{Capabilities, Context, Learner, Model, Result, Scheme};
use crate::numeric::Random;
use crate::options::Entry;
use std::sync::Arc;

pub static WEIGHTS_HANDLER: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.meta.WeightedInstancesHandlerWrapper",
    summary: "Resamples weighted rows for a scheme that cannot use weights.",
    revision: 1,
    configure: |options| {
        Arc::new(PassThrough {
            always_resamples: options.switch("-force-resample-with-weights", "resamples in any case"),
            seed: Some(options.seed("-S", 1)),
            base: options.base("-W", "ZeroR", "the classifier"),
        })
    },
};

pub static INPUT_MAPPED: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.misc.InputMappedClassifier",
    summary: "Matches test attributes to training attributes by name, which in an experiment are the same.",
    revision: 1,
    configure: |options| {
        options.inert_switch("-I", "ignores case in names, which here match exactly");
        options.inert_switch("-trim", "ignores spaces around names, which here match exactly");
        options.inert_switch("-M", "silences Weka's report of the matches");
        Arc::new(PassThrough {
            always_resamples: false,
            seed: None,
            base: options.base("-W", "ZeroR", "the classifier"),
        })
    },
};

struct PassThrough {
    always_resamples: bool,
    /// InputMappedClassifier has none.
    seed: Option<i64>,
    base: Scheme,
}

impl Learner for PassThrough {
    fn capabilities(&self) -> Capabilities {
        with_any_weights(&*self.base)
    }

    fn fit(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>> {
        let takes_weights = self.base.capabilities().weights;
        let data = match self.seed {
            Some(seed) if self.always_resamples || !(takes_weights || data.has_unit_weights()) => {
                data.resampled(&mut Random::new(seed))
            }
            _ => suited(data, takes_weights, &mut Random::new(1)),
        };
        self.base.train(&data, context)
    }

    fn with_seed(&self, seed: i64) -> Option<Arc<dyn Learner>> {
        self.seed.map(|_| Arc::new(Self { seed: Some(seed), base: self.base.clone(), ..*self }) as _)
    }

    fn ignores_attributes(&self, data: &Rows) -> bool {
        self.base.ignores_attributes(data)
    }
}
