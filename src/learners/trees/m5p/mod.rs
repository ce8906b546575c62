//! M5P: a regression tree with a linear model in each leaf.
//!
//! Quinlan, "Learning with continuous classes", 1992; Wang and Witten, "Induction of model trees for predicting
//! continuous classes", 1997.

mod corridor;
mod grow;
mod loss;
mod orders;
mod split;
mod values;

use crate::data::{Column, Rows, View};
use crate::filters::{Filtered, nominal_to_binary, remove, replace_missing};
use crate::learner::{Capabilities, Context, Learner, Model, Predictions, Result};
use crate::learners::functions::linear::{Linear, attribute_names, rounded};
use crate::learners::functions::linear_regression::LinearRegression;
use crate::numeric::Random;
use crate::numeric::bits::Bits;
use crate::options::{Entry, Registry};
use grow::Sample;
use split::Split;
use std::sync::Arc;

pub fn register(registry: Registry) -> Registry {
    registry.with(&[&ENTRY])
}

static ENTRY: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.trees.M5P",
    summary: "A regression tree with linear models in its leaves.",
    revision: 2,
    configure: |options| {
        options.inert_switch("-L", "keeps the rows for Weka's viewer");
        Arc::new(M5P {
            prunes: !options.switch("-N", "does not prune"),
            smooths: !options.switch("-U", "does not blend a leaf's model with those above it"),
            has_constant_models: options.switch("-R", "predicts means, not linear functions"),
            fewest_rows: options.number("-M", 4.0, 0.0.., "fewest rows of a node that is split"),
        })
    },
};

/// A node is not split once its standard deviation is below this share of the root's.
const SMALL_DEVIATION: f64 = 0.05;
/// A node is pruned at once if its error is below this share of the root's standard deviation.
const NEGLIGIBLE_ERROR: f64 = 0.00001;
/// In smoothing, a parent's model counts as this many rows.
const SMOOTHING_ROWS: f64 = 15.0;

struct M5P {
    prunes: bool,
    smooths: bool,
    has_constant_models: bool,
    fewest_rows: f64,
}

impl Learner for M5P {
    fn capabilities(&self) -> Capabilities {
        Capabilities { weights: false, ..Capabilities::REGRESSOR }
    }

    fn fit(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>> {
        nominal_to_binary::check_size(data)?;
        let filters = [replace_missing::fit, nominal_to_binary::supervised, remove::useless];
        let Filtered { data, transform } = Filtered::through(&data.labelled(), &filters);
        let data = data.shuffled(&mut Random::new(1));

        let deviation = split::deviation(data.ids(), data.class().numbers());
        let may_split = |rows: &[u32]| {
            // Weka grows a full tree on a constant class, and prunes it all away.
            rows.len() as f64 >= self.fewest_rows
                && deviation > 0.0
                && split::deviation(rows, data.class().numbers()) >= deviation * SMALL_DEVIATION
        };
        let samples = grow::grow(&data, may_split, context)?;
        let fitted = vec![0.0; data.class().row_count()];
        let mut builder = Builder { scheme: self, data: &data, samples, deviation, fitted, context };
        let (mut root, _) = builder.build(0)?;
        if self.smooths {
            root.smooth(&[], data.columns().len());
        }
        Ok(transform.before(Arc::new(Tree {
            root,
            names: attribute_names(data.columns()),
            class: data.class().clone(),
        })))
    }
}

struct Builder<'a> {
    scheme: &'a M5P,
    data: &'a View,
    samples: Vec<Sample>,
    deviation: f64,
    /// By row: the prediction of the subtree built so far.
    fitted: Vec<f64>,
    context: &'a Context,
}

