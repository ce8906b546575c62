//! Ranker: orders single attributes by merit.

use super::greedy::Walk;
use crate::data::View;
use crate::filters::AttributeRange;
use crate::learner::{Context, LearnError, Result};
use crate::numeric::bits::Bits;
use crate::numeric::sort;
use crate::options::{Configured, Entry, Options};
use crate::selection::{Evaluator, Found, Search};
use std::sync::Arc;

pub static ENTRY: Entry<Search> = Entry {
    class: "weka.attributeSelection.Ranker",
    summary: "Orders single attributes by merit.",
    revision: 1,
    configure: |options| {
        let ignored = options.parsed("-P", AttributeRange::default(), "attributes to leave out");
        Arc::new(Search::Ranker(Ranker { ignored, cutoff: Cutoff::from_options(options) }))
    },
};

pub struct Ranker {
    ignored: AttributeRange,
    cutoff: Cutoff,
}

impl Ranker {
    pub fn rank(&self, merits: &[f64], data: &View) -> Result<Vec<(usize, f64)>> {
        let is_ignored = self.ignored.mask(data.rows().table())?;
        Ok(self
            .cutoff
            .apply(best_first(merits.iter().copied().enumerate().filter(|&(attribute, _)| !is_ignored[attribute]))))
    }
}

/// Equal merits fall as Weka's unstable sort leaves them, reversed.
fn best_first(merits: impl Iterator<Item = (usize, f64)>) -> Vec<(usize, f64)> {
    let mut ranking: Vec<_> = merits.collect();
    sort::unstable_by(&mut ranking, |(_, merit)| sort::missing_last(merit));
    ranking.reverse();
    ranking
}

/// How much of a ranking is kept.
pub struct Cutoff {
    threshold: f64,
    count: Option<usize>,
}

impl Cutoff {
    pub fn from_options(options: &mut Options) -> Self {
        Self {
            threshold: options.number("-T", f64::MIN, .., "keeps ranked attributes of greater merit than this"),
            count: options.number("-N", -1, .., "keeps this many ranked attributes; -1 to go by -T").try_into().ok(),
        }
    }

    pub fn apply(&self, mut ranking: Vec<(usize, f64)>) -> Vec<(usize, f64)> {
        let is_kept = |(_, merit): &&(usize, f64)| self.threshold == f64::MIN || *merit > self.threshold;
        ranking.truncate(self.count.unwrap_or_else(|| ranking.iter().filter(is_kept).count()));
        ranking
    }
}

/// The `-A` of the searches that try ever longer prefixes of a ranking.
pub struct Preorder(Configured<Evaluator>);

impl Preorder {
    pub fn from_options(options: &mut Options) -> Self {
        Self(options.base("-A", "GainRatioAttributeEval", "the evaluator that ranks the attributes"))
    }

    /// The subsets of the best 0, 1, 2, ... attributes.
    pub fn prefixes(&self, data: &View, context: &Context) -> Result<Vec<Bits>> {
        let failure = |problem: &str| LearnError::Failed(format!("{} {problem}", self.0.entry().name()));
        self.0.capabilities().check(&data.with_weights(vec![1.0; data.len()])).map_err(|problem| failure(&problem))?;
        let count = data.columns().len();
        let ranking = match &*self.0 {
            Evaluator::Subsets(evaluator) => {
                Walk::default().rank(&*evaluator.prepare(data, context)?, Bits::new(count), data, context)?
            }
            Evaluator::Attributes(evaluator) => match evaluator.merits(data, context)? {
                (merits, None) => best_first(merits.into_iter().enumerate()),
                (_, Some(_)) => return Err(failure("makes new attributes, and so cannot rank the given ones")),
            },
        };
        let order = Found::Ranking(ranking).attributes();
        Ok((0..=count).map(|length| Bits::of(count, order[..length].iter().copied())).collect())
    }
}
