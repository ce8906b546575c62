//! GreedyStepwise, once called ForwardSelection: adds or removes the best attribute until that no longer pays.

use super::ranker::Cutoff;
use super::{Start, subsets};
use crate::data::View;
use crate::learner::{Context, Result};
use crate::numeric::bits::Bits;
use crate::options::{Entry, Options};
use crate::selection::{Found, Search, SubsetMerit, SubsetSearch};
use std::sync::Arc;

pub static ENTRY: Entry<Search> = Entry {
    class: "weka.attributeSelection.GreedyStepwise",
    summary: "Adds or removes one attribute at a time, without backtracking.",
    revision: 1,
    configure,
};

pub static FORMER_NAME: Entry<Search> =
    Entry { class: "weka.attributeSelection.ForwardSelection", summary: "The former name of GreedyStepwise.", ..ENTRY };

fn configure(options: &mut Options) -> Arc<Search> {
    options.inert_number("-num-slots", "Weka's threads");
    options.inert_switch("-D", "Weka's debugging output");
    let start = Start::from_options(options);
    let is_backward = options.switch("-B", "starts from all attributes and removes");
    let accepts_ties = options.switch("-C", "goes on adding while the merit stays equal") || is_backward;
    let ranks = options.switch("-R", "goes on to the end, and ranks the attributes in the order moved");
    let cutoff = Some(Cutoff::from_options(options)).filter(|_| ranks);
    subsets(GreedyStepwise { start, walk: Walk { is_backward, accepts_ties }, cutoff })
}

struct GreedyStepwise {
    start: Start,
    walk: Walk,
    /// Present if the result is a ranking.
    cutoff: Option<Cutoff>,
}

impl SubsetSearch for GreedyStepwise {
    fn search(&self, judge: &dyn SubsetMerit, data: &View, context: &Context) -> Result<Found> {
        let mut subset = self.start.or_all_if(self.walk.is_backward, data)?;
        if let Some(cutoff) = &self.cutoff {
            return Ok(Found::Ranking(cutoff.apply(self.walk.rank(judge, subset, data, context)?)));
        }
        let mut merit = judge.merit(&subset, context)?;
        while let Some((attribute, better)) = self.walk.step(judge, &subset, Some(merit), data, context)? {
            subset.flip(attribute);
            merit = better;
        }
        Ok(Found::Subset(subset))
    }
}

#[derive(Clone, Copy, Default)]
pub struct Walk {
    is_backward: bool,
    accepts_ties: bool,
}

impl Walk {
    /// The attributes in the order moved, each with the merit after its move.
    pub fn rank(
        self,
        judge: &dyn SubsetMerit,
        mut subset: Bits,
        data: &View,
        context: &Context,
    ) -> Result<Vec<(usize, f64)>> {
        let mut ranking = Vec::new();
        while let Some((attribute, merit)) = self.step(judge, &subset, None, data, context)? {
            subset.flip(attribute);
            ranking.push((attribute, merit));
        }
        Ok(ranking)
    }

    fn step(
        self,
        judge: &dyn SubsetMerit,
        subset: &Bits,
        mut to_beat: Option<f64>,
        data: &View,
        context: &Context,
    ) -> Result<Option<(usize, f64)>> {
        let flips: Vec<usize> =
            (0..data.columns().len()).filter(|&flip| subset.contains(flip) == self.is_backward).collect();
        let mut best = None;
        for (merit, &flip) in judge.neighbours(subset, &flips, context)?.into_iter().zip(&flips) {
            if to_beat.is_none_or(|other| merit > other || (self.accepts_ties && merit == other)) {
                (best, to_beat) = (Some((flip, merit)), Some(merit));
            }
        }
        Ok(best)
    }
}
