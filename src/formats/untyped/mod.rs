//! Tables that do not declare their types: CSV, spreadsheets and Parquet.

mod cells;
mod delimited;
mod header;
mod parquet;
mod record;
mod spreadsheet;
mod typing;

pub use record::Record;

use super::limits::Room;
use super::lines::Lines;
use super::numbers::MissingCells;
use super::settings::Role;
use super::{Contents, Format, Notices, ReadError, ReadSettings, Result, join};
use cells::{Cells, Place};
use header::Layout;
use std::path::Path;

/// A file as rows of cells.
trait Source {
    /// Fills `record` with the next row. Returns false at the end.
    fn next(&mut self, record: &mut Record) -> Result<bool>;

    /// Whether the first record is known to name the columns.
    fn has_names(&self) -> bool {
        false
    }

    /// Whether a comma is known to be the decimal mark.
    fn has_decimal_comma(&self) -> bool {
        false
    }

    /// A guess at the number of further records; 0 for none.
    fn likely_to_come(&self) -> usize {
        0
    }
}

/// The rows of a small CSV text, less the empty ones. `path` names it in errors.
pub fn text_records(path: &Path, text: &[u8]) -> Result<Vec<Record>> {
    let mut source = delimited::Delimited::new(Lines::new(path, text), None)?;
    let (mut records, mut record) = (Vec::new(), Record::default());
    while source.next(&mut record)? {
        records.extend((!record.is_blank()).then(|| record.clone()));
    }
    Ok(records)
}

pub(super) fn read(files: &[(&Path, Format)], settings: &ReadSettings, notices: &mut Notices) -> Result<Contents> {
    if let Some(mark) = settings.decimal.filter(|mark| !['.', ','].contains(mark)) {
        return Err(ReadError::new(files[0].0, format!("`decimal` is \".\" or \",\", not `{mark}`")));
    }
    let mut grid = Grid::read(files, settings, Vec::new())?;
    // Numbers are stored without their text. The rare column that turns out to need it is read once more.
    let as_words = typing::needing_text(&grid.columns, grid.decimal);
    if as_words.contains(&true) {
        drop(grid);
        grid = Grid::read(files, settings, as_words)?;
    }
    let paths: Vec<&Path> = files.iter().map(|file| file.0).collect();
    let Grid { columns, rows_per_file, decimal, notices: mut own, .. } = grid;
    let (columns, class_problem) = typing::columns(columns, &paths, settings, decimal, &mut own)?;
    own.into_lines().into_iter().for_each(|line| notices.say(line));
    Ok(Contents { columns, weights: None, rows_per_file, class_problem })
}

/// The cells of all files, column by column.
struct Grid<'a> {
    settings: &'a ReadSettings,
    missing: MissingCells<'a>,
    as_words: Vec<bool>,
    columns: Vec<Cells>,
    rows: usize,
    rows_per_file: Vec<usize>,
    room: Room,
    /// The decimal mark, if it is known.
    decimal: Option<char>,
    notices: Notices,
}

impl<'a> Grid<'a> {
    fn read(files: &[(&Path, Format)], settings: &'a ReadSettings, as_words: Vec<bool>) -> Result<Self> {
        let mut grid = Self {
            settings,
            missing: MissingCells::new(&settings.missing),
            as_words,
            columns: Vec::new(),
            rows: 0,
            rows_per_file: Vec::new(),
            room: Room::new(settings),
            decimal: settings.decimal,
            notices: Notices::default(),
        };
        for &(path, format) in files {
            let mut source: Box<dyn Source> = match format {
                Format::Parquet => Box::new(parquet::Parquet::open(path)?),
                Format::Spreadsheet => Box::new(spreadsheet::Sheet::open(path, settings, &mut grid.notices)?),
                _ => Box::new(delimited::Delimited::new(Lines::open(path)?, settings.decimal)?),
            };
            grid.decimal = grid.decimal.or(source.has_decimal_comma().then_some(','));
            grid.add_file(path, source.as_mut())?;
        }
        Ok(grid)
    }

    fn add_file(&mut self, path: &Path, source: &mut dyn Source) -> Result<()> {
        let (layout, first_rows) = Layout::find(path, source, self.settings, &mut self.notices)?;
        if self.columns.is_empty() {
            let roles = self.settings.roles(path, &layout.names)?;
            let column = |(at, (name, role)): (usize, (&String, Role))| {
                Cells::new(name.clone(), role, self.as_words.get(at) == Some(&true))
            };
            self.columns = layout.names.iter().zip(roles).enumerate().map(column).collect();
        }
        let expected: Vec<&str> = self.columns.iter().map(|column| column.name.as_str()).collect();
        let names: Vec<&str> = layout.names.iter().map(String::as_str).collect();
        let positions = join::match_columns(&expected, &names, path)?;
        let positions: Vec<usize> = positions.into_iter().map(|at| layout.positions[at]).collect();
        let rows_before = self.rows;
        let mut add = |record: &Record, source: &dyn Source| {
            self.add_row(&layout, &positions, record, source)
                .map_err(|message| ReadError::at(path, record.line, message))
        };
        first_rows.iter().try_for_each(|record| add(record, source))?;
        let mut record = Record::default();
        while source.next(&mut record)? {
            add(&record, source)?;
        }
        self.rows_per_file.push(self.rows - rows_before);
        Ok(())
    }

    fn add_row(
        &mut self,
        layout: &Layout,
        positions: &[usize],
        record: &Record,
        source: &dyn Source,
    ) -> std::result::Result<(), String> {
        if let Some(reason) = layout.reason_to_skip(record) {
            self.notices.skip(reason);
            return Ok(());
        }
        layout.check(record)?;
        let columns = &mut self.columns;
        self.room.admit(
            self.rows,
            columns.len(),
            || source.likely_to_come(),
            |rows| columns.iter_mut().all(|column| column.reserve(rows)),
        )?;
        let place = Place { file: self.rows_per_file.len(), line: record.line };
        for (column, &at) in columns.iter_mut().zip(positions) {
            column.add(record, at, place, &self.missing, &mut self.notices);
        }
        self.rows += 1;
        Ok(())
    }
}
