//! How results are compared. Changing any of this never recomputes a fold.

use super::{Claim, distinct};
use crate::evaluation::Metric;
use clap::ValueEnum;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Test {
    /// The paired t-test, corrected for the overlap of training sets
    #[default]
    CorrectedT,
    /// The plain paired t-test, which finds too many differences
    PairedT,
}

impl Test {
    pub fn label(self) -> &'static str {
        match self {
            Self::CorrectedT => "corrected paired t-test",
            Self::PairedT => "plain paired t-test",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Adjust {
    #[default]
    None,
    /// Holm's correction over all pairs within one data set and metric
    Holm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Aggregate {
    /// The metric over all of a run's predictions, averaged over runs
    Pooled,
    /// The mean over folds
    Mean,
}

#[derive(Clone, Debug)]
pub struct Settings {
    /// Empty for the default.
    pub metrics: Vec<Metric>,
    pub baseline: usize,
    pub test: Test,
    pub alpha: f64,
    pub adjust: Adjust,
    pub aggregate: Option<Aggregate>,
    /// Differences smaller than this do not matter in practice.
    pub rope: Option<f64>,
    pub claims: Vec<Claim>,
}

impl Default for Settings {
    fn default() -> Self {
        let (metrics, baseline, test, adjust, aggregate, rope, claims) = Default::default();
        Self { metrics, baseline, test, alpha: 0.05, adjust, aggregate, rope, claims }
    }
}

impl Settings {
    /// The chosen metrics that suit a task, or else its default.
    pub fn metrics_for(&self, is_regression: bool) -> Vec<Metric> {
        let chosen = distinct(self.metrics.iter().copied().filter(|metric| metric.suits(is_regression)));
        if chosen.is_empty() { vec![Metric::default_for(is_regression)] } else { chosen }
    }

    /// The chosen metrics, then the cheap ones that a verdict is cross-checked with, then the claimed ones.
    pub fn scored_metrics(&self, is_regression: bool) -> Vec<Metric> {
        use Metric::*;
        let others: &[Metric] =
            if is_regression { &[Rmse, Mae, Rrse, Correlation] } else { &[Accuracy, BalancedAccuracy, Kappa, Mcc, F1] };
        let claimed = self.claims.iter().filter_map(Claim::metric).filter(|metric| metric.suits(is_regression));
        distinct(self.metrics_for(is_regression).into_iter().chain(others.iter().copied()).chain(claimed))
    }

    pub fn is_pooled(&self, metric: Metric) -> bool {
        self.aggregate.map_or(metric.is_pooled_by_default(), |aggregate| aggregate == Aggregate::Pooled)
    }
}
