//! Searches whose candidates do not depend on any subset's merit: all subsets, random ones, or a ranking's prefixes.

use super::ranker::Preorder;
use super::{Start, places, subsets};
use crate::data::View;
use crate::learner::{Context, LearnError, Result};
use crate::numeric::Random;
use crate::numeric::bits::Bits;
use crate::options::Entry;
use crate::selection::{Found, Search, SubsetMerit, SubsetSearch};

pub static EXHAUSTIVE: Entry<Search> = Entry {
    class: "weka.attributeSelection.ExhaustiveSearch",
    summary: "Tries every subset.",
    revision: 1,
    configure: |options| {
        options.inert_switch("-V", "Weka's progress output");
        subsets(Exhaustive)
    },
};

pub static RANDOM: Entry<Search> = Entry {
    class: "weka.attributeSelection.RandomSearch",
    summary: "Tries random subsets.",
    revision: 1,
    configure: |options| {
        options.inert_switch("-V", "Weka's progress output");
        subsets(RandomSearch {
            start: Start::from_options(options),
            percent: options.number("-F", 25.0, 0.0..=100.0, "subsets to draw, as a percentage of all there are"),
            seed: options.seed("-seed", 1),
        })
    },
};

pub static PREFIXES: Entry<Search> = Entry {
    class: "weka.attributeSelection.RankSearch",
    summary: "Ranks the attributes, and tries the best one, the best two, and so on.",
    revision: 1,
    configure: |options| {
        subsets(RankSearch {
            step: options.number("-S", 1, 1.., "attributes added at each step"),
            skipped: options.number("-R", 0, 0.., "attributes taken before the first step"),
            order: Preorder::from_options(options),
        })
    },
};

/// Beyond this, trying all subsets would take weeks.
const MAX_EXHAUSTIVE: usize = 40;
/// Candidates that are scored side by side.
const BATCH: usize = 1024;

/// The first candidate, unless a later one `replaces` the best so far.
fn best_of(
    mut candidates: impl Iterator<Item = Bits>,
    judge: &dyn SubsetMerit,
    context: &Context,
    replaces: impl Fn(&(f64, Bits), &(f64, Bits)) -> bool,
) -> Result<Found> {
    let mut best = None;
    loop {
        let batch: Vec<Bits> = candidates.by_ref().take(BATCH).collect();
        if batch.is_empty() {
            return Ok(Found::Subset(best.map(|(_, subset)| subset).unwrap_or_default()));
        }
        for scored in judge.merits(&batch, context)?.into_iter().zip(batch) {
            if best.as_ref().is_none_or(|best| replaces(&scored, best)) {
                best = Some(scored);
            }
        }
    }
}

struct Exhaustive;

impl SubsetSearch for Exhaustive {
    fn search(&self, judge: &dyn SubsetMerit, data: &View, context: &Context) -> Result<Found> {
        let count = data.columns().len();
        if count > MAX_EXHAUSTIVE {
            return Err(LearnError::Failed(format!(
                "ExhaustiveSearch takes at most {MAX_EXHAUSTIVE} attributes, not {count}"
            )));
        }
        let all = (0..1u64 << count).map(|number| Bits::of_flags(count, (0..count).map(|bit| number >> bit & 1 == 1)));
        best_of(all, judge, context, |new, best| new.0 > best.0 || (new.0 == best.0 && new.1.len() < best.1.len()))
    }
}

struct RandomSearch {
    start: Start,
    percent: f64,
    seed: i64,
}

impl SubsetSearch for RandomSearch {
    fn search(&self, judge: &dyn SubsetMerit, data: &View, context: &Context) -> Result<Found> {
        let (count, places, mut random) = (data.columns().len(), places(data.rows().table()), Random::new(self.seed));
        // The class's place takes a draw too.
        let mut draw =
            || Bits::of_flags(count, places.iter().filter_map(|place| place.and(Some(random.double() <= 0.5))));
        let start = self.start.given(data)?;
        let only_shrinks = start.is_some();
        let first = start.unwrap_or_else(&mut draw);
        let draws = (self.percent / 100.0 * 2f64.powi(count as i32)) as i32;
        best_of([first].into_iter().chain((0..draws).map(|_| draw())), judge, context, |new, best| {
            if only_shrinks { new.0 >= best.0 && new.1.len() <= best.1.len() } else { new.0 > best.0 }
        })
    }
}

struct RankSearch {
    step: usize,
    skipped: usize,
    order: Preorder,
}

impl SubsetSearch for RankSearch {
    fn search(&self, judge: &dyn SubsetMerit, data: &View, context: &Context) -> Result<Found> {
        let (prefixes, count) = (self.order.prefixes(data, context)?, data.columns().len());
        let lengths = (self.skipped + self.step..count).step_by(self.step).chain([count]);
        best_of(lengths.map(|length| prefixes[length].clone()), judge, context, |new, best| new.0 > best.0)
    }
}
