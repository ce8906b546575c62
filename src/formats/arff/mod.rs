//! ARFF: all of it but relational attributes.

mod attribute;
mod header;
mod scanner;
mod short_cells;

use super::error::{shown, wrong_width};
use super::limits::Room;
use super::lines::Lines;
use super::numbers::{self, MissingCells};
use super::{Contents, Notices, ReadError, ReadSettings, Result, labels};
use attribute::Attribute;
use header::Header;
use scanner::Scanner;
use short_cells::ShortCells;
use std::path::Path;

/// Whether a file of another name is ARFF all the same.
pub fn begins_like_arff(path: &Path) -> Result<bool> {
    let mut lines = Lines::open(path)?;
    let mut lines = lines.head()?.split(|byte| b"\r\n".contains(byte)).map(<[u8]>::trim_ascii);
    let first = lines.find(|line| !line.is_empty() && !line.starts_with(b"%")).unwrap_or_default();
    Ok(first.get(..9).is_some_and(|word| word.eq_ignore_ascii_case(b"@relation")))
}

pub fn read(path: &Path, settings: &ReadSettings, notices: &mut Notices) -> Result<Contents> {
    parse(Lines::open(path)?, settings, notices)
}

fn parse(mut lines: Lines, settings: &ReadSettings, notices: &mut Notices) -> Result<Contents> {
    lines.head()?;
    read_rows(header::read(&mut lines)?, lines, settings, notices)
}

/// Reads ARFF rows below a line of names, with every cell as text.
pub fn read_texts(mut lines: Lines) -> Result<Contents> {
    lines.head()?;
    read_rows(header::read_names(&mut lines)?, lines, &ReadSettings::default(), &mut Notices::default())
}

fn read_rows(header: Header, mut lines: Lines, settings: &ReadSettings, notices: &mut Notices) -> Result<Contents> {
    let (Header { mut names, attributes }, path) = (header, lines.path());
    labels::make_distinct(&mut names, notices);
    let roles = settings.roles(path, &names)?;
    let missing = MissingCells::new(&settings.missing);
    let short_cells = ShortCells::new(attributes.len());
    let mut body = Body { names, attributes, short_cells, weights: Vec::new(), rows: 0, missing, notices };
    let mut room = Room::new(settings);
    while lines.advance()? {
        let mut scanner = Scanner::new(lines.line());
        if !scanner.is_done() {
            let attributes = &mut body.attributes;
            room.admit(
                body.rows,
                attributes.len(),
                || lines.likely_to_come(),
                |rows| attributes.iter_mut().all(|column| column.reserve(rows)),
            )
            .and_then(|()| body.add_row(&mut scanner))
            .map_err(|message| lines.error(message))?;
        }
    }
    let Body { names, attributes, mut weights, rows, missing, notices, .. } = body;
    let columns = attributes.into_iter().zip(names).zip(roles);
    let columns = columns.filter_map(|((column, name), role)| column.finish(name, rows, role, &missing, notices));
    let columns = columns.collect::<std::result::Result<_, _>>().map_err(|message| ReadError::new(path, message))?;
    let weights = weights.iter().any(|&weight| weight != 1.0).then(|| {
        weights.resize(rows, 1.0);
        weights
    });
    Ok(Contents { columns, weights, rows_per_file: vec![rows], class_problem: None })
}

/// The outcome for one line, which the caller places in the file.
type Scanned<T> = std::result::Result<T, String>;

struct Body<'a> {
    names: Vec<String>,
    attributes: Vec<Attribute>,
    short_cells: ShortCells,
    /// Up to the last row that has one.
    weights: Vec<f64>,
    rows: usize,
    missing: MissingCells<'a>,
    notices: &'a mut Notices,
}

