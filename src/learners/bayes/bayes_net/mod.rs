//! BayesNet: a Bayesian network over discretized attributes. With the default of one parent it is naive Bayes.

mod counts;
mod k2;

pub use k2::ENTRY as SEARCH;

use crate::data::{Column, Rows, View};
use crate::filters::{Filtered, discretize, replace_missing};
use crate::learner::{Capabilities, Context, Learner, Model, Predictions, Result};
use crate::numeric::{ln, softmax};
use crate::options::{Component, Configured, Entry};
use counts::Training;
use k2::K2;
use std::sync::Arc;

pub static ENTRY: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.bayes.BayesNet",
    summary: "A Bayesian network over discretized attributes.",
    revision: 2,
    configure: |options| {
        options.inert_switch("-D", "makes Weka count without its index");
        Arc::new(BayesNet {
            search: options.base("-Q", "K2 -P 1 -S BAYES", "the search for parents"),
            estimator: options.base("-E", "SimpleEstimator", "the estimator of probabilities"),
        })
    },
};

pub static ESTIMATOR: Entry<Estimator> = Entry {
    class: "weka.classifiers.bayes.net.estimate.SimpleEstimator",
    summary: "Relative frequencies, with an initial count.",
    revision: 1,
    // Weka reads this in single precision.
    configure: |options| {
        Arc::new(Estimator { initial_count: options.number("-A", 0.5f32, 0.0.., "initial count").into() })
    },
};

pub struct Estimator {
    initial_count: f64,
}

impl Component for Estimator {
    const NOUN: &'static str = "estimator";
}

struct BayesNet {
    search: Configured<K2>,
    estimator: Configured<Estimator>,
}

impl Learner for BayesNet {
    fn capabilities(&self) -> Capabilities {
        Capabilities { date_attributes: false, fewest_rows: 0, ..Capabilities::CLASSIFIER }
    }

    fn fit(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>> {
        let discrete = discretize::supervised(&data.labelled(), context)?;
        let complete = Filtered::through(&discrete.data, &[replace_missing::fit]);
        let Filtered { data, transform } = discrete.followed_by(complete);

        let variables: Vec<Arc<Column>> = [data.class()].into_iter().chain(data.columns()).cloned().collect();
        let training = Training::new(&variables, data.ids());
        let mut nodes = context.map(variables.len(), |variable| {
            let family = self.search.family(variable, &training, context)?;
            Ok(Node {
                variable,
                log_probabilities: self.estimator.log_probabilities(&family, &variables[variable], &data),
                parents: family.parents,
            })
        })?;
        // Logarithms are added in the order of the file's columns.
        nodes[..=data.rows().table().class_position()].rotate_left(1);
        Ok(transform.before(Arc::new(Network { nodes, variables })))
    }
}

/// An attribute that has no labels is always missing, which then counts as its one value.
fn levels(variable: &Column) -> usize {
    variable.labels().len().max(1)
}

/// A variable's parents. Variable 0 is the class, and the attributes follow.
struct Family {
    parents: Vec<usize>,
    /// How many combinations of values the parents have, and which each position has. The last parent varies fastest.
    combinations: usize,
    of_position: Vec<u32>,
}

impl Estimator {
    fn log_probabilities(&self, family: &Family, variable: &Column, data: &View) -> Vec<f64> {
        let (width, codes) = (levels(variable), &variable.codes().of_row);
        let mut table = vec![self.initial_count; family.combinations * width];
        let mut totals = vec![self.initial_count * width as f64; family.combinations];
        for ((&combination, &row), weight) in family.of_position.iter().zip(data.ids()).zip(data.weights()) {
            table[combination as usize * width + codes[row as usize] as usize] += weight;
            totals[combination as usize] += weight;
        }
        for (counts, total) in table.chunks_mut(width).zip(totals) {
            counts.iter_mut().for_each(|count| *count = ln(if total == 0.0 { 0.0 } else { *count / total }));
        }
        table
    }
}

struct Node {
    variable: usize,
    parents: Vec<usize>,
    log_probabilities: Vec<f64>,
}

struct Network {
    nodes: Vec<Node>,
    variables: Vec<Arc<Column>>,
}

impl Model for Network {
    fn predict(&self, rows: &Rows, context: &Context) -> Result<Predictions> {
        let mut predictions = Predictions::zeros(rows.len(), levels(&self.variables[0]));
        for node in &self.nodes {
            context.check()?;
            // Each row's place in the node's table for the first class, and how far on each further class lies.
            let (mut places, mut stride, mut class_stride) = (vec![0; rows.len()], 1, 0);
            for &variable in [node.variable].iter().chain(node.parents.iter().rev()) {
                if variable == 0 {
                    class_stride = stride;
                } else {
                    let codes = &rows.columns()[variable - 1].codes().of_row;
                    places
                        .iter_mut()
                        .zip(rows.ids())
                        .for_each(|(place, &row)| *place += stride * codes[row as usize] as usize);
                }
                stride *= levels(&self.variables[variable]);
            }
            for (sums, place) in predictions.rows_mut().zip(places) {
                sums.iter_mut()
                    .enumerate()
                    .for_each(|(class, sum)| *sum += node.log_probabilities[place + class * class_stride]);
            }
        }
        for sums in predictions.rows_mut() {
            if !softmax(sums) {
                sums.fill(0.0);
            }
        }
        Ok(predictions)
    }

    fn describe(&self) -> Option<String> {
        let line = |node: &Node| {
            let parents: Vec<&str> = node.parents.iter().map(|&parent| self.variables[parent].name()).collect();
            let (own, parents) = (
                &self.variables[node.variable],
                if parents.is_empty() { "nothing".to_owned() } else { parents.join(", ") },
            );
            format!("{} ({} values) depends on {parents}\n", own.name(), levels(own))
        };
        Some(self.nodes.iter().map(line).collect())
    }
}
