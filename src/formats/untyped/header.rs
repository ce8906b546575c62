//! Finding the header among titles, and the columns among spare separators.

use super::{Record, Source};
use crate::formats::error::{shown, wrong_width};
use crate::formats::{Notices, ReadError, ReadSettings, Result, labels, numbers};
use rustc_hash::FxHashSet;
use std::path::Path;

/// How many rows, and how many cells, are looked at to find the header.
const SAMPLE_ROWS: usize = 200;
const SAMPLE_CELLS: usize = 2_000_000;

pub struct Layout {
    pub names: Vec<String>,
    /// Where each named column stands in a record.
    pub positions: Vec<usize>,
    /// The places that have neither a name nor values.
    spare: Vec<usize>,
    header: Option<Record>,
    width: usize,
}

impl Layout {
    /// Also returns the rows that were read on the way.
    pub fn find(
        path: &Path,
        source: &mut dyn Source,
        settings: &ReadSettings,
        notices: &mut Notices,
    ) -> Result<(Self, Vec<Record>)> {
        let mut rows = sample(source, notices)?;
        let titles = if source.has_names() { 0 } else { count_titles(&rows) };
        rows.drain(..titles).for_each(|_| notices.skip("title line"));
        let Some((first, below)) = rows.split_first() else {
            return Err(ReadError::new(path, "the file is empty"));
        };
        let has_header = match settings.header {
            _ if source.has_names() => true,
            Some(has_header) => has_header,
            None => is_header(first, below, notices).map_err(|message| {
                ReadError::at(path, first.line, message)
                    .with_hint("set `header = false` if it is data, or `header = true` if it names the columns")
            })?,
        };
        let (places, header) = (first.width(), has_header.then(|| rows.remove(0)));
        let mut layout = Self { names: Vec::new(), positions: Vec::new(), spare: Vec::new(), header, width: 0 };
        for at in 0..places {
            let name = layout.header.as_ref().map(|header| header.text(at)).unwrap_or_default();
            if name.is_empty() && !rows.iter().any(|row| row.is_filled(at)) {
                layout.spare.push(at);
                continue;
            }
            layout.width = at + 1;
            if has_header && is_row_index(&name, at, &rows) {
                notices.skip("unnamed index column");
            } else {
                layout.names.push(if name.is_empty() { format!("column{}", at + 1) } else { name });
                layout.positions.push(at);
            }
        }
        labels::make_distinct(&mut layout.names, notices);
        Ok((layout, rows))
    }

    #[inline]
    pub fn reason_to_skip(&self, record: &Record) -> Option<&'static str> {
        if record.is_blank() {
            return Some("empty row");
        }
        self.header.as_ref().is_some_and(|header| is_same(header, record)).then_some("repeated header")
    }

    /// Makes sure that every cell of a row stands under a column.
    #[inline]
    pub fn check(&self, record: &Record) -> std::result::Result<(), String> {
        if record.width() < self.width || (self.width..record.width()).any(|at| record.is_filled(at)) {
            return Err(wrong_width(record.width(), self.width));
        }
        match self.spare.iter().find(|&&at| record.is_filled(at)) {
            Some(&at) => Err(format!("{} stands in column {}, which has no name", shown(record.cell(at)), at + 1)),
            None => Ok(()),
        }
    }
}

fn sample(source: &mut dyn Source, notices: &mut Notices) -> Result<Vec<Record>> {
    let (mut rows, mut record, mut cells) = (Vec::new(), Record::default(), 0);
    while rows.len() < SAMPLE_ROWS && cells < SAMPLE_CELLS && source.next(&mut record)? {
        if record.is_blank() {
            notices.skip("empty row");
        } else {
            cells += record.width();
            rows.push(record.clone());
        }
    }
    Ok(rows)
}

fn is_same(header: &Record, row: &Record) -> bool {
    (0..header.width()).all(|at| header.cell(at) == row.cell(at))
}

/// Titles and notes fill few of the columns that the rows below them use.
fn count_titles(rows: &[Record]) -> usize {
    let body = &rows[rows.len() / 2..];
    let mut widths: Vec<usize> = body.iter().map(Record::width).collect();
    widths.sort_unstable();
    let width = widths.get(widths.len() / 2).copied().unwrap_or(0);
    let used = (0..width).filter(|&at| body.iter().any(|row| row.is_filled(at))).count();
    let is_title = |row: &&Record| {
        let filled = (0..row.width()).filter(|&at| row.is_filled(at)).count();
        let is_comment = row.cell(0).starts_with(b"#") && row.width() != width;
        is_comment || filled * 2 < used || (filled <= 2 && filled < used && row.is_filled(0))
    };
    rows.iter().take(rows.len().saturating_sub(1)).take_while(is_title).count()
}

/// Whether the first row names the columns; an error if it could be either.
fn is_header(first: &Record, rows: &[Record], notices: &mut Notices) -> std::result::Result<bool, String> {
    let rows: Vec<&Record> = rows.iter().filter(|row| !is_same(first, row)).collect();
    let is_number = |row: &Record, at| row.number(at).or_else(|| numbers::written(&row.text(at), ',')).is_some();
    let (mut values, mut words, mut recurring) = (Vec::new(), 0, 0);
    for at in (0..first.width()).filter(|&at| !numbers::is_missing_number(&first.cell(at))) {
        if is_number(first, at) {
            values.push(first.number(at).unwrap_or(f64::NAN));
        } else if rows.iter().filter(|row| is_number(row, at)).count() * 2 > rows.len() {
            return Ok(true);
        } else {
            words += 1;
            recurring += usize::from(rows.iter().any(|row| row.cell(at) == first.cell(at)));
        }
    }
    // Columns are often named 0, 1, 2 or by year.
    let is_counting = values.len() > 1 && values.windows(2).all(|pair| pair[1] == pair[0] + 1.0);
    if recurring * 2 > words {
        notices.say(format!("line {} is data, not a header, so the columns are named column1, column2, …", first.line));
        Ok(false)
    } else if values.is_empty() || is_counting {
        Ok(true)
    } else {
        Err("the file seems to have no header: this row holds numbers".to_owned())
    }
}

/// The row names that pandas and R write.
fn is_row_index(name: &str, at: usize, rows: &[Record]) -> bool {
    let is_unnamed = (at == 0 && name.is_empty()) || name.starts_with("Unnamed: 0") || name == "__index_level_0__";
    let mut seen = FxHashSet::default();
    let is_name = |row: &Record| row.number(at).is_none_or(|number| number.fract() == 0.0);
    is_unnamed && rows.iter().all(|row| is_name(row) && seen.insert(row.cell(at)))
}
