//! Reducing a pair's predictions to scores, one fold at a time.

use super::{Cell, FoldRecord, Series, Settings, Status};
use crate::data::Dataset;
use crate::evaluation::{Metric, Target, TestFold, Totals};
use crate::learner::Predictions;

/// A confusion matrix is kept for up to this many classes.
const MAX_SHOWN_CLASSES: usize = 30;
/// Curves are drawn from up to about this many probabilities.
const MAX_CURVE_VALUES: usize = 4_000_000;

/// Holds no more than one run's predictions.
pub struct PairScorer<'a> {
    data: &'a Dataset,
    positive: Option<usize>,
    metrics: Vec<Metric>,
    cell: Cell,
    /// The current run so far; none once a fold of it has failed.
    run: Option<Totals>,
    is_first_run: bool,
}

impl<'a> PairScorer<'a> {
    pub fn new(data: &'a Dataset, positive: Option<usize>, settings: &Settings) -> Self {
        let (metrics, classes) = (settings.scored_metrics(data.class().is_numeric()), data.class().labels().len());
        let mut cell = Cell::from_scores(Vec::new(), metrics.iter().map(|&metric| Series::new(metric)).collect());
        (cell.predicts_one_class, cell.finds_no_positive) = (classes > 0, positive.is_some());
        cell.first_run.confusion = vec![0.0; if classes <= MAX_SHOWN_CLASSES { classes * classes } else { 0 }];
        Self { data, positive, metrics, cell, run: None, is_first_run: true }
    }

    /// Folds must come in order of run and fold.
    pub fn add(&mut self, fold: &TestFold, outcome: Result<&Predictions, Status>) {
        let last_run = self.cell.folds.last().map(|last| last.run);
        if last_run.is_some_and(|run| run != fold.run) {
            self.close_run();
        }
        let target = Target { data: self.data, metrics: &self.metrics };
        if last_run != Some(fold.run) {
            self.run = Some(Totals::empty(target));
        }
        self.cell.rights = Vec::new();
        self.cell.folds.push(FoldRecord {
            run: fold.run,
            fold: fold.fold,
            status: outcome.err().unwrap_or(Status::Ok),
            train_count: fold.train_count as u32,
            test_count: fold.rows.len() as u32,
        });
        let Ok(predictions) = outcome else {
            self.cell.series.iter_mut().for_each(|series| series.values.push(f64::NAN));
            self.run = None;
            return;
        };
        let is_portrayed = self.is_first_run && self.data.class().is_nominal();
        let for_curves = is_portrayed && self.data.row_count() * predictions.width() <= MAX_CURVE_VALUES;
        let totals = Totals::of_fold(target, fold, predictions, for_curves);
        self.cell.series.iter_mut().for_each(|series| series.push(totals.score(series.metric, self.positive)));
        self.run.iter_mut().for_each(|run| run.merge(&totals));
        if is_portrayed {
            self.portray(fold, predictions);
        }
    }

    pub fn finish(mut self) -> Cell {
        self.close_run();
        self.cell
    }

    fn portray(&mut self, fold: &TestFold, predictions: &Predictions) {
        for (at, &row) in fold.rows.iter().enumerate() {
            let Some(actual) = self.data.class().code(row) else { continue };
            let predicted = predictions.class(at);
            if self.cell.folds.len() == 1 {
                self.cell.rights.push(predicted == Some(actual));
            }
            let entry = predicted.and_then(|p| self.cell.first_run.confusion.get_mut(actual * predictions.width() + p));
            entry.into_iter().for_each(|entry| *entry += self.data.weight(row));
        }
    }

    fn close_run(&mut self) {
        let (run, cell) = (self.run.take(), &mut self.cell);
        for series in &mut cell.series {
            series.pooled.push(run.as_ref().map_or(f64::NAN, |run| run.score(series.metric, self.positive).value));
        }
        let counts = run.as_ref().zip(self.positive).map(|(run, positive)| run.counts(positive));
        cell.predicts_one_class &= run.as_ref().is_some_and(Totals::predicts_one_class);
        cell.finds_no_positive &= counts.is_some_and(|counts| counts.hits == 0.0);
        if std::mem::take(&mut self.is_first_run) && self.data.class().is_nominal() {
            cell.first_run.counts = counts;
            cell.first_run.curves = run.and_then(|run| run.curves(self.positive));
        }
    }
}
