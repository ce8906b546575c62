//! An experiment's results: one line for each fold, as ARFF or CSV.

use crate::data::Column;
use crate::formats::lines::Lines;
use crate::formats::{Notices, ReadSettings, Result, arff};
use std::path::Path;

pub struct ResultTable {
    columns: Vec<Column>,
}

impl ResultTable {
    pub fn read(path: &Path) -> Result<Self> {
        let contents = match arff::begins_like_arff(path)? {
            true => arff::read(path, &ReadSettings::default(), &mut Notices::default())?,
            // Weka's CSV quotes its cells as ARFF does.
            false => arff::read_texts(Lines::open(path)?)?,
        };
        Ok(Self { columns: contents.columns })
    }

    pub fn row_count(&self) -> usize {
        self.columns[0].row_count()
    }

    fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name().eq_ignore_ascii_case(name))
    }

    /// Each row's text; empty where it is missing.
    pub fn texts(&self, name: &str) -> Option<Vec<&str>> {
        let column = self.column(name).filter(|column| !column.is_numeric())?;
        let label = |&code: &u32| column.labels().get(code as usize).map_or("", String::as_str);
        Some(column.codes().of_row.iter().map(label).collect())
    }

    /// Each row's number; NaN where there is none.
    pub fn numbers(&self, name: &str) -> Option<Vec<f64>> {
        let number = |text: &&str| crate::formats::numbers::plain(text.as_bytes()).unwrap_or(f64::NAN);
        let parsed = self.texts(name).map(|texts| texts.iter().map(number).collect());
        parsed.or_else(|| Some(self.column(name)?.numbers().to_vec()))
    }
}
