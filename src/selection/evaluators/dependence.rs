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

    fn merit(&self, column: &Column, data: &View, counts: Option<&[u32]>) -> f64 {
        let binary: Vec<u32> =
            column.numbers().iter().map(|&x| if x.is_nan() { 2 } else { u32::from(x != 0.0) }).collect();
        let (levels, codes) =
            if column.is_numeric() { (2, &binary) } else { (column.codes().levels, &column.codes().of_row) };
        let (classes, width) = (&data.class().codes().of_row, data.class_count() + 1);
        let mut table = if let Some(counts) = counts {
            let mut cells = vec![0; (levels as usize + 1) * width];
            for ((&code, &class), count) in codes.iter().zip(classes).zip(counts) {
                cells[code as usize * width + class as usize] += count;
            }
            Contingency::of_counts(&cells, width)
        } else {
            let mut table = Contingency::new(levels, data.class_count() as u32);
            for (&row, weight) in data.ids().iter().zip(data.weights()) {
                *table.cell(codes[row as usize], classes[row as usize]) += weight;
            }
            table
        };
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
        let data = if self.uses_weights { data } else { data.with_weights(vec![1.0; data.len()]) };
        let counts = data.rows().are_many().then(|| data.counts_by_row()).flatten();
        let merit = |attribute: usize| Ok(self.merit(&data.columns()[attribute], &data, counts.as_deref()));
        Ok((context.map(data.columns().len(), merit)?, None))
    }
}
