//! ClassBalancer: reweights the rows so that every class weighs the same.

use super::discretize::{Binning, bin_of, equal_width_cuts};
use super::{Filter, Filtered};
use crate::data::View;
use crate::learner::{Context, Result};
use crate::numeric::sum;
use crate::options::Entry;
use std::sync::Arc;

pub static ENTRY: Entry<dyn Filter> = Entry {
    class: "weka.filters.supervised.instance.ClassBalancer",
    summary: "Reweights the rows so that every class weighs the same.",
    revision: 1,
    configure: |options| {
        let help = "equal-width bins that stand for the classes of a numeric class";
        Arc::new(ClassBalancer { bins: options.number("-num-intervals", 10, 1..=Binning::MAX_BINS, help) })
    },
};

struct ClassBalancer {
    bins: usize,
}

impl Filter for ClassBalancer {
    fn fit(&self, data: &View, _: &Context) -> Result<Filtered> {
        // As in Weka, a missing class counts as the first.
        let (classes, count): (Vec<usize>, usize) = if data.class().is_numeric() {
            let cuts = equal_width_cuts(data.class(), data.rows(), self.bins);
            (data.targets().map(|target| bin_of(target, &cuts)).collect(), cuts.len() + 1)
        } else {
            (data.targets().map(|class| class as usize).collect(), data.class_count())
        };
        let mut totals = vec![0.0; count];
        classes.iter().zip(data.weights()).for_each(|(&class, weight)| totals[class] += weight);
        let share = sum(&totals) / count as f64;
        let balanced =
            |(&class, &weight): (&usize, &f64)| if weight > 0.0 { share * weight / totals[class] } else { 0.0 };
        Ok(Filtered::rows(data.with_weights(classes.iter().zip(data.weights()).map(balanced).collect::<Vec<_>>())))
    }
}
