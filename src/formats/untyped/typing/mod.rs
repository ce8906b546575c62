//! Deciding what each column holds, and refusing to guess where a wrong guess would go unseen.

mod dates;
mod slips;

use super::cells::{Cells, Store, Words};
use crate::data::Column;
use crate::formats::error::shown;
use crate::formats::labels::MISSING;
use crate::formats::numbers::{self, MissingCells};
use crate::formats::settings::Role;
use crate::formats::{Notices, ReadError, ReadSettings, Result, Task};
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};

/// Up to this many different whole numbers may be labels.
const FEW_LABELS: usize = 10;

/// Which columns must be read again with their text.
pub fn needing_text(columns: &[Cells], decimal: Option<char>) -> Vec<bool> {
    let is_comma_number = |text: &String| text.contains(',') && numbers::written(text, ',').is_some();
    let has_commas = |column: &Cells| match &column.store {
        Store::Words(words) => words.labels.texts().iter().any(is_comma_number),
        Store::Mixed => true,
        _ => false,
    };
    // Beside decimal commas, 1.234 may be a thousand and more.
    let doubts_points = decimal.is_none() && columns.iter().any(has_commas);
    let needs_text = |column: &Cells| match &column.store {
        Store::Numbers(values) => doubts_points && values.iter().any(|value| value.fract().abs() > 0.0),
        store => matches!(store, Store::Mixed),
    };
    columns.iter().map(needs_text).collect()
}

/// The typed columns, and what stands in the way of learning the class.
pub fn columns(
    columns: Vec<Cells>,
    paths: &[&Path],
    settings: &ReadSettings,
    decimal: Option<char>,
    notices: &mut Notices,
) -> Result<(Vec<Column>, Option<String>)> {
    let decimal = decimal.or_else(|| decimal_mark(&columns));
    let (mut typed, mut class_problem) = (Vec::new(), None);
    for Cells { name, role, store, .. } in columns {
        match store {
            Store::Numbers(mut values) => {
                MissingCells::new(&settings.missing).blank(&mut values, notices);
                typed.push(Column::numeric(name, values));
            }
            Store::Words(words) => {
                let column = Worded { name, role, texts: words.labels.texts(), words, paths, settings };
                if typed.is_empty() {
                    column.reject_total_row()?;
                }
                typed.push(column.decide(decimal, notices, &mut class_problem)?);
            }
            Store::Mixed => return Err(ReadError::new(paths[0], "the file changed while it was being read")),
            Store::Ignored => {}
        }
    }
    Ok((typed, class_problem))
}

/// The file's decimal mark, if its numbers show it.
fn decimal_mark(columns: &[Cells]) -> Option<char> {
    let (mut points, mut commas, mut has_comma) = (false, false, false);
    for column in columns.iter().filter(|column| !matches!(column.role, Role::Nominal | Role::Text)) {
        let Store::Words(words) = &column.store else { continue };
        let texts = words.labels.texts();
        let all_read_with = |mark| {
            texts
                .iter()
                .all(|text| numbers::written(text, mark).is_some() || numbers::is_missing_number(text.as_bytes()))
        };
        let (by_point, by_comma) = (all_read_with('.'), all_read_with(','));
        points |= by_point && !by_comma;
        commas |= by_comma && !by_point;
        has_comma |= by_comma && texts.iter().any(|text| text.contains(','));
    }
    match (points, commas) {
        (true, true) => None,
        (false, true) => Some(','),
        (false, false) if has_comma => None,
        _ => Some('.'),
    }
}

/// A column that was kept as text.
struct Worded<'a> {
    name: String,
    role: Role,
    texts: Vec<String>,
    words: Words,
    paths: &'a [&'a Path],
    settings: &'a ReadSettings,
}

