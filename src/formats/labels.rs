//! Numbering labels and naming columns.

use super::Notices;
use rustc_hash::{FxHashMap, FxHashSet};

/// The code of a missing label.
pub const MISSING: u32 = u32::MAX;

/// Distinct labels in order of first appearance. Bytes tell them apart, so an unknown encoding never merges two.
#[derive(Default)]
pub struct Labels {
    codes: FxHashMap<Box<[u8]>, u32>,
    /// The codes of one-byte labels, which fill many files, by that byte.
    of_byte: Vec<u32>,
    /// Those of other short labels, by [`packed`], which spares comparing bytes.
    of_short: FxHashMap<u64, u32>,
}

/// A label of under eight bytes as one number. The leading 1 tells its length.
#[inline]
fn packed(label: &[u8]) -> Option<u64> {
    (label.len() < 8).then(|| label.iter().fold(1, |word, &byte| word << 8 | u64::from(byte)))
}

impl Labels {
    #[inline(always)]
    pub fn find(&self, label: &[u8]) -> Option<u32> {
        match *label {
            [byte] => self.of_byte.get(usize::from(byte)).copied().filter(|&code| code != MISSING),
            _ if let Some(word) = packed(label) => self.of_short.get(&word).copied(),
            _ => self.codes.get(label).copied(),
        }
    }

    /// The label's code, new if need be.
    #[inline]
    pub fn code(&mut self, label: &[u8]) -> u32 {
        self.find(label).unwrap_or_else(|| {
            let code = self.codes.len() as u32;
            self.codes.insert(label.into(), code);
            if let [byte] = *label {
                self.of_byte.resize(self.of_byte.len().max(usize::from(byte) + 1), MISSING);
                self.of_byte[usize::from(byte)] = code;
            } else if let Some(word) = packed(label) {
                self.of_short.insert(word, code);
            }
            code
        })
    }

    /// The labels as distinct texts, in the order of their codes.
    pub fn texts(&self) -> Vec<String> {
        let mut labels: Vec<&[u8]> = vec![&[]; self.codes.len()];
        self.codes.iter().for_each(|(label, &code)| labels[code as usize] = label);
        let mut damaged = FxHashSet::default();
        let text = |label: &[u8]| {
            let text = String::from_utf8_lossy(label).into_owned();
            let is_taken = text.contains(char::REPLACEMENT_CHARACTER) && !damaged.insert(text.clone());
            if is_taken { label.escape_ascii().to_string() } else { text }
        };
        labels.into_iter().map(text).collect()
    }
}

/// Renames the second `height` to `height.1`, and so on.
pub fn make_distinct(names: &mut [String], notices: &mut Notices) {
    let mut taken: FxHashSet<String> = names.iter().cloned().collect();
    let mut copies: FxHashMap<String, usize> = FxHashMap::default();
    let mut renamed = Vec::new();
    for name in names {
        let copy = copies.entry(name.clone()).and_modify(|copy| *copy += 1).or_default();
        if *copy > 0 {
            while !taken.insert(format!("{name}.{copy}")) {
                *copy += 1;
            }
            *name = format!("{name}.{copy}");
            renamed.push(format!("`{name}`"));
        }
    }
    if !renamed.is_empty() {
        let more = if renamed.len() > 5 { format!(" and {} more", renamed.len() - 5) } else { String::new() };
        notices.say(format!("repeated column names became {}{more}", renamed[..renamed.len().min(5)].join(", ")));
    }
}
