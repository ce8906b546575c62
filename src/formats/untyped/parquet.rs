//! Parquet files with flat columns.

use super::{Record, Source};
use crate::formats::{ReadError, Result, limits};
use chrono::DateTime;
use parquet::basic::{LogicalType, TimeUnit};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::record::reader::RowIter;
use parquet::schema::types::TypePtr;
use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

pub struct Parquet<'a> {
    path: &'a Path,
    columns: Vec<TypePtr>,
    rows: RowIter<'static>,
    /// The names count as line 0, so that a line is a row's number.
    line: u64,
}

impl<'a> Parquet<'a> {
    pub fn open(path: &'a Path) -> Result<Self> {
        let file = File::open(path).map_err(|error| ReadError::unreadable(path, error))?;
        let reader = guarded(path, || SerializedFileReader::new(file))?;
        let columns = reader.metadata().file_metadata().schema().get_fields().to_vec();
        if columns.len() > limits::MAX_COLUMNS {
            return Err(ReadError::new(path, limits::too_many_columns()));
        }
        if let Some(nested) = columns.iter().find(|column| !column.is_primitive()) {
            return Err(ReadError::new(path, format!("the column `{}` holds lists or records", nested.name())));
        }
        Ok(Self { path, columns, rows: reader.into_iter(), line: 0 })
    }
}

impl Source for Parquet<'_> {
    fn next(&mut self, record: &mut Record) -> Result<bool> {
        record.restart(self.line);
        self.line += 1;
        if record.line == 0 {
            self.columns.iter().for_each(|column| record.push_text(column.name().as_bytes()));
            return Ok(true);
        }
        let Some(row) = guarded(self.path, || self.rows.next().transpose())? else { return Ok(false) };
        row.get_column_iter().zip(&self.columns).for_each(|((_, field), column)| push(record, field, column));
        Ok(true)
    }

    fn has_names(&self) -> bool {
        true
    }
}

/// The library panics on some damaged files.
fn guarded<T>(path: &Path, read: impl FnOnce() -> parquet::errors::Result<T>) -> Result<T> {
    let outcome = catch_unwind(AssertUnwindSafe(read)).map_err(|_| ReadError::unreadable(path, "it is damaged"))?;
    outcome.map_err(|error| ReadError::unreadable(path, error))
}

fn push(record: &mut Record, field: &Field, column: &TypePtr) {
    let mut date = |milliseconds| {
        let text = DateTime::from_timestamp_millis(milliseconds).map(|date| date.naive_utc().to_string());
        record.push_text(text.unwrap_or_default().trim_end_matches(" 00:00:00").as_bytes());
    };
    match field {
        Field::Date(days) => date(i64::from(*days) * 86_400_000),
        Field::TimestampMillis(time) => date(*time),
        Field::TimestampMicros(time) => date(time.div_euclid(1000)),
        Field::Long(time) if is_in_nanoseconds(column) => date(time.div_euclid(1_000_000)),
        Field::Null => record.push_text(b""),
        Field::Double(number) => record.push_number(*number),
        Field::Str(text) => record.push_text(text.as_bytes()),
        Field::Bytes(bytes) => record.push_text(bytes.data()),
        // A single-precision number goes by its shortest decimal form, as it would in a CSV file.
        other => record.push_text(other.to_string().as_bytes()),
    }
}

fn is_in_nanoseconds(column: &TypePtr) -> bool {
    matches!(column.get_basic_info().logical_type_ref(), Some(LogicalType::Timestamp(time)) if time.unit == TimeUnit::NANOS)
}
