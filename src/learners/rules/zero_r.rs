//! ZeroR: the class frequencies or the mean, whatever the attributes say.

use crate::data::{Column, Rows, View};
use crate::learner::{Capabilities, Context, Learner, Model, Predictions, Result};
use crate::numeric::{first_max, keyed, sum_onto, tolerant};
use crate::options::Entry;
use std::sync::Arc;

pub static ENTRY: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.rules.ZeroR",
    summary: "Predicts the most frequent class, or the mean.",
    revision: 1,
    configure: |_| Arc::new(ZeroR),
};

struct ZeroR;

impl Learner for ZeroR {
    fn capabilities(&self) -> Capabilities {
        Capabilities::ANYTHING
    }

    fn fit(&self, data: &View, _: &Context) -> Result<Arc<dyn Model>> {
        Ok(Arc::new(Prior::of(data)))
    }

    fn ignores_attributes(&self, _: &Rows) -> bool {
        true
    }
}

/// ZeroR's model, which other schemes fall back on.
pub struct Prior {
    class: Arc<Column>,
    answer: Vec<f64>,
}

impl Prior {
    pub fn of(data: &View) -> Self {
        let data = data.labelled();
        let answer = if data.class().is_numeric() {
            let sum = data.targets().zip(data.weights()).fold(0.0, |sum, (target, weight)| sum + weight * target);
            let weight = data.total_weight();
            vec![if tolerant::gt(weight, 0.0) { sum / weight } else { sum }]
        } else {
            let mut counts = vec![1.0; data.class_count()];
            keyed::add(&mut counts, data.classes().zip(data.weights().iter().copied()));
            let total = sum_onto(data.class_count() as f64, data.weights());
            counts.iter().map(|count| count / total).collect()
        };
        Self { class: data.class().clone(), answer }
    }

    /// Gives all probability to the most frequent class.
    pub fn certain(mut self) -> Self {
        let class = first_max(&self.answer);
        self.answer.fill(0.0);
        self.answer[class] = 1.0;
        self
    }

    /// The class probabilities with Laplace's correction, or the mean.
    pub fn answer(&self) -> &[f64] {
        &self.answer
    }
}

impl Model for Prior {
    fn predict(&self, rows: &Rows, _: &Context) -> Result<Predictions> {
        Ok(Predictions::repeated(&self.answer, rows.len()))
    }

    fn describe(&self) -> Option<String> {
        let label = self.class.labels().get(first_max(&self.answer)).cloned();
        Some(format!("Always {}\n", label.unwrap_or_else(|| self.answer[0].to_string())))
    }
}
