//! JRip: rules for each class in turn, from the rarest, grown, pruned and then revised.
//!
//! This is RIPPER: Cohen, "Fast effective rule induction", 1995.

mod best;
mod bounds;
mod counter;
mod covered;
mod description_length;
mod grow;
mod rule;
mod rule_list;
#[cfg(test)]
mod tests;
mod training;

use crate::data::{Column, Rows, View};
use crate::learner::{Capabilities, Context, Learner, Model, Predictions, Result};
use crate::learners::trees::outline::class_leaf;
use crate::numeric::bits::Bits;
use crate::numeric::{sum, tolerant};
use crate::options::Entry;
use rule::Condition;
use rule_list::ListLearner;
use std::sync::Arc;
use training::Training;

pub static ENTRY: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.rules.JRip",
    summary: "A rule list by repeated incremental pruning (RIPPER).",
    revision: 1,
    configure: |options| {
        options.inert_switch("-D", "Weka's debugging output");
        Arc::new(JRip {
            folds: options.number("-F", 3, 2.., "one part in this many prunes, and the others grow"),
            least_weight: options.number("-N", 2.0, 0.0.., "least positive weight that a new condition must keep"),
            passes: options.number("-O", 2, 0.., "optimisation passes"),
            seed: options.number("-S", 1, .., "seed of the random numbers"),
            checks_error_rate: !options.switch("-E", "keeps rules that are wrong half the time or more"),
            prunes: !options.switch("-P", "does not prune or optimise"),
        })
    },
};

struct JRip {
    folds: usize,
    least_weight: f64,
    passes: usize,
    seed: i64,
    checks_error_rate: bool,
    prunes: bool,
}

impl Learner for JRip {
    fn capabilities(&self) -> Capabilities {
        Capabilities { fewest_rows: self.folds, ..Capabilities::CLASSIFIER }
    }

    fn fit(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>> {
        let data = data.labelled();
        let mut random = data.data_seeded(self.seed);
        let training = Training::new(&data, &mut random);
        let class_weights = data.class_weights();
        let weights: Vec<f64> = training.class_order.iter().map(|&class| class_weights[class]).collect();

        let (mut pool, mut uncovered, mut rules) = (data.positions(), Bits::full(data.len()), Vec::new());
        for (rank, &class) in training.class_order.iter().enumerate() {
            if rank + 1 == weights.len() {
                rules.push(Consequence::new(Vec::new(), class, &uncovered, &training));
            } else if !tolerant::eq(weights[rank], 0.0) {
                let share = weights[rank] / sum(&weights[rank..]);
                let list;
                (list, pool) = ListLearner::new(self, &training, class, share, pool, &mut random, context).learn()?;
                for rule in list {
                    rules.push(Consequence::new(rule.conditions, class, &uncovered.and(&rule.covered), &training));
                    uncovered = uncovered.without(&rule.covered);
                }
            }
        }
        Ok(Arc::new(RuleList { rules, columns: data.columns().to_vec(), class: data.class().clone() }))
    }
}

/// A finished rule, with the weight of each class among the training rows that it is the first to match.
struct Consequence {
    conditions: Vec<Condition>,
    class: usize,
    weights: Vec<f64>,
    total: f64,
}

impl Consequence {
    fn new(conditions: Vec<Condition>, class: usize, matched: &Bits, training: &Training) -> Self {
        let mut weights = vec![0.0; training.class_order.len()];
        matched.iter().for_each(|position| weights[training.classes[position]] += training.data.weights()[position]);
        let total = training.class_order.iter().fold(0.0, |total, &class| total + weights[class]);
        Self { conditions, class, weights, total }
    }

    /// Weka fails on a rule that matched no weight. Here it predicts its own class.
    fn probability(&self, class: usize) -> f64 {
        if self.total > 0.0 { self.weights[class] / self.total } else { f64::from(class == self.class) }
    }
}

/// The last rule has no conditions.
struct RuleList {
    rules: Vec<Consequence>,
    columns: Vec<Arc<Column>>,
    class: Arc<Column>,
}

impl Model for RuleList {
    fn predict(&self, rows: &Rows, _: &Context) -> Result<Predictions> {
        let mut predictions = Predictions::zeros(rows.len(), self.class.labels().len());
        for (probabilities, &row) in predictions.rows_mut().zip(rows.ids()) {
            let matches = |rule: &&Consequence| {
                rule.conditions.iter().all(|condition| condition.holds(rows.columns(), row, &self.columns))
            };
            if let Some(rule) = self.rules.iter().find(matches) {
                probabilities
                    .iter_mut()
                    .enumerate()
                    .for_each(|(class, probability)| *probability = rule.probability(class));
            }
        }
        Ok(predictions)
    }

    fn describe(&self) -> Option<String> {
        let line = |rule: &Consequence| {
            let conditions: Vec<String> =
                rule.conditions.iter().map(|condition| condition.describe(&self.columns)).collect();
            let premise = if conditions.is_empty() { "otherwise".to_owned() } else { conditions.join(" and ") };
            format!("{premise}: {}\n", class_leaf(&self.class, rule.class, &rule.weights))
        };
        Some(format!("{}\nRules: {}\n", self.rules.iter().map(line).collect::<String>(), self.rules.len()))
    }
}
