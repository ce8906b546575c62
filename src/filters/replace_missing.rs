//! ReplaceMissingValues: the training mean or mode stands in for a missing value.

use super::transform::map_numbers;
use super::{Derived, Filter, Filtered, Transform};
use crate::data::{Column, Kind, View};
use crate::learner::{Context, Result};
use crate::numeric::{first_max, tolerant};
use crate::options::Entry;
use std::hint::select_unpredictable;
use std::sync::{Arc, LazyLock};

pub static ENTRY: Entry<dyn Filter> = Entry {
    class: "weka.filters.unsupervised.attribute.ReplaceMissingValues",
    summary: "Replaces missing values by the mean or the most frequent label.",
    revision: 1,
    configure: |_| Arc::new(ReplaceMissingValues),
};

struct ReplaceMissingValues;

impl Filter for ReplaceMissingValues {
    fn fit(&self, data: &View, _: &Context) -> Result<Filtered> {
        Ok(Filtered::by(data, fit(data)))
    }
}

pub fn fit(data: &View) -> Transform {
    let (data, total) = (data.detached(), data.total_weight());
    Transform::replacing(data.columns().iter().map(|training| {
        (training.kind() != Kind::Text).then(|| {
            // Most columns never lack a value, and so never need a substitute.
            let (training, data) = (training.clone(), data.clone());
            let substitute = LazyLock::new(move || substitute(&training, &data, total));
            Box::new(
                move |column: &Arc<Column>| {
                    if column.has_missing() { filled(column, *substitute) } else { vec![column.clone()] }
                },
            ) as Derived
        })
    }))
}

/// Weights are taken off the total, not added up, because Weka rounds that way.
fn substitute(column: &Column, data: &View, total_weight: f64) -> f64 {
    let mut remaining = total_weight;
    if column.is_nominal() {
        let codes = column.codes();
        let mut weights = vec![0.0; codes.levels as usize + 1];
        for (code, &weight) in data.rows().read(&codes.of_row).zip(data.weights()) {
            weights[code as usize] += weight;
            remaining -= weight * f64::from(code > 0);
        }
        weights[0] = remaining;
        return first_max(&weights[..codes.levels.max(1) as usize]) as f64;
    }
    let mut sum = 0.0;
    for (number, &weight) in data.rows().read(column.numbers()).zip(data.weights()) {
        remaining -= select_unpredictable(number.is_nan(), weight, 0.0);
        sum += select_unpredictable(number.is_nan(), 0.0, weight * number);
    }
    if tolerant::gt(remaining, 0.0) { sum / remaining } else { 0.0 }
}

fn filled(column: &Arc<Column>, substitute: f64) -> Vec<Arc<Column>> {
    if column.is_numeric() {
        return map_numbers(column, |number| if number.is_nan() { substitute } else { number });
    }
    let codes = column.codes();
    let (levels, mode) = (codes.levels, substitute as u32);
    let filled = codes.of_row.iter().map(move |&code| if code < levels { code } else { mode }).collect();
    vec![Arc::new(Column::nominal(column.name(), column.labels(), filled))]
}
