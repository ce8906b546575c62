//! Evaluators that score an attribute by its table of counts against the class. Numbers are discretized first.

use super::contingency::Contingency;
use crate::data::{Column, View};
use crate::filters::{Filtered, discretize};
use crate::learner::{Capabilities, Context, Result};
use crate::options::{Entry, Options};
use crate::selection::{AttributeEvaluator, Evaluator};
use std::sync::Arc;

pub static INFO_GAIN: Entry<Evaluator> = Entry {
    class: "weka.attributeSelection.InfoGainAttributeEval",
    summary: "The information that an attribute gives about the class.",
    revision: 1,
    configure: |options| Dependence::new(options, Contingency::information_gain).may_binarize(options).into(),
};

pub static GAIN_RATIO: Entry<Evaluator> = Entry {
    class: "weka.attributeSelection.GainRatioAttributeEval",
    summary: "The information gain over the attribute's own entropy.",
    revision: 1,
    configure: |options| Dependence::new(options, Contingency::gain_ratio).into(),
};

pub static SYMMETRICAL_UNCERTAINTY: Entry<Evaluator> = Entry {
    class: "weka.attributeSelection.SymmetricalUncertAttributeEval",
    summary: "The information gain over the mean entropy of attribute and class.",
    revision: 1,
    configure: |options| {
        Dependence { uses_weights: false, ..Dependence::new(options, Contingency::symmetrical_uncertainty) }.into()
    },
};

pub static CHI_SQUARED: Entry<Evaluator> = Entry {
    class: "weka.attributeSelection.ChiSquaredAttributeEval",
    summary: "The chi-squared statistic of an attribute and the class.",
    revision: 1,
    configure: |options| Dependence::new(options, Contingency::chi_squared).may_binarize(options).into(),
};

struct Dependence {
    statistic: fn(&Contingency) -> f64,
    keeps_missing: bool,
    binarizes: bool,
    uses_weights: bool,
}

impl Dependence {
    fn new(options: &mut Options, statistic: fn(&Contingency) -> f64) -> Self {
        let keeps_missing = options.switch("-M", "treats missing as a value of its own");
        Self { statistic, keeps_missing, binarizes: false, uses_weights: true }
    }

    fn may_binarize(self, options: &mut Options) -> Self {
        Self { binarizes: options.switch("-B", "tells only zero from other numbers, and does not discretize"), ..self }
    }

    fn merit(&self, column: &Column, data: &View, classes: &[u32]) -> f64 {
        let binary: Vec<u32> =
            column.numbers().iter().map(|&x| if x.is_nan() { 2 } else { u32::from(x != 0.0) }).collect();
        let (levels, codes) =
            if column.is_numeric() { (2, &binary) } else { (column.codes().levels, &column.codes().of_row) };
        let (mut table, uses_weights) = (Contingency::new(levels, data.class_count() as u32), self.uses_weights);
        for ((&row, &class), &weight) in data.ids().iter().zip(classes).zip(data.weights()) {
            *table.cell(codes[row as usize], class) += if uses_weights { weight } else { 1.0 };
        }
        if !self.keeps_missing {
            table.spread_missing();
        }
        (self.statistic)(&table)
    }
}

impl From<Dependence> for Arc<Evaluator> {
    fn from(evaluator: Dependence) -> Self {
        Self::new(Evaluator::Attributes(Box::new(evaluator)))
    }
}

impl AttributeEvaluator for Dependence {
    fn capabilities(&self) -> Capabilities {
        Capabilities::CLASSIFIER
    }

    fn merits(&self, data: &View, context: &Context) -> Result<(Vec<f64>, Option<Filtered>)> {
        let data = if self.binarizes { data.clone() } else { discretize::for_selection(data, context)?.data };
        let classes: Vec<u32> = data.classes().map(|class| class as u32).collect();
        Ok((
            context
                .map(data.columns().len(), |attribute| Ok(self.merit(&data.columns()[attribute], &data, &classes)))?,
            None,
        ))
    }
}
