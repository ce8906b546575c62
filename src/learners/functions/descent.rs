//! What SGD and SGDText share: losses, the schedule, and coefficients that decay.

use crate::learner::{LearnError, Result};
use crate::numeric::exp;
use crate::options::{Between, Options};
use std::hint::select_unpredictable;

#[derive(Clone, Copy, PartialEq)]
pub enum Loss {
    Hinge,
    Log,
    Squared,
    /// Errors up to this size cost nothing.
    Insensitive(f64),
    /// Errors beyond this size cost in proportion.
    Huber(f64),
}

impl Loss {
    pub fn classifies(self) -> bool {
        matches!(self, Self::Hinge | Self::Log)
    }

    /// The negative derivative by the score. A class's target is -1 or 1.
    #[inline(always)]
    pub fn pull(self, target: f64, score: f64) -> f64 {
        let (margin, error) = (target * score, target - score);
        match self {
            Self::Hinge => select_unpredictable(margin < 1.0, target, 0.0),
            Self::Log => {
                let odds = exp(-margin.abs());
                target * (select_unpredictable(margin < 0.0, 1.0, odds) / (odds + 1.0))
            }
            Self::Squared => error,
            Self::Insensitive(size) => select_unpredictable(error.abs() > size, error.signum(), 0.0),
            Self::Huber(size) => error.clamp(-size, size),
        }
    }

    /// The two classes' probabilities; none for a score that has overflowed.
    pub fn probabilities(self, score: f64) -> [f64; 2] {
        if score.is_nan() {
            return [0.0; 2];
        }
        let likelier = if self == Self::Log { 1.0 / (1.0 + exp(-score.abs())) } else { 1.0 };
        if score <= 0.0 { [likelier, 1.0 - likelier] } else { [1.0 - likelier, likelier] }
    }
}

#[derive(Clone, Copy)]
pub struct Schedule {
    pub rate: f64,
    regularization: f64,
    pub epochs: usize,
    pub seed: i64,
}

impl Schedule {
    pub fn from_options(options: &mut Options) -> Self {
        Self {
            rate: options.number("-L", 0.01, Between(0.0, None), "learning rate"),
            regularization: options.number("-R", 1e-4, 0.0.., "regularisation"),
            epochs: options.number("-E", 500, 0.., "passes over the rows"),
            seed: options.seed("-S", 1),
        }
    }

    /// What is left of a coefficient after each of this many rows.
    pub fn decay(&self, rows: usize) -> f64 {
        1.0 - self.rate * self.regularization / rows as f64
    }

    /// Zeros that will decay at the pace for this many rows.
    pub fn coefficients(&self, count: usize, rows: usize) -> Decaying {
        Decaying { unscaled: vec![0.0; count], scale: 1.0, decay: self.decay(rows) }
    }
}

/// Coefficients kept as a vector times one number, so that their decay after each row is one multiplication.
pub struct Decaying {
    pub unscaled: Vec<f64>,
    pub scale: f64,
    decay: f64,
}

impl Decaying {
    #[inline(always)]
    pub fn decay(&mut self) {
        self.scale *= self.decay;
        if !(1e-50..1e50).contains(&self.scale.abs()) {
            self.unscaled = self.values().collect();
            self.scale = 1.0;
        }
    }

    pub fn values(&self) -> impl Iterator<Item = f64> + '_ {
        self.unscaled.iter().map(|value| value * self.scale)
    }
}

pub fn check_finite(coefficients: impl Iterator<Item = f64>, intercept: f64) -> Result<()> {
    let is_finite = coefficients.chain([intercept]).all(f64::is_finite);
    if is_finite { Ok(()) } else { Err(LearnError::failed("the descent diverged; try a lower rate")) }
}
