//! The ranking over all data sets.

use super::{Contest, Study, Verdict};
use crate::evaluation::Metric;
use crate::stats;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub wins: i64,
    pub losses: i64,
    pub comparisons: i64,
}

impl Tally {
    pub fn net(self) -> i64 {
        self.wins - self.losses
    }
}

impl From<Verdict> for Tally {
    fn from(verdict: Verdict) -> Self {
        Self { wins: (verdict == Verdict::Win).into(), losses: (verdict == Verdict::Loss).into(), comparisons: 1 }
    }
}

impl std::iter::Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |a, b| Self {
            wins: a.wins + b.wins,
            losses: a.losses + b.losses,
            comparisons: a.comparisons + b.comparisons,
        })
    }
}

/// The data sets and classifiers that can be ranked together: each has a figure for each.
pub struct Block {
    pub datasets: Vec<usize>,
    pub classifiers: Vec<usize>,
    /// For each of the data sets, a figure and a rank for each of the classifiers.
    pub figures: Vec<Vec<f64>>,
    pub ranks: Vec<Vec<f64>>,
}

impl Block {
    /// Where figures are missing, leaves out either their data sets or their classifiers, whichever loses less.
    pub(super) fn new(metric: Metric, contests: &[&Contest]) -> Self {
        let mut contests: Vec<&Contest> = contests.to_vec();
        contests.retain(|contest| contest.figures.iter().any(Option::is_some));
        let count = contests.first().map_or(0, |contest| contest.figures.len());
        let sets_of = |at: usize| contests.iter().filter(|contest| contest.figures[at].is_some()).count();
        let some: Vec<usize> = (0..count).filter(|&at| sets_of(at) > 0).collect();
        let complete: Vec<usize> = (0..count).filter(|&at| sets_of(at) == contests.len()).collect();
        let mut full = contests.clone();
        full.retain(|contest| some.iter().all(|&at| contest.figures[at].is_some()));
        let keeps_classifiers = full.len() * some.len() >= contests.len() * complete.len();
        let (contests, classifiers) = if keeps_classifiers { (full, some) } else { (contests, complete) };
        let row = |contest: &&Contest| classifiers.iter().filter_map(|&at| contest.figures[at]).collect();
        let figures: Vec<Vec<f64>> = contests.iter().map(row).collect();
        let rank = |row: &Vec<f64>| stats::ranks(&row.iter().map(|f| -metric.direction() * f).collect::<Vec<_>>());
        let ranks = figures.iter().map(rank).collect();
        Self { datasets: contests.iter().map(|contest| contest.dataset).collect(), classifiers, figures, ranks }
    }

    pub fn mean_rank(&self, classifier: usize) -> Option<f64> {
        self.mean(&self.ranks, classifier)
    }

    fn mean(&self, rows: &[Vec<f64>], classifier: usize) -> Option<f64> {
        let at = self.classifiers.iter().position(|&known| known == classifier).filter(|_| !rows.is_empty())?;
        Some(stats::mean(&rows.iter().map(|row| row[at]).collect::<Vec<_>>()))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Standing {
    pub classifier: usize,
    /// From 1, and shared in a tie. None for a classifier that lacks results.
    pub place: Option<usize>,
    pub tally: Tally,
    pub mean_rank: Option<f64>,
    pub mean_figure: Option<f64>,
}

#[derive(Clone)]
pub struct Standings {
    /// Best first.
    pub rows: Vec<Standing>,
    /// The data sets behind the places.
    pub datasets: Vec<usize>,
    /// Places follow the mean figure, as a pooled metric's do. Otherwise they follow wins less losses, then mean rank.
    pub is_by_figure: bool,
}

impl Standings {
    pub(super) fn new(study: &Study, metric: Metric, contests: &[Contest], left_out: Option<usize>) -> Self {
        let counts = |contest: &&Contest| study.counts_overall(contest.dataset) && Some(contest.dataset) != left_out;
        let mut contests: Vec<&Contest> = contests.iter().filter(counts).collect();
        let block = Block::new(metric, &contests);
        contests.retain(|contest| block.datasets.binary_search(&contest.dataset).is_ok());
        let is_by_figure = study.settings.is_pooled(metric) && !metric.has_units();
        let standing = |classifier: usize| Standing {
            classifier,
            place: None,
            tally: contests.iter().map(|contest| contest.tallies[classifier]).sum(),
            mean_rank: block.mean_rank(classifier),
            mean_figure: block.mean(&block.figures, classifier),
        };
        let merit = |row: &Standing| {
            let (rank, figure) = row.mean_rank.zip(row.mean_figure)?;
            Some(if is_by_figure { (figure * metric.direction(), 0.0) } else { (row.tally.net() as f64, -rank) })
        };
        let mut rows: Vec<Standing> = (0..study.classifiers.len()).map(standing).collect();
        let merits: Vec<_> = rows.iter().map(merit).collect();
        for (row, own) in rows.iter_mut().zip(&merits) {
            row.place = own.map(|_| 1 + merits.iter().filter(|&other| other > own).count());
        }
        rows.sort_by_key(|row| row.place.unwrap_or(usize::MAX));
        Self { rows, datasets: block.datasets, is_by_figure }
    }

    pub fn of(&self, classifier: usize) -> &Standing {
        self.rows.iter().find(|row| row.classifier == classifier).unwrap_or(&self.rows[0])
    }

    /// The classifiers in first place.
    pub fn leaders(&self) -> Vec<usize> {
        self.rows.iter().filter(|row| row.place == Some(1)).map(|row| row.classifier).collect()
    }
}
