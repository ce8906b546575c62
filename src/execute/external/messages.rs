//! The lines that tenfold and a user's program exchange.

use crate::data::{Column, Kind, Rows, View};
use crate::learner::Predictions;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::json;
use std::sync::Arc;

const VERSION: u32 = 1;

fn line(message: &impl Serialize) -> Vec<u8> {
    let mut bytes = serde_json::to_vec(message).unwrap_or_default();
    bytes.push(b'\n');
    bytes
}

/// A column's values at some rows: numbers, positions of labels, or null.
struct Values<'a, I>(&'a Column, I);

impl<I: Iterator<Item = u32> + Clone> Serialize for Values<'_, I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(column, rows) = self;
        if column.is_numeric() {
            serializer.collect_seq(rows.clone().map(|row| column.value(row)))
        } else {
            serializer.collect_seq(rows.clone().map(|row| column.code(row)))
        }
    }
}

#[derive(Serialize)]
struct Attribute<'a> {
    name: &'a str,
    r#type: &'static str,
    labels: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    values: Option<Values<'a, std::ops::Range<u32>>>,
}

impl<'a> Attribute<'a> {
    fn declared(column: &'a Column) -> Self {
        let r#type = match column.kind() {
            Kind::Numeric | Kind::Date => "numeric",
            Kind::Nominal => "nominal",
            Kind::Text => "string",
        };
        Self { name: column.name(), r#type, labels: column.labels(), values: None }
    }

    fn with_values(column: &'a Arc<Column>) -> Self {
        Self { values: Some(Values(column, 0..column.row_count() as u32)), ..Self::declared(column) }
    }
}

/// Every row's attributes, and of the class only its declaration.
pub fn data(train: &View) -> Vec<u8> {
    #[derive(Serialize)]
    struct Data<'a> {
        r#type: &'static str,
        version: u32,
        rows: usize,
        attributes: Vec<Attribute<'a>>,
        class: Attribute<'a>,
        class_position: usize,
    }
    let (rows, attributes) = (train.class().row_count(), train.columns().iter().map(Attribute::with_values).collect());
    let (class, class_position) = (Attribute::declared(train.class()), train.rows().table().class_position());
    line(&Data { r#type: "data", version: VERSION, rows, attributes, class, class_position })
}

pub fn fold(train: &View, test: &Rows) -> Vec<u8> {
    let targets = Values(train.class(), train.ids().iter().copied());
    let weights = (!train.has_unit_weights()).then(|| train.weights());
    line(&json!({ "type": "fold", "train": train.ids(), "targets": targets, "weights": weights, "test": test.ids() }))
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Answer {
    Probabilities(Vec<Vec<f64>>),
    Values(Vec<Option<f64>>),
    Error(String),
}

/// The predictions or the program's own error; an outer error if the answer is malformed.
pub fn answer(line: &[u8], rows: usize, classes: usize) -> Result<Result<Predictions, String>, String> {
    let malformed = |cause: String| format!("the command's answer is malformed: {cause}");
    let answer = serde_json::from_slice(line).map_err(|error| {
        let start: String = String::from_utf8_lossy(line).trim_end().chars().take(60).collect();
        malformed(format!("{error}, in {start:?}; messages belong on standard error"))
    })?;
    let is_distribution = |row: &Vec<f64>| {
        let sum: f64 = row.iter().sum();
        row.len() == classes && row.iter().all(|&share| share >= 0.0) && (sum == 0.0 || (sum - 1.0).abs() < 1e-3)
    };
    match answer {
        Answer::Error(reason) => Ok(Err(reason)),
        Answer::Values(values) if classes == 0 && values.len() == rows => {
            Ok(Ok(Predictions::new(1, values.into_iter().map(|value| value.unwrap_or(f64::NAN)).collect())))
        }
        Answer::Probabilities(all) if classes > 0 && all.len() == rows && all.iter().all(is_distribution) => {
            Ok(Ok(Predictions::new(classes, all.concat())))
        }
        _ if classes == 0 => Err(malformed(format!("`values` must have {rows} numbers"))),
        _ => Err(malformed(format!("`probabilities` must have {rows} lists of {classes} numbers that sum to 1"))),
    }
}
