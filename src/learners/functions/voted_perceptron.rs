//! VotedPerceptron: every perceptron met in training votes, weighted by how long it survived.
//!
//! Freund and Schapire, "Large margin classification using the perceptron algorithm", 1999.

use super::kernel::powers;
use super::matrix::{BLOCK, Lanes, Panel, Sparse, dense, dots};
use crate::data::{Rows, View};
use crate::filters::{Filtered, nominal_to_binary, replace_missing};
use crate::learner::{Capabilities, Context, Learner, Model, Predictions, Result};
use crate::numeric::lanes::add_scaled;
use crate::numeric::simd::with_simd;
use crate::numeric::{Random, exp};
use crate::options::Entry;
use fearless_simd::Simd;
use std::sync::Arc;

pub static ENTRY: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.functions.VotedPerceptron",
    summary: "A vote of the perceptrons met in training, for two classes.",
    revision: 2,
    configure: |options| {
        Arc::new(VotedPerceptron {
            passes: options.number("-I", 1, 0.., "passes over the rows"),
            exponent: options.number("-E", 1.0, .., "exponent of the polynomial kernel"),
            seed: options.seed("-S", 1),
            most_mistakes: options.number("-M", 10_000, 0.., "mistakes after which training stops"),
        })
    },
};

struct VotedPerceptron {
    passes: usize,
    exponent: f64,
    seed: i64,
    most_mistakes: usize,
}

impl Learner for VotedPerceptron {
    fn capabilities(&self) -> Capabilities {
        Capabilities { two_classes_only: true, weights: false, fewest_rows: 0, ..Capabilities::CLASSIFIER }
    }

    fn fit(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>> {
        nominal_to_binary::check_size(data)?;
        let Filtered { data, transform } =
            Filtered::through(&data.labelled(), &[replace_missing::fit, nominal_to_binary::unsupervised]);
        let data = data.shuffled(&mut Random::new(self.seed));
        let signs: Vec<f64> = data.targets().map(|class| 2.0 * class - 1.0).collect();
        let panel = Panel::of(data.rows());
        let votes = with_simd!(simd => self.train(simd, &panel, &signs, context))?;
        Ok(transform.before(Arc::new(votes)))
    }
}

impl VotedPerceptron {
    #[inline(always)]
    fn train<S: Simd>(&self, simd: S, panel: &Panel, signs: &[f64], context: &Context) -> Result<Votes> {
        let mut votes = Votes { exponent: self.exponent, first_survival: 0.0, mistakes: Vec::new() };
        // With exponent 1, the sum over the mistakes is one linear function.
        let (mut weights, mut offset) = (vec![0.0; panel.width()], 0.0);
        for _ in 0..self.passes {
            for (at, signs) in signs.chunks(BLOCK).enumerate() {
                context.check()?;
                let (block, mut scores) = (panel.block(at), [offset; BLOCK]);
                if self.exponent == 1.0 {
                    add_scaled(&mut scores, 1.0, &dots(simd, block, dense(&weights)));
                } else {
                    scores = [0.0; BLOCK];
                    for mistake in &votes.mistakes {
                        mistake.add_to(simd, &mut scores, self.exponent, block);
                    }
                }
                for (lane, &sign) in signs.iter().enumerate() {
                    if votes.mistakes.len() == self.most_mistakes {
                        return Ok(votes);
                    }
                    if side(scores[lane]) != sign {
                        let mistake = Mistake { row: panel.row(at * BLOCK + lane), sign, survival: 0.0 };
                        mistake.add_to(simd, &mut scores, self.exponent, block);
                        mistake.row.add_to(&mut weights, sign);
                        offset += sign;
                        votes.mistakes.push(mistake);
                    }
                    *votes.mistakes.last_mut().map_or(&mut votes.first_survival, |last| &mut last.survival) += 1.0;
                }
            }
        }
        Ok(votes)
    }
}

/// -1 for the first class and 1 for the second.
#[inline(always)]
fn side(score: f64) -> f64 {
    if score < 0.0 { -1.0 } else { 1.0 }
}

/// Each mistake makes a new perceptron from the one before. The first perceptron scores 0.
struct Votes {
    exponent: f64,
    first_survival: f64,
    mistakes: Vec<Mistake>,
}

struct Mistake {
    row: Sparse,
    sign: f64,
    survival: f64,
}

impl Mistake {
    #[inline(always)]
    fn add_to<S: Simd>(&self, simd: S, scores: &mut Lanes, exponent: f64, block: &[Lanes]) {
        add_scaled(scores, self.sign, &powers(dots(simd, block, self.row.terms()), true, exponent));
    }
}

impl Votes {
    #[inline(always)]
    fn margins<S: Simd>(&self, simd: S, block: &[Lanes]) -> Lanes {
        let mut margins = [if self.mistakes.is_empty() { 0.0 } else { self.first_survival }; BLOCK];
        let mut scores = [0.0; BLOCK];
        for mistake in &self.mistakes {
            mistake.add_to(simd, &mut scores, self.exponent, block);
            for lane in 0..BLOCK {
                margins[lane] += side(scores[lane]) * mistake.survival;
            }
        }
        margins
    }
}

impl Model for Votes {
    fn predict(&self, rows: &Rows, context: &Context) -> Result<Predictions> {
        let panel = Panel::of(rows);
        let margins =
            context.map(panel.block_count(), |block| Ok(with_simd!(simd => self.margins(simd, panel.block(block)))))?;
        let second = margins.as_flattened()[..rows.len()].iter().map(|margin| 1.0 / (1.0 + exp(-margin)));
        Ok(Predictions::new(2, second.flat_map(|second| [1.0 - second, second]).collect()))
    }
}
