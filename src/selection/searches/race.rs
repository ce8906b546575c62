//! RaceSearch: subsets are cross-validated side by side, and each drops out once a t-test shows it behind another.
//!
//! Moore and Lee, "Efficient algorithms for minimizing cross validation error", 1994.

use super::ranker::Preorder;
use crate::data::View;
use crate::learner::{Context, LearnError, Result, Scheme};
use crate::numeric::bits::Bits;
use crate::numeric::{Random, tolerant};
use crate::options::{Between, Entry};
use crate::selection::Search;
use crate::selection::subset_fold::SubsetFold;
use statrs::distribution::{ContinuousCDF, Normal};
use statrs::function::beta::checked_beta_reg;
use std::sync::Arc;

pub static ENTRY: Entry<Search> = Entry {
    class: "weka.attributeSelection.RaceSearch",
    summary: "Races subsets in a cross-validation, dropping those that fall behind.",
    revision: 1,
    configure: |options| {
        options.inert_switch("-Z", "Weka's debugging output");
        let kinds = [("0", Kind::Forward), ("1", Kind::Backward), ("2", Kind::Schemata), ("3", Kind::Rank)];
        let kind = options.choice("-R", &kinds, "race: 0 forward, 1 backward, 2 schemata, 3 rank");
        let usual_level = if kind == Kind::Schemata { 0.01 } else { 0.001 };
        let level = options.number("-L", usual_level, Between(0.0, Some(1.0)), "significance level; 0.01 for schemata");
        let margin = options.number("-T", 0.001, 0.0.., "differences in error below this count as none");
        let leaves_one_out = options.choice("-F", &[("0", false), ("1", true)], "0 for ten folds, 1 for leave-one-out");
        options.inert_number("-N", "used by Weka only with -Q, which is not supported");
        options.number("-J", f64::MIN, .., "used by Weka only with -Q, which is not supported");
        options.omit("-J");
        let test = TTest { level, least_t: Normal::standard().inverse_cdf(1.0 - level / 2.0) * 0.999 };
        Arc::new(Search::Race(Race { kind, test, margin, leaves_one_out, order: Preorder::from_options(options) }))
    },
};

/// Rows seen before anyone drops out.
const HEAD_START: f64 = 20.0;

pub struct Race {
    kind: Kind,
    test: TTest,
    margin: f64,
    leaves_one_out: bool,
    order: Preorder,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Forward,
    Backward,
    Schemata,
    Rank,
}

impl Race {
    pub fn search(&self, scheme: &Scheme, data: &View, context: &Context) -> Result<Bits> {
        let data = data.labelled().shuffled(&mut Random::new(1));
        let folds = if self.leaves_one_out || self.kind == Kind::Schemata { data.len() } else { 10 };
        if data.len() < folds.max(2) {
            return Err(LearnError::Failed(format!("RaceSearch needs {} or more training rows", folds.max(2))));
        }
        let track = Track { race: self, scheme, data, folds, context };
        match self.kind {
            Kind::Forward | Kind::Backward => track.climb(self.kind == Kind::Backward),
            Kind::Schemata => track.decide_attributes(),
            Kind::Rank => {
                let mut prefixes = self.order.prefixes(&track.data, context)?;
                Ok(prefixes.swap_remove(track.run(&prefixes)?.0))
            }
        }
    }
}

struct Track<'a> {
    race: &'a Race,
    scheme: &'a Scheme,
    data: View,
    folds: usize,
    context: &'a Context,
}

