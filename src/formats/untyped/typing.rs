//! Deciding what each column holds, and refusing to guess where a wrong guess would go unseen.

use super::cells::{Cells, Store, Words};
use crate::data::Column;
use crate::formats::dates::DateFormat;
use crate::formats::error::shown;
use crate::formats::labels::MISSING;
use crate::formats::numbers::{self, MissingCells};
use crate::formats::settings::Role;
use crate::formats::{Notices, ReadError, ReadSettings, Result, Task};
use rustc_hash::FxHashMap;
use std::path::Path;
use unicode_normalization::UnicodeNormalization;

/// Up to this many different whole numbers may be labels.
const FEW_LABELS: usize = 10;

/// Which columns must be read again with their text.
pub fn needing_text(columns: &[Cells], settings: &ReadSettings) -> Vec<bool> {
    let is_comma_number = |text: &String| text.contains(',') && numbers::written(text, ',').is_some();
    let has_commas = |column: &Cells| match &column.store {
        Store::Words(words) => words.labels.texts().iter().any(is_comma_number),
        Store::Mixed => true,
        _ => false,
    };
    // Beside decimal commas, 1.234 may be a thousand and more.
    let doubts_points = settings.decimal.is_none() && columns.iter().any(has_commas);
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
    favours_decimal_comma: bool,
    notices: &mut Notices,
) -> Result<(Vec<Column>, Option<String>)> {
    let decimal = settings.decimal.or_else(|| decimal_mark(&columns, favours_decimal_comma));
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
fn decimal_mark(columns: &[Cells], favours_comma: bool) -> Option<char> {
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
        (false, false) if has_comma => favours_comma.then_some(','),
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
            self.reject_stray_word(&values)?;
            self.reject_units()?;
        }
        if self.role == Role::Attribute
            && let Some(dates) = self.dates(notices)?
        {
            let written =
                self.words.codes.iter().map(|&code| self.texts.get(code as usize).cloned().unwrap_or_default());
            return Ok(Column::date(&self.name, self.by_row(&dates), written.collect()));
        }
        self.check_spellings(notices)?;
        Ok(Column::nominal(self.name, self.texts, self.words.codes))
    }

    fn error(&self, label: usize, problem: &str) -> ReadError {
        let place = self.words.places[label];
        let message = format!("{} in the column `{}` {problem}", shown(&self.texts[label]), self.name);
        ReadError::at(self.paths[place.file], place.line, message)
    }

    fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.texts.len()];
        self.words.codes.iter().filter(|&&code| code != MISSING).for_each(|&code| counts[code as usize] += 1);
        counts
    }

    fn by_row(&self, values: &[f64]) -> Vec<f64> {
        self.words.codes.iter().map(|&code| values.get(code as usize).copied().unwrap_or(f64::NAN)).collect()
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
        Column::numeric(&self.name, self.by_row(values))
    }

    /// Labels such as 2, 4 and `more` are fine. A word among measurements is a mistake.
    fn reject_stray_word(&self, values: &[Option<f64>]) -> Result<()> {
        let counts = self.counts();
        let numbers: Vec<f64> = values.iter().flatten().copied().filter(|value| !value.is_nan()).collect();
        let words: Vec<usize> = (0..values.len()).filter(|&label| values[label].is_none()).collect();
        let (word_cells, cells) = (words.iter().map(|&word| counts[word]).sum::<usize>(), counts.iter().sum::<usize>());
        let is_measured = numbers.len() > FEW_LABELS || numbers.iter().any(|number| number.fract() != 0.0);
        let is_stray = if is_measured {
            word_cells * 2 < cells || words.len() <= 2
        } else {
            !numbers.is_empty() && (word_cells * 10 <= cells || (word_cells == 1 && cells > 2))
        };
        match words.first() {
            Some(&word) if is_stray => {
                Err(self.error(word, "is no number, unlike the other cells").with_hint(format!(
                    "mend the cell; or set `missing = [{:?}]` if it means no value, or `nominal = [{:?}]` for labels",
                    self.texts[word].chars().take(60).collect::<String>(),
                    self.name
                )))
            }
            _ => Ok(()),
        }
    }

    /// `$4.50` and `12 kg` would each become a label of its own.
    fn reject_units(&self) -> Result<()> {
        let amount = |text: &String| {
            let is_unit = |c: char| c.is_alphabetic() || "%°$€£¥/)- ".contains(c);
            let digits = text.trim_start_matches(['$', '€', '£', '¥', '(', '-', ' ']).trim_end_matches(is_unit);
            let amount = numbers::written(digits, '.').or_else(|| numbers::written(digits, ','));
            amount.filter(|_| text.len() <= digits.len() + 8)
        };
        let Some(amounts) = self.texts.iter().map(amount).collect::<Option<Vec<f64>>>() else { return Ok(()) };
        let is_measured = amounts.len() > FEW_LABELS || amounts.iter().any(|amount| amount.fract() != 0.0);
        match self.texts.iter().position(|text| numbers::plain(text.as_bytes()).is_none()) {
            Some(label) if is_measured && amounts.len() > 3 => Err(self
                .error(label, "is a number with a unit or another mark")
                .with_hint(format!("leave plain numbers, or set `nominal = [{:?}]` if they are labels", self.name))),
            _ => Ok(()),
        }
    }

    fn reject_total_row(&self) -> Result<()> {
        let Some((&last, others)) = self.words.codes.split_last() else { return Ok(()) };
        let is_total =
            |text: &String| ["total", "totals", "sum", "grand total"].contains(&text.to_lowercase().as_str());
        if self.role == Role::Attribute
            && self.texts.get(last as usize).is_some_and(is_total)
            && !others.contains(&last)
        {
            let hint = format!("remove the row, or set `nominal = [{:?}]` if it is data", self.name);
            return Err(self.error(last as usize, "begins a row of totals").with_hint(hint));
        }
        Ok(())
    }

    /// Each label's date, if all are dates and day and month cannot be mistaken.
    fn dates(&self, notices: &mut Notices) -> Result<Option<Vec<f64>>> {
        if let Some(pattern) = &self.settings.date_format {
            let format = DateFormat::new(pattern).map_err(|problem| ReadError::new(self.paths[0], problem))?;
            if self.texts.first().is_some_and(|text| format.read(text).is_some()) {
                let stray = |label| self.error(label, &format!("is no date like `{pattern}`"));
                let read = |label: usize| format.read(&self.texts[label]).ok_or_else(|| stray(label));
                return (0..self.texts.len()).map(read).collect::<Result<_>>().map(Some);
            }
        }
        let Some(first) = self.texts.first() else { return Ok(None) };
        let reading = |mut format: DateFormat| -> std::result::Result<Vec<f64>, usize> {
            let read = |(label, text): (usize, &String)| {
                // The time of day may be written with or without seconds, or left out at midnight.
                if let Some(date) = format.read(text) {
                    return Ok(date);
                }
                format =
                    DateFormat::candidates(text).into_iter().find(|other| other.has_same_day(&format)).ok_or(label)?;
                format.read(text).ok_or(label)
            };
            self.texts.iter().enumerate().map(read).collect()
        };
        let readings: Vec<_> = DateFormat::candidates(first).into_iter().map(reading).collect();
        let mut complete: Vec<&Vec<f64>> = readings.iter().flatten().collect();
        complete.dedup();
        let doubt = match (&complete[..], readings.iter().filter_map(|reading| reading.as_ref().err()).max()) {
            ([dates], _) => return Ok(Some((*dates).clone())),
            ([], None) => return Ok(None),
            ([], Some(&label)) => self.error(label, "is no date like the first"),
            _ => self.error(0, "could have the day or the month first"),
        };
        let line = doubt.line.unwrap_or_default();
        notices.say(format!("line {line}: {}, so the column is read as labels; see `date_format`", doubt.message));
        Ok(None)
    }

    /// `yes` beside `Yes` is nearly always a slip. In the class it would spoil every figure.
    fn check_spellings(&self, notices: &mut Notices) -> Result<()> {
        let mut known = FxHashMap::default();
        let folded = |text: &str| {
            let plain = text.trim_end_matches('.').nfkc().collect::<String>().to_lowercase();
            plain.split_whitespace().collect::<Vec<_>>().join(" ")
        };
        let twin = |label: usize| Some((known.insert(folded(&self.texts[label]), label)?, label));
        let Some((first, second)) = (0..self.texts.len()).find_map(twin) else { return Ok(()) };
        let error = self.error(
            second,
            &format!(
                "differs from {} only in case, spacing, a full stop or the form of a letter",
                shown(&self.texts[first])
            ),
        );
        if matches!(self.role, Role::Class(_)) && !self.settings.relabelled {
            let hint = format!("merge them with `relabel`, or set `nominal = [{:?}]` to keep both", self.name);
            return Err(error.with_hint(hint));
        }
        notices.say(format!("line {}: {}; they are read as two labels", error.line.unwrap_or_default(), error.message));
        Ok(())
    }
}
