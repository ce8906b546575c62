//! One classifier's scores on one data set.

use crate::evaluation::{Counts, Curves, Metric, Score, Undefined};
use crate::stats;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Ok,
    Failed,
    Timeout,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Failed => "failed",
            Self::Timeout => "timeout",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FoldRecord {
    pub run: u32,
    pub fold: u32,
    pub status: Status,
    pub train_count: u32,
    pub test_count: u32,
}

/// One metric's values.
#[derive(Clone, Debug)]
pub struct Series {
    pub metric: Metric,
    /// One for each fold; NaN where there is none.
    pub values: Vec<f64>,
    /// One for each run; NaN where a fold of it failed.
    pub pooled: Vec<f64>,
    /// The folds where the formula gave no value, whatever the cause.
    pub undefined: usize,
    /// Those of them where the split was the cause.
    pub unmeasurable: usize,
}

impl Series {
    pub fn new(metric: Metric) -> Self {
        Self { metric, values: Vec::new(), pooled: Vec::new(), undefined: 0, unmeasurable: 0 }
    }

    pub fn push(&mut self, score: Score) {
        self.values.push(score.value);
        self.undefined += usize::from(score.undefined.is_some());
        self.unmeasurable += usize::from(score.undefined == Some(Undefined::Split));
    }

    pub fn known_values(&self) -> Vec<f64> {
        self.values.iter().copied().filter(|value| !value.is_nan()).collect()
    }

    pub fn pooled_mean(&self) -> f64 {
        stats::mean(&self.pooled)
    }
}

/// What the first run's predictions look like in detail.
#[derive(Clone, Debug, Default)]
pub struct Portrait {
    /// A row for each actual class and a column for each predicted one; empty if there are too many to show.
    pub confusion: Vec<f64>,
    /// The positive class against the rest.
    pub counts: Option<Counts>,
    pub curves: Option<Curves>,
}

#[derive(Clone, Debug, Default)]
pub struct Cell {
    /// In order of run and fold.
    pub folds: Vec<FoldRecord>,
    pub(super) series: Vec<Series>,
    /// Why the classifier does not suit the data set.
    pub not_applicable: Option<String>,
    pub first_run: Portrait,
    /// In no run did it predict a second class.
    pub predicts_one_class: bool,
    /// In no run did it get a row of the positive class right.
    pub finds_no_positive: bool,
    /// Which test rows it got right, if there is just one fold.
    pub(super) rights: Vec<bool>,
}

impl Cell {
    pub fn not_applicable(reason: impl Into<String>) -> Self {
        Self { not_applicable: Some(reason.into()), ..Self::default() }
    }

    /// From scores alone, as another program recorded them.
    pub fn from_scores(folds: Vec<FoldRecord>, series: Vec<Series>) -> Self {
        Self { folds, series, ..Self::default() }
    }

    pub fn series(&self, metric: Metric) -> Option<&Series> {
        self.series.iter().find(|series| series.metric == metric)
    }

    pub fn missing_folds(&self) -> usize {
        self.folds.iter().filter(|fold| fold.status != Status::Ok).count()
    }

    /// Each run's stretch of the folds.
    pub fn runs(&self) -> impl Iterator<Item = Range<usize>> {
        self.folds.chunk_by(|a, b| a.run == b.run).scan(0, |end, folds| {
            *end += folds.len();
            Some(*end - folds.len()..*end)
        })
    }
}
