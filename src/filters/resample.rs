//! Resample: a random sample of the rows, with or without replacement.

use super::{Filter, Filtered, MAX_PERCENT, NOMINAL_CLASS, check_size, positions_by_class};
use crate::data::View;
use crate::learner::{Capabilities, Context, Result};
use crate::numeric::Random;
use crate::options::{Entry, Options};
use std::sync::Arc;

pub static SUPERVISED: Entry<dyn Filter> = Entry {
    class: "weka.filters.supervised.instance.Resample",
    summary: "Samples the rows class by class, optionally towards equal class sizes.",
    revision: 1,
    configure: |options| {
        let bias = options.number("-B", 0.0, 0.0..=1.0, "0 keeps the class sizes, 1 makes them equal");
        Arc::new(Resample::from_options(options, Some(bias)))
    },
};

pub static UNSUPERVISED: Entry<dyn Filter> = Entry {
    class: "weka.filters.unsupervised.instance.Resample",
    summary: "Samples the rows.",
    revision: 1,
    configure: |options| Arc::new(Resample::from_options(options, None)),
};

#[derive(Clone, Copy)]
struct Resample {
    /// `None` samples all rows as one group.
    class_bias: Option<f64>,
    percent: f64,
    replaces: bool,
    is_inverted: bool,
    seed: i64,
}

impl Resample {
    fn from_options(options: &mut Options, class_bias: Option<f64>) -> Self {
        let seed = options.seed("-S", 1);
        let percent = options.number("-Z", 100.0, 0.0..=MAX_PERCENT, "size of the sample, in percent");
        let replaces = !options.switch("-no-replacement", "draws each row at most once");
        let is_inverted = options.switch("-V", "keeps the rows that were not drawn");
        if !replaces && percent > 100.0 {
            options.refuse("-Z", "a sample without replacement cannot exceed 100 percent");
        }
        if replaces && is_inverted {
            options.refuse("-V", "`-V` needs `-no-replacement`");
        }
        Self { class_bias, percent, replaces, is_inverted, seed }
    }

    fn sample(&self, mut group: Vec<u32>, size: usize, random: &mut Random) -> Vec<u32> {
        if self.replaces {
            return (0..size).map(|_| group[random.below(group.len())]).collect();
        }
        let undrawn = group.len().saturating_sub(size);
        for last in (undrawn..group.len()).rev() {
            group.swap(last, random.below(last + 1));
        }
        let drawn = group.split_off(undrawn);
        if self.is_inverted { group } else { drawn }
    }
}

impl Filter for Resample {
    fn capabilities(&self) -> Capabilities {
        Capabilities { weights: false, numeric_class: self.class_bias.is_none(), ..NOMINAL_CLASS }
    }

    fn fit(&self, data: &View, _: &Context) -> Result<Filtered> {
        let (mut random, size) = (Random::new(self.seed), (data.len() as f64 * self.percent / 100.0) as usize);
        check_size(size, data.columns().len())?;
        let Some(bias) = self.class_bias else {
            return Ok(Filtered::rows(data.select(&self.sample(data.positions(), size, &mut random))));
        };
        let mut groups = positions_by_class(data);
        groups.retain(|group| !group.is_empty());
        let even_share = bias * groups.iter().map(Vec::len).sum::<usize>() as f64 / groups.len() as f64;
        let samples = groups.into_iter().flat_map(|group| {
            let size = self.percent / 100.0 * ((1.0 - bias) * group.len() as f64 + even_share);
            self.sample(group, size as usize, &mut random)
        });
        Ok(Filtered::rows(data.select(&samples.collect::<Vec<_>>())))
    }

    fn with_seed(&self, seed: i64) -> Option<Arc<dyn Filter>> {
        Some(Arc::new(Self { seed, ..*self }))
    }
}