impl Body<'_> {
    fn add_row(&mut self, scanner: &mut Scanner) -> Scanned<()> {
        if scanner.eat(b'{') {
            self.sparse_cells(scanner)?;
            scanner.eat(b',');
            self.weight(scanner)?;
        } else {
            let mut whole = scanner.clone();
            // A wrong number of cells shifts them, so it is the cause of whatever else went wrong.
            self.dense_cells(scanner).and_then(|()| self.weight(scanner)).or_else(|problem| {
                let (found, expected) = (whole.count_cells()?, self.attributes.len());
                Err(if found == expected { problem } else { wrong_width(found, expected) })
            })?;
        }
        self.rows += 1;
        Ok(())
    }

    fn dense_cells(&mut self, scanner: &mut Scanner) -> Scanned<()> {
        self.short_cells.start_row(scanner.rest());
        let mut at = self.short_numbers(0, scanner);
        while at < self.attributes.len() {
            self.dense_cell(at, scanner)?;
            at = self.short_numbers(at + 1, scanner);
        }
        Ok(())
    }

    /// Adds those that follow one another from a cell on, and returns the next cell.
    #[inline(always)]
    fn short_numbers(&mut self, at: usize, scanner: &mut Scanner) -> usize {
        let Some(numbers) = self.short_cells.numbers_from(at, scanner.rest().len()) else { return at };
        let (rows, mut added) = (self.rows, 0);
        for (attribute, &number) in self.attributes[at..].iter_mut().zip(numbers) {
            match attribute {
                Attribute::Numeric(values) if values.len() == rows && !number.is_nan() => values.push(number),
                _ => break,
            }
            added += 1;
        }
        scanner.skip(self.short_cells.take(at, added));
        at + added
    }

    #[inline(always)]
    fn dense_cell(&mut self, at: usize, scanner: &mut Scanner) -> Scanned<()> {
        let is_added = match &mut self.attributes[at] {
            Attribute::Numeric(values) if values.len() == self.rows => {
                scanner.number_and_comma().map(|number| values.push(number))
            }
            Attribute::Nominal(labels, codes) if codes.len() == self.rows && self.missing.is_empty() => {
                scanner.label_and_comma(labels).map(|code| codes.push(code))
            }
            _ => None,
        };
        if is_added.is_some() {
            return Ok(());
        }
        if scanner.is_done() || scanner.peek() == Some(b'{') {
            return Err("the row ends early".to_owned());
        }
        self.cell(at, scanner)
    }

    fn sparse_cells(&mut self, scanner: &mut Scanner) -> Scanned<()> {
        let mut lowest = 0;
        while !scanner.eat(b'}') {
            if scanner.is_done() {
                return Err("the sparse row lacks its `}`".to_owned());
            }
            let index = scanner.token()?.text;
            let at = str::from_utf8(&index).ok().and_then(|index| index.parse::<usize>().ok());
            let Some(at) = at.filter(|&at| at < self.attributes.len()) else {
                return Err(format!(
                    "{} is no attribute number from 0 to {}",
                    shown(&index),
                    self.attributes.len() - 1
                ));
            };
            if at < lowest {
                return Err(format!(
                    "the attribute numbers of a sparse row must rise, but {at} follows {}",
                    lowest - 1
                ));
            }
            if matches!(scanner.peek(), Some(b',' | b'}')) {
                return Err(format!("the attribute number {at} has no value"));
            }
            self.cell(at, scanner)?;
            lowest = at + 1;
        }
        Ok(())
    }

    fn cell(&mut self, at: usize, scanner: &mut Scanner) -> Scanned<()> {
        let token = scanner.token()?;
        scanner.eat(b',');
        let added = self.attributes[at].add(self.rows, &token, &self.missing, self.notices);
        added.map_err(|problem| format!("`{}` {problem}", self.names[at]))
    }

    fn weight(&mut self, scanner: &mut Scanner) -> Scanned<()> {
        if scanner.eat(b'{') {
            let text = scanner.token()?.text;
            let weight = numbers::plain(&text).filter(|&weight| weight >= 0.0 && scanner.eat(b'}'));
            self.weights.resize(self.rows, 1.0);
            // Learners give the sign of a zero weight a meaning, so −0 must not reach them.
            self.weights.push(weight.ok_or_else(|| format!("{} is not a weight of 0 or more", shown(&text)))?.abs());
        }
        while scanner.eat(b',') {}
        if scanner.is_done() { Ok(()) } else { Err(format!("{} follows the row's end", shown(scanner.rest()))) }
    }
}

#[cfg(test)]
mod tests;
