//! ClassificationViaRegression: one regression for each class, on whether a row belongs to it.
//!
//! Frank, Wang, Inglis, Holmes and Witten, "Using model trees for classification", 1998.

use super::{suited, with_any_weights};
use crate::data::{Column, Rows, View};
use crate::learner::{Capabilities, Context, Learner, Model, Predictions, Result, Scheme};
use crate::learners::meta::members;
use crate::numeric::{Random, normalize};
use crate::options::Entry;
use std::sync::Arc;

pub static ENTRY: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.meta.ClassificationViaRegression",
    summary: "Fits one regression for each class, on whether a row belongs to it.",
    revision: 1,
    configure: |options| {
        let base: Scheme = options.base("-W", "M5P", "the regression scheme");
        if !base.capabilities().numeric_class {
            options.refuse("-W", format!("{} cannot predict a number", base.entry().name()));
        }
        Arc::new(ViaRegression { base })
    },
};

struct ViaRegression {
    base: Scheme,
}

impl Learner for ViaRegression {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            nominal_class: true,
            numeric_class: false,
            two_classes_only: false,
            ..with_any_weights(&*self.base)
        }
    }

    fn fit(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>> {
        let data = suited(&data.labelled(), self.base.capabilities().weights, &mut Random::new(1));
        let class = data.class();
        let models = context.map(data.class_count(), |own| {
            let membership = class.codes().of_row.iter().map(|&code| f64::from(code as usize == own)).collect();
            self.base.train(&data.with_class(Arc::new(Column::numeric(&class.labels()[own], membership))), context)
        })?;
        Ok(Arc::new(Regressions { models, class: class.clone() }))
    }

    fn ignores_attributes(&self, data: &Rows) -> bool {
        self.base.ignores_attributes(data)
    }
}

struct Regressions {
    models: Vec<Arc<dyn Model>>,
    class: Arc<Column>,
}

impl Model for Regressions {
    fn predict(&self, rows: &Rows, context: &Context) -> Result<Predictions> {
        let answers = context.map(self.models.len(), |class| self.models[class].predict(rows, context))?;
        let mut predictions = Predictions::zeros(rows.len(), self.models.len());
        for (position, probabilities) in predictions.rows_mut().enumerate() {
            probabilities
                .iter_mut()
                .zip(&answers)
                .for_each(|(share, answers)| *share = answers.values()[position].clamp(0.0, 1.0));
            if !normalize(probabilities) {
                probabilities.fill(0.0);
            }
        }
        Ok(predictions)
    }

    fn describe(&self) -> Option<String> {
        members::describe(self.class.labels().iter().map(|label| format!("Class {label}")).zip(&self.models))
    }
}
