//! From `[evaluation]` and a data set's own keys to a design.

use super::document::{Evaluation, MethodName, Protocol};
use super::{DatasetEntry, Manifest, Place, Problem};
use crate::evaluation::design::{Design, Method};
use std::time::Duration;

const DEFAULT_RUNS: u32 = 10;
const DEFAULT_FOLDS: u32 = 10;
const MAX_RUNS: u32 = 1_000_000;

/// How one data set is evaluated.
pub struct Procedure {
    pub design: Design,
    /// A learning curve's sizes; empty for none.
    pub train_sizes: Vec<u32>,
    pub keeps_duplicates_together: bool,
    pub timeout: Option<Duration>,
}

/// A data set's own settings, with the manifest's behind them.
struct Layers<'a> {
    layers: [(Option<&'a Evaluation>, Place); 2],
    problems: &'a mut Vec<Problem>,
}

impl Layers<'_> {
    fn get<T>(&self, field: impl Fn(&Evaluation) -> Option<T>) -> Option<T> {
        self.layers.iter().find_map(|(layer, _)| layer.and_then(&field))
    }

    /// As [`Layers::get`], reporting and skipping each value that breaks the rule.
    fn valid<T>(&mut self, key: &str, field: impl Fn(&Evaluation) -> Option<T>, rule: Rule<T>) -> Option<T> {
        let mut found = None;
        for (layer, place) in &self.layers {
            match layer.and_then(&field) {
                Some(value) if rule.1(&value) => found = found.or(Some(value)),
                Some(_) => self.problems.push(place.at(key).problem(format!("`{key}` must be {}", rule.0))),
                None => {}
            }
        }
        found
    }
}

type Rule<T> = (&'static str, fn(&T) -> bool);

impl Manifest {
    /// The procedure for the entry at `place`. Faulty settings are reported and give way to their defaults.
    pub fn procedure(&self, entry: &DatasetEntry, place: &Place, problems: &mut Vec<Problem>) -> Procedure {
        let own = (entry.evaluation.as_ref(), place.at("evaluation"));
        let mut all = Layers { layers: [own, (self.evaluation.as_ref(), Place::top("evaluation"))], problems };
        let runs = all.valid("runs", |e| e.runs, ("from 1 to 1000000", |runs| (1..=MAX_RUNS).contains(runs)));
        let first = all.valid("first_run", |e| e.first_run, ("at most 2000000000", |&run| run <= 2_000_000_000));
        let folds =
            all.valid("folds", |e| e.folds, ("2 or more", |&folds| folds >= 2)).unwrap_or(DEFAULT_FOLDS) as usize;
        let percent: Rule<f64> = ("a percentage, at least 1 and below 100", |percent| (1.0..100.0).contains(percent));
        let train_percent = all.valid("train_percent", |e| e.train_percent, percent).unwrap_or(66.0);
        let rising: Rule<Vec<u32>> =
            ("rising, from 1 up", |sizes| !sizes.contains(&0) && sizes.is_sorted_by(|a, b| a < b));
        let train_sizes = all.valid("train_sizes", |e| e.train_sizes.clone(), rising).unwrap_or_default();
        let duration = |e: &Evaluation| e.timeout.as_ref().map(|text| humantime::parse_duration(text).ok());
        let positive: Rule<Option<Duration>> =
            ("a length of time, such as \"90s\" or \"30m\"", |time| time.is_some_and(|time| !time.is_zero()));
        let timeout = all.valid("timeout", duration, positive).flatten();
        let keeps_duplicates_together = all.get(|e| e.keep_duplicates_together).unwrap_or(false);
        let is_of_2001 = all.get(|e| e.protocol) == Some(Protocol::Of2001);

        let implied = match entry {
            DatasetEntry { test: Some(_), .. } => MethodName::TestSet,
            DatasetEntry { time: Some(_), .. } => MethodName::TimeOrdered,
            _ => MethodName::CrossValidation,
        };
        let name = all.get(|e| e.method).unwrap_or(implied);
        let has_percent = entry.evaluation.as_ref().is_some_and(|own| own.train_percent.is_some())
            || (all.get(|e| e.train_percent).is_some() && all.get(|e| e.method).is_none() && !self.has_split());
        let method = match name {
            MethodName::CrossValidation if is_of_2001 => Method::CrossValidationOf2001 { folds },
            MethodName::CrossValidation => Method::CrossValidation { folds },
            MethodName::Split if is_of_2001 => Method::SplitOf2001 { train_percent },
            MethodName::Split => Method::Split { train_percent },
            MethodName::TestSet => Method::TestSet,
            MethodName::TimeOrdered => Method::TimeOrdered { folds },
        };
        let is_grouped = entry.group.is_some() || keeps_duplicates_together;
        let has_own_folds = entry.evaluation.as_ref().is_some_and(|own| own.folds.is_some());
        let conflicts = [
            (has_own_folds && method.folds() == 1, "evaluation", "`folds` does not apply to this `method`"),
            (
                name == MethodName::TestSet && entry.test.is_none(),
                "test",
                "`method = \"test-set\"` needs a `test` file",
            ),
            (name != MethodName::TestSet && entry.test.is_some(), "test", "`test` needs `method = \"test-set\"`"),
            (
                name != MethodName::TimeOrdered && entry.time.is_some(),
                "time",
                "`time` needs `method = \"time-ordered\"`",
            ),
            (name != MethodName::Split && has_percent, "evaluation", "`train_percent` needs `method = \"split\"`"),
            (
                is_grouped && !matches!(method, Method::CrossValidation { .. } | Method::Split { .. }),
                "group",
                "rows can be kept together only in cross-validation or a split, under the default `protocol`",
            ),
            (
                entry.group.is_some() && keeps_duplicates_together,
                "group",
                "choose either `group` or `keep_duplicates_together`",
            ),
        ];
        let found = conflicts.into_iter().filter(|(holds, ..)| *holds);
        problems.extend(found.map(|(_, key, message)| place.at(key).problem(message)));

        let runs = if method.is_random() { runs.unwrap_or(DEFAULT_RUNS) } else { 1 };
        let design = Design { method, first_run: first.unwrap_or(1), runs, train_size: None };
        Procedure { design, train_sizes, keeps_duplicates_together, timeout }
    }

    /// The manifest with its runs and folds spelled out.
    #[must_use]
    pub fn with_run_defaults(mut self) -> Self {
        let evaluation = self.evaluation.get_or_insert_default();
        evaluation.runs.get_or_insert(DEFAULT_RUNS);
        evaluation.first_run.get_or_insert(1);
        evaluation.folds.get_or_insert(DEFAULT_FOLDS);
        self
    }

    fn has_split(&self) -> bool {
        self.datasets.iter().flat_map(|entry| &entry.evaluation).any(|own| own.method == Some(MethodName::Split))
    }
}
