//! ReplaceMissingValues: the training mean or mode stands in for a missing value.

use super::transform::with_values;
use super::{Filter, Filtered, Transform};
use crate::data::{Column, Kind, Table, View};
use crate::learner::{Context, Result};
use crate::numeric::{first_max, tolerant};
use crate::options::Entry;
use std::sync::{Arc, OnceLock};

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
    // Most columns never lack a value, and so never need a substitute.
    let substitutes = vec![OnceLock::new(); data.columns().len()];
    let training = Training { data: data.detached(), totals: OnceLock::new(), substitutes };
    Transform::computing_if(Table::has_missing, move |table| {
        let columns = table.columns().iter().enumerate().map(|(attribute, column)| training.filled(attribute, column));
        Table::new(columns.collect(), table.row_count()).with_class_position(table.class_position())
    })
}

struct Training {
    data: View,
    totals: OnceLock<Totals>,
    substitutes: Vec<OnceLock<f64>>,
}

struct Totals {
    weight: f64,
    by_row: Option<Vec<u32>>,
    has_unit_weights: bool,
}

impl Training {
    fn filled(&self, attribute: usize, column: &Arc<Column>) -> Arc<Column> {
        match column.kind() {
            _ if !column.has_missing() => column.clone(),
            Kind::Text => column.clone(),
            Kind::Numeric | Kind::Date => self.with_mean(attribute, column),
            Kind::Nominal => {
                with_label(column, *self.substitutes[attribute].get_or_init(|| self.mode(attribute) as f64) as u32)
            }
        }
    }

    fn totals(&self) -> &Totals {
        self.totals.get_or_init(|| Totals {
            weight: self.data.total_weight(),
            by_row: self.data.counts_by_row(),
            has_unit_weights: self.data.has_unit_weights(),
        })
    }

    /// Weights are taken off the total, not added up, because Weka rounds that way.
    fn weight_without(&self, is_left_out: impl Fn(u32) -> bool) -> f64 {
        let weights = self.data.ids().iter().zip(self.data.weights());
        weights.fold(self.totals().weight, |rest, (&row, weight)| rest - weight * f64::from(is_left_out(row)))
    }

    fn mode(&self, attribute: usize) -> usize {
        let codes = self.data.columns()[attribute].codes();
        let (width, labels) = (codes.levels as usize + 1, codes.levels.max(1) as usize);
        if let Some(by_row) = &self.totals().by_row {
            let mut counts = vec![0; width];
            codes.of_row.iter().zip(by_row).for_each(|(&code, count)| counts[code as usize] += count);
            return first_max(&counts[..labels]);
        }
        let (mut weights, terms) = (vec![0.0; width], self.data.rows().read(&codes.of_row).zip(self.data.weights()));
        terms.for_each(|(code, weight)| weights[code as usize] += weight);
        weights[0] = self.weight_without(|row| codes.of_row[row as usize] > 0);
        first_max(&weights[..labels])
    }

    /// `zeroed` is the column's numbers with 0 where they are missing, so that scattered reads need no test.
    fn mean(&self, column: &Column, zeroed: &[f64]) -> f64 {
        let (totals, values) = (self.totals(), self.data.ids().iter().map(|&row| zeroed[row as usize]));
        let sum = match totals.has_unit_weights {
            true => values.fold(0.0, |sum, value| sum + value),
            false => values.zip(self.data.weights()).fold(0.0, |sum, (value, weight)| sum + weight * value),
        };
        let known = match &totals.by_row {
            Some(by_row) => {
                totals.weight - f64::from(column.missing_rows().iter().map(|&row| by_row[row as usize]).sum::<u32>())
            }
            None => self.weight_without(|row| column.is_missing(row)),
        };
        if tolerant::gt(known, 0.0) { sum / known } else { 0.0 }
    }

    fn with_mean(&self, attribute: usize, column: &Arc<Column>) -> Arc<Column> {
        let (own, mut numbers) = (&self.data.columns()[attribute], column.numbers().to_vec());
        let mean = *self.substitutes[attribute].get_or_init(|| {
            // Usually the column is the training rows' own, and its copy is still in the cache.
            let zeroed = if Arc::ptr_eq(own, column) { &mut numbers } else { &mut own.numbers().to_vec() };
            fill(zeroed, own, 0.0);
            self.mean(own, zeroed)
        });
        fill(&mut numbers, column, mean);
        let is_plain = column.kind() == Kind::Numeric && !mean.is_nan();
        let filled = if is_plain { Column::complete(column.name(), numbers) } else { with_values(column, numbers) };
        Arc::new(filled.derived_from(column))
    }
}

fn with_label(column: &Column, label: u32) -> Arc<Column> {
    let mut codes = column.codes().of_row.clone();
    fill(&mut codes, column, label);
    Arc::new(Column::nominal(column.name(), column.labels(), codes))
}

fn fill<T: Copy>(by_row: &mut [T], column: &Column, substitute: T) {
    column.missing_rows().iter().for_each(|&row| by_row[row as usize] = substitute);
}
