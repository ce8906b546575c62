//! Estimates of how long folds take, from those that are done.

use super::{Agenda, lock};
use crate::plan::Plan;
use std::sync::Mutex;

pub struct Pace {
    cells: Vec<f64>,
    state: Mutex<State>,
}

struct State {
    /// By data set, then by classifier.
    pairs: Vec<Vec<(Rate, usize)>>,
    /// For each classifier, over all data sets, in seconds a cell.
    classifiers: Vec<Rate>,
}

#[derive(Clone, Copy, Default)]
struct Rate {
    seconds: f64,
    units: f64,
}

impl Rate {
    fn add(&mut self, seconds: f64, units: f64) {
        *self = Self { seconds: self.seconds + seconds, units: self.units + units };
    }

    fn get(self) -> Option<f64> {
        (self.units > 0.0).then(|| self.seconds / self.units)
    }
}

impl Pace {
    pub fn new(plan: &Plan, agenda: &Agenda) -> Self {
        let cells: Vec<f64> = plan.sets.iter().map(|set| set.cells as f64).collect();
        let mut state = State { pairs: Vec::new(), classifiers: vec![Rate::default(); plan.contenders.len()] };
        for (row, cells) in agenda.pairs.iter().zip(&cells) {
            let known =
                row.iter().map(|pair| (Rate { seconds: pair.cached_seconds, units: pair.cached as f64 }, pair.due));
            state.pairs.push(known.collect());
            let overall = state.classifiers.iter_mut().zip(row);
            overall.for_each(|(rate, pair)| rate.add(pair.cached_seconds, pair.cached as f64 * cells));
        }
        Self { cells, state: Mutex::new(state) }
    }

    pub(super) fn record(&self, set: usize, classifier: usize, seconds: f64) {
        let mut state = lock(&self.state);
        state.classifiers[classifier].add(seconds, self.cells[set]);
        let (rate, due) = &mut state.pairs[set][classifier];
        rate.add(seconds, 1.0);
        *due -= 1;
    }

    /// For each classifier, the seconds that one fold takes: as on this data set, or else in proportion to others.
    pub fn fold_seconds(&self, set: usize) -> Vec<Option<f64>> {
        let state = lock(&self.state);
        let estimate =
            |((own, _), overall): (&(Rate, usize), &Rate)| own.get().or(overall.get().map(|r| r * self.cells[set]));
        state.pairs[set].iter().zip(&state.classifiers).map(estimate).collect()
    }

    /// The work that is left, in seconds on one thread. A classifier that is not yet timed counts as an average one.
    pub fn seconds_left(&self) -> Option<f64> {
        let rates: Vec<f64> = lock(&self.state).classifiers.iter().filter_map(|rate| rate.get()).collect();
        let average = Rate { seconds: rates.iter().sum(), units: rates.len() as f64 }.get()?;
        let of_set = |set: usize| {
            let seconds = self.fold_seconds(set).into_iter().map(|known| known.unwrap_or(average * self.cells[set]));
            seconds.zip(&lock(&self.state).pairs[set]).map(|(seconds, (_, due))| seconds * *due as f64).sum::<f64>()
        };
        Some((0..self.cells.len()).map(of_set).sum())
    }
}
