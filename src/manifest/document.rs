//! The manifest's keys. Their comments become the help that editors show, through the JSON Schema.

use crate::analysis::{Adjust, Aggregate, Test};
use crate::formats::Task;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A tenfold experiment: every classifier is evaluated on every data set.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Manifest {
    /// The report's heading.
    pub title: Option<String>,
    /// A CSV file of a paper's figures, with the columns dataset, classifier, metric and value.
    pub claims: Option<String>,
    pub evaluation: Option<Evaluation>,
    pub analysis: Option<Analysis>,
    #[serde(default)]
    pub datasets: Vec<DatasetEntry>,
    #[serde(default)]
    pub classifiers: Vec<ClassifierEntry>,
}

/// How the rows are split into training and test rows.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as [evaluation]")]
pub struct Evaluation {
    /// Default: cross-validation, unless the data set has a `test` file or a `time` column.
    pub method: Option<MethodName>,
    /// Repetitions. Run r uses seed r. Default: 10.
    pub runs: Option<u32>,
    /// The number of the first run. Default: 1.
    pub first_run: Option<u32>,
    /// Default: 10.
    pub folds: Option<u32>,
    /// The share of rows that a split trains on. Default: 66.
    pub train_percent: Option<f64>,
    /// Whose way of drawing the folds to follow. Default: weka-3.9.
    pub protocol: Option<Protocol>,
    /// A learning curve: each fold's training rows are cut to each of these sizes.
    pub train_sizes: Option<Vec<u32>>,
    /// Keeps rows with equal attribute values in one fold.
    pub keep_duplicates_together: Option<bool>,
    /// The time limit for one fold, such as "30m".
    pub timeout: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum MethodName {
    CrossValidation,
    Split,
    TestSet,
    TimeOrdered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
pub enum Protocol {
    #[serde(rename = "weka-3.9")]
    Current,
    #[serde(rename = "weka-3.2")]
    Of2001,
}

/// How the predictions are scored and compared. Changing it never recomputes a fold.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as [analysis]")]
pub struct Analysis {
    /// The first one ranks. Default: accuracy, or rmse for regression.
    pub metrics: Option<OneOrMany>,
    /// The classifier that the others are marked against. Default: the first.
    pub baseline: Option<String>,
    /// Default: corrected-t.
    pub test: Option<Test>,
    /// With "holm", marks and wins follow the adjusted p.
    pub adjust: Option<Adjust>,
    /// The figure that tables lead with. Default: pooled for mcc, f1, precision and recall, else the mean.
    pub aggregate: Option<Aggregate>,
    /// The significance level. Default: 0.05.
    pub alpha: Option<f64>,
    /// Differences smaller than this count as practically equivalent.
    pub rope: Option<f64>,
}

/// A data set, or with a glob many.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [[datasets]] table")]
pub struct DatasetEntry {
    /// Default: the file's name without its extensions.
    pub name: Option<String>,
    /// A file, relative to the manifest. A glob gives one data set for each file.
    pub path: Option<String>,
    /// Files with the same columns, joined into one data set.
    pub paths: Option<Vec<String>>,
    /// An address to download the file from, once. Needs `sha256`.
    pub url: Option<String>,
    /// The file's SHA-256 hash, checked before use.
    pub sha256: Option<String>,
    /// Where to get the data; shown if a file is missing.
    pub source: Option<String>,
    /// A separate file of test rows.
    pub test: Option<String>,
    /// The column to predict. Default: the last.
    pub class: Option<String>,
    /// Default: decided by the class column's values.
    pub task: Option<Task>,
    /// The class that precision, recall and the like are about. Default: the rarer of two.
    pub positive: Option<String>,
    /// Columns to leave out.
    pub ignore: Option<OneOrMany>,
    /// Columns to read as labels, even if they hold numbers.
    pub nominal: Option<OneOrMany>,
    /// Columns of free text.
    pub text: Option<OneOrMany>,
    /// More spellings of a missing value.
    pub missing: Option<OneOrMany>,
    /// Whether the first row names the columns.
    pub header: Option<bool>,
    /// The sheet of a workbook.
    pub sheet: Option<String>,
    /// The decimal mark: "." or ",".
    pub decimal: Option<char>,
    /// How dates are written, in ARFF's notation: "dd/MM/yyyy HH:mm".
    pub date_format: Option<String>,
    /// A column whose equal values stay in one fold. It is not used as an attribute.
    pub group: Option<String>,
    /// A column that orders the rows for time-ordered folds. It is not used as an attribute.
    pub time: Option<String>,
    /// Class labels whose rows are left out, before `relabel`. `*` stands for any text.
    pub exclude: Option<OneOrMany>,
    /// New class labels for old. In an old label, `*` stands for any text.
    pub relabel: Option<BTreeMap<String, String>>,
    pub subsample: Option<Subsample>,
    /// Overrides [evaluation] for this data set.
    pub evaluation: Option<Evaluation>,
}

/// Keeps the rows that Weka's SpreadSubsample filter picks.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as { max_per_class = 20000 }")]
pub struct Subsample {
    /// The most rows that a class keeps.
    pub max_per_class: Option<u32>,
    /// Default: 1.
    pub seed: Option<i32>,
}

/// A classifier, or with a list of `params` or a `grid` many.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [[classifiers]] table")]
pub struct ClassifierEntry {
    /// Default: the scheme, with its options where they are needed to tell two apart.
    pub name: Option<String>,
    /// A scheme's name, or a whole Weka option string.
    pub scheme: Option<String>,
    /// Your own classifier: a program and its arguments, in place of `scheme`.
    pub command: Option<Vec<String>>,
    /// An option string, or a list of them: one classifier each.
    pub params: Option<OneOrMany>,
    /// Values for each `{placeholder}`: one classifier for each combination.
    pub grid: Option<BTreeMap<String, Vec<Scalar>>>,
    /// The heading that tables group it under. Default: the scheme's package.
    pub family: Option<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(untagged, expecting = "expected text in quotes, or a list of such texts")]
pub enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

impl OneOrMany {
    pub fn items(list: &Option<Self>) -> &[String] {
        match list {
            None => &[],
            Some(Self::One(item)) => std::slice::from_ref(item),
            Some(Self::Many(items)) => items,
        }
    }
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(untagged, expecting = "expected a number, true, false or text in quotes")]
pub enum Scalar {
    Whole(i64),
    Real(f64),
    Truth(bool),
    Text(String),
}

impl std::fmt::Display for Scalar {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Whole(number) => write!(formatter, "{number}"),
            Self::Real(number) => write!(formatter, "{number:?}"),
            Self::Truth(truth) => write!(formatter, "{truth}"),
            Self::Text(text) => write!(formatter, "{text}"),
        }
    }
}
