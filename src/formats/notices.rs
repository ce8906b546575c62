//! What the readers tell the user about a file that they could read.

use super::error::shown;

/// Different words that are made missing are listed up to this many.
const MAX_WORDS: usize = 8;

#[derive(Default)]
pub struct Notices {
    skipped: Vec<(&'static str, usize)>,
    made_missing: Vec<(Vec<u8>, usize)>,
    others: Vec<String>,
}

impl Notices {
    /// Counts one of a thing, such as an "empty row".
    pub fn skip(&mut self, thing: &'static str) {
        match self.skipped.iter_mut().find(|(known, _)| *known == thing) {
            Some((_, count)) => *count += 1,
            None => self.skipped.push((thing, 1)),
        }
    }

    /// Counts cells that held `word` and are read as missing.
    pub fn make_missing(&mut self, word: &[u8], cells: usize) {
        match self.made_missing.iter_mut().find(|(known, _)| known == word) {
            Some((_, count)) => *count += cells,
            None => self.made_missing.push((word.to_vec(), cells)),
        }
    }

    pub fn say(&mut self, notice: String) {
        if !self.others.contains(&notice) {
            self.others.push(notice);
        }
    }

    /// One line with all the counts, then the other notices.
    pub fn into_lines(self) -> Vec<String> {
        let counted = |count: usize, thing: &str| format!("{count} {thing}{}", if count == 1 { "" } else { "s" });
        let mut parts = Vec::new();
        if !self.skipped.is_empty() {
            let things: Vec<String> = self.skipped.iter().map(|&(thing, count)| counted(count, thing)).collect();
            parts.push(format!("skipped {}", things.join(", ")));
        }
        if !self.made_missing.is_empty() {
            let word = |word: &[u8]| if word.is_empty() { "empty".to_owned() } else { shown(word) };
            let words = self.made_missing.iter().take(MAX_WORDS).map(|(cell, count)| format!("{count} {}", word(cell)));
            let total = self.made_missing.iter().map(|(_, count)| count).sum();
            parts.push(format!(
                "read {} as missing ({})",
                counted(total, "cell"),
                words.collect::<Vec<_>>().join(", ")
            ));
        }
        (!parts.is_empty()).then(|| parts.join("; ")).into_iter().chain(self.others).collect()
    }
}
