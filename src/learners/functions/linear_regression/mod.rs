//! LinearRegression: ridge least squares, with attributes dropped by Akaike's criterion.
//!
//! Akaike, "A new look at the statistical model identification", 1974.

mod least_squares;

use super::linear::{Linear, attribute_names};
use crate::data::{Column, Rows, View};
use crate::filters::{Filtered, nominal_to_binary, replace_missing};
use crate::learner::{Capabilities, Context, Learner, Model, Predictions, Result};
use crate::numeric::first_max;
use crate::options::Entry;
use least_squares::{Fit, LeastSquares};
use std::sync::Arc;

pub static ENTRY: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.functions.LinearRegression",
    summary: "Least squares, with attributes chosen by Akaike's criterion.",
    revision: 1,
    configure: |options| {
        let selections = [("0", Selection::Smallest), ("1", Selection::None), ("2", Selection::Greedy)];
        options.inert_switch("-minimal", "saves memory in Weka");
        options.inert_switch("-additional-stats", "Weka's further statistics");
        Arc::new(LinearRegression {
            selection: options.choice("-S", &selections, "drops attributes: 0 smallest first, 1 never, 2 greedily"),
            keeps_collinear: options.switch("-C", "keeps collinear attributes"),
            ridge: options.number("-R", LinearRegression::DEFAULT.ridge, 0.0.., "ridge"),
        })
    },
};

/// A standardised coefficient above this is taken for a sign of collinearity.
const COLLINEAR: f64 = 1.5;

pub struct LinearRegression {
    selection: Selection,
    keeps_collinear: bool,
    ridge: f64,
}

#[derive(Clone, Copy)]
enum Selection {
    Smallest,
    None,
    Greedy,
}

impl Learner for LinearRegression {
    fn capabilities(&self) -> Capabilities {
        Capabilities::REGRESSOR
    }

    fn fit(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>> {
        nominal_to_binary::check_size(data)?;
        let Filtered { data, transform } =
            Filtered::through(&data.labelled(), &[nominal_to_binary::supervised, replace_missing::fit]);
        let attributes: Vec<usize> = (0..data.columns().len()).collect();
        let linear = self.regress(&data, &attributes, context)?;
        Ok(transform.before(Arc::new(Equation {
            linear,
            names: attribute_names(data.columns()),
            class: data.class().clone(),
        })))
    }
}

impl LinearRegression {
    pub const DEFAULT: Self = Self { selection: Selection::Smallest, keeps_collinear: false, ridge: 1e-8 };

    /// Fits the class to some numeric attributes, none of which has a missing value.
    pub fn regress(&self, data: &View, attributes: &[usize], context: &Context) -> Result<Linear> {
        if data.len() == 1 {
            return Ok(Linear::constant(data.class().value(data.ids()[0])));
        }
        let problem = LeastSquares::new(data, attributes, self.ridge, context)?;
        let mut fit = problem.solve(problem.varying())?;
        while !self.keeps_collinear && fit.sizes.iter().any(|&size| size > COLLINEAR) {
            context.check()?;
            fit = problem.solve(fit.without(first_max(&fit.sizes)))?;
        }
        Ok(problem.function(&self.select(&problem, fit, data.len(), context)?))
    }

    fn select(&self, problem: &LeastSquares, mut fit: Fit, rows: usize, context: &Context) -> Result<Fit> {
        let (full_error, freedom) = (problem.squared_error(&fit), rows as f64 - (fit.sizes.len() + 1) as f64);
        let penalty = |fit: &Fit| 2.0 * (fit.sizes.len() + 1) as f64;
        let mut least_score = freedom + penalty(&fit);
        while !fit.sizes.is_empty() {
            let candidates = match self.selection {
                Selection::None => break,
                Selection::Smallest => vec![first_max(&fit.sizes.iter().map(|size| -size).collect::<Vec<_>>())],
                Selection::Greedy => (0..fit.sizes.len()).collect(),
            };
            let trials = context.map(candidates.len(), |at| {
                let smaller = problem.solve(fit.without(candidates[at]))?;
                Ok((problem.squared_error(&smaller) / full_error * freedom + penalty(&smaller), smaller))
            })?;
            let size = fit.sizes.len();
            for (score, smaller) in trials {
                if score < least_score {
                    (least_score, fit) = (score, smaller);
                }
            }
            if fit.sizes.len() == size {
                break;
            }
        }
        Ok(fit)
    }
}

struct Equation {
    linear: Linear,
    names: Vec<String>,
    class: Arc<Column>,
}

impl Model for Equation {
    fn predict(&self, rows: &Rows, _: &Context) -> Result<Predictions> {
        Ok(Predictions::new(1, self.linear.values(rows)))
    }

    fn describe(&self) -> Option<String> {
        Some(self.linear.equation(self.class.name(), &self.names))
    }
}
