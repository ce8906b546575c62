//! Text attributes as bags of words.

use crate::data::{Kind, Rows, Table};
use crate::options::{Component, Entry, Options};
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::sync::Arc;

pub static TOKENIZER: Entry<Tokenizer> = Entry {
    class: "weka.core.tokenizers.WordTokenizer",
    summary: "Cuts text into words at any of some characters.",
    revision: 1,
    configure: |options| {
        let delimiters = options.parsed("-delimiters", " \r\n\t.,;:'\"()?!".to_owned(), "characters between words");
        Arc::new(Tokenizer { delimiters, folds_case: false })
    },
};

#[derive(Clone, PartialEq)]
pub struct Tokenizer {
    delimiters: String,
    folds_case: bool,
}

impl Component for Tokenizer {
    const NOUN: &'static str = "tokenizer";
}

/// A word's number and how often it occurs in a row.
pub type Occurrences = (u32, u32);

pub fn has_text(rows: &Rows) -> bool {
    rows.columns().iter().any(|column| column.kind() == Kind::Text)
}

impl Tokenizer {
    /// Declares the options that the text schemes share.
    pub fn from_options(options: &mut Options) -> Self {
        options.number("-P", 0, 0..=0, "rows between prunings of the dictionary; only 0, for none, is supported");
        for flag in ["-norm", "-lnorm"] {
            options.number(flag, 1.0, .., "used by Weka only with -normalize, which is not supported");
            options.omit(flag);
        }
        options.choice("-stopwords-handler", &[("weka.core.stopwords.Null", ())], "there are no stop words");
        options.choice("-stemmer", &[("weka.core.stemmers.NullStemmer", ())], "words are not stemmed");
        let folds_case = options.switch("-lowercase", "ignores the case of words");
        let tokenizer = options.nested::<Self>("-tokenizer", "WordTokenizer", "what separates words");
        Self { delimiters: tokenizer.delimiters.clone(), folds_case }
    }

    /// The words of every row of the table, cut once for all folds.
    pub fn corpus(&self, table: &Table) -> Arc<Corpus> {
        table.memo().get_by(self.clone(), || {
            let mut numbers: FxHashMap<String, u32> = FxHashMap::default();
            let mut number = |word: &str| {
                let next = numbers.len() as u32;
                numbers.get(word).copied().or_else(|| numbers.insert(word.to_owned(), next).or(Some(next)))
            };
            let bags = (0..table.row_count() as u32).map(|row| self.bag(table, row, &mut number)).collect();
            Corpus { tokenizer: self.clone(), numbers, bags }
        })
    }

    /// A row's words in order of first occurrence, less those that have no number.
    fn bag(&self, table: &Table, row: u32, mut number: impl FnMut(&str) -> Option<u32>) -> Vec<Occurrences> {
        let (mut bag, mut places) = (Vec::new(), FxHashMap::default());
        let columns = table.columns().iter().filter(|column| column.kind() == Kind::Text);
        for text in columns.filter_map(|column| Some(&column.labels()[column.code(row)?])) {
            for word in text.split(|character| self.delimiters.contains(character)).filter(|word| !word.is_empty()) {
                let word = if self.folds_case { Cow::from(word.to_lowercase()) } else { Cow::from(word) };
                let Some(word) = number(&word) else { continue };
                let place = *places.entry(word).or_insert_with(|| {
                    bag.push((word, 0));
                    bag.len() - 1
                });
                bag[place].1 += 1;
            }
        }
        bag
    }
}

/// A table's words. Test rows' words have numbers too, so a learner must treat a word that it has not met as absent.
pub struct Corpus {
    tokenizer: Tokenizer,
    numbers: FxHashMap<String, u32>,
    bags: Vec<Vec<Occurrences>>,
}

impl Corpus {
    pub fn word_count(&self) -> usize {
        self.numbers.len()
    }

    /// The words of a row of the table that this was made from.
    pub fn bag(&self, row: u32) -> &[Occurrences] {
        &self.bags[row as usize]
    }

    /// The known words of a row of any table.
    pub fn read(&self, table: &Table, row: u32) -> Vec<Occurrences> {
        self.tokenizer.bag(table, row, |word| self.numbers.get(word).copied())
    }

    /// The words in order of their numbers.
    pub fn words(&self) -> Vec<&str> {
        let mut words = vec![""; self.numbers.len()];
        self.numbers.iter().for_each(|(word, &number)| words[number as usize] = word);
        words
    }
}
