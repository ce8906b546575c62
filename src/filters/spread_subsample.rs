//! SpreadSubsample: a random subsample that limits how large each class may be.

use super::{Filter, Filtered, NOMINAL_CLASS, positions_by_class};
use crate::data::View;
use crate::learner::{Capabilities, Context, Result};
use crate::numeric::Random;
use crate::options::Entry;
use std::sync::Arc;

pub static ENTRY: Entry<dyn Filter> = Entry {
    class: "weka.filters.supervised.instance.SpreadSubsample",
    summary: "Subsamples the larger classes.",
    revision: 1,
    configure: |options| {
        Arc::new(SpreadSubsample {
            spread: options.number("-M", 0.0, 0.0.., "greatest ratio of a class to the rarest; 0 for no limit"),
            most_rows: options.number("-X", 0.0, 0.0.., "most rows of a class; 0 for no limit") as usize,
            keeps_class_weights: options.switch("-W", "reweights the rows so that each class weighs what it did"),
            seed: options.seed("-S", 1),
        })
    },
};

/// The positions that SpreadSubsample picks with `-M spread -X most_rows -S seed`, in its order. 0 means no limit.
/// The class must be nominal; rows without one are left out.
pub fn pick(data: &View, spread: f64, most_rows: usize, seed: i64) -> Vec<u32> {
    SpreadSubsample { spread, most_rows, keeps_class_weights: false, seed }.samples(&positions_by_class(data)).concat()
}

#[derive(Clone, Copy)]
struct SpreadSubsample {
    spread: f64,
    most_rows: usize,
    keeps_class_weights: bool,
    seed: i64,
}

impl Filter for SpreadSubsample {
    fn capabilities(&self) -> Capabilities {
        Capabilities { weights: false, ..NOMINAL_CLASS }
    }

    fn fit(&self, data: &View, _: &Context) -> Result<Filtered> {
        let groups = positions_by_class(data);
        let samples = self.samples(&groups);
        let sampled = data.select(&samples.concat());
        if !self.keeps_class_weights {
            return Ok(Filtered::rows(sampled));
        }
        let weights = data.class_weights().into_iter().zip(&groups).zip(&samples).flat_map(|((total, all), kept)| {
            std::iter::repeat_n(total / all.len() as f64 * all.len() as f64 / kept.len() as f64, kept.len())
        });
        Ok(Filtered::rows(sampled.with_weights(weights.collect::<Vec<_>>())))
    }

    fn with_seed(&self, seed: i64) -> Option<Arc<dyn Filter>> {
        Some(Arc::new(Self { seed, ..*self }))
    }
}

impl SpreadSubsample {
    fn samples(&self, groups: &[Vec<u32>]) -> Vec<Vec<u32>> {
        let present = groups.iter().map(Vec::len).zip(0..).filter(|&(rows, _)| rows > 0);
        let (fewest, rarest) = present.min().unwrap_or_default();
        let mut random = Random::new(self.seed);
        let sample = |(class, group): (usize, &Vec<u32>)| {
            let mut quota = group.len();
            if self.spread > 0.0 && class != rarest {
                quota = quota.min((fewest as f64 * self.spread) as usize);
            }
            if self.most_rows > 0 {
                quota = quota.min(self.most_rows);
            }
            let mut is_new = vec![true; group.len()];
            let draws = std::iter::repeat_with(|| random.below(group.len()));
            draws.filter(|&at| std::mem::take(&mut is_new[at])).take(quota).map(|at| group[at]).collect()
        };
        groups.iter().enumerate().map(sample).collect()
    }
}
