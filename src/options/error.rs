//! What is wrong with an option string, and where.

use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct OptionError {
    pub message: String,
    /// The way out, if one is known.
    pub hint: Option<String>,
    /// The bytes of the option string at fault.
    pub span: Range<usize>,
}

impl OptionError {
    pub fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { message: message.into(), hint: None, span }
    }

    #[must_use]
    pub fn with_hint(self, hint: impl Into<Option<String>>) -> Self {
        Self { hint: hint.into(), ..self }
    }
}

/// The candidate that is spelled most like `word`, whatever the case.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word: String = word.chars().take(100).flat_map(char::to_lowercase).collect();
    candidates.into_iter().min_by_key(|candidate| strsim::osa_distance(&word, &candidate.to_lowercase()))
}
