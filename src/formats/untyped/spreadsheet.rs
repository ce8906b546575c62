//! One sheet of a workbook.

use super::{Record, Source};
use crate::formats::{Notices, ReadError, ReadSettings, Result};
use calamine::{Data, Range, Reader, SheetType, SheetVisible};
use std::path::Path;

pub struct Sheet {
    cells: Range<Data>,
    next_row: usize,
}

impl Sheet {
    /// Opens the named sheet, or else the visible one with the most cells.
    pub fn open(path: &Path, settings: &ReadSettings, notices: &mut Notices) -> Result<Self> {
        let unreadable = |error| ReadError::unreadable(path, error);
        let mut workbook = calamine::open_workbook_auto(path).map_err(unreadable)?;
        let sheets = workbook.sheets_metadata().to_vec();
        let is_wanted = |sheet: &&calamine::Sheet| match &settings.sheet {
            Some(name) => sheet.name == *name,
            None => sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible,
        };
        let (mut best, mut filled) = (None, 0);
        for sheet in sheets.iter().filter(is_wanted) {
            let cells = workbook.worksheet_range(&sheet.name).map_err(unreadable)?;
            let size = cells.used_cells().count();
            filled += usize::from(size > 0);
            if best.as_ref().is_none_or(|(_, most, _)| size > *most) {
                best = Some((&sheet.name, size, cells));
            }
        }
        let Some((name, _, cells)) = best else {
            let wanted = settings.sheet.as_deref().unwrap_or_default();
            let names = sheets.iter().map(|sheet| sheet.name.as_str());
            return Err(ReadError::new(path, format!("there is no sheet `{wanted}`")).with_nearest(wanted, names));
        };
        if filled > 1 {
            notices.say(format!("read `{name}`, the largest of {filled} sheets; `sheet` chooses another"));
        }
        Ok(Self { cells, next_row: 0 })
    }
}

impl Source for Sheet {
    fn next(&mut self, record: &mut Record) -> Result<bool> {
        if self.next_row >= self.cells.height() {
            return Ok(false);
        }
        let first_row = self.cells.start().map_or(0, |(row, _)| row);
        record.restart(u64::from(first_row) + self.next_row as u64 + 1);
        for cell in &self.cells[self.next_row] {
            match cell {
                Data::Float(number) => record.push_number(*number),
                Data::DateTime(duration) if duration.is_duration() => record.push_number(duration.as_f64()),
                Data::DateTime(date) => {
                    let (year, month, day, hour, minute, second, _) = date.to_ymd_hms_milli();
                    let text = format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}");
                    record.push_text(text.trim_end_matches(" 00:00:00").as_bytes());
                }
                other => record.push_text(other.to_string().as_bytes()),
            }
        }
        self.next_row += 1;
        Ok(true)
    }
}
