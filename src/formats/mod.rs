//! Reading data files: ARFF, CSV and TSV, Parquet and spreadsheets.
//!
//! ARFF declares its types. The other formats all become records of cells, from which [`untyped`] finds the header
//! and the types in one way, so that a table reads the same in each of them.

mod arff;
mod dates;
mod error;
pub mod experimenter;
mod join;
mod labels;
mod limits;
mod lines;
mod notices;
mod numbers;
mod settings;
mod untyped;

pub use error::ReadError;
pub use limits::free_memory;
pub use settings::{ReadSettings, Task};
pub use untyped::{Record, text_records};

use crate::data::{Column, Dataset, Kind};
use notices::Notices;
use std::path::{Path, PathBuf};
use std::sync::Arc;

type Result<T> = std::result::Result<T, ReadError>;

/// What one or more files hold.
#[derive(Debug)]
pub struct DataFile {
    /// The columns in file order, the class among them.
    pub columns: Vec<Arc<Column>>,
    pub class: usize,
    pub weights: Option<Vec<f64>>,
    pub rows_per_file: Vec<usize>,
    /// What was skipped, renamed or made missing.
    pub notices: Vec<String>,
    /// Why the class cannot be learned as it stands, with the way out.
    pub class_problem: Option<String>,
}

impl DataFile {
    pub fn row_count(&self) -> usize {
        self.rows_per_file.iter().sum()
    }

    pub fn into_dataset(self) -> Dataset {
        Dataset::new(self.columns, self.class, self.weights)
    }
}

/// Typed columns, less the ignored ones.
struct Contents {
    columns: Vec<Column>,
    weights: Option<Vec<f64>>,
    rows_per_file: Vec<usize>,
    class_problem: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Arff,
    Delimited,
    Parquet,
    Spreadsheet,
}

const SPREADSHEETS: [&str; 5] = ["xlsx", "xlsm", "xlsb", "xls", "ods"];

/// Reads the files as one table, matching their columns by name.
///
/// # Panics
/// If `paths` is empty.
pub fn read(paths: &[PathBuf], settings: &ReadSettings) -> Result<DataFile> {
    let mut notices = Notices::default();
    let files = paths.iter().map(|path| Ok((path.as_path(), format_of(path)?))).collect::<Result<Vec<_>>>()?;
    let contents = if files.iter().all(|file| file.1 != Format::Arff) {
        untyped::read(&files, settings, &mut notices)?
    } else {
        let parts = files.iter().map(|&(path, format)| match format {
            Format::Arff => Ok((path, arff::read(path, settings, &mut notices)?)),
            _ => Ok((path, untyped::read(&[(path, format)], settings, &mut notices)?)),
        });
        join::join(parts.collect::<Result<_>>()?)?
    };
    let Contents { columns, weights, rows_per_file, class_problem } = contents;
    let named = settings.class.as_ref().and_then(|name| columns.iter().position(|c| c.name() == name.trim()));
    let class = named.unwrap_or(columns.len() - 1);
    let class_problem = class_problem.or_else(|| problem_with(&columns[class]));
    let columns = columns.into_iter().map(Arc::new).collect();
    Ok(DataFile { columns, class, weights, rows_per_file, notices: notices.into_lines(), class_problem })
}

fn problem_with(class: &Column) -> Option<String> {
    let name = class.name();
    if class.row_count() == 0 {
        Some("the file has no rows".to_owned())
    } else if (0..class.row_count() as u32).all(|row| class.is_missing(row)) {
        Some(format!("the class `{name}` has no values; name another column with `class`"))
    } else if class.kind() == Kind::Text {
        Some(format!("the class `{name}` is free text; name another with `class`, or set `task = \"classification\"`"))
    } else {
        None
    }
}

fn format_of(path: &Path) -> Result<Format> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    Ok(match name.trim_end_matches(".gz").rsplit('.').next().unwrap_or_default() {
        "arff" => Format::Arff,
        "parquet" | "pq" => Format::Parquet,
        extension if SPREADSHEETS.contains(&extension) => Format::Spreadsheet,
        _ if arff::begins_like_arff(path)? => Format::Arff,
        _ => Format::Delimited,
    })
}

/// A file's name without `.arff`, `.csv`, `.gz` and the like.
pub fn dataset_name(path: &Path) -> String {
    const OTHERS: [&str; 10] = ["gz", "arff", "csv", "tsv", "tab", "txt", "dat", "data", "parquet", "pq"];
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let mut stem = name.as_ref();
    while let Some((rest, extension)) = stem.rsplit_once('.')
        && !rest.is_empty()
        && OTHERS.iter().chain(&SPREADSHEETS).any(|known| known.eq_ignore_ascii_case(extension))
    {
        stem = rest;
    }
    stem.to_owned()
}
