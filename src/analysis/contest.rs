//! All classifiers on one data set, by one metric.

use super::{Adjust, Cell, Settings, Study, Tally, Test, pairs};
use crate::evaluation::Metric;
use crate::stats::{self, PairedT};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Win,
    Tie,
    Loss,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Win => "win",
            Self::Tie => "tie",
            Self::Loss => "loss",
        }
    }

    /// `lead` is positive if the first of the two is the better.
    pub(super) fn new(lead: f64, is_significant: bool) -> Self {
        match lead {
            _ if !is_significant || lead == 0.0 => Self::Tie,
            0.0.. => Self::Win,
            _ => Self::Loss,
        }
    }

    pub fn reversed(self) -> Self {
        match self {
            Self::Win => Self::Loss,
            Self::Tie => Self::Tie,
            Self::Loss => Self::Win,
        }
    }
}

/// One classifier against another.
#[derive(Clone, Copy, Debug)]
pub struct Comparison {
    /// The first's score less the second's.
    pub difference: f64,
    /// None for McNemar's test.
    pub t_test: Option<PairedT>,
    pub p: f64,
    pub p_holm: f64,
    pub verdict: Verdict,
}

impl Comparison {
    /// The probabilities that the first is better by more than `rope`, that both are within it, and that it is worse.
    pub fn chances(&self, metric: Metric, rope: f64) -> Option<[f64; 3]> {
        let [below, within, above] = self.t_test?.posterior(rope);
        Some(if metric.direction() > 0.0 { [above, within, below] } else { [below, within, above] })
    }

    fn reversed(mut self) -> Self {
        self.difference = 0.0 - self.difference;
        self.t_test.iter_mut().for_each(|test| test.mean = self.difference);
        Self { verdict: self.verdict.reversed(), ..self }
    }
}

/// How a contest is decided.
#[derive(Clone, Copy)]
pub(super) struct Rules {
    pub metric: Metric,
    pub test: Test,
    pub adjust: Adjust,
    /// The position of the only run that counts.
    pub run: Option<usize>,
}

impl Rules {
    pub fn new(settings: &Settings, metric: Metric) -> Self {
        Self { metric, test: settings.test, adjust: settings.adjust, run: None }
    }

    fn folds(&self, cell: &Cell) -> Range<usize> {
        self.run.and_then(|run| cell.runs().nth(run)).unwrap_or(0..cell.folds.len())
    }
}

pub struct Contest {
    pub dataset: usize,
    pub metric: Metric,
    /// Some fold cannot measure the metric, so there are pooled figures only and no verdicts.
    pub is_pooled_only: bool,
    /// The figure that tables lead with. A classifier with a fold missing has none.
    pub figures: Vec<Option<f64>>,
    pub tallies: Vec<Tally>,
    /// In the order of [`pairs`].
    pub(super) comparisons: Vec<Option<Comparison>>,
}

