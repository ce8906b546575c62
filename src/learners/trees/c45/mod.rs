//! What J48 and PART share: the tests of C4.5 (Quinlan 1993), how one is chosen, and how errors are estimated.
//!
//! C4.5 decides with tolerances, so the order of sums does not change a model, and Weka's sorts need not be repeated.

mod blocks;
mod cases;
mod estimate;
mod histogram;
mod lineup;
mod marks;
mod nominal;
mod numeric;
mod offers;
mod panels;
mod planes;
mod search;
mod shares;
mod sweep;
mod tables;
#[cfg(test)]
mod tests;
mod threshold;
mod weights;

pub use cases::{Cases, Division, Group};
pub use estimate::{Estimator, Foresight};
pub use search::{Candidates, Search};
pub use shares::{Piece, keep_branch, share_out};
pub use tables::{Row, Table, Tables, Tally};

use crate::data::View;
use crate::learner::{Decision, LearnError, Result};
use crate::numeric::{first_max, simd, tolerant};
use crate::options::{Between, Options};
use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask64x8};

/// The options that decide a node's test.
#[derive(Clone, Copy, PartialEq)]
pub struct Splitting {
    pub least_weight: f64,
    binary: bool,
    penalise_cuts: bool,
    midpoints: bool,
}

impl Splitting {
    /// Whether a node is heavy and mixed enough to look for a test.
    pub fn may_split(&self, tally: Tally) -> bool {
        simd::with_simd!(simd => self.may_split_each(tally.splat(simd)).any_true())
    }

    #[inline(always)]
    pub fn may_split_each<S: Simd>(&self, tallies: Tally<f64x8<S>>) -> mask64x8<S> {
        tallies.weight.simd_ge(2.0 * self.least_weight - tolerant::EPSILON) & tallies.errors.simd_ge(tolerant::EPSILON)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pruning {
    None,
    Estimated(Estimator),
    /// Reduced-error pruning on the last of this many folds.
    HeldOut {
        folds: usize,
        seed: i64,
    },
}

pub fn read_options(options: &mut Options) -> (Splitting, Pruning) {
    let confidence = options.number("-C", 0.25_f32, Between(0.0, Some(1.0)), "pruning confidence");
    let splitting = Splitting {
        least_weight: options.number("-M", 2, 0.., "least weight of a branch").into(),
        binary: options.switch("-B", "test one nominal value against the rest"),
        penalise_cuts: !options.switch("-J", "no penalty on the gain of numeric attributes"),
        midpoints: options.switch("-doNotMakeSplitPointActualValue", "leave thresholds at midpoints"),
    };
    let unpruned = options.switch("-U", "no pruning");
    let held_out = options.switch("-R", "reduced-error pruning");
    let folds = options.number("-N", 3, 2.., "with -R, one part in this many prunes");
    let seed = options.seed("-Q", 1);
    if unpruned && held_out {
        options.refuse("-R", "`-R` prunes, but `-U` asks for no pruning");
    }
    if unpruned || held_out {
        options.omit("-C");
        if confidence != 0.25 {
            options.refuse("-C", "a pruning confidence has no use with `-U` or `-R`");
        }
    }
    if !held_out {
        options.omit("-N");
        options.omit("-Q");
        if folds != 3 || seed != 1 {
            options.refuse(if folds == 3 { "-Q" } else { "-N" }, "`-N` and `-Q` have no use without `-R`");
        }
    }
    let pruning = match (unpruned, held_out) {
        (true, _) => Pruning::None,
        (_, true) => Pruning::HeldOut { folds, seed },
        _ => Pruning::Estimated(Estimator::new(confidence)),
    };
    (splitting, pruning)
}

/// The growing and pruning rows of reduced-error pruning.
pub fn hold_out(data: &View, folds: usize) -> Result<(View, View)> {
    if data.len() < folds {
        return Err(LearnError::failed(format!("reduced-error pruning needs at least {folds} rows")));
    }
    let fold = data.stratified(folds).fold(folds, folds - 1, None);
    Ok((fold.train, fold.test))
}

/// A C4.5 model's label gives near-ties to the earlier class.
pub fn decide(probabilities: &[f64], unsmoothed: &[f64]) -> Decision {
    let most_probable = Some(first_max(probabilities)).filter(|&class| probabilities[class] > 0.0);
    Decision { label: tolerant::scan_max(unsmoothed, -1.0) as u32, ..Decision::agreed(most_probable) }
}

/// The heaviest class; near-ties go to the earlier.
pub fn majority(classes: &[f64]) -> usize {
    tolerant::scan_max(classes, 0.0)
}
