//! K2: each variable takes, one by one, the earlier variables that most improve its score as parents.
//!
//! Cooper and Herskovits, "A Bayesian method for the induction of probabilistic networks from data", 1992.

use super::counts::{Counts, Training};
use super::{Family, levels};
use crate::learner::{Context, LearnError, Result};
use crate::numeric::cephes::ln_gamma;
use crate::numeric::ln;
use crate::options::{Component, Entry};
use std::sync::{Arc, OnceLock};

pub static ENTRY: Entry<K2> = Entry {
    class: "weka.classifiers.bayes.net.search.local.K2",
    summary: "Adds parents greedily, in the order of the attributes.",
    revision: 1,
    configure: |options| {
        let scores = [
            ("BAYES", Score::Bayes),
            ("BDeu", Score::BDeu),
            ("MDL", Score::Mdl),
            ("ENTROPY", Score::Entropy),
            ("AIC", Score::Aic),
        ];
        Arc::new(K2 {
            most_parents: options.number("-P", 100_000, 0.., "most parents of an attribute, the class included"),
            starts_from_class: !options.switch("-N", "starts without the class as a parent"),
            score: options.choice("-S", &scores, "the score"),
        })
    },
};

/// A table of this many probabilities takes half a gigabyte.
const MAX_TABLE: usize = 1 << 26;

pub struct K2 {
    most_parents: usize,
    starts_from_class: bool,
    score: Score,
}

impl Component for K2 {
    const NOUN: &'static str = "network search";
}

#[derive(Clone, Copy)]
enum Score {
    Bayes,
    BDeu,
    Mdl,
    Entropy,
    Aic,
}

impl K2 {
    pub(super) fn family(&self, own: usize, training: &Training, context: &Context) -> Result<Family> {
        let &Training { variables, rows, .. } = training;
        let (width, own_codes) = (levels(&variables[own]), &variables[own].codes().of_row);
        let combinations_with = |family: &Family, parent: usize| match family.combinations * levels(&variables[parent])
        {
            combinations if combinations.saturating_mul(width) <= MAX_TABLE => Ok(combinations),
            _ => Err(LearnError::Failed(format!(
                "the table of `{}` would be too large; limit K2's -P",
                variables[own].name()
            ))),
        };
        let add_parent = |family: &mut Family, parent: usize| {
            let (levels, codes) = (levels(&variables[parent]) as u32, &variables[parent].codes().of_row);
            family.combinations = combinations_with(family, parent)?;
            family.parents.push(parent);
            let positions = family.of_position.iter_mut().zip(rows);
            positions.for_each(|(combination, &row)| *combination = *combination * levels + codes[row as usize]);
            Ok(())
        };
        let mut family = Family { parents: Vec::new(), combinations: 1, of_position: vec![0; rows.len()] };
        if self.starts_from_class && own > 0 {
            add_parent(&mut family, 0)?;
        }
        // A variable of one value neither gains from a parent nor helps as one.
        while width > 1 && family.parents.len() < self.most_parents {
            let cell = |(&combination, &row): (&u32, &u32)| combination * width as u32 + own_codes[row as usize];
            let counts =
                Counts::new(family.of_position.iter().zip(rows).map(cell).collect(), family.combinations * width);
            let (mut to_beat, mut best) = (self.score.of(&counts.of_cell, 1, width, rows.len()), None);
            for parent in (0..own).filter(|parent| levels(&variables[*parent]) > 1 && !family.parents.contains(parent))
            {
                context.check()?;
                let (combinations, positions) =
                    (combinations_with(&family, parent)?, training.positions_by_value(parent));
                if combinations > rows.len() {
                    let occurring = counts.occurring_by_value(positions, width);
                    if self.score.at_most(&occurring, combinations, width, rows.len()) <= to_beat {
                        continue;
                    }
                }
                let planes = counts.by_value(positions);
                let score = self.score.of(&planes, levels(&variables[parent]), width, rows.len());
                if score > to_beat {
                    (to_beat, best) = (score, Some(parent));
                }
            }
            let Some(parent) = best else { break };
            add_parent(&mut family, parent)?;
        }
        Ok(family)
    }
}

impl Score {
    /// `planes` has the counts for each of the last parent's `levels`. Scores that tie on paper are common, so the terms
    /// keep Weka's order, in which that parent varies fastest.
    fn of(self, planes: &[u32], levels: usize, width: usize, rows: usize) -> f64 {
        let plane = planes.len() / levels;
        let of_each_level = |first: usize| (0..levels).map(move |level| &planes[level * plane + first..][..width]);
        self.sum((0..plane).step_by(width).flat_map(of_each_level), planes.len() / width, width, rows)
    }