impl Builder<'_> {
    /// Fits and prunes a subtree, and returns it with the attributes that it tested before pruning. Each side of a
    /// split has a fifth of the rows or more, so the recursion is shallow.
    fn build(&mut self, sample: usize) -> Result<(Node, Bits)> {
        self.context.check()?;
        let rows = std::mem::take(&mut self.samples[sample].rows);
        let Some((split, first)) = self.samples[sample].split else {
            let node = Node { rows: rows.len(), model: self.mean(&rows), branches: None };
            rows.iter().for_each(|&row| self.fitted[row as usize] = node.model.intercept);
            return Ok((node, Bits::new(self.data.columns().len())));
        };
        let ((left, left_tests), (right, right_tests)) = (self.build(first)?, self.build(first + 1)?);
        let tested =
            Bits::of(self.data.columns().len(), left_tests.iter().chain(right_tests.iter()).chain([split.attribute]));

        let rows = Rows::new(self.data.rows().table().clone(), rows);
        let model = if self.scheme.has_constant_models {
            self.mean(rows.ids())
        } else {
            let own = View::new(rows.clone(), self.data.class().clone(), vec![1.0; rows.len()]);
            LinearRegression::DEFAULT.regress(&own, &tested.to_vec(), self.context)?
        };
        let mut node = Node { rows: rows.len(), model, branches: Some(Box::new((split, [left, right]))) };
        if self.scheme.prunes {
            self.prune(&mut node, &rows);
        }
        Ok((node, tested))
    }

    fn mean(&self, rows: &[u32]) -> Linear {
        Linear::constant(rows.iter().fold(0.0, |sum, &row| sum + self.data.class().value(row)) / rows.len() as f64)
    }

    /// Makes the node a leaf if its own model is expected to do as well as its subtree.
    fn prune(&mut self, node: &mut Node, rows: &Rows) {
        let (by_model, count, rows) = (node.model.values(rows), rows.len() as f64, rows.ids());
        let expected_error = |predictions: &[f64], parameters: usize| {
            let errors =
                predictions.iter().zip(rows).map(|(prediction, &row)| prediction - self.data.class().value(row));
            let error = (errors.fold(0.0, |sum, error| sum + error * error) / count).sqrt();
            let parameters = parameters as f64;
            error * if count <= parameters { 10.0 } else { (count + 2.0 * parameters) / (count - parameters) }
        };
        let by_subtree: Vec<f64> = rows.iter().map(|&row| self.fitted[row as usize]).collect();
        let as_leaf = expected_error(&by_model, node.model.terms.len() + 1);
        if as_leaf <= expected_error(&by_subtree, node.parameters()) || as_leaf < self.deviation * NEGLIGIBLE_ERROR {
            node.branches = None;
            rows.iter().zip(by_model).for_each(|(&row, prediction)| self.fitted[row as usize] = prediction);
        }
    }
}

struct Node {
    rows: usize,
    model: Linear,
    branches: Option<Box<(Split, [Node; 2])>>,
}

impl Node {
    fn parameters(&self) -> usize {
        self.branches.as_ref().map_or(self.model.terms.len(), |branches| branches.1.iter().map(Self::parameters).sum())
            + 1
    }

    /// Writes the numbers of the rows at some positions.
    fn predict(&self, rows: &Rows, positions: Vec<u32>, numbers: &mut [f64]) {
        match self.branches.as_deref() {
            _ if positions.is_empty() => {}
            Some((split, [left, right])) => {
                let values = rows.values(split.attribute);
                let (high, low) = positions.iter().partition(|&&at| values[at as usize] > split.threshold);
                left.predict(rows, low, numbers);
                right.predict(rows, high, numbers);
            }
            None => {
                let own = self.model.values(&rows.select(&positions));
                positions.iter().zip(own).for_each(|(&at, number)| numbers[at as usize] = number);
            }
        }
    }

    /// Blends each leaf's coefficients with those above it. `path` has, from the root down, each ancestor's model
    /// and the number of rows that it passes on.
    fn smooth(&mut self, path: &[(&Linear, usize)], width: usize) {
        if let Some(branches) = &mut self.branches {
            for child in &mut branches.1 {
                child.smooth(&[path, &[(&self.model, child.rows)]].concat(), width);
            }
            return;
        }
        let spread_out = |model: &Linear| {
            let mut all = vec![0.0; width + 1];
            model.terms.iter().copied().chain([(width, model.intercept)]).for_each(|(at, value)| all[at] = value);
            all
        };
        let mut blend = spread_out(&self.model);
        for &(ancestor, rows) in path.iter().rev() {
            let total = rows as f64 + SMOOTHING_ROWS;
            for (own, theirs) in blend.iter_mut().zip(spread_out(ancestor)) {
                *own = *own * rows as f64 / total + SMOOTHING_ROWS * theirs / total;
            }
        }
        self.model = Linear::dense(blend[..width].iter().copied(), blend[width]);
    }
}

struct Tree {
    root: Node,
    names: Vec<String>,
    class: Arc<Column>,
}

impl Tree {
    fn outline(&self, node: &Node, depth: usize, text: &mut String, equations: &mut Vec<String>) {
        let Some((split, children)) = node.branches.as_deref() else {
            let name = format!("model {}", equations.len() + 1);
            *text += &format!("{}{name} ({} rows)", if depth > 0 { ": " } else { "" }, node.rows);
            equations.push(node.model.equation(&format!("{name}: {}", self.class.name()), &self.names));
            return;
        };
        for (child, relation) in children.iter().zip(["<=", ">"]) {
            *text += &format!(
                "\n{}{} {relation} {}",
                "|   ".repeat(depth),
                self.names[split.attribute],
                rounded(split.threshold)
            );
            self.outline(child, depth + 1, text, equations);
        }
    }
}

impl Model for Tree {
    fn predict(&self, rows: &Rows, _: &Context) -> Result<Predictions> {
        let mut numbers = vec![0.0; rows.len()];
        self.root.predict(rows, (0..rows.len() as u32).collect(), &mut numbers);
        Ok(Predictions::new(1, numbers))
    }

    fn describe(&self) -> Option<String> {
        let (mut text, mut equations) = (String::new(), Vec::new());
        self.outline(&self.root, 0, &mut text, &mut equations);
        Some(format!("{}\n\n{}", text.trim_start(), equations.join("\n")))
    }
}
