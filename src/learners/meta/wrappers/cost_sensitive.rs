//! CostSensitiveClassifier: rows reweighted by what mistakes on them cost, or predictions of least expected cost.
//!
//! Elkan, "The foundations of cost-sensitive learning", 2001.

use super::cost_matrix::CostMatrix;
use super::{suited, with_any_weights};
use crate::data::{Rows, View};
use crate::learner::{Capabilities, Context, LearnError, Learner, Model, Predictions, Result, Scheme};
use crate::numeric::{Random, sum};
use crate::options::{Entry, Options};
use std::sync::Arc;

pub static ENTRY: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.meta.CostSensitiveClassifier",
    summary: "Reweights the rows by the cost of mistakes, or predicts the class of least expected cost.",
    revision: 1,
    configure: |options| {
        let costs = costs_from(options);
        let minimizes = options.switch("-M", "predicts the class of least expected cost, and does not reweight");
        if !minimizes && costs.class_costs().is_none() {
            options.refuse("-cost-matrix", "no mistake may cost less than the right answer in its column");
        }
        Arc::new(CostSensitive {
            costs,
            minimizes,
            seed: options.seed("-S", 1),
            base: options.base("-W", "ZeroR", "the classifier"),
        })
    },
};

/// A file's numbers enter the canonical string in place of its name, so that the cache notices when they change.
fn costs_from(options: &mut Options) -> CostMatrix {
    let file = options.optional::<String>("-C", "a file of costs, relative to the working directory");
    options.optional::<String>("-N", "Weka's folder of cost files; unused, since a matrix must be given");
    options.omit("-C");
    options.omit("-N");
    let from_file = match file {
        Some(path) if !options.is_given("-cost-matrix") => CostMatrix::from_file(path.as_ref()),
        None if options.is_given("-cost-matrix") => Ok(CostMatrix::default()),
        _ => Err("give the costs once, as in `-cost-matrix \"[0 1; 5 0]\"` or with `-C FILE`".to_owned()),
    };
    let from_file = from_file.map_err(|problem| options.refuse("-C", problem)).unwrap_or_default();
    options.parsed("-cost-matrix", from_file, "costs: a row for each true class, a column for each prediction")
}

#[derive(Clone)]
struct CostSensitive {
    costs: CostMatrix,
    minimizes: bool,
    seed: i64,
    base: Scheme,
}

impl Learner for CostSensitive {
    fn capabilities(&self) -> Capabilities {
        let base = with_any_weights(&*self.base);
        Capabilities {
            numeric_class: false,
            two_classes_only: base.two_classes_only || self.costs.rows.len() == 2,
            ..base
        }
    }

    fn fit(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>> {
        let (data, takes_weights) = (data.labelled(), self.base.capabilities().weights);
        if self.costs.rows.len() != data.class_count() {
            let (size, classes) = (self.costs.rows.len(), data.class_count());
            return Err(LearnError::Failed(format!("the cost matrix is for {size} classes, and there are {classes}")));
        }
        if self.minimizes {
            let model = self.base.train(&suited(&data, takes_weights, &mut data.data_seeded(self.seed)), context)?;
            return Ok(Arc::new(LeastCost { model, costs: self.costs.clone() }));
        }
        let data = self.reweighted(&data)?;
        self.base.train(&if takes_weights { data } else { data.resampled(&mut Random::new(self.seed)) }, context)
    }

    fn with_seed(&self, seed: i64) -> Option<Arc<dyn Learner>> {
        Some(Arc::new(Self { seed, ..self.clone() }))
    }

    fn ignores_attributes(&self, data: &Rows) -> bool {
        self.base.ignores_attributes(data)
    }
}

impl CostSensitive {
    /// The total weight stays as it was.
    fn reweighted(&self, data: &View) -> Result<View> {
        let (costs, weights) = (self.costs.class_costs().unwrap_or_default(), data.class_weights());
        let at_stake = costs.iter().zip(&weights).fold(0.0, |sum, (cost, weight)| sum + cost * weight);
        if !(at_stake > 0.0 && at_stake.is_finite()) {
            return Err(LearnError::failed("no mistake on the training rows has a cost"));
        }
        let factors: Vec<f64> = costs.iter().map(|cost| cost.max(0.0) * sum(&weights) / at_stake).collect();
        Ok(data.with_weights(
            data.classes().zip(data.weights()).map(|(class, weight)| weight * factors[class]).collect::<Vec<_>>(),
        ))
    }
}

struct LeastCost {
    model: Arc<dyn Model>,
    costs: CostMatrix,
}

impl Model for LeastCost {
    fn predict(&self, rows: &Rows, context: &Context) -> Result<Predictions> {
        let mut predictions = self.model.predict(rows, context)?;
        for probabilities in predictions.rows_mut() {
            let cheapest = self.costs.cheapest(probabilities);
            probabilities.fill(0.0);
            probabilities[cheapest] = 1.0;
        }
        Ok(predictions)
    }

    fn describe(&self) -> Option<String> {
        self.model.describe()
    }
}
