//! The claims file: `dataset,classifier,metric,value`.

use super::{Claim, Quantity};
use crate::evaluation::Metric;
use crate::formats::{self, ReadError, Record};
use std::path::Path;

const COLUMNS: [&str; 4] = ["dataset", "classifier", "metric", "value"];

/// `path` names the text in errors. A row with no value claims nothing.
pub fn parse_claims(
    text: impl AsRef<[u8]>,
    path: &Path,
    datasets: &[&str],
    classifiers: &[&str],
) -> Result<Vec<Claim>, ReadError> {
    let mut records = formats::text_records(path, text.as_ref())?;
    records.retain(|record| !record.text(0).starts_with('#'));
    let header = records.first().cloned().unwrap_or_default();
    let find = |name: &&str| (0..header.width()).find(|&at| header.text(at).eq_ignore_ascii_case(name));
    let Some(columns) = COLUMNS.iter().map(find).collect::<Option<Vec<usize>>>() else {
        return Err(ReadError::at(path, header.line.max(1), format!("the header must be `{}`", COLUMNS.join(","))));
    };
    let claim = |record: &Record| {
        let error = |message: String| ReadError::at(path, record.line, message);
        if record.width() != header.width() {
            return Err(error(format!("the row has {} cells instead of {}", record.width(), header.width())));
        }
        let [dataset, classifier, quantity, printed] = [0, 1, 2, 3].map(|column| record.text(columns[column]));
        let position = |name: &str, known: &[&str], noun: &str| {
            let unknown = || error(format!("the experiment has no {noun} `{name}`")).with_nearest(name, known.to_vec());
            known.iter().position(|known| *known == name).ok_or_else(unknown)
        };
        let known = Metric::ALL.map(Metric::name).into_iter().chain(["accuracy_sd", "wins", "losses"]);
        let unknown = || error(format!("there is no metric `{quantity}`")).with_nearest(&quantity, known);
        let parsed = parse_quantity(&quantity).ok_or_else(unknown)?;
        let in_percent =
            Metric::parse(&quantity).is_some_and(|m| m.weka_scale() > 1.0 && !m.name().eq_ignore_ascii_case(&quantity));
        let printed = if in_percent && !printed.ends_with('%') { format!("{printed}%") } else { printed };
        let (value, decimals) = parse_printed(&printed)
            .ok_or_else(|| error(format!("`{printed}` is no figure")).with_hint("write it as in 0.953 or 95.30%"))?;
        if matches!(parsed, Quantity::Figure(metric) if metric.direction() > 0.0 && value > 1.0 && !printed.ends_with('%'))
        {
            return Err(error(format!("{quantity} cannot be above 1")).with_hint(format!("write `{printed}%`")));
        }
        let (dataset, classifier) =
            (position(&dataset, datasets, "data set")?, position(&classifier, classifiers, "classifier")?);
        Ok(Claim { dataset, classifier, quantity: parsed, printed, value, decimals })
    };
    records[1..]
        .iter()
        .filter(|record| record.width() != header.width() || !record.text(columns[3]).is_empty())
        .map(claim)
        .collect()
}

fn parse_quantity(name: &str) -> Option<Quantity> {
    match name.to_lowercase().as_str() {
        "wins" => Some(Quantity::Wins),
        "losses" => Some(Quantity::Losses),
        name => match name.strip_suffix("_sd") {
            Some(metric) => Metric::parse(metric).map(Quantity::Deviation),
            None => Metric::parse(name).map(Quantity::Figure),
        },
    }
}

/// The value, and how many of its decimals are printed.
fn parse_printed(printed: &str) -> Option<(f64, usize)> {
    let (digits, shift) = printed.strip_suffix('%').map_or((printed, 0), |digits| (digits.trim_end(), 2));
    let digits = digits.replace('−', "-").replace(',', ".");
    let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    Some((
        format!("{digits}e-{shift}").parse().ok().filter(|value: &f64| value.is_finite() && decimals < 30)?,
        decimals + shift,
    ))
}
