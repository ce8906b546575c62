//! ConsistencySubsetEval: rows that agree on a good subset agree on the class.
//!
//! Liu and Setiono, "A probabilistic approach to feature selection: a filter solution", 1996.

use crate::data::{Cells, View};
use crate::filters::discretize;
use crate::learner::{Capabilities, Context, Result};
use crate::numeric::bits::Bits;
use crate::numeric::sum;
use crate::options::Entry;
use crate::selection::{Evaluator, SubsetEvaluator, SubsetMerit, score_neighbouring_cells};
use std::sync::Arc;

pub static ENTRY: Entry<Evaluator> = Entry {
    class: "weka.attributeSelection.ConsistencySubsetEval",
    summary: "The share of rows whose class is the commonest among rows with the same values.",
    revision: 1,
    configure: |_| Arc::new(Evaluator::Subsets(Box::new(Consistency))),
};

struct Consistency;

impl SubsetEvaluator for Consistency {
    fn capabilities(&self) -> Capabilities {
        Capabilities::CLASSIFIER
    }

    fn prepare(&self, data: &View, context: &Context) -> Result<Box<dyn SubsetMerit>> {
        let data = discretize::for_selection(&data.labelled(), context)?.data;
        Ok(Box::new(Merit { classes: data.classes().collect(), data }))
    }
}

struct Merit {
    data: View,
    classes: Vec<usize>,
}

impl Merit {
    fn of(&self, cells: &Cells) -> f64 {
        let width = self.data.class_count();
        let mut weights = vec![0.0; cells.count() * width];
        for ((&cell, class), weight) in cells.of_position.iter().zip(&self.classes).zip(self.data.weights()) {
            weights[cell as usize * width + class] += weight;
        }
        let inconsistent: f64 =
            weights.chunks(width).map(|cell| sum(cell) - cell.iter().copied().fold(0.0, f64::max)).sum();
        1.0 - inconsistent / self.data.len() as f64
    }
}

impl SubsetMerit for Merit {
    fn merit(&self, subset: &Bits, _: &Context) -> Result<f64> {
        Ok(self.of(&Cells::of(self.data.rows(), subset)))
    }

    fn neighbours(&self, base: &Bits, flips: &[usize], context: &Context) -> Result<Vec<f64>> {
        score_neighbouring_cells(self.data.rows(), base, flips, context, |cells| self.of(cells))
    }
}
