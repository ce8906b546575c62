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
            // Rows are counted, whatever they weigh. With the candidate's value outermost, a row's cell is a sum.
            let cell = |(&combination, &row): (&u32, &u32)| combination * width as u32 + own_codes[row as usize];
            let (cells, plane): (Vec<u32>, _) =
                (family.of_position.iter().zip(rows).map(cell).collect(), family.combinations * width);
            let mut counts = vec![0; plane];
            cells.iter().for_each(|&cell| counts[cell as usize] += 1);
            let (mut to_beat, mut best) = (self.score.of(counts.chunks(width), width, rows.len()), None);
            for parent in (0..own).filter(|parent| levels(&variables[*parent]) > 1 && !family.parents.contains(parent))
            {
                context.check()?;
                let (combinations, codes) =
                    (combinations_with(&family, parent)?, &variables[parent].codes().of_row[..]);
                let (mut counts, levels) = (vec![0; combinations * width], levels(&variables[parent]));
                cells
                    .iter()
                    .zip(rows)
                    .for_each(|(&cell, &row)| counts[codes[row as usize] as usize * plane + cell as usize] += 1);
                let in_order =
                    (0..combinations).map(|at| &counts[at % levels * plane + at / levels * width..][..width]);
                let score = self.score.of(in_order, width, rows.len());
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
    /// `counts` has those of the variable's values for each combination of its parents' values. Scores that tie on paper
    /// are common, so the terms keep Weka's order.
    fn of<'a>(self, counts: impl ExactSizeIterator<Item = &'a [u32]>, width: usize, rows: usize) -> f64 {
        let (values, combinations) = (width as f64, counts.len() as f64);
        match self {
            Self::Bayes => dirichlet_score(counts, width, 0.5, values * 0.5),
            Self::BDeu => dirichlet_score(counts, width, 1.0 / (values * combinations), 1.0 / combinations),
            Self::Entropy => log_likelihood(counts),
            Self::Mdl => log_likelihood(counts) - 0.5 * combinations * (values - 1.0) * ln(rows as f64),
            Self::Aic => log_likelihood(counts) - combinations * (values - 1.0),
        }
    }
}

/// The log marginal likelihood, with a prior count for each value and their total for each combination.
fn dirichlet_score<'a>(counts: impl Iterator<Item = &'a [u32]>, width: usize, prior: f64, prior_total: f64) -> f64 {
    let (of_prior, of_prior_total, mut score) = (ln_gamma(prior), ln_gamma(prior_total), 0.0);
    for counts in counts {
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

fn log_likelihood<'a>(counts: impl Iterator<Item = &'a [u32]>) -> f64 {
    counts.fold(0.0, |score, counts| {
        let total = f64::from(counts.iter().sum::<u32>());
        let seen = counts.iter().filter(|&&count| count > 0).map(|&count| f64::from(count));
        seen.fold(score, |score, count| score + count * ln(count / total))
    })
}
