//! BestFirst: hill climbing that backtracks to the best subsets seen, until several expansions bring no gain.

use super::visited::Visited;
use super::{Start, subsets};
use crate::data::View;
use crate::learner::{Context, Result};
use crate::options::Entry;
use crate::selection::{Found, Search, SubsetMerit, SubsetSearch};
use std::collections::VecDeque;

pub static ENTRY: Entry<Search> = Entry {
    class: "weka.attributeSelection.BestFirst",
    summary: "Adds or removes one attribute at a time, with backtracking.",
    revision: 1,
    configure: |options| {
        options.inert_switch("-Z", "Weka's debugging output");
        let start = Start::from_options(options);
        let directions = [("1", (true, false)), ("0", (false, true)), ("2", (true, true))];
        let (adds, removes) = options.choice("-D", &directions, "direction: 0 backward, 1 forward, 2 both");
        let patience = options.number("-N", 5, 1.., "expansions without gain that end the search");
        let memory =
            options.number("-S", 1, 0.., "merits remembered for each attribute; matters only to DecisionTable -X");
        subsets(BestFirst { start, adds, removes, patience, memory })
    },
};

/// What adding an attribute must gain.
const LEAST_GAIN: f64 = 1e-5;

struct BestFirst {
    start: Start,
    adds: bool,
    removes: bool,
    patience: usize,
    memory: usize,
}

impl SubsetSearch for BestFirst {
    fn search(&self, judge: &dyn SubsetMerit, data: &View, context: &Context) -> Result<Found> {
        let count = data.columns().len();
        let mut best = self.start.or_all_if(!self.adds, data)?;
        let mut best_merit = judge.merit(&best, context)?;
        let mut visited = Visited::new(judge, count, self.memory.saturating_mul(count + 1), (&best, best_merit));
        // There is no closed list: a subset that is reached twice is queued twice.
        let (mut queue, mut stale) = (VecDeque::from([(best_merit, best.clone())]), 0);

        while stale < self.patience
            && let Some((_, base)) = queue.pop_front()
        {
            context.check()?;
            stale += 1;
            let additions = (0..count).filter(|&attribute| self.adds && !base.contains(attribute));
            let flips: Vec<usize> = additions.chain(base.iter().filter(|_| self.removes)).collect();
            for (merit, &flip) in visited.neighbours(&base, &flips, context)?.into_iter().zip(&flips) {
                let is_better = if base.contains(flip) {
                    merit > best_merit || (merit == best_merit && base.len() <= best.len())
                } else {
                    merit - best_merit > LEAST_GAIN
                };
                if is_better {
                    (best, best_merit, stale) = (base.flipped(flip), merit, 0);
                }
                let place = queue.iter().position(|(other, _)| merit > *other).unwrap_or(queue.len());
                if place < self.patience {
                    queue.insert(place, (merit, base.flipped(flip)));
                    queue.truncate(self.patience);
                }
            }
        }
        Ok(Found::Subset(best))
    }
}
