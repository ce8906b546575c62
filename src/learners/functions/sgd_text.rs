//! SGDText: a linear model of the words in text attributes, by stochastic gradient descent. It reads no other
//! attribute.

use super::descent::{Decaying, Loss, Schedule, check_finite};
use super::linear::Linear;
use crate::data::{Rows, View};
use crate::filters::words::{Corpus, Occurrences, Tokenizer, has_text};
use crate::learner::{Capabilities, Context, Learner, Model, Predictions, Result};
use crate::numeric::Random;
use crate::options::Entry;
use rustc_hash::FxHashMap;
use std::sync::Arc;

pub static ENTRY: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.functions.SGDText",
    summary: "A linear model of words by stochastic gradient descent, for two classes.",
    revision: 2,
    configure: |options| {
        Arc::new(SgdText {
            loss: options.choice("-F", &[("0", Loss::Hinge), ("1", Loss::Log)], "loss: 0 hinge, 1 log"),
            schedule: Schedule::from_options(options),
            counts_words: options.switch("-W", "uses how often a word occurs, not just whether"),
            least_frequency: options.number("-M", 3.0, 0.0.., "rarer words are ignored"),
            least_coefficient: options.number("-min-coeff", 0.001, 0.0.., "words of smaller coefficient are ignored"),
            tokenizer: Tokenizer::from_options(options),
        })
    },
};

#[derive(Clone)]
struct SgdText {
    loss: Loss,
    schedule: Schedule,
    counts_words: bool,
    least_frequency: f64,
    least_coefficient: f64,
    tokenizer: Tokenizer,
}

impl Learner for SgdText {
    fn capabilities(&self) -> Capabilities {
        Capabilities { numeric_class: false, two_classes_only: true, ..Capabilities::ANYTHING }
    }

    fn fit(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>> {
        let corpus = self.tokenizer.corpus(data.rows().table());
        // Rows without a class count in the shuffle and in the pace of decay.
        let coefficients = self.schedule.coefficients(corpus.word_count(), data.len());
        let data = data.shuffled(&mut Random::new(self.schedule.seed)).labelled();
        let example = |((&row, class), &weight)| Example { bag: corpus.bag(row), sign: 2.0 * class - 1.0, weight };
        let examples: Vec<Example> = data.ids().iter().zip(data.targets()).zip(data.weights()).map(example).collect();
        let frequencies = vec![0.0; corpus.word_count()];
        let mut model =
            WordScores { scheme: self.clone(), corpus: corpus.clone(), frequencies, coefficients, intercept: 0.0 };

        let (mut remaining, mut remaining_at) = (self.schedule.epochs, FxHashMap::default());
        while remaining > 0 {
            context.check()?;
            model.learn(&examples, remaining == self.schedule.epochs);
            remaining -= 1;
            // Without words an epoch depends on the intercept alone, so once that recurs, whole cycles can be skipped.
            if corpus.word_count() == 0
                && let Some(earlier) = remaining_at.insert(model.intercept.to_bits(), remaining)
            {
                remaining %= earlier - remaining;
                remaining_at.clear();
            }
        }
        check_finite(model.coefficients.values(), model.intercept)?;
        Ok(Arc::new(model))
    }

    fn with_seed(&self, seed: i64) -> Option<Arc<dyn Learner>> {
        let mut reseeded = self.clone();
        reseeded.schedule.seed = seed;
        Some(Arc::new(reseeded))
    }

    fn ignores_attributes(&self, data: &Rows) -> bool {
        !has_text(data)
    }
}

struct Example<'a> {
    bag: &'a [Occurrences],
    sign: f64,
    weight: f64,
}

struct WordScores {
    scheme: SgdText,
    corpus: Arc<Corpus>,
    frequencies: Vec<f64>,
    coefficients: Decaying,
    intercept: f64,
}

impl WordScores {
    fn learn(&mut self, examples: &[Example], is_first_epoch: bool) {
        for &Example { bag, sign, weight } in examples {
            if is_first_epoch {
                bag.iter().for_each(|&(word, count)| self.frequencies[word as usize] += f64::from(count) * weight);
            }
            let step = self.scheme.schedule.rate * self.scheme.loss.pull(sign, self.score(bag, weight));
            self.coefficients.decay();
            if step != 0.0 {
                self.intercept += step;
                let unscaled_step = step / self.coefficients.scale;
                for &(word, count) in bag {
                    self.coefficients.unscaled[word as usize] += unscaled_step * self.value(count, weight);
                }
            }
        }
    }

    fn score(&self, bag: &[Occurrences], weight: f64) -> f64 {
        let terms = bag.iter().map(|&(word, count)| self.value(count, weight) * self.coefficient(word as usize));
        terms.fold(0.0, |sum, term| sum + term) + self.intercept
    }

    fn value(&self, count: u32, weight: f64) -> f64 {
        if self.scheme.counts_words { f64::from(count) * weight } else { 1.0 }
    }

    /// 0 for a word that is too rare or too weak.
    fn coefficient(&self, word: usize) -> f64 {
        let coefficient = self.coefficients.unscaled[word] * self.coefficients.scale;
        let is_frequent = self.frequencies[word] >= self.scheme.least_frequency;
        std::hint::select_unpredictable(
            is_frequent & (coefficient.abs() >= self.scheme.least_coefficient),
            coefficient,
            0.0,
        )
    }
}

impl Model for WordScores {
    fn predict(&self, rows: &Rows, _: &Context) -> Result<Predictions> {
        let scores = rows.ids().iter().map(|&row| self.score(&self.corpus.read(rows.table(), row), 1.0));
        Ok(Predictions::new(2, scores.flat_map(|score| self.scheme.loss.probabilities(score)).collect()))
    }

    fn describe(&self) -> Option<String> {
        let linear = Linear::dense((0..self.corpus.word_count()).map(|word| self.coefficient(word)), self.intercept);
        Some(linear.equation("score of the second class", &self.corpus.words()))
    }
}
