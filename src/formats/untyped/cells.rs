//! One column's cells, before its type is known.

use super::Record;
use crate::formats::labels::{Labels, MISSING};
use crate::formats::limits::reserve;
use crate::formats::numbers::{self, MissingCells};
use crate::formats::settings::Role;
use crate::formats::{Notices, Task};

/// A class with this many different values is looked at, to see if they are measurements.
const MANY_LABELS: usize = 1000;

#[derive(Clone, Copy)]
pub struct Place {
    pub file: usize,
    pub line: u64,
}

/// Cells kept as text.
#[derive(Default)]
pub struct Words {
    pub labels: Labels,
    pub codes: Vec<u32>,
    /// Where each label first stands.
    pub places: Vec<Place>,
}

impl Words {
    /// Each row's value, given each label's.
    pub fn by_row(&self, values: &[f64]) -> Vec<f64> {
        self.codes.iter().map(|&code| values.get(code as usize).copied().unwrap_or(f64::NAN)).collect()
    }
}

pub enum Store {
    /// Only plain numbers and missing values so far.
    Numbers(Vec<f64>),
    Words(Words),
    /// A word came after numbers, whose text is gone.
    Mixed,
    Ignored,
}

pub struct Cells {
    pub name: String,
    pub role: Role,
    pub store: Store,
    /// A cell is missing that would be a label among words, such as `inf`.
    has_lost_word: bool,
    /// A class that is kept as text only until it proves to be a measurement.
    may_become_numbers: bool,
}

impl Cells {
    pub fn new(name: String, role: Role, as_words: bool) -> Self {
        let store = match role {
            Role::Ignored => Store::Ignored,
            Role::Attribute if !as_words => Store::Numbers(Vec::new()),
            _ => Store::Words(Words::default()),
        };
        let may_become_numbers = !as_words && matches!(role, Role::Class(None | Some(Task::Regression)));
        Self { name, role, store, has_lost_word: false, may_become_numbers }
    }

    pub fn reserve(&mut self, rows: usize) -> bool {
        match &mut self.store {
            Store::Numbers(values) => reserve(values, rows),
            Store::Words(words) => reserve(&mut words.codes, rows),
            Store::Mixed | Store::Ignored => true,
        }
    }

    #[inline(always)]
    pub fn add(&mut self, record: &Record, at: usize, place: Place, missing: &MissingCells, notices: &mut Notices) {
        match (&mut self.store, record.number(at)) {
            (Store::Numbers(values), Some(number)) => values.push(number),
            (Store::Words(words), _) if let Some(code) = words.labels.find(record.written(at)) => {
                words.codes.push(code)
            }
            _ => {
                self.add_word(&record.cell(at), place, missing, notices);
                self.settle_class(record.has_decimal_comma);
            }
        }
    }

    /// Keeping a million measurements as labels would be slow.
    fn settle_class(&mut self, has_decimal_comma: bool) {
        let Store::Words(words) = &self.store else { return };
        if words.places.len() < MANY_LABELS || !std::mem::take(&mut self.may_become_numbers) {
            return;
        }
        let read = if has_decimal_comma { numbers::plain_with_comma } else { numbers::plain };
        if let Some(values) =
            words.labels.texts().iter().map(|text| read(text.as_bytes())).collect::<Option<Vec<f64>>>()
            && (self.role != Role::Class(None) || values.iter().any(|value| value.fract() != 0.0))
        {
            self.store = Store::Numbers(words.by_row(&values));
        }
    }

    fn add_word(&mut self, cell: &[u8], place: Place, missing: &MissingCells, notices: &mut Notices) {
        let is_mark = matches!(cell, b"" | b"?");
        // `NA` may be Namibia, so a column that is declared to hold labels keeps it.
        let keeps_words = matches!(self.role, Role::Nominal | Role::Text);
        let is_missing = is_mark || missing.has_word(cell) || (!keeps_words && numbers::is_missing_word(cell));
        match &mut self.store {
            Store::Words(words) if is_missing => words.codes.push(MISSING),
            Store::Words(words) => {
                let code = words.labels.code(cell);
                if code as usize == words.places.len() {
                    words.places.push(place);
                }
                return words.codes.push(code);
            }
            Store::Numbers(values) if is_missing || numbers::is_missing_number(cell) => {
                self.has_lost_word |= !is_missing;
                values.push(f64::NAN);
            }
            Store::Numbers(values) if !self.has_lost_word && values.iter().all(|value| value.is_nan()) => {
                self.store = Store::Words(Words { codes: vec![MISSING; values.len()], ..Words::default() });
                return self.add_word(cell, place, missing, notices);
            }
            Store::Numbers(_) => return self.store = Store::Mixed,
            Store::Mixed | Store::Ignored => return,
        }
        if !is_mark {
            notices.make_missing(cell, 1);
        }
    }
}
