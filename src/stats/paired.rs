//! Two classifiers on one data set.

use super::distributions::{fair_coin_at_most, t_above, t_two_sided};
use super::{mean, settled, variance};

/// The mean of paired differences, and how far it can be trusted.
#[derive(Clone, Copy, Debug)]
pub struct PairedT {
    pub mean: f64,
    variance: f64,
    count: f64,
    /// Test rows over training rows.
    overlap: f64,
    is_corrected: bool,
}

impl PairedT {
    /// The corrected test is that of Nadeau and Bengio (2003). Both need two differences.
    pub fn new(differences: &[f64], overlap: f64, is_corrected: bool) -> Option<Self> {
        let (variance, count) = (variance(differences), differences.len() as f64);
        variance.is_finite().then(|| Self { mean: mean(differences), variance, count, overlap, is_corrected })
    }

    pub fn df(&self) -> f64 {
        self.count - 1.0
    }

    pub fn standard_error(&self) -> f64 {
        (self.variance * (1.0 / self.count + if self.is_corrected { self.overlap } else { 0.0 })).sqrt()
    }

    pub fn t(&self) -> f64 {
        if self.mean == 0.0 { 0.0 } else { self.mean / self.standard_error() }
    }

    pub fn p(&self) -> f64 {
        t_two_sided(self.t(), self.df())
    }

    /// The Bayesian correlated t-test (Benavoli et al. 2017): the probabilities that the true difference is below
    /// `-rope`, within it, and above it.
    pub fn posterior(&self, rope: f64) -> [f64; 3] {
        let scale = Self { is_corrected: true, ..*self }.standard_error();
        let beyond = |gap: f64| if scale == 0.0 { f64::from(gap < 0.0) } else { t_above(gap / scale, self.df()) };
        let (below, above) = (beyond(rope + self.mean), beyond(rope - self.mean));
        [below, settled((1.0 - below - above).max(0.0)), above]
    }
}

/// McNemar's exact test, from the numbers of rows that only one of the two got right.
pub fn mcnemar(only_first: usize, only_second: usize) -> f64 {
    (2.0 * fair_coin_at_most(only_first.min(only_second), only_first + only_second)).min(1.0)
}
