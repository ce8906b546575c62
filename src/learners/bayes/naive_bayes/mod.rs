//! Naive Bayes with normal or kernel densities (John and Langley 1995, *Estimating continuous distributions in
//! Bayesian classifiers*).

mod band;
mod density;
mod frequencies;
mod kernels;
mod masses;

use crate::data::{Column, Rows, View};
use crate::filters::{Filtered, discretize};
use crate::learner::{BySubset, Capabilities, Context, LearnError, Learner, Model, Predictions, Result};
use crate::learners::rules::zero_r::Prior;
use crate::numeric::{self, lanes, text};
use crate::options::{Entry, Options};
use density::{Densities, Estimator};
use std::fmt::Write;
use std::sync::Arc;

pub static ENTRY: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.bayes.NaiveBayes",
    summary: "Bayes' rule, with the attributes taken as independent within each class.",
    revision: 2,
    configure: |options| Arc::new(NaiveBayes::new(options)),
};

/// No attribute's factor is below this, and products are rescaled when they all are.
const TINY: f64 = 1e-75;
/// Stands for the factors of a missing value.
const MISSING: f64 = f64::NEG_INFINITY;

struct NaiveBayes {
    kernels: bool,
    discretize: bool,
}

impl NaiveBayes {
    fn new(options: &mut Options) -> Self {
        let kernels = options.switch("-K", "kernel densities for numeric attributes");
        let discretize = options.switch("-D", "discretise numeric attributes");
        options.inert_switch("-O", "Weka's old format for printing the model");
        if kernels && discretize {
            options.refuse("-D", "`-D` leaves no numeric attribute for `-K`");
        }
        Self { kernels, discretize }
    }
}

impl Learner for NaiveBayes {
    fn capabilities(&self) -> Capabilities {
        Capabilities { date_attributes: false, fewest_rows: 0, ..Capabilities::CLASSIFIER }
    }

