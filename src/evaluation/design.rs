//! Which folds an experiment has.

use super::splits::{self, Split};
use super::unleaking;
use crate::data::Dataset;
use crate::numeric::Random;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    CrossValidation { folds: usize },
    Split { train_percent: f64 },
    CrossValidationOf2001 { folds: usize },
    SplitOf2001 { train_percent: f64 },
    TestSet,
    TimeOrdered { folds: usize },
}

impl Method {
    /// Whether another seed gives other folds.
    pub fn is_random(self) -> bool {
        !matches!(self, Self::TestSet | Self::TimeOrdered { .. })
    }

    /// The folds in one run.
    pub fn folds(self) -> usize {
        match self {
            Self::CrossValidation { folds } | Self::CrossValidationOf2001 { folds } | Self::TimeOrdered { folds } => {
                folds
            }
            Self::Split { .. } | Self::SplitOf2001 { .. } | Self::TestSet => 1,
        }
    }
}

/// What ties rows together, and so limits how they may be split.
#[derive(Clone, Debug)]
pub enum Ties {
    None,
    /// Each row's group, numbered from 0 without gaps.
    Groups(Vec<u32>),
    /// Each row's rank in time.
    Times(Vec<u32>),
    /// The first row that came from the test file.
    TestFrom(u32),
}

/// A run and one of its folds, which count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FoldId {
    pub run: u32,
    pub fold: u32,
}

impl std::fmt::Display for FoldId {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "run {}, fold {}", self.run, self.fold)
    }
}

/// Folds are numbered from 0 through all the runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Design {
    pub method: Method,
    pub first_run: u32,
    pub runs: u32,
    /// For a learning curve, the training rows that each fold keeps.
    pub train_size: Option<usize>,
}

impl Design {
    pub fn fold_count(&self) -> usize {
        self.runs as usize * self.method.folds()
    }

    pub fn id(&self, number: usize) -> FoldId {
        let folds = self.method.folds();
        FoldId { run: self.first_run + (number / folds) as u32, fold: (number % folds) as u32 + 1 }
    }

    pub fn number(&self, id: FoldId) -> Option<usize> {
        let run = id.run.checked_sub(self.first_run).filter(|&run| run < self.runs)? as usize;
        let fold = (id.fold as usize).checked_sub(1).filter(|&fold| fold < self.method.folds())?;
        Some(run * self.method.folds() + fold)
    }

    /// All that decides a given run's folds besides the data, for the cache key. Raise the revision if they change.
    pub fn identity(&self) -> String {
        const REVISION: u32 = 1;
        let method = match self.method {
            Method::CrossValidation { folds } => format!("cross-validation {folds}"),
            Method::Split { train_percent } => format!("split {train_percent}"),
            Method::CrossValidationOf2001 { folds } => format!("2001 cross-validation {folds}"),
            Method::SplitOf2001 { train_percent } => format!("2001 split {train_percent}"),
            Method::TestSet => "test-set".to_owned(),
            Method::TimeOrdered { folds } => format!("time-ordered {folds}"),
        };
        format!("{REVISION} {method} {}", self.train_size.unwrap_or(0))
    }

    /// As in "10 × 10-fold cross-validation".
    pub fn describe(&self) -> String {
        let runs = self.runs;
        let mut text = match self.method {
            Method::CrossValidation { folds } | Method::CrossValidationOf2001 { folds } => {
                format!("{runs} × {folds}-fold cross-validation")
            }
            Method::Split { train_percent } | Method::SplitOf2001 { train_percent } => {
                format!("{runs} × random split with {train_percent}% for training")
            }
            Method::TestSet => "one separate test set".to_owned(),
            Method::TimeOrdered { folds } => format!("{folds} time-ordered folds"),
        };
        if matches!(self.method, Method::CrossValidationOf2001 { .. } | Method::SplitOf2001 { .. }) {
            text += " as in Weka 3.2";
        }
        text.extend(self.train_size.map(|size| format!(", on {size} training rows")));
        text
    }

    /// One run's folds, in turn.
    pub fn splits(&self, data: &Dataset, ties: &Ties, run: u32) -> Box<dyn Iterator<Item = Split> + Send> {
        let one = |split| Box::new(std::iter::once(split));
        let rows = data.row_count() as u32;
        let whole: Box<dyn Iterator<Item = Split> + Send> = match (self.method, ties) {
            (_, &Ties::TestFrom(first)) => one(Split { train: (0..first).collect(), test: (first..rows).collect() }),
            (method, Ties::Times(times)) => Box::new(unleaking::time_ordered(times, method.folds())),
            (Method::Split { train_percent }, Ties::Groups(groups)) => {
                one(unleaking::grouped_split(data, groups, train_percent, run))
            }
            (method, Ties::Groups(groups)) => Box::new(unleaking::grouped_folds(data, groups, method.folds(), run)),
            (Method::Split { train_percent }, Ties::None) => one(splits::random_split(data, train_percent, run)),
            (Method::SplitOf2001 { train_percent }, _) => one(splits::split_of_2001(data, train_percent, run)),
            (Method::CrossValidationOf2001 { folds }, _) => Box::new(splits::folds_of_2001(data, folds, run)),
            (method, Ties::None) => Box::new(splits::cross_validation(data, method.folds(), run)),
        };
        let (Some(size), method) = (self.train_size, self.method) else { return whole };
        Box::new(whole.map(move |mut split| {
            if matches!(method, Method::TimeOrdered { .. }) {
                split.train.drain(..split.train.len().saturating_sub(size));
            } else {
                // Not every method shuffles its training rows, and the first few must be a fair sample.
                Random::new(run.into()).shuffle(&mut split.train);
                split.train.truncate(size);
            }
            split
        }))
    }

    /// Every fold of every run, in order.
    pub fn all_splits(&self, data: &Dataset, ties: &Ties) -> impl Iterator<Item = Split> {
        (self.first_run..self.first_run + self.runs).flat_map(move |run| self.splits(data, ties, run))
    }
}
