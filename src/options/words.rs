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

/// Splits a string as people paste it: from Weka's windows, from a table of results or from a typeset paper.
pub fn split(source: &str) -> Result<Vec<Word>, OptionError> {
    let mut words = split_plain(source)?;
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let is_column_number =
        |text: &str| text.strip_prefix('(').and_then(|text| text.strip_suffix(')')).is_some_and(is_digits);
    if words.first().is_some_and(|first| first.text == "Scheme:" || is_column_number(&first.text)) {
        words.remove(0);
    }
    // The Experimenter's key is a name, its options in single quotes, and a serial number.
    if let Some(options) = words.get(1).filter(|word| source[word.span.clone()].starts_with(['\'', '‘', '’', '`']))
    {
        let has_serial = words.get(2).is_some_and(|word| is_digits(word.text.trim_start_matches('-')));
        words.splice(1..2 + usize::from(has_serial), split_nested(options)?);
    }
    Ok(words)
}

/// White space separates words. A word that starts with a quote runs to the matching one.
fn split_plain(source: &str) -> Result<Vec<Word>, OptionError> {
    let is_space = |c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}');
    let (mut words, mut rest) = (Vec::new(), source.trim_start_matches(is_space));
    while let Some(first) = rest.chars().next() {
        let start = source.len() - rest.len();
        let (text, length) = if let Some(closers) = closers_of(first) {
            let quoted = &rest[first.len_utf8()..];
            let (end, closer) = closing_quote(quoted, first, closers)
                .ok_or_else(|| OptionError::new(start..source.len(), "this quote is never closed"))?;
            (text::unescape(&quoted[..end]), first.len_utf8() + end + closer.len_utf8())
        } else {
            let end = rest.find(is_space).unwrap_or(rest.len());
            (as_typed(&rest[..end]), end)
        };
        words.push(Word { text, span: start..start + length });
        rest = rest[length..].trim_start_matches(is_space);
    }
    Ok(words)
}

fn closers_of(opener: char) -> Option<&'static str> {
    Some(match opener {
        '"' => "\"",
        '“' | '”' => "”\"",
        '„' => "“”",
        '\'' => "'",
        '‘' | '’' | '`' => "’'`",
        _ => return None,
    })
}

/// Typographic quotes nest without escapes, since their two ends differ.
fn closing_quote(quoted: &str, opener: char, closers: &str) -> Option<(usize, char)> {
    let (mut is_escaped, mut depth) = (false, 1);
    quoted.char_indices().find(|&(_, character)| {
        if !is_escaped {
            depth += if closers.contains(character) { -1 } else { i32::from(character == opener) };
        }
        is_escaped = character == '\\' && !is_escaped;
        depth == 0
    })
}

/// Undoes what typesetting does to dashes and ligatures.
fn as_typed(word: &str) -> String {
    if matches!(word, "—" | "–") {
        return "--".to_owned();
    }
    let plain = word.replace(['‐', '‑', '‒', '–', '—', '−'], "-");
    [("ﬁ", "fi"), ("ﬂ", "fl"), ("ﬀ", "ff"), ("\u{ad}", "")]
        .iter()
        .fold(plain, |word, (set, typed)| word.replace(set, typed))
}

/// Splits a word that is itself an option string. Its words all point at the outer one.
pub fn split_nested(outer: &Word) -> Result<Vec<Word>, OptionError> {
    let words = split_plain(&outer.text).map_err(|error| OptionError { span: outer.span.clone(), ..error })?;
    Ok(words.into_iter().map(|word| Word { span: outer.span.clone(), ..word }).collect())
}

pub fn join(words: &[String]) -> String {
    let needs_quotes =
        |word: &str| word.is_empty() || word.contains(|c: char| !c.is_ascii_graphic() || "\"'`".contains(c));
    let quote = |word: &String| if needs_quotes(word) { format!("\"{}\"", text::escape(word)) } else { word.clone() };
    words.iter().map(quote).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learner::Learner;
    use crate::options::Registry;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    const PIECES: [&str; 28] = [
        "J48",
        "Vote",
        "AdaBoostM1",
        "IBk",
        "-W",
        "-B",
        "-C",
        "-K",
        "--",
        "—",
        "–M",
        " ",
        " ",
        " ",
        "\u{a0}",
        "\"",
        "\\\"",
        "\\",
        "'",
        "“",
        "”",
        "‘",
        "’",
        "(1)",
        "0.5",
        "3",
        "-1e999",
        "é",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn joined_words_split_back(words in prop::collection::vec("(?s).{0,6}|[-–—'\"`“”\\\\ a]{0,6}", 0..6)) {
            let split: Vec<String> = split_plain(&join(&words)).unwrap().into_iter().map(|word| word.text).collect();
            prop_assert_eq!(split, words);
        }

        #[test]
        fn any_string_gives_a_stable_scheme_or_errors_inside_it(
            name in prop::sample::select(&PIECES[..4]),
            pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..12),
        ) {
            let (registry, text) = (Registry::standard(), format!("{name} {}", pieces.concat()));
            match registry.parse::<dyn Learner>(&text).map(|scheme| scheme.canonical()) {
                Ok(canonical) => prop_assert_eq!(registry.parse::<dyn Learner>(&canonical).unwrap().canonical(), canonical),
                Err(errors) => prop_assert!(errors.iter().all(|error| text.get(error.span.clone()).is_some())),
            }
        }
    }
}
