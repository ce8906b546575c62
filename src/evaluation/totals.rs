//! Summing predictions into metrics, for one fold or a whole run.

use super::confusion::{Confusion, Counts, Score, Undefined};
use super::curves::{Curves, Sweep};
use super::{Metric, splits::Split};
use crate::data::Dataset;
use crate::learner::Predictions;
use crate::numeric::{self, keyed, ln};

/// Log loss counts a smaller probability as this one.
const LEAST_PROBABILITY: f64 = 1e-15;

/// The rarer of two classes, and the second in a tie.
pub fn default_positive(data: &Dataset) -> Option<usize> {
    (data.class().labels().len() == 2).then(|| {
        let weights = data.view_all().class_weights();
        usize::from(weights[1] <= weights[0])
    })
}

/// What scoring needs of a split.
#[derive(Clone, Debug)]
pub struct TestFold {
    pub run: u32,
    pub fold: u32,
    pub rows: Vec<u32>,
    pub train_count: usize,
    /// The answer that relative errors are measured against: the training rows' class shares or mean.
    prior: Vec<f64>,
}

impl TestFold {
    pub fn new(data: &Dataset, run: u32, fold: u32, split: &Split) -> Self {
        let class = data.class();
        let mut prior = vec![1.0; class.labels().len()];
        if class.is_numeric() {
            let known =
                split.train.iter().map(|&row| (class.value(row), data.weight(row))).filter(|(y, _)| !y.is_nan());
            let (sum, total) = known.fold((0.0, 0.0), |(sum, total), (y, weight)| (sum + weight * y, total + weight));
            prior.push(sum / total);
        } else {
            let classes = &class.codes().of_row[..];
            // One more sum takes the rows without a class.
            prior.push(0.0);
            keyed::add(&mut prior, split.train.iter().map(|&row| (classes[row as usize] as usize, data.weight(row))));
            prior.pop();
            numeric::normalize(&mut prior);
        }
        Self { run, fold, rows: split.test.clone(), train_count: split.train.len(), prior }
    }
}

/// What predictions are held against, and which metrics are wanted of them.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub data: &'a Dataset,
    pub metrics: &'a [Metric],
}

impl Target<'_> {
    fn wants(&self, metrics: &[Metric]) -> bool {
        metrics.iter().any(|metric| self.metrics.contains(metric))
    }
}

/// Weighted sums of absolute and squared errors.
#[derive(Clone, Copy, Default)]
struct Errors {
    weight: f64,
    absolute: f64,
    squared: f64,
}

impl Errors {
    fn add(&mut self, errors: impl ExactSizeIterator<Item = f64>, weight: f64) {
        let share = weight / errors.len() as f64;
        let (absolute, squared) = errors.fold((0.0, 0.0), |(a, s), error| (a + error.abs(), s + error * error));
        self.merge(Self { weight, absolute: share * absolute, squared: share * squared });
    }

    fn merge(&mut self, other: Self) {
        self.weight += other.weight;
        self.absolute += other.absolute;
        self.squared += other.squared;
    }

    fn mean(&self, metric: Metric) -> f64 {
        let is_absolute = matches!(metric, Metric::Mae | Metric::Rae);
        if is_absolute { self.absolute / self.weight } else { (self.squared / self.weight).sqrt() }
    }
}

/// Sums over the test rows that have a class.
#[derive(Clone)]
pub struct Totals {
    weight: f64,
    confusion: Confusion,
    log_loss: f64,
    errors: Errors,
    prior_errors: Errors,
    /// Each row's class and weight, and its answer, where a metric needs them all at once.
    rows: Vec<(f64, f64)>,
    answers: Vec<f64>,
}

impl Totals {
    pub fn empty(target: Target) -> Self {
        let confusion = Confusion::new(target.data.class().labels().len());
        let (weight, log_loss, errors, prior_errors, rows, answers) = Default::default();
        Self { weight, confusion, log_loss, errors, prior_errors, rows, answers }
    }