impl Worded<'_> {
    fn decide(self, decimal: Option<char>, notices: &mut Notices, problem: &mut Option<String>) -> Result<Column> {
        match self.role {
            Role::Text => return Ok(Column::text(self.name, self.texts, self.words.codes)),
            Role::Nominal => return Ok(Column::nominal(self.name, self.texts, self.words.codes)),
            _ => {}
        }
        let values = self.numbers(decimal)?;
        let has_number = values.iter().flatten().any(|value| !value.is_nan());
        if let Some(values) = values.iter().copied().collect::<Option<Vec<f64>>>().filter(|_| has_number) {
            return Ok(self.into_numbers(&values, notices, problem));
        }
        if self.role == Role::Class(Some(Task::Regression))
            && let Some(word) = values.iter().position(Option::is_none)
        {
            return Err(self.error(word, "is no number, but the task is regression"));
        }
        if self.role != Role::Class(Some(Task::Classification)) {
            self.reject_stray_word(&values, notices)?;
            self.reject_units()?;
        }
        if self.role == Role::Attribute
            && let Some(dates) = self.dates(notices)?
        {
            let written =
                self.words.codes.iter().map(|&code| self.texts.get(code as usize).cloned().unwrap_or_default());
            return Ok(Column::date(&self.name, self.words.by_row(&dates), written.collect()));
        }
        self.check_spellings(notices)?;
        Ok(Column::nominal(self.name, self.texts, self.words.codes))
    }

    fn error(&self, label: usize, problem: &str) -> ReadError {
        let place = self.words.places[label];
        let message = format!("{} in the column `{}` {problem}", shown(&self.texts[label]), self.name);
        ReadError::at(self.paths[place.file], place.line, message)
    }

    /// A single file is named by its data set, under which its notices stand. One of several is named by as much of the
    /// end of its path as tells it from the others.
    fn notice(&self, error: ReadError) -> String {
        let parts: Vec<_> = error.path.iter().collect();
        let mut ends = (0..parts.len()).rev().map(|first| parts[first..].iter().collect::<PathBuf>());
        let is_telling = |end: &PathBuf| self.paths.iter().all(|path| *path == error.path || !path.ends_with(end));
        match self.paths.len() {
            1 => error.into_notice(),
            _ => format!("{}, {}", ends.find(is_telling).unwrap_or(error.path.clone()).display(), error.into_notice()),
        }
    }

    fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.texts.len()];
        self.words.codes.iter().filter(|&&code| code != MISSING).for_each(|&code| counts[code as usize] += 1);
        counts
    }

    /// Each label's number: NaN for an infinity, none for a word.
    fn numbers(&self, decimal: Option<char>) -> Result<Vec<Option<f64>>> {
        let read = |mark: char| -> Vec<Option<f64>> {
            let missing = |text: &String| numbers::is_missing_number(text.as_bytes()).then_some(f64::NAN);
            self.texts.iter().map(|text| numbers::written(text, mark).or_else(|| missing(text))).collect()
        };
        if let Some(mark) = decimal {
            return Ok(read(mark));
        }
        let (by_point, by_comma) = (read('.'), read(','));
        if by_comma.contains(&None) {
            return Ok(by_point);
        }
        let differs = |(point, comma): (&Option<f64>, &Option<f64>)| point.map(f64::to_bits) != comma.map(f64::to_bits);
        match by_point.iter().zip(&by_comma).position(differs) {
            Some(label) if !by_point.contains(&None) => Err(self
                .error(label, "could have a decimal mark or a thousands separator")
                .with_hint("set `decimal = \".\"` or `decimal = \",\"`")),
            _ => Ok(by_comma),
        }
    }

    fn into_numbers(self, values: &[f64], notices: &mut Notices, problem: &mut Option<String>) -> Column {
        for ((text, count), _) in self.texts.iter().zip(self.counts()).zip(values).filter(|(_, value)| value.is_nan()) {
            notices.make_missing(text.as_bytes(), count);
        }
        let is_whole = !values.iter().any(|value| value.fract().abs() > 0.0);
        if self.role == Role::Class(Some(Task::Classification)) || (self.role == Role::Class(None) && is_whole) {
            // 1 and 1.0 are one label, spelled as it first was.
            let (mut known, mut labels) = (FxHashMap::default(), Vec::new());
            let mut label = |value: f64, text: &String| {
                *known.entry((value + 0.0).to_bits()).or_insert_with(|| {
                    labels.push(text.clone());
                    labels.len() as u32 - 1
                })
            };
            let merged =
                values.iter().zip(&self.texts).map(|(&v, text)| if v.is_nan() { MISSING } else { label(v, text) });
            let merged: Vec<u32> = merged.collect();
            if labels.len() <= FEW_LABELS || self.role != Role::Class(None) {
                let codes = self.words.codes.iter().map(|&code| merged.get(code as usize).copied().unwrap_or(MISSING));
                return Column::nominal(self.name, labels, codes.collect());
            }
            *problem = Some(format!(
                "the class `{}` holds {} different whole numbers; set `task` to \"classification\" or \"regression\"",
                self.name,
                labels.len()
            ));
        }
        Column::numeric(&self.name, self.words.by_row(values))
    }
}
