//! K2: each variable takes, one by one, the earlier variables that most improve its score as parents.
//!
//! Cooper and Herskovits, "A Bayesian method for the induction of probabilistic networks from data", 1992.

use super::{Family, levels};
use crate::data::Column;
use crate::learner::{Context, LearnError, Result};
use crate::numeric::cephes::ln_gamma;
use crate::numeric::ln;
use crate::options::{Component, Entry};
use std::sync::Arc;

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
    pub(super) fn family(
        &self,
        own: usize,
        variables: &[Arc<Column>],
        rows: &[u32],
        context: &Context,
    ) -> Result<Family> {
        let with_parent = |family: &Family, parent: usize| {
            let (width, codes) = (levels(&variables[parent]), &variables[parent].codes().of_row);
            if (family.combinations * width).saturating_mul(levels(&variables[own])) > MAX_TABLE {
                return Err(LearnError::Failed(format!(
                    "the table of `{}` would be too large; limit K2's -P",
                    variables[own].name()
                )));
            }
            let combined = |(&earlier, &row): (&u32, &u32)| earlier * width as u32 + codes[row as usize];
            let of_position = family.of_position.iter().zip(rows).map(combined).collect();
            Ok(Family {
                parents: [&family.parents[..], &[parent]].concat(),
                combinations: family.combinations * width,
                of_position,
            })
        };
        let mut family = Family { parents: Vec::new(), combinations: 1, of_position: vec![0; rows.len()] };
        if self.starts_from_class && own > 0 {
            family = with_parent(&family, 0)?;
        }
        while family.parents.len() < self.most_parents {
            let (mut to_beat, mut best) = (self.score.of(&family, &variables[own], rows), None);
            for parent in (0..own).filter(|parent| !family.parents.contains(parent)) {
                context.check()?;
                let larger = with_parent(&family, parent)?;
                let score = self.score.of(&larger, &variables[own], rows);
                if score > to_beat {
                    (to_beat, best) = (score, Some(larger));
                }
            }
            let Some(larger) = best else { break };
            family = larger;
        }
        Ok(family)
    }
}

impl Score {
    /// Rows are counted, whatever they weigh. Scores that tie on paper are common, so the terms keep Weka's order.
    fn of(self, family: &Family, variable: &Column, rows: &[u32]) -> f64 {
        let (width, codes) = (levels(variable), &variable.codes().of_row);
        let mut counts = vec![0u32; family.combinations * width];
        for (&combination, &row) in family.of_position.iter().zip(rows) {
            counts[combination as usize * width + codes[row as usize] as usize] += 1;
        }
        let (values, combinations) = (width as f64, family.combinations as f64);
        match self {
            Self::Bayes => dirichlet_score(&counts, width, 0.5, values * 0.5),
            Self::BDeu => dirichlet_score(&counts, width, 1.0 / (values * combinations), 1.0 / combinations),
            Self::Entropy => log_likelihood(&counts, width),
            Self::Mdl => log_likelihood(&counts, width) - 0.5 * combinations * (values - 1.0) * ln(rows.len() as f64),
            Self::Aic => log_likelihood(&counts, width) - combinations * (values - 1.0),
        }
    }
}

/// The log marginal likelihood, with a prior count for each value and their total for each combination.
fn dirichlet_score(counts: &[u32], width: usize, prior: f64, prior_total: f64) -> f64 {
    let (of_prior, of_prior_total, mut score) = (ln_gamma(prior), ln_gamma(prior_total), 0.0);
    for counts in counts.chunks(width) {
        let mut total = 0.0;
        for &count in counts {
            score += if count == 0 { of_prior } else { ln_gamma(prior + f64::from(count)) };
            total += prior + f64::from(count);
        }
        score -= if total == prior_total { of_prior_total } else { ln_gamma(total) };
        score -= width as f64 * of_prior;
        score += of_prior_total;
    }
    score
}

fn log_likelihood(counts: &[u32], width: usize) -> f64 {
    counts.chunks(width).fold(0.0, |score, counts| {
        let total = f64::from(counts.iter().sum::<u32>());
        let seen = counts.iter().filter(|&&count| count > 0).map(|&count| f64::from(count));
        seen.fold(score, |score, count| score + count * ln(count / total))
    })
}