    pub fn of_fold(target: Target, fold: &TestFold, predictions: &Predictions, for_curves: bool) -> Self {
        let (mut totals, class) = (Self::empty(target), target.data.class());
        let wants_errors = target.wants(&[Metric::Mae, Metric::Rmse, Metric::Rae, Metric::Rrse]);
        let wants_log_loss = target.wants(&[Metric::LogLoss]);
        let keeps_rows = for_curves || target.wants(&[Metric::RocAuc, Metric::PrAuc, Metric::Correlation]);
        for (at, (&row, actual)) in fold.rows.iter().zip(class.values(&fold.rows)).enumerate() {
            let (weight, answer) = (target.data.weight(row), predictions.row(at));
            if actual.is_nan() || weight == 0.0 {
                continue;
            }
            totals.weight += weight;
            let is_answered = if class.is_numeric() {
                answer[0].is_finite()
            } else {
                let predicted = predictions.class(at);
                totals.confusion.add(actual as usize, predicted, weight);
                predicted.is_some()
            };
            if wants_log_loss {
                totals.log_loss -= weight * ln(answer[actual as usize].max(LEAST_PROBABILITY));
            }
            if wants_errors && is_answered {
                let truth = |at: usize| if class.is_numeric() { actual } else { f64::from(at == actual as usize) };
                totals.errors.add(answer.iter().enumerate().map(|(at, p)| p - truth(at)), weight);
                totals.prior_errors.add(fold.prior.iter().enumerate().map(|(at, p)| p - truth(at)), weight);
            }
            if keeps_rows && (is_answered || class.is_nominal()) {
                totals.rows.push((actual, weight));
                totals.answers.extend_from_slice(answer);
            }
        }
        // Weka spreads the prior's errors over the unclassified rows too.
        totals.prior_errors.weight = totals.weight;
        totals
    }

    pub fn merge(&mut self, other: &Self) {
        self.weight += other.weight;
        self.confusion.merge(&other.confusion);
        self.log_loss += other.log_loss;
        self.errors.merge(other.errors);
        self.prior_errors.merge(other.prior_errors);
        self.rows.extend_from_slice(&other.rows);
        self.answers.extend_from_slice(&other.answers);
    }

    pub fn score(&self, metric: Metric, positive: Option<usize>) -> Score {
        let area = |of: fn(&Sweep) -> f64| {
            let classes = self.confusion.occurring().filter(|&class| positive.is_none_or(|only| only == class));
            Score::mean(classes.map(|class| Score::of(of(&self.sweep(&[class])))))
        };
        match metric {
            _ if self.weight == 0.0 || self.confusion.is_unmeasurable(metric, positive) => Score::UNMEASURABLE,
            Metric::RocAuc => area(Sweep::roc_area),
            Metric::PrAuc => area(Sweep::pr_area),
            Metric::LogLoss => Score::of(self.log_loss / self.weight),
            Metric::Correlation => self.correlation(),
            // An error of 0 would reward a scheme for giving no answer.
            Metric::Mae | Metric::Rmse | Metric::Rae | Metric::Rrse if self.errors.weight == 0.0 => {
                Score { value: f64::NAN, undefined: Some(Undefined::Classifier) }
            }
            Metric::Mae | Metric::Rmse => Score::of(self.errors.mean(metric)),
            Metric::Rae | Metric::Rrse if self.prior_errors.absolute > 0.0 => {
                Score::of(self.errors.mean(metric) / self.prior_errors.mean(metric))
            }
            _ => self.confusion.score(metric, positive).unwrap_or(Score::UNMEASURABLE),
        }
    }

    pub fn counts(&self, class: usize) -> Counts {
        self.confusion.counts(class)
    }

    pub fn predicts_one_class(&self) -> bool {
        self.confusion.predicts_one_class()
    }

    /// The positive class against the rest; without one, every class against the rest, pooled.
    pub fn curves(&self, positive: Option<usize>) -> Option<Curves> {
        self.sweep(&positive.map_or_else(|| self.confusion.occurring().collect(), |class| vec![class])).curves()
    }

    fn sweep(&self, classes: &[usize]) -> Sweep {
        let width = self.answers.len() / self.rows.len().max(1);
        let ranked = classes.iter().flat_map(|&class| {
            let signed = move |&(actual, weight): &(f64, f64)| if actual as usize == class { weight } else { -weight };
            self.answers.iter().copied().skip(class).step_by(width.max(1)).zip(self.rows.iter().map(signed))
        });
        let mut rows = Vec::with_capacity(classes.len() * self.rows.len());
        ranked.for_each(|row| rows.push(row));
        Sweep::new(rows)
    }

    fn correlation(&self) -> Score {
        if !self.rows.is_empty() && self.rows.iter().all(|row| row.0 == self.rows[0].0) {
            return Score::UNMEASURABLE;
        }
        if self.answers.iter().all(|&answer| answer == self.answers[0]) {
            return Score::NO_SKILL;
        }
        let mean = |of: &dyn Fn(f64, f64) -> f64| {
            let terms = self.rows.iter().zip(&self.answers).map(|(&(y, weight), &p)| (weight * of(y, p), weight));
            let (sum, total) = terms.fold((0.0, 0.0), |(sum, total), (term, weight)| (sum + term, total + weight));
            sum / total
        };
        let (mean_y, mean_p) = (mean(&|y, _| y), mean(&|_, p| p));
        let spread = mean(&|y, _| (y - mean_y) * (y - mean_y)) * mean(&|_, p| (p - mean_p) * (p - mean_p));
        Score::ratio(mean(&|y, p| (y - mean_y) * (p - mean_p)), spread.sqrt())
    }
}
