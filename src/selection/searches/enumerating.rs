//! Searches whose candidates do not depend on any subset's merit: all subsets, random ones, or a ranking's prefixes.

use super::ranker::Preorder;
use super::{Start, subsets};
use crate::data::View;
use crate::learner::{Context, LearnError, Result};
use crate::numeric::Random;
use crate::numeric::bits::Bits;
use crate::numeric::simd::with_simd;
use crate::options::Entry;
use crate::selection::{Found, Search, SubsetMerit, SubsetSearch, Team};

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

/// The first of `count` candidates, unless a later one that is no worse `replaces` the best so far. `add` puts each in
/// a team, by its number.
fn best_of(
    count: u64,
    mut add: impl FnMut(u64, &mut Team),
    (judge, data, context): (&dyn SubsetMerit, &View, &Context),
    replaces: impl Fn(&(f64, Bits), &(f64, Bits)) -> bool,
) -> Result<Found> {
    let mut best: Option<(f64, Bits)> = None;
    for first in (0..count).step_by(Team::SIZE) {
        let mut team = Team::new(data.columns().len());
        with_simd!(_ => for number in first..count.min(first + Team::SIZE as u64) {
            add(number, &mut team);
        });
        for (place, merit) in judge.merits_of_team(&team, context)?.into_iter().enumerate() {
            if best.as_ref().is_none_or(|best| merit >= best.0 && replaces(&(merit, team.subset(place)), best)) {
                best = Some((merit, team.subset(place)));
            }
        }
    }
    Ok(Found::Subset(best.map(|(_, subset)| subset).unwrap_or_default()))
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
        best_of(
            1 << count,
            #[inline(always)]
            |number, team| team.push_where(|attribute| number >> attribute & 1 == 1),
            (judge, data, context),
            |new, best| new.0 > best.0 || new.1.len() < best.1.len(),
        )
    }
}

struct RandomSearch {
    start: Start,
    percent: f64,
    seed: i64,
}

impl SubsetSearch for RandomSearch {
    fn search(&self, judge: &dyn SubsetMerit, data: &View, context: &Context) -> Result<Found> {
        let (count, class, start) =
            (data.columns().len(), data.rows().table().class_position(), self.start.given(data)?);
        // The class's place takes a draw too.
        let (mut random, mut flags) = (Random::new(self.seed), vec![false; count + 1]);
        let add = |number, team: &mut Team| {
            if let (0, Some(start)) = (number, &start) {
                return team.push(start);
            }
            flags.fill_with(|| random.double() <= 0.5);
            team.push_where(|attribute| flags[attribute + usize::from(attribute >= class)]);
        };
        let draws = (self.percent / 100.0 * 2f64.powi(count as i32)) as i32;
        best_of(1 + draws as u64, add, (judge, data, context), |new, best| {
            if start.is_some() { new.1.len() <= best.1.len() } else { new.0 > best.0 }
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
        let lengths: Vec<usize> = (self.skipped + self.step..count).step_by(self.step).chain([count]).collect();
        let add = |number, team: &mut Team| team.push(&prefixes[lengths[number as usize]]);
        best_of(lengths.len() as u64, add, (judge, data, context), |new, best| new.0 > best.0)
    }
}
