//! What is wrong with a file, and where.

use std::fmt;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadError {
    pub path: PathBuf,
    pub line: Option<u64>,
    pub message: String,
    /// The way out, if one is known.
    pub hint: Option<String>,
    /// A column that the settings name and the file lacks.
    pub unknown_column: Option<String>,
}

impl ReadError {
    pub fn new(path: &Path, message: impl fmt::Display) -> Self {
        Self { path: path.to_owned(), line: None, message: message.to_string(), hint: None, unknown_column: None }
    }

    pub fn at(path: &Path, line: u64, message: impl fmt::Display) -> Self {
        Self { line: Some(line), ..Self::new(path, message) }
    }

    #[must_use]
    pub fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Suggests the known name that is spelled most like `word`.
    #[must_use]
    pub fn with_nearest<'a>(self, word: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let hint = crate::options::nearest(word, known).map(|near| format!("did you mean `{near}`?"));
        Self { hint, ..self }
    }

    /// Without the path, since notices go into reports, which must not depend on where the data lie.
    pub(super) fn into_notice(self) -> String {
        self.line.map(|line| format!("line {line}: ")).unwrap_or_default() + &self.message
    }

    pub(super) fn unreadable(path: &Path, cause: impl fmt::Display) -> Self {
        Self::new(path, format!("the file cannot be read: {cause}"))
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.path.display())?;
        if let Some(line) = self.line {
            write!(out, ":{line}")?;
        }
        write!(out, ": {}", self.message)?;
        self.hint.iter().try_for_each(|hint| write!(out, "\n  {hint}"))
    }
}

impl std::error::Error for ReadError {}

/// A cell as a message shows it: in backticks, short, and with no control character.
pub fn shown(cell: impl AsRef<[u8]>) -> String {
    let text = String::from_utf8_lossy(cell.as_ref());
    let mut characters = text.chars().map(|c| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c });
    let start: String = characters.by_ref().take(60).collect();
    format!("`{start}{}`", if characters.next().is_some() { "…" } else { "" })
}

pub fn wrong_width(found: usize, expected: usize) -> String {
    format!("the row has {found} {} instead of {expected}", if found == 1 { "cell" } else { "cells" })
}
