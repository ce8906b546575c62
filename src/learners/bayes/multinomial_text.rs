//! NaiveBayesMultinomialText: naive Bayes on the words in text attributes. It reads no other attribute.
//!
//! McCallum and Nigam, "A comparison of event models for naive Bayes text classification", 1998.

use crate::data::{Column, Rows, View};
use crate::filters::words::{Corpus, Tokenizer, has_text};
use crate::learner::{Capabilities, Context, Learner, Model, Predictions, Result};
use crate::numeric::{ln, softmax, text};
use crate::options::Entry;
use std::sync::Arc;

pub static ENTRY: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.bayes.NaiveBayesMultinomialText",
    summary: "Multinomial naive Bayes on the words in text attributes.",
    revision: 2,
    configure: |options| {
        Arc::new(MultinomialText {
            counts_words: options.switch("-W", "uses how often a word occurs, not just whether"),
            least_count: options.number("-M", 3.0, 0.0.., "a class forgets words of a lower count"),
            tokenizer: Tokenizer::from_options(options),
        })
    },
};

struct MultinomialText {
    counts_words: bool,
    least_count: f64,
    tokenizer: Tokenizer,
}

impl Learner for MultinomialText {
    fn capabilities(&self) -> Capabilities {
        Capabilities { numeric_class: false, ..Capabilities::ANYTHING }
    }

    fn fit(&self, data: &View, _: &Context) -> Result<Arc<dyn Model>> {
        let (data, corpus) = (data.labelled(), self.tokenizer.corpus(data.rows().table()));
        let (mut priors, mut counts) = (vec![1.0; data.class_count()], vec![Vec::new(); corpus.word_count()]);
        for ((&row, class), weight) in data.ids().iter().zip(data.classes()).zip(data.weights()) {
            priors[class] += weight;
            for &(word, occurrences) in corpus.bag(row) {
                counts[word as usize].resize(priors.len(), 1.0);
                counts[word as usize][class] += if self.counts_words { f64::from(occurrences) * weight } else { 1.0 };
            }
        }
        let mut totals = vec![0.0; priors.len()];
        for counts in &mut counts {
            for (count, total) in counts.iter_mut().zip(&mut totals) {
                *count = if *count < self.least_count { 0.0 } else { *count };
                *total += *count;
            }
            if counts.iter().all(|&count| count == 0.0) {
                counts.clear();
            }
        }
        Ok(Arc::new(WordCounts {
            corpus,
            counts_words: self.counts_words,
            priors,
            counts,
            totals,
            class: data.class().clone(),
        }))
    }

    fn ignores_attributes(&self, data: &Rows) -> bool {
        !has_text(data)
    }
}

struct WordCounts {
    corpus: Arc<Corpus>,
    counts_words: bool,
    priors: Vec<f64>,
    /// By word and class; empty for a word that no class has kept.
    counts: Vec<Vec<f64>>,
    totals: Vec<f64>,
    class: Arc<Column>,
}

impl Model for WordCounts {
    fn predict(&self, rows: &Rows, _: &Context) -> Result<Predictions> {
        let ln_or_zero = |count: f64| if count > 0.0 { ln(count) } else { 0.0 };
        let mut predictions = Predictions::zeros(rows.len(), self.priors.len());
        for (scores, &row) in predictions.rows_mut().zip(rows.ids()) {
            let mut bag = self.corpus.read(rows.table(), row);
            bag.retain(|&(word, _)| !self.counts[word as usize].is_empty());
            for (class, score) in scores.iter_mut().enumerate() {
                let mut length = 0.0;
                *score = ln(self.priors[class]);
                for &(word, occurrences) in &bag {
                    let frequency = if self.counts_words { f64::from(occurrences) } else { 1.0 };
                    *score += frequency * ln_or_zero(self.counts[word as usize][class]);
                    length += frequency;
                }
                *score -= length * ln_or_zero(self.totals[class]);
            }
            softmax(scores);
        }
        Ok(predictions)
    }

    fn describe(&self) -> Option<String> {
        let line = |(name, counts): (&str, &Vec<f64>)| {
            format!("{name}\t{}\n", counts.iter().map(|&count| text::number(count)).collect::<Vec<_>>().join("\t"))
        };
        let words = self.corpus.words().into_iter().zip(&self.counts).filter(|(_, counts)| !counts.is_empty());
        let lines: String = [("(rows)", &self.priors)].into_iter().chain(words).map(line).collect();
        Some(format!("word\t{}\n{lines}", self.class.labels().join("\t")))
    }
}
