//! Splitting an option string into words, and joining them again.

use super::OptionError;
use crate::numeric::text;
use std::ops::Range;

#[derive(Clone, Debug)]
pub struct Word {
    pub text: String,
    /// Where the word stands in the string that the user wrote.
    pub span: Range<usize>,
}

/// White space separates words. A word that starts with `"` runs to the next unescaped `"`.
pub fn split(source: &str) -> Result<Vec<Word>, OptionError> {
    let (mut words, mut rest) = (Vec::new(), source.trim_start());
    while !rest.is_empty() {
        let start = source.len() - rest.len();
        let (text, length) = if let Some(quoted) = rest.strip_prefix('"') {
            let end = closing_quote(quoted)
                .ok_or_else(|| OptionError::new(start..source.len(), "this quote is never closed"))?;
            (text::unescape(&quoted[..end]), end + 2)
        } else {
            let end = rest.find(char::is_whitespace).unwrap_or(rest.len());
            (rest[..end].to_owned(), end)
        };
        words.push(Word { text, span: start..start + length });
        rest = rest[length..].trim_start();
    }
    Ok(words)
}

fn closing_quote(quoted: &str) -> Option<usize> {
    let mut escaped = false;
    quoted.bytes().position(|byte| {
        let closes = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        closes
    })
}

/// Splits a word that is itself an option string. Its words all point at the outer one.
pub fn split_nested(outer: &Word) -> Result<Vec<Word>, OptionError> {
    let words = split(&outer.text).map_err(|error| OptionError { span: outer.span.clone(), ..error })?;
    Ok(words.into_iter().map(|word| Word { span: outer.span.clone(), ..word }).collect())
}

pub fn join(words: &[String]) -> String {
    let needs_quotes = |word: &str| word.is_empty() || word.contains(|c: char| c.is_whitespace() || "\"'".contains(c));
    let quote = |word: &String| if needs_quotes(word) { format!("\"{}\"", text::escape(word)) } else { word.clone() };
    words.iter().map(quote).collect::<Vec<_>>().join(" ")
}