    fn fit(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>> {
        let data = data.labelled();
        if self.discretize {
            let filtered = discretize::supervised(&data, context)?;
            return Ok(filtered.transform.before(Arc::new(self.estimate(filtered.data, context)?)));
        }
        Ok(Arc::new(self.estimate(data, context)?))
    }

    fn fit_all_subsets(&self, data: &View, test: &Rows, context: &Context) -> Result<Option<BySubset>> {
        let mut filtered = Filtered::rows(data.labelled());
        if self.discretize {
            filtered = discretize::supervised(&filtered.data, context)?;
        }
        let (model, test) = (self.estimate(filtered.data, context)?, filtered.transform.apply(test));
        let evidence = context.map(model.factors.len(), |attribute| {
            let mut evidence = Predictions::repeated(&vec![MISSING; model.prior.len()], test.len());
            model.weigh(attribute, &test, &mut evidence, <[f64]>::copy_from_slice);
            Ok(evidence)
        })?;
        let priors = Predictions::repeated(&model.prior, test.len());
        Ok(Some(Box::new(move |subset| {
            let mut products = priors.clone();
            for attribute in subset.iter() {
                let known =
                    products.rows_mut().zip(evidence[attribute].rows()).filter(|(_, factors)| factors[0] != MISSING);
                known.for_each(|(products, factors)| multiply(products, factors));
            }
            normalized(products)
        })))
    }
}

impl NaiveBayes {
    fn estimate(&self, data: View, context: &Context) -> Result<Bayes> {
        let mut estimator = None;
        let mut tables = frequencies::of_each(&data).into_iter();
        let mut factors = Vec::with_capacity(data.columns().len());
        for column in data.columns() {
            context.check()?;
            factors.push(match column.is_nominal() {
                true => Factor::Frequencies(tables.next().unwrap_or_default()),
                false => {
                    Factor::Densities(estimator.get_or_insert_with(|| Estimator::new(&data, self.kernels)).fit(column))
                }
            });
        }
        let prior = Prior::of(&data).answer().to_vec();
        Ok(Bayes { prior, factors, columns: data.columns().to_vec(), class: data.class().clone() })
    }
}

enum Factor {
    Frequencies(Vec<f64>),
    Densities(Densities),
}

struct Bayes {
    prior: Vec<f64>,
    factors: Vec<Factor>,
    columns: Vec<Arc<Column>>,
    class: Arc<Column>,
}

#[inline(always)]
fn multiply(products: &mut [f64], factors: &[f64]) {
    let mut any_is_large = false;
    for (product, &factor) in products.iter_mut().zip(factors) {
        *product *= if factor < TINY { TINY } else { factor };
        any_is_large |= *product >= TINY;
    }
    if !any_is_large {
        products.iter_mut().for_each(|product| *product *= 1e75);
    }
}

fn normalized(mut products: Predictions) -> Result<Predictions> {
    for row in products.rows_mut() {
        // Very narrow densities can overflow a product. Weka then leaves the row unclassified.
        if numeric::sum(row) == f64::INFINITY {
            row.fill(0.0);
        } else if !numeric::normalize(row) {
            return Err(LearnError::failed("NaiveBayes met numbers too large for its densities"));
        }
    }
    Ok(products)
}

impl Bayes {
    /// Calls `apply` with the answer and one attribute's factors, for each row that has a value.
    #[inline(always)]
    fn weigh(&self, attribute: usize, rows: &Rows, answers: &mut Predictions, apply: impl Fn(&mut [f64], &[f64])) {
        let column = &rows.columns()[attribute];
        let densities;
        let (table, places): (&[f64], Vec<u32>) = match &self.factors[attribute] {
            Factor::Frequencies(table) => (table, rows.read(&column.codes().of_row).collect()),
            Factor::Densities(own) => {
                densities = own.at_each(&column.values(rows.ids()));
                (&densities.0, densities.1)
            }
        };
        // A width that is known when compiling unrolls the loops over the classes.
        match self.prior.len() {
            2 => look_up(table, &places, answers.values_mut().chunks_exact_mut(2), apply),
            _ => look_up(table, &places, answers.rows_mut(), apply),
        }
    }
}

/// Gives each answer its row of the table, unless that lies past the end.
#[inline(always)]
fn look_up<'a>(
    table: &[f64],
    places: &[u32],
    answers: impl Iterator<Item = &'a mut [f64]>,
    apply: impl Fn(&mut [f64], &[f64]),
) {
    for (&place, answer) in places.iter().zip(answers) {
        let start = (place as usize).saturating_mul(answer.len());
        if let Some(factors) = table.get(start..).and_then(|rest| rest.get(..answer.len())) {
            apply(answer, factors);
        }
    }
}

impl Model for Bayes {
    fn predict(&self, rows: &Rows, context: &Context) -> Result<Predictions> {
        let mut products = Predictions::repeated(&self.prior, rows.len());
        for attribute in 0..self.factors.len() {
            context.check()?;
            lanes::vectorized(
                #[inline(always)]
                || self.weigh(attribute, rows, &mut products, multiply),
            );
        }
        normalized(products)
    }

    fn describe(&self) -> Option<String> {
        let mut out = String::new();
        for (class, label) in self.class.labels().iter().enumerate() {
            _ = writeln!(out, "Class {label}: prior {}", text::number(self.prior[class]));
            for (factor, column) in self.factors.iter().zip(&self.columns) {
                let detail = match factor {
                    Factor::Densities(densities) => densities.describe(class),
                    Factor::Frequencies(table) => {
                        let shares = column.labels().iter().zip(table.chunks_exact(self.prior.len()));
                        shares
                            .map(|(label, p)| format!("{label} {}", text::number(p[class])))
                            .collect::<Vec<_>>()
                            .join(", ")
                    }
                };
                _ = writeln!(out, "  {}: {detail}", column.name());
            }
        }
        Some(out)
    }
}
