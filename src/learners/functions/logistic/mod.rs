//! Logistic: multinomial logistic regression with a ridge penalty.
//!
//! Le Cessie and van Houwelingen, "Ridge estimators in logistic regression", 1992.

mod bfgs;
mod likelihood;
mod scaled;

use super::linear::{Linear, attribute_names};
use crate::data::{Column, Rows, View};
use crate::filters::{Filtered, nominal_to_binary, remove, replace_missing};
use crate::learner::{Capabilities, Context, LearnError, Learner, Model, Predictions, Result};
use crate::numeric::{exp, ln};
use crate::options::Entry;
use likelihood::Likelihood;
use scaled::{Scale, ScaledRows};
use std::sync::Arc;

pub static ENTRY: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.functions.Logistic",
    summary: "Multinomial logistic regression with a ridge penalty.",
    revision: 2,
    configure: |options| {
        Arc::new(Logistic {
            ridge: options.number("-R", 1e-8, 0.0.., "ridge"),
            most_iterations: options.number("-M", -1, -1.., "most iterations; -1 for no limit").try_into().ok(),
            standardizes: !options.switch("-S", "does not standardise the attributes"),
        })
    },
};

struct Logistic {
    ridge: f64,
    most_iterations: Option<usize>,
    standardizes: bool,
}

impl Learner for Logistic {
    fn capabilities(&self) -> Capabilities {
        Capabilities::CLASSIFIER
    }

    fn fit(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>> {
        let useful = Filtered::through(&data.labelled(), &[replace_missing::fit, remove::useless]);
        nominal_to_binary::check_size(&useful.data)?;
        let numeric = Filtered::through(&useful.data, &[nominal_to_binary::unsupervised]);
        let Filtered { data, transform } = useful.followed_by(numeric);
        if data.len() > 1 && data.total_weight() <= 1.0 {
            return Err(LearnError::failed("Logistic needs rows that weigh more than 1 together"));
        }

        let rows = ScaledRows::new(&data, self.standardizes);
        let (likelihood, scales) = (Likelihood::new(&rows, &data, self.ridge), &rows.scales);
        let start = prior_log_odds(&data).flat_map(|odds| std::iter::once(odds).chain(scales.iter().map(|_| 0.0)));
        let best = bfgs::minimize(start.collect(), self.most_iterations, &|point| likelihood.at(point, context))?;

        let log_odds = best.chunks(scales.len() + 1).map(|parameters| unscaled(parameters, scales)).collect();
        let model = LogOdds { log_odds, names: attribute_names(data.columns()), class: data.class().clone() };
        Ok(transform.before(Arc::new(model)))
    }
}

/// Of each class but the last, against the last.
fn prior_log_odds(data: &View) -> impl Iterator<Item = f64> + use<> {
    let mut counts = vec![1.0; data.class_count()];
    data.classes().for_each(|class| counts[class] += 1.0);
    let reference = counts.pop().unwrap_or(1.0);
    counts.into_iter().map(move |count| ln(count) - ln(reference))
}

/// The function of the raw attributes, from an intercept and coefficients of the scaled ones.
fn unscaled(parameters: &[f64], scales: &[Scale]) -> Linear {
    let coefficients = parameters[1..].iter().zip(scales).map(|(parameter, scale)| parameter / scale.deviation);
    let intercept =
        coefficients.clone().zip(scales).fold(parameters[0], |sum, (factor, scale)| sum - factor * scale.mean);
    Linear::dense(coefficients, intercept)
}

struct LogOdds {
    log_odds: Vec<Linear>,
    names: Vec<String>,
    class: Arc<Column>,
}

impl Model for LogOdds {
    fn predict(&self, rows: &Rows, _: &Context) -> Result<Predictions> {
        let mut predictions = Predictions::zeros(rows.len(), self.log_odds.len() + 1);
        let by_class: Vec<Vec<f64>> = self.log_odds.iter().map(|odds| odds.values(rows)).collect();
        let mut scores = vec![0.0; by_class.len() + 1];
        for (position, probabilities) in predictions.rows_mut().enumerate() {
            scores.iter_mut().zip(&by_class).for_each(|(score, all)| *score = all[position]);
            for (probability, own) in probabilities.iter_mut().zip(&scores) {
                *probability = 1.0 / scores.iter().fold(0.0, |sum, other| sum + exp(other - own));
            }
        }
        Ok(predictions)
    }

    fn describe(&self) -> Option<String> {
        let (reference, labels) = self.class.labels().split_last()?;
        let equation =
            |(odds, label): (&Linear, _)| odds.equation(&format!("ln(P({label}) / P({reference}))"), &self.names);
        Some(self.log_odds.iter().zip(labels).map(equation).collect::<Vec<_>>().join("\n"))
    }
}
