//! What an experiment compared, and its scores.

use super::{Cell, Settings};
use crate::data::Dataset;

pub struct Study {
    pub title: String,
    /// The version of tenfold that the report names.
    pub version: String,
    pub settings: Settings,
    pub datasets: Vec<DatasetInfo>,
    pub classifiers: Vec<ClassifierInfo>,
    /// The first data set's cells, then the second's.
    pub cells: Vec<Cell>,
    /// Flaws in the design, and the reasons why folds failed.
    pub warnings: Vec<String>,
}

impl Study {
    /// One cell for each classifier.
    pub fn cells_of(&self, dataset: usize) -> &[Cell] {
        &self.cells[dataset * self.classifiers.len()..][..self.classifiers.len()]
    }

    /// The sizes of a learning curve are no independent data sets, so only the largest counts across data sets.
    pub fn counts_overall(&self, dataset: usize) -> bool {
        let Some(own) = &self.datasets[dataset].curve else { return true };
        let mut points = self.datasets.iter().filter_map(|other| other.curve.as_ref());
        !points.any(|other| other.dataset == own.dataset && other.size > own.size)
    }
}

#[derive(Clone, Debug)]
pub struct ClassifierInfo {
    pub name: String,
    /// The option string with every default spelled out, or the command.
    pub canonical: String,
    /// Weka's package: "trees", "meta", ...
    pub family: String,
}

#[derive(Clone, Debug, Default)]
pub struct Protocol {
    /// "10 × 10-fold cross-validation"
    pub description: String,
    /// One fixed test set, on which McNemar's test compares accuracy.
    pub single_test_set: bool,
}

#[derive(Clone, Debug)]
pub struct CurvePoint {
    pub dataset: String,
    pub size: usize,
}

#[derive(Clone, Debug, Default)]
pub struct DatasetInfo {
    pub name: String,
    pub protocol: Protocol,
    pub hash: String,
    pub notices: Vec<String>,
    pub curve: Option<CurvePoint>,
    /// Rows and attributes without the class; unknown for imported results.
    pub shape: Option<(usize, usize)>,
    /// Each class's label and number of rows.
    pub classes: Vec<(String, usize)>,
    pub positive: Option<usize>,
    pub has_numeric_class: bool,
    pub is_weighted: bool,
}

impl DatasetInfo {
    pub fn new(name: impl Into<String>, data: &Dataset, positive: Option<usize>, protocol: Protocol) -> Self {
        let class = data.class();
        let mut classes: Vec<(String, usize)> = class.labels().iter().map(|label| (label.clone(), 0)).collect();
        if !class.is_numeric() {
            (0..data.row_count() as u32).filter_map(|row| class.code(row)).for_each(|code| classes[code].1 += 1);
        }
        Self {
            name: name.into(),
            protocol,
            shape: Some((data.row_count(), data.table().columns().len())),
            classes,
            positive,
            has_numeric_class: class.is_numeric(),
            is_weighted: data.weights().iter().any(|&weight| weight != 1.0),
            ..Self::default()
        }
    }

    pub fn labelled_rows(&self) -> usize {
        self.classes.iter().map(|class| class.1).sum()
    }

    /// The accuracy of always naming the commonest class; NaN if there are no classes.
    pub fn majority_share(&self) -> f64 {
        self.classes.iter().map(|class| class.1).max().unwrap_or(0) as f64 / self.labelled_rows() as f64
    }
}
