//! CSV and its kin. General CSV readers accept a quote that is never closed and swallow the rows after it; this one
//! names the line.

use super::{Record, Source};
use crate::formats::limits::{self, MAX_COLUMNS, MAX_LINE_BYTES};
use crate::formats::lines::Lines;
use crate::formats::{ReadError, Result, numbers};
use std::collections::BTreeMap;

/// In a tie the earlier wins.
const SEPARATORS: [u8; 4] = *b"\t;|,";

pub struct Delimited<'a> {
    lines: Lines<'a>,
    separator: u8,
    has_decimal_comma: bool,
    cell: Vec<u8>,
}

impl<'a> Delimited<'a> {
    pub fn new(mut lines: Lines<'a>, decimal: Option<char>) -> Result<Self> {
        let head = lines.head()?;
        let (separator, is_declared) = match *head {
            [b's', b'e', b'p', b'=', separator, b'\r' | b'\n', ..] => (separator, true),
            _ => (separator_of(head), false),
        };
        let has_decimal_comma =
            decimal.map_or_else(|| separator == b';' && shows_decimal_comma(head), |mark| mark == ',');
        if is_declared {
            lines.advance()?;
        }
        Ok(Self { lines, separator, has_decimal_comma, cell: Vec::new() })
    }

    fn split_quoted(&mut self, record: &mut Record) -> Result<()> {
        let (separator, mut at) = (self.separator, 0);
        let blanks = |bytes: &[u8]| bytes.iter().take_while(|&&byte| byte == b' ').count();
        while at <= self.lines.line().len() && record.width() <= MAX_COLUMNS {
            at += blanks(&self.lines.line()[at..]);
            let rest = &self.lines.line()[at..];
            if !rest.starts_with(b"\"") {
                let length = memchr::memchr(separator, rest).unwrap_or(rest.len());
                if separator != b' ' || length > 0 {
                    record.push_text(&rest[..length]);
                }
                at += length + 1;
                continue;
            }
            let opened = self.lines.number();
            at = self.read_quoted(at + 1)?;
            record.push_text(&self.cell);
            let rest = &self.lines.line()[at..];
            let padding = if separator == b' ' { 0 } else { blanks(rest) };
            if rest.get(padding).is_some_and(|&byte| byte != separator) {
                return Err(self.unclosed(opened));
            }
            at += padding + 1;
        }
        Ok(())
    }

    /// Reads a quoted cell, across lines if need be. Returns the position after its closing quote.
    fn read_quoted(&mut self, mut at: usize) -> Result<usize> {
        let opened = self.lines.number();
        self.cell.clear();
        loop {
            let rest = &self.lines.line()[at..];
            let end = memchr::memchr(b'"', rest).unwrap_or(rest.len());
            self.cell.extend_from_slice(&rest[..end]);
            match (rest.get(end).copied(), rest.get(end + 1).copied()) {
                (_, Some(b'"')) => {
                    self.cell.push(b'"');
                    at += end + 2;
                }
                (Some(_), _) => return Ok(at + end + 1),
                _ if self.cell.len() > MAX_LINE_BYTES || !self.lines.advance()? => return Err(self.unclosed(opened)),
                _ => {
                    self.cell.push(b'\n');
                    at = 0;
                }
            }
        }
    }

    fn unclosed(&self, line: u64) -> ReadError {
        ReadError::at(self.lines.path(), line, "a quote opens a cell here, and is never closed at a cell's end")
            .with_hint("close it; inside a quoted cell, write a quote as \"\"")
    }
}

impl Source for Delimited<'_> {
    fn next(&mut self, record: &mut Record) -> Result<bool> {
        if !self.lines.advance()? {
            return Ok(false);
        }
        record.restart(self.lines.number());
        record.has_decimal_comma = self.has_decimal_comma;
        if self.separator == b' ' || memchr::memchr(b'"', self.lines.line()).is_some() {
            self.split_quoted(record)?;
        } else {
            record.split_plain(self.lines.line(), self.separator, MAX_COLUMNS);
        }
        if record.width() > MAX_COLUMNS { Err(self.lines.error(limits::too_many_columns())) } else { Ok(true) }
    }

    fn likely_to_come(&self) -> usize {
        self.lines.likely_to_come()
    }

    fn has_decimal_comma(&self) -> bool {
        self.has_decimal_comma
    }
}

/// Whether semicolons separate numbers with commas, and no number needs its point to be a decimal mark.
fn shows_decimal_comma(head: &[u8]) -> bool {
    let head = String::from_utf8_lossy(head);
    // The last cell may be cut off.
    let cells = || head.rsplit([';', '\r', '\n']).skip(1).map(|cell| cell.trim_matches([' ', '"']));
    let reads_with = |cell: &str, mark: char| numbers::written(cell, mark).is_some();
    cells().any(|cell| cell.contains(',') && reads_with(cell, ','))
        && !cells().any(|cell| reads_with(cell, '.') && !reads_with(cell, ','))
}

/// The separator that gives the most lines the same number of cells. Blanks separate only where no other could.
fn separator_of(head: &[u8]) -> u8 {
    let unquoted: Vec<u8> = head.split(|&byte| byte == b'"').step_by(2).collect::<Vec<_>>().join(&b'_');
    let lines = unquoted.split(|byte| b"\r\n".contains(byte)).filter(|line| !line.trim_ascii().is_empty());
    let lines: Vec<&[u8]> = lines.take(200).collect();
    let agreement = |cells: &dyn Fn(&[u8]) -> usize| {
        let mut lines_by_cells = BTreeMap::new();
        for cells in lines.iter().map(|line| cells(line)).filter(|&cells| cells > 1) {
            *lines_by_cells.entry(cells).or_insert(0) += 1;
        }
        lines_by_cells.into_iter().map(|(cells, lines)| (lines, cells)).max().unwrap_or((0, 0))
    };
    let score = |separator: u8| {
        let (lines, cells) = agreement(&|line| memchr::memchr_iter(separator, line).count() + 1);
        // Commas also stand inside the numbers of a file that uses another separator.
        (lines, if separator == b',' { cells / 2 } else { cells })
    };
    let best = SEPARATORS.into_iter().rev().max_by_key(|&separator| score(separator)).unwrap_or(b',');
    let words = |line: &[u8]| line.split(|&byte| byte == b' ').filter(|word| !word.is_empty()).count();
    match score(best).0 {
        0 if agreement(&words).0 * 10 >= lines.len() * 9 => b' ',
        0 => b',',
        _ => best,
    }
}

#[cfg(test)]
mod tests {
    use crate::formats::text_records;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use std::path::Path;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn what_a_csv_library_writes_reads_back(
            rows in prop::collection::vec(prop::array::uniform3("[a1é]([a1.,;\t\"' \n-]{0,5}[a1\"])?"), 1..9),
            separator in prop::sample::select(&b",;\t"[..]),
        ) {
            let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
            writer.write_record(["x", "y", "z"]).unwrap();
            rows.iter().for_each(|row| writer.write_record(row).unwrap());
            let records = text_records(Path::new("test.csv"), &writer.into_inner().unwrap()).unwrap();
            prop_assert_eq!(records[1..].iter().map(|record| [0, 1, 2].map(|at| record.text(at))).collect::<Vec<_>>(), rows);
        }
    }
}
