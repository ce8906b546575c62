//! What is wrong with a manifest, and where.

use crate::options::nearest;
use std::ops::Range;

/// The keys and list positions that lead to a value.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Place(pub(super) Vec<String>);

impl Place {
    pub fn top(key: &str) -> Self {
        Self::default().at(key)
    }

    #[must_use]
    pub fn at(&self, step: impl ToString) -> Self {
        Self(self.0.iter().cloned().chain([step.to_string()]).collect())
    }

    pub fn problem(&self, message: impl Into<String>) -> Problem {
        Problem { site: Site::Value(self.clone()), message: message.into(), hint: None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Site {
    Value(Place),
    /// Some bytes of a string that the value holds.
    Within(Place, String, Range<usize>),
    Bytes(Range<usize>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub(super) site: Site,
    pub(super) message: String,
    pub(super) hint: Option<String>,
}

impl Problem {
    /// Adds the way out.
    #[must_use]
    pub fn hint(self, hint: impl Into<Option<String>>) -> Self {
        Self { hint: hint.into(), ..self }
    }

    /// Narrows the place to a part of `text`, which the value holds.
    #[must_use]
    pub fn within(self, text: &str, part: Range<usize>) -> Self {
        match self.site {
            Site::Value(place) => Self { site: Site::Within(place, text.to_owned(), part), ..self },
            _ => self,
        }
    }

    /// Narrows the place to one item of a list, or one key of a table.
    #[must_use]
    pub fn item(self, item: &str) -> Self {
        self.within(item, 0..item.len())
    }
}

pub fn did_you_mean<'a>(word: &str, names: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let names: Vec<_> = names.into_iter().collect();
    let completions = names.iter().copied().filter(|name| name.starts_with(word));
    nearest(word, completions).or_else(|| nearest(word, names)).map(|name| format!("did you mean `{name}`?"))
}

/// All of a manifest's problems, as text that shows their lines.
#[derive(Clone, Debug)]
pub struct Invalid(pub String);

impl std::fmt::Display for Invalid {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}