impl Contest {
    pub(super) fn new(study: &Study, dataset: usize, rules: Rules) -> Self {
        let (cells, metric, settings) = (study.cells_of(dataset), rules.metric, &study.settings);
        let is_pooled_only = cells.iter().filter_map(|cell| cell.series(metric)).any(|series| series.unmeasurable > 0);
        let figure = |cell: &Cell| {
            let series = cell.series(metric).filter(|_| cell.missing_folds() == 0)?;
            let figure = if is_pooled_only || settings.is_pooled(metric) {
                rules.run.and_then(|run| series.pooled.get(run).copied()).unwrap_or_else(|| series.pooled_mean())
            } else {
                stats::mean(&series.values[rules.folds(cell)])
            };
            figure.is_finite().then_some(figure)
        };
        let figures: Vec<Option<f64>> = cells.iter().map(figure).collect();
        let info = &study.datasets[dataset];
        let by_mcnemar = info.protocol.single_test_set && metric == Metric::Accuracy && !info.is_weighted;
        let folds = cells.iter().zip(&figures).find(|(_, figure)| figure.is_some()).map(|(cell, _)| rules.folds(cell));
        let compare = |(a, b): (usize, usize)| {
            let difference = figures[a]? - figures[b].filter(|_| !is_pooled_only)?;
            let (first, second) = (&cells[a], &cells[b]);
            let (difference, t_test, p) = if by_mcnemar && first.folds.len() == 1 {
                (difference, None, mcnemar(first, second))
            } else {
                let test = t_test(first, second, folds.clone()?, rules)?;
                (test.mean, Some(test), test.p())
            };
            Some(Comparison { difference, t_test, p, p_holm: p, verdict: Verdict::Tie })
        };
        let mut comparisons: Vec<Option<Comparison>> = pairs(cells.len()).map(compare).collect();
        let adjusted = stats::holm(&comparisons.iter().flatten().map(|pair| pair.p).collect::<Vec<_>>());
        for (pair, p_holm) in comparisons.iter_mut().flatten().zip(adjusted) {
            let p = if rules.adjust == Adjust::Holm { p_holm } else { pair.p };
            (pair.p_holm, pair.verdict) =
                (p_holm, Verdict::new(pair.difference * metric.direction(), p <= settings.alpha));
        }
        let mut contest = Self { dataset, metric, is_pooled_only, figures, tallies: Vec::new(), comparisons };
        contest.tallies = (0..cells.len()).map(|classifier| contest.tally(classifier)).collect();
        contest
    }

    pub fn compare(&self, classifier: usize, against: usize) -> Option<Comparison> {
        let (a, b) = (classifier.min(against), classifier.max(against));
        let position = a * (2 * self.figures.len() - a - 1) / 2 + (b - a).checked_sub(1)?;
        self.comparisons[position].map(|pair| if classifier < against { pair } else { pair.reversed() })
    }

    pub fn verdict(&self, classifier: usize, against: usize) -> Option<Verdict> {
        self.compare(classifier, against).map(|pair| pair.verdict)
    }

    pub fn has_verdicts(&self) -> bool {
        self.comparisons.iter().any(Option::is_some)
    }

    fn tally(&self, classifier: usize) -> Tally {
        (0..self.figures.len()).filter_map(|against| self.verdict(classifier, against)).map(Tally::from).sum()
    }

    /// The classifiers, best first: by wins less losses if `by_wins`, and then by figure.
    pub fn order(&self, by_wins: bool) -> Vec<usize> {
        let merit = |at: usize| {
            let net = if by_wins { self.tallies[at].net() } else { 0 };
            self.figures[at].map(|figure| (net, figure * self.metric.direction()))
        };
        let mut merits: Vec<_> = (0..self.figures.len()).map(|at| (merit(at), at)).collect();
        merits.sort_by(|a, b| b.0.partial_cmp(&a.0).unwrap_or(std::cmp::Ordering::Equal));
        merits.into_iter().map(|(_, at)| at).collect()
    }

    /// The half-width of the region of practical equivalence: by default one point in a hundred, or a hundredth of
    /// the best figure where the metric has units.
    pub fn rope(&self, settings: &Settings) -> f64 {
        let best = self.figures.iter().flatten().copied().reduce(f64::min).filter(|_| self.metric.has_units());
        settings.rope.unwrap_or(0.01 * best.unwrap_or(1.0))
    }
}

fn mcnemar(first: &Cell, second: &Cell) -> f64 {
    let only = |a: &Cell, b: &Cell| a.rights.iter().zip(&b.rights).filter(|&(&a, &b)| a && !b).count();
    stats::mcnemar(only(first, second), only(second, first))
}

fn t_test(first: &Cell, second: &Cell, folds: Range<usize>, rules: Rules) -> Option<PairedT> {
    let [a, b] = [first, second].map(|cell| cell.series(rules.metric)?.values.get(folds.clone()));
    let differences: Vec<f64> = a?.iter().zip(b?).map(|(&a, &b)| stats::difference(a, b)).collect();
    let (train, test) = first.folds[folds]
        .iter()
        .fold((0, 0), |(train, test), fold| (train + u64::from(fold.train_count), test + u64::from(fold.test_count)));
    PairedT::new(&differences, test as f64 / train.max(1) as f64, rules.test == Test::CorrectedT)
}
