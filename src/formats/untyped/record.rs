//! One row of cells.

use crate::formats::numbers;
use std::borrow::Cow;

#[derive(Clone, Copy, Debug)]
struct Cell {
    start: u32,
    end: u32,
    /// NaN unless the cell is a plain number.
    number: f64,
}

/// Cells with the blanks around them removed.
#[derive(Clone, Debug, Default)]
pub struct Record {
    /// The line, or the sheet's row, where the record starts.
    pub line: u64,
    bytes: Vec<u8>,
    cells: Vec<Cell>,
    pub(super) has_decimal_comma: bool,
}

impl Record {
    pub fn width(&self) -> usize {
        self.cells.len()
    }

    /// The cell as text; empty past the record's end.
    pub fn text(&self, at: usize) -> String {
        String::from_utf8_lossy(&self.cell(at)).into_owned()
    }

    #[inline]
    pub(super) fn cell(&self, at: usize) -> Cow<'_, [u8]> {
        match (self.written(at), self.number(at)) {
            ([], Some(number)) => number.to_string().into_bytes().into(),
            (text, _) => text.into(),
        }
    }

    /// Empty for a number that its file does not hold as text.
    #[inline]
    pub(super) fn written(&self, at: usize) -> &[u8] {
        self.cells.get(at).map_or(&[], |cell| &self.bytes[cell.start as usize..cell.end as usize])
    }

    #[inline]
    pub(super) fn number(&self, at: usize) -> Option<f64> {
        self.cells.get(at).map(|cell| cell.number).filter(|number| !number.is_nan())
    }

    pub(super) fn is_filled(&self, at: usize) -> bool {
        self.cells.get(at).is_some_and(|cell| cell.start < cell.end || !cell.number.is_nan())
    }

    pub(super) fn is_blank(&self) -> bool {
        !(0..self.width()).any(|at| self.is_filled(at))
    }

    pub(super) fn restart(&mut self, line: u64) {
        self.line = line;
        self.bytes.clear();
        self.cells.clear();
    }

    pub(super) fn push_text(&mut self, text: &[u8]) {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(text);
        self.push_range(start, self.bytes.len());
    }

    pub(super) fn push_number(&mut self, number: f64) {
        if number.is_finite() {
            self.cells.push(Cell { start: 0, end: 0, number });
        } else {
            self.push_text(number.to_string().as_bytes());
        }
    }

    /// Fills an empty record from a line that has no quotes, reading numbers as it goes.
    pub(super) fn split_plain(&mut self, line: &[u8], separator: u8, most_cells: usize) {
        self.bytes.extend_from_slice(line);
        let mut start = 0;
        while start <= line.len() && self.cells.len() <= most_cells {
            let rest = &line[start..];
            let ends_cell = |&(_, length): &(f64, usize)| rest.get(length).is_none_or(|&byte| byte == separator);
            if !self.has_decimal_comma
                && let Some((number, length)) = numbers::leading(rest).filter(ends_cell)
            {
                self.cells.push(Cell { start: start as u32, end: (start + length) as u32, number });
                start += length + 1;
            } else {
                let length = rest.iter().position(|&byte| byte == separator).unwrap_or(rest.len());
                // A word with nothing to trim needs no second look.
                if rest[..length].first().is_some_and(u8::is_ascii_alphabetic) && rest[length - 1].is_ascii_graphic() {
                    self.cells.push(Cell { start: start as u32, end: (start + length) as u32, number: f64::NAN });
                } else {
                    self.push_range(start, start + length);
                }
                start += length + 1;
            }
        }
    }

    fn push_range(&mut self, start: usize, end: usize) {
        let mut text = &self.bytes[start..end];
        // No-break spaces come from web pages, and byte-order marks from files that were concatenated.
        while let [0..=b' ', rest @ ..] | [0xc2, 0xa0, rest @ ..] | [0xef, 0xbb, 0xbf, rest @ ..] = text {
            text = rest;
        }
        let start = end - text.len();
        while let [rest @ .., 0..=b' '] | [rest @ .., 0xc2, 0xa0] = text {
            text = rest;
        }
        let number = if self.has_decimal_comma { numbers::plain_with_comma(text) } else { numbers::plain(text) };
        let number = number.unwrap_or(f64::NAN);
        self.cells.push(Cell { start: start as u32, end: (start + text.len()) as u32, number });
    }
}
