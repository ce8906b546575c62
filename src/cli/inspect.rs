//! `tenfold inspect`: how a data file is read.

use super::{Result, Status, notify, print};
use crate::data::{Column, Kind};
use crate::formats::{self, DataFile, ReadSettings};
use crate::report::{self, Cell, Depth, Document, Table};
use serde::Serialize;
use std::path::PathBuf;

/// The table names this many of a column's labels.
const SHOWN_LABELS: usize = 6;

#[derive(clap::Args)]
pub struct Args {
    /// An ARFF, CSV, Parquet or spreadsheet file; several are joined
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: ReadSettings,
}

#[derive(Serialize)]
struct Summary<'a> {
    rows: usize,
    /// The class included.
    attributes: usize,
    missing: usize,
    classes: usize,
    class: &'a str,
    /// None if the file leaves it open.
    task: Option<&'static str>,
    total_weight: f64,
    notices: &'a [String],
    columns: Vec<ColumnSummary<'a>>,
}

#[derive(Serialize)]
struct ColumnSummary<'a> {
    name: &'a str,
    #[serde(rename = "type")]
    kind: &'static str,
    missing: usize,
    #[serde(flatten)]
    values: Values<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Values<'a> {
    Numbers { min: f64, mean: f64, max: f64 },
    Labels { labels: &'a [String], counts: Vec<usize> },
    Texts { distinct: usize },
}

pub fn run(args: Args) -> Result {
    let file = formats::read(&args.files, &args.settings)?;
    file.notices.iter().chain(&file.class_problem).for_each(|notice| notify(format!("note: {notice}")));
    let summary = Summary::new(&file);
    print(if args.json {
        serde_json::to_string_pretty(&summary)? + "\n"
    } else {
        report::terminal(&summary.document())
    })?;
    Ok(Status::Done)
}

impl<'a> Summary<'a> {
    fn new(file: &'a DataFile) -> Self {
        let columns: Vec<ColumnSummary> = file.columns.iter().map(|column| ColumnSummary::new(column)).collect();
        let class = &file.columns[file.class];
        Self {
            rows: file.row_count(),
            attributes: columns.len(),
            missing: columns.iter().map(|column| column.missing).sum(),
            classes: if class.is_nominal() { class.labels().len() } else { 0 },
            class: class.name(),
            task: file
                .class_problem
                .is_none()
                .then(|| if class.is_numeric() { "regression" } else { "classification" }),
            total_weight: file.weights.as_ref().map_or(file.row_count() as f64, |weights| weights.iter().sum()),
            notices: &file.notices,
            columns,
        }
    }

    fn document(&self) -> Document {
        let Self { rows, attributes, missing, class, .. } = self;
        let task = self.task.unwrap_or("no task yet");
        let mut document = Document::new(format!(
            "{rows} rows, {attributes} attributes, {missing} missing cells; class `{class}`: {task}"
        ));
        let row = |column: &ColumnSummary| {
            vec![column.name.into(), column.kind.into(), Cell::count(column.missing), column.describe().into()]
        };
        let table = Table::new("", ["Attribute", "Type", "Missing", "Values"]);
        document.table(Depth::Terminal, table.with_rows(self.columns.iter().map(row)));
        document
    }
}

impl<'a> ColumnSummary<'a> {
    fn new(column: &'a Column) -> Self {
        let (values, missing) = if column.is_numeric() {
            let known = column.numbers().iter().filter(|number| !number.is_nan());
            let (count, sum, min, max) = known.fold((0, 0.0, f64::INFINITY, f64::NEG_INFINITY), |so_far, &x| {
                (
                    so_far.0 + 1,
                    so_far.1 + x,
                    if x < so_far.2 { x } else { so_far.2 },
                    if x > so_far.3 { x } else { so_far.3 },
                )
            });
            (Values::Numbers { min, mean: sum / count as f64, max }, column.row_count() - count)
        } else {
            let (labels, mut counts) = (column.labels(), vec![0; column.labels().len() + 1]);
            column.codes().of_row.iter().for_each(|&code| counts[code as usize] += 1);
            let missing = counts.pop().unwrap_or(0);
            (
                if column.is_nominal() {
                    Values::Labels { labels, counts }
                } else {
                    Values::Texts { distinct: labels.len() }
                },
                missing,
            )
        };
        let kind = match column.kind() {
            Kind::Numeric => "numeric",
            Kind::Date => "date",
            Kind::Nominal => "nominal",
            Kind::Text => "string",
        };
        Self { name: column.name(), kind, missing, values }
    }

    fn describe(&self) -> String {
        let number = crate::numeric::text::number;
        let date = |milliseconds: f64| {
            chrono::DateTime::from_timestamp_millis(milliseconds as i64).unwrap_or_default().naive_utc()
        };
        match &self.values {
            Values::Numbers { mean, .. } if mean.is_nan() => "none".to_owned(),
            Values::Numbers { min, max, .. } if self.kind == "date" => format!("{} to {}", date(*min), date(*max)),
            Values::Numbers { min, mean, max } => {
                format!("{} to {}, mean {}", number(*min), number(*max), number(*mean))
            }
            Values::Texts { distinct } => format!("{distinct} different"),
            Values::Labels { labels, counts } => {
                let shown =
                    labels.iter().zip(counts).take(SHOWN_LABELS).map(|(label, count)| format!("{label} ({count})"));
                let more = (labels.len() > SHOWN_LABELS).then(|| format!("{} more", labels.len() - SHOWN_LABELS));
                shown.chain(more).collect::<Vec<_>>().join(", ")
            }
        }
    }
}
