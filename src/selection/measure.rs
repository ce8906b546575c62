//! The measures by which a search judges a classifier. Equal merits steer a search, so these are rounded as in Weka.

use crate::data::View;
use crate::evaluation::Sweep;
use crate::learner::{Capabilities, Predictions};
use crate::numeric::{first_max, sum};
use crate::options::Value;
use std::hint::select_unpredictable;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Measure {
    /// Accuracy, or the root mean squared error of a numeric class.
    Default,
    Accuracy,
    Rmse,
    Mae,
    F1,
    RocArea,
    PrArea,
    Correlation,
}

const NAMES: [(&str, Measure); 8] = [
    ("DEFAULT", Measure::Default),
    ("acc", Measure::Accuracy),
    ("rmse", Measure::Rmse),
    ("mae", Measure::Mae),
    ("f-meas", Measure::F1),
    ("auc", Measure::RocArea),
    ("auprc", Measure::PrArea),
    ("corr-coeff", Measure::Correlation),
];

impl Value for Measure {
    const KIND: &'static str = "one of acc, rmse, mae, f-meas, auc, auprc, corr-coeff";

    fn read(word: &str) -> Option<Self> {
        NAMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|&(_, measure)| measure)
    }

    fn spell(&self) -> String {
        NAMES.iter().filter(|(_, measure)| measure == self).map(|&(name, _)| name).collect()
    }
}

impl Measure {
    /// The classes that it can measure.
    pub fn capabilities(self) -> Capabilities {
        let either = matches!(self, Self::Default | Self::Rmse | Self::Mae);
        let (nominal_class, numeric_class) = (self != Self::Correlation, either || self == Self::Correlation);
        Capabilities { nominal_class, numeric_class, ..Capabilities::ANYTHING }
    }

    /// Replaces `Default` by what it means for these data.
    #[must_use]
    pub fn resolved(self, data: &View) -> Self {
        match self {
            Self::Default if data.class().is_numeric() => Self::Rmse,
            Self::Default => Self::Accuracy,
            other => other,
        }
    }
}

/// Predictions held against the truth.
pub struct Scores {
    measure: Measure,
    /// 0 for a numeric class.
    classes: usize,
    total: f64,
    answered: f64,
    right: f64,
    /// The weight of wrong rows, or the weighted absolute or squared errors.
    loss: f64,
    /// Class and weight, and answers, for the measures that are no running sum.
    rows: Vec<(f64, f64)>,
    answers: Vec<f64>,
}

impl Scores {
    pub fn new(measure: Measure, data: &View) -> Self {
        let (total, answered, right, loss, rows, answers) = Default::default();
        Self {
            measure: measure.resolved(data),
            classes: data.class_count(),
            total,
            answered,
            right,
            loss,
            rows,
            answers,
        }
    }

    pub fn add_all(&mut self, test: &View, predictions: &Predictions) {
        for ((actual, &weight), answer) in test.targets().zip(test.weights()).zip(predictions.rows()) {
            self.add(actual, weight, answer);
        }
    }

    #[inline(always)]
    pub fn add(&mut self, actual: f64, weight: f64, answer: &[f64]) {
        if !matches!(self.measure, Measure::Accuracy | Measure::Rmse | Measure::Mae) {
            self.rows.push((actual, weight));
            self.answers.extend_from_slice(answer);
        }
        if actual.is_nan() {
            return;
        }
        self.total += weight;
        let best = first_max(answer);
        if answer[best].is_nan() || (self.classes > 0 && answer[best] <= 0.0) {
            return;
        }
        self.answered += weight;
        let truth = |at: usize| if self.classes == 0 { actual } else { f64::from(at == actual as usize) };
        let errors = answer.iter().enumerate().map(|(at, value)| value - truth(at));
        match self.measure {
            Measure::Rmse => {
                self.loss += weight * errors.fold(0.0, |sum, error| sum + error * error) / answer.len() as f64
            }
            Measure::Mae => {
                self.loss += weight * errors.fold(0.0, |sum, error| sum + error.abs()) / answer.len() as f64
            }
            _ => {
                let is_right = best == actual as usize;
                self.right += select_unpredictable(is_right, weight, 0.0);
                self.loss += select_unpredictable(is_right, 0.0, weight);
            }
        }
    }

    pub fn percent_correct(&self) -> f64 {
        100.0 * self.right / self.total
    }

    /// The measure, with the error rate in place of accuracy. Without a class to focus on, the classes' values are
    /// averaged by their weights.
    pub fn value(&self, focus: Option<usize>) -> f64 {
        match (self.measure, focus) {
            (Measure::Default | Measure::Accuracy, _) => self.loss / self.total,
            (Measure::Rmse, _) => (self.loss / self.answered).sqrt(),
            (Measure::Mae, _) => self.loss / self.answered,
            (Measure::Correlation, _) => self.correlation(),
            (_, Some(class)) => self.of_class(class),
            (_, None) => {
                let weights: Vec<f64> =
                    (0..self.classes).map(|class| self.weight(|actual, _| actual == class as f64)).collect();
                let present = weights.iter().enumerate().filter(|(_, weight)| **weight > 0.0);
                present.fold(0.0, |sum, (class, weight)| sum + self.of_class(class) * weight) / sum(&weights)
            }
        }
    }

    /// The merit of a [`Scores::value`], or of a mean of several.
    pub fn merit_of(&self, value: f64) -> f64 {
        match self.measure {
            Measure::Default | Measure::Accuracy => 1.0 - value,
            Measure::Rmse | Measure::Mae => -value,
            _ => value,
        }
    }

    fn answered_rows(&self) -> impl Iterator<Item = (&(f64, f64), &[f64])> {
        self.rows.iter().zip(self.answers.chunks_exact(self.classes.max(1)))
    }

    /// The weight of the rows whose actual and predicted class pass a test.
    fn weight(&self, test: impl Fn(f64, usize) -> bool) -> f64 {
        let passing =
            self.answered_rows().filter(|((actual, _), answer)| !actual.is_nan() && test(*actual, first_max(answer)));
        passing.fold(0.0, |sum, ((_, weight), _)| sum + weight)
    }

    fn of_class(&self, class: usize) -> f64 {
        if self.measure == Measure::F1 {
            let hits = self.weight(|actual, predicted| actual == class as f64 && predicted == class);
            let precision = hits / self.weight(|_, predicted| predicted == class);
            let recall = hits / self.weight(|actual, _| actual == class as f64);
            return if precision + recall == 0.0 { 0.0 } else { 2.0 * precision * recall / (precision + recall) };
        }
        let signed = |(&(actual, weight), answer): (&(f64, f64), &[f64])| {
            (answer[class], if actual == class as f64 { weight } else { -weight })
        };
        let sweep = Sweep::new(self.answered_rows().map(signed).filter(|row| row.1 != 0.0).collect());
        if self.measure == Measure::RocArea { sweep.roc_area() } else { sweep.pr_area() }
    }

    fn correlation(&self) -> f64 {
        let total = |term: fn(f64, f64) -> f64| {
            let known = self.answered_rows().filter(|((actual, _), answer)| !actual.is_nan() && !answer[0].is_nan());
            known.fold(0.0, |sum, (&(actual, weight), answer)| sum + weight * term(actual, answer[0]))
        };
        let (actual, predicted) = (total(|y, _| y), total(|_, p| p));
        let spreads = (total(|y, _| y * y) - actual * actual / self.answered)
            * (total(|_, p| p * p) - predicted * predicted / self.answered);
        if spreads <= 0.0 { 0.0 } else { (total(|y, p| y * p) - actual * predicted / self.answered) / spreads.sqrt() }
    }
}