impl Track<'_> {
    fn fold(&self, fold: usize) -> Result<SubsetFold> {
        SubsetFold::new(self.scheme, self.data.fold(self.folds, fold, Some(&mut Random::new(1))), self.context)
    }

    fn losses(&self, subset: &Bits, fold: &SubsetFold) -> Result<Vec<f64>> {
        let predictions = fold.predict(subset, self.context)?;
        let loss = |(actual, answer): (f64, &[f64])| {
            if self.data.class().is_numeric() { actual - answer[0] } else { 1.0 - answer[actual as usize] }
        };
        Ok(fold.test().targets().zip(predictions.rows()).map(loss).collect())
    }

    /// Races a base against its neighbours, for as long as one of them wins with a lower loss than the last winner.
    fn climb(&self, is_backward: bool) -> Result<Bits> {
        let count = self.data.columns().len();
        let (mut base, mut to_beat) = (Bits::matching(self.data.columns(), |_| is_backward), None);
        for challengers in (1..=count).rev() {
            let flips = (0..count).filter(|&attribute| base.contains(attribute) == is_backward).take(challengers);
            let mut field: Vec<Bits> = [base.clone()].into_iter().chain(flips.map(|flip| base.flipped(flip))).collect();
            let (winner, loss) = self.run(&field)?;
            if !to_beat.is_none_or(|previous| winner > 0 && loss < previous) {
                break;
            }
            (base, to_beat) = (field.swap_remove(winner), Some(loss));
        }
        Ok(base)
    }

    /// The winner and its mean loss. The first of the field is the base.
    fn run(&self, field: &[Bits]) -> Result<(usize, f64)> {
        let count = field.len();
        let (losses, differences) = (vec![Sample::default(); count], vec![Sample::default(); count * count]);
        let mut standings = Standings { is_in: vec![true; count], losses, differences, eliminations: 0 };
        'race: for fold in 0..self.folds {
            let fold = self.fold(fold)?;
            let losses = self
                .context
                .map(count, |at| if standings.is_in[at] { self.losses(&field[at], &fold) } else { Ok(Vec::new()) })?;
            for row in 0..fold.test().len() {
                self.context.check()?;
                standings.record(&losses, row);
                if standings.eliminations < count - 1 {
                    standings.eliminate(self.race);
                }
                if standings.eliminations == count - 1 && standings.is_in[0] && count > 1 {
                    break 'race;
                }
            }
        }
        let survivors =
            (0..count).filter(|&racer| standings.is_in[racer]).map(|racer| (racer, standings.losses[racer].mean()));
        Ok(survivors.fold((0, f64::MAX), |best, racer| if racer.1 < best.1 { racer } else { best }))
    }

    /// The schemata race: random subsets are tried until one attribute's presence or absence is shown to help.
    fn decide_attributes(&self) -> Result<Bits> {
        let (count, mut random) = (self.data.columns().len(), Random::new(42));
        let (mut chosen, mut undecided) = (Bits::new(count), (0..count).collect::<Vec<_>>());
        'round: while !undecided.is_empty() {
            let mut samples = vec![[Sample::default(); 2]; count];
            for _ in 0..=2 * self.data.len() {
                let subset =
                    Bits::of(count, chosen.iter().chain(undecided.iter().copied().filter(|_| random.double() < 0.5)));
                let loss = self.losses(&subset, &self.fold(random.int().unsigned_abs() as usize % self.folds)?)?[0];
                for (at, &attribute) in undecided.iter().enumerate() {
                    samples[attribute][usize::from(subset.contains(attribute))].add(loss);
                    let [without, with] = samples[attribute];
                    if without.count > HEAD_START
                        && with.count > HEAD_START
                        && self.race.test.tells_apart(with, without)
                    {
                        if with.mean() < without.mean() {
                            chosen.flip(attribute);
                        }
                        undecided.remove(at);
                        continue 'round;
                    }
                }
            }
            break;
        }
        Ok(chosen)
    }
}

struct Standings {
    is_in: Vec<bool>,
    losses: Vec<Sample>,
    /// Of each racer and each later one.
    differences: Vec<Sample>,
    eliminations: usize,
}

impl Standings {
    fn record(&mut self, losses: &[Vec<f64>], row: usize) {
        let loss_of = |racer: usize| losses[racer][row];
        let survivors: Vec<usize> = (0..self.is_in.len()).filter(|&racer| self.is_in[racer]).collect();
        for (at, &first) in survivors.iter().enumerate() {
            self.losses[first].add(loss_of(first));
            for &second in &survivors[at + 1..] {
                self.differences[first * self.is_in.len() + second].add(loss_of(first) - loss_of(second));
            }
        }
    }

    fn eliminate(&mut self, race: &Race) {
        let count = self.is_in.len();
        for first in 0..count {
            if !self.is_in[first] || self.losses[first].count < HEAD_START {
                continue;
            }
            for second in first + 1..count {
                if !self.is_in[second] {
                    continue;
                }
                let difference = self.differences[first * count + second];
                let is_significant = race.test.differs_from_zero(difference);
                let is_tied = !is_significant && tolerant::eq(difference.mean(), 0.0);
                if is_significant || is_tied || tolerant::gt(race.margin, difference.mean().abs()) {
                    let first_loses =
                        if is_tied { first > 0 } else { self.losses[first].mean() > self.losses[second].mean() };
                    self.is_in[if first_loses { first } else { second }] = false;
                    self.eliminations += 1;
                    // In Weka, a racer that drops out on a tie goes on with its turn.
                    if first_loses && !is_tied {
                        break;
                    }
                }
            }
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Sample {
    count: f64,
    sum: f64,
    squares: f64,
}

impl Sample {
    fn add(&mut self, value: f64) {
        *self = Self { count: self.count + 1.0, sum: self.sum + value, squares: self.squares + value * value };
    }

    fn mean(self) -> f64 {
        self.sum / self.count
    }

    fn scatter(self) -> f64 {
        (self.squares - self.sum * self.sum / self.count).max(0.0)
    }
}

/// Two-sided.
struct TTest {
    level: f64,
    /// Below this, t is not significant at any number of degrees of freedom.
    least_t: f64,
}

impl TTest {
    fn differs_from_zero(&self, sample: Sample) -> bool {
        let freedom = sample.count - 1.0;
        match sample.scatter() / freedom {
            0.0 => sample.squares != 0.0,
            variance => self.is_significant(sample.mean() * (sample.count / variance).sqrt(), freedom),
        }
    }

    fn tells_apart(&self, a: Sample, b: Sample) -> bool {
        let freedom = a.count + b.count - 2.0;
        let variance = (a.scatter() + b.scatter()) / freedom * (1.0 / a.count + 1.0 / b.count);
        self.is_significant((a.mean() - b.mean()) / variance.sqrt(), freedom)
    }

    fn is_significant(&self, t: f64, freedom: f64) -> bool {
        t.abs() > self.least_t
            && checked_beta_reg(freedom / 2.0, 0.5, freedom / (freedom + t * t)).is_ok_and(|p| p <= self.level)
    }
}
