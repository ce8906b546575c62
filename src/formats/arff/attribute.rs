//! One declared attribute, filling with values.

use super::Scanned;
use super::scanner::Token;
use crate::data::Column;
use crate::formats::dates::DateFormat;
use crate::formats::error::shown;
use crate::formats::labels::{Labels, MISSING};
use crate::formats::limits::reserve;
use crate::formats::numbers::{self, MissingCells};
use crate::formats::settings::Role;
use crate::formats::{Notices, Task};

/// The values reach to the last row that gave one. Sparse rows leave out zeros, first labels and empty texts.
pub enum Attribute {
    Numeric(Vec<f64>),
    Nominal(Labels, Vec<u32>),
    Text(Labels, Vec<u32>),
    Date { format: DateFormat, pattern: String, values: Vec<f64>, written: Vec<String> },
}

impl Attribute {
    pub fn reserve(&mut self, rows: usize) -> bool {
        match self {
            Self::Numeric(values) | Self::Date { values, .. } => reserve(values, rows),
            Self::Nominal(_, codes) | Self::Text(_, codes) => reserve(codes, rows),
        }
    }

    #[inline]
    fn pad(&mut self, rows: usize) {
        match self {
            Self::Numeric(values) => values.resize(rows, 0.0),
            Self::Nominal(_, codes) => codes.resize(rows, 0),
            Self::Text(texts, codes) => codes.resize_with(rows, || texts.code(b"")),
            Self::Date { values, written, .. } => {
                values.resize(rows, 0.0);
                written.resize(rows, String::new());
            }
        }
    }

    /// An error is worded to follow the attribute's name.
    #[inline]
    pub fn add(&mut self, row: usize, token: &Token, missing: &MissingCells, notices: &mut Notices) -> Scanned<()> {
        self.pad(row);
        let cell = token.text.as_ref();
        let is_mark = cell == b"?" && !token.is_quoted;
        let is_missing = is_mark
            || (cell.is_empty() && !token.is_quoted)
            || missing.has_word(cell)
            || (matches!(self, Self::Numeric(_)) && numbers::is_missing_number(cell));
        if is_missing && !is_mark {
            notices.make_missing(cell, 1);
        }
        match self {
            Self::Numeric(values) if is_missing => values.push(f64::NAN),
            Self::Numeric(values) => values.push(
                numbers::plain(cell.trim_ascii()).ok_or_else(|| format!("is numeric, but holds {}", shown(cell)))?,
            ),
            Self::Nominal(_, codes) | Self::Text(_, codes) if is_missing => codes.push(MISSING),
            Self::Nominal(labels, codes) => codes.push(labels.find(cell).ok_or_else(|| undeclared(cell, labels))?),
            Self::Text(texts, codes) => codes.push(texts.code(cell)),
            Self::Date { format, pattern, values, written } => {
                let text = String::from_utf8_lossy(cell).into_owned();
                let value = if is_missing { Some(f64::NAN) } else { format.read(&text) };
                values.push(value.ok_or_else(|| format!("holds {}, which is no date like `{pattern}`", shown(cell)))?);
                written.push(text);
            }
        }
        Ok(())
    }

    /// The column in the type that its role asks for, unless it is ignored.
    pub fn finish(
        mut self,
        name: String,
        rows: usize,
        role: Role,
        missing: &MissingCells,
        notices: &mut Notices,
    ) -> Option<Scanned<Column>> {
        self.pad(rows);
        let wants_labels = matches!(role, Role::Nominal | Role::Text | Role::Class(Some(Task::Classification)));
        let (labels, codes, is_text) = match self {
            _ if role == Role::Ignored => return None,
            Self::Numeric(mut values) => {
                missing.blank(&mut values, notices);
                if !wants_labels {
                    return Some(Ok(Column::numeric(name, values)));
                }
                as_labels(&values, |row| values[row].to_string())
            }
            Self::Date { values, written, .. } if wants_labels => as_labels(&values, |row| written[row].clone()),
            Self::Date { values, written, .. } => return Some(Ok(Column::date(name, values, written))),
            Self::Nominal(labels, codes) => (labels.texts(), codes, false),
            Self::Text(texts, codes) => (texts.texts(), codes, !wants_labels),
        };
        Some(match role {
            Role::Class(Some(Task::Regression)) => as_numbers(name, &labels, &codes),
            _ if is_text || role == Role::Text => Ok(Column::text(name, labels, codes)),
            _ => Ok(Column::nominal(name, labels, codes)),
        })
    }
}

fn as_labels(values: &[f64], text: impl Fn(usize) -> String) -> (Vec<String>, Vec<u32>, bool) {
    let mut labels = Labels::default();
    let code = |row: usize| if values[row].is_nan() { MISSING } else { labels.code(text(row).as_bytes()) };
    let codes = (0..values.len()).map(code).collect();
    (labels.texts(), codes, false)
}

fn as_numbers(name: String, labels: &[String], codes: &[u32]) -> Scanned<Column> {
    let number = |label: &String| {
        numbers::plain(label.as_bytes())
            .ok_or_else(|| format!("the task is regression, but the class `{name}` holds {}", shown(label)))
    };
    let numbers = labels.iter().map(number).collect::<Scanned<Vec<f64>>>()?;
    Ok(Column::numeric(name, codes.iter().map(|&code| *numbers.get(code as usize).unwrap_or(&f64::NAN)).collect()))
}

#[cold]
fn undeclared(cell: &[u8], labels: &Labels) -> String {
    let labels = labels.texts();
    let near = crate::options::nearest(&String::from_utf8_lossy(cell), labels.iter().map(String::as_str));
    let near = near.map(|near| format!("; the nearest is {}", shown(near))).unwrap_or_default();
    format!("does not declare the label {}{near}", shown(cell))
}