    /// A bound from the combinations that occur, since the others add only rounding. No term or partial sum is above
    /// 128 for each row and value, and a cell takes at most three steps.
    fn at_most(self, occurring: &[u32], combinations: usize, width: usize, rows: usize) -> f64 {
        let rounding = 1024.0 * f64::EPSILON * (rows + width) as f64 * (combinations * width) as f64;
        self.sum(occurring.chunks_exact(width), combinations, width, rows) + rounding
    }

    fn sum<'a>(self, counts: impl Iterator<Item = &'a [u32]>, combinations: usize, width: usize, rows: usize) -> f64 {
        let (values, combinations) = (width as f64, combinations as f64);
        match self {
            Self::Bayes => {
                let of_halves = ln_gamma_of_halves();
                let of_total = |counts: &[u32]| of_halves(width + 2 * counts.iter().sum::<u32>() as usize);
                dirichlet_score(counts, width, |count| of_halves(1 + 2 * count as usize), of_total, of_halves(width))
            }
            Self::BDeu => {
                let (prior, prior_total) = (1.0 / (values * combinations), 1.0 / combinations);
                let (of_prior, of_prior_total) = (ln_gamma(prior), ln_gamma(prior_total));
                let of_count = |count| if count == 0 { of_prior } else { ln_gamma(prior + f64::from(count)) };
                let of_total = |counts: &[u32]| {
                    let total = counts.iter().fold(0.0, |total, &count| total + (prior + f64::from(count)));
                    if total == prior_total { of_prior_total } else { ln_gamma(total) }
                };
                dirichlet_score(counts, width, of_count, of_total, of_prior_total)
            }
            Self::Entropy => log_likelihood(counts),
            Self::Mdl => log_likelihood(counts) - 0.5 * combinations * (values - 1.0) * ln(rows as f64),
            Self::Aic => log_likelihood(counts) - combinations * (values - 1.0),
        }
    }
}

/// The log marginal likelihood, from ln Γ of a count with its prior, of their total for a combination, and of the
/// priors' total alone.
fn dirichlet_score<'a>(
    counts: impl Iterator<Item = &'a [u32]>,
    width: usize,
    of_count: impl Fn(u32) -> f64,
    of_total: impl Fn(&[u32]) -> f64,
    of_prior_total: f64,
) -> f64 {
    let of_priors = width as f64 * of_count(0);
    counts.fold(0.0, |score, counts| {
        counts.iter().fold(score, |score, &count| score + of_count(count)) - of_total(counts) - of_priors
            + of_prior_total
    })
}

/// ln Γ of half a positive whole number.
fn ln_gamma_of_halves() -> impl Fn(usize) -> f64 {
    let compute = |halves: usize| ln_gamma(halves as f64 / 2.0);
    static SMALL: OnceLock<Vec<f64>> = OnceLock::new();
    let small = &SMALL.get_or_init(|| (1..=4096).map(compute).collect())[..];
    move |halves| small.get(halves - 1).copied().unwrap_or_else(|| compute(halves))
}

fn log_likelihood<'a>(counts: impl Iterator<Item = &'a [u32]>) -> f64 {
    counts.fold(0.0, |score, counts| {
        let total = f64::from(counts.iter().sum::<u32>());
        let seen = counts.iter().filter(|&&count| count > 0).map(|&count| f64::from(count));
        seen.fold(score, |score, count| score + count * ln(count / total))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Groups;
    use crate::numeric::Random;

    #[test]
    fn the_combinations_that_occur_bound_a_score_closely() {
        let mut random = Random::new(1);
        for rows in 1..150 {
            let (combinations, width, levels) = (1 + random.below(20), 2 + random.below(6), 1 + random.below(200));
            let mut draw =
                |bound| (0..rows).map(|_| (random.double().powi(3) * bound as f64) as u32).collect::<Vec<_>>();
            let counts = Counts::new(draw(combinations * width), combinations * width);
            let positions = Groups::of_positions(&draw(levels), levels);
            for score in [Score::Bayes, Score::BDeu, Score::Mdl, Score::Entropy, Score::Aic] {
                let bound =
                    score.at_most(&counts.occurring_by_value(&positions, width), combinations * levels, width, rows);
                let gap = bound - score.of(&counts.by_value(&positions), levels, width, rows);
                assert!(gap > 0.0 && gap < 1e-5, "{rows} rows");
            }
        }
    }
}
