//! AttributeSelectedClassifier: attributes selected on the training rows, and a classifier on those.

use super::{behind, suited};
use crate::data::{Rows, View};
use crate::filters::{Filter, Filtered};
use crate::learner::{Capabilities, Context, Learner, Model, Predictions, Result, Scheme};
use crate::numeric::Random;
use crate::options::Entry;
use crate::selection::Selector;
use std::sync::Arc;

pub static ENTRY: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.meta.AttributeSelectedClassifier",
    summary: "Selects attributes on the training rows, and fits a classifier on those.",
    revision: 1,
    configure: |options| {
        let selector = Selector::from_options(options);
        Arc::new(AttributeSelected { selector, base: options.base("-W", "J48", "the classifier") })
    },
};

/// Evaluators see a resample of weighted rows. With this seed it is the one that Weka draws.
const RESAMPLING_SEED: i64 = 0x7CB4_1CD7_81AD;

struct AttributeSelected {
    selector: Selector,
    base: Scheme,
}

impl Learner for AttributeSelected {
    fn capabilities(&self) -> Capabilities {
        behind(self.selector.capabilities(), &*self.base)
    }

    fn fit(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>> {
        let sample = suited(data, false, &mut Random::new(RESAMPLING_SEED));
        let selection = self.selector.select(&sample, context)?;
        // Weka leaves the order alone if everything is chosen.
        let keeps_all = selection.found.attributes().len() == selection.candidates.data.columns().len();
        let Filtered { data: reduced, transform } = if keeps_all { selection.candidates } else { selection.reduced() };
        let is_whole = sample.ids() == data.ids() && sample.weights() == data.weights();
        let data = if is_whole { reduced } else { transform.apply_to_view(data) };
        let model = self.base.train(&suited(&data, self.base.capabilities().weights, &mut Random::new(1)), context)?;
        let names = data.columns().iter().map(|column| column.name().to_owned()).collect();
        Ok(transform.before(Arc::new(Selected { names, model })))
    }

    fn ignores_attributes(&self, data: &Rows) -> bool {
        self.base.ignores_attributes(data)
    }
}

struct Selected {
    names: Vec<String>,
    model: Arc<dyn Model>,
}

impl Model for Selected {
    fn predict(&self, rows: &Rows, context: &Context) -> Result<Predictions> {
        self.model.predict(rows, context)
    }

    fn describe(&self) -> Option<String> {
        Some(format!("Selected attributes: {}\n\n{}", self.names.join(", "), self.model.describe().unwrap_or_default()))
    }
}
