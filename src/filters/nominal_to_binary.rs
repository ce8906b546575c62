//! NominalToBinary: nominal attributes become indicators.
//!
//! With a numeric class the supervised form orders the labels by their mean class and marks each step up, as in
//! Breiman, Friedman, Olshen and Stone, "Classification and regression trees", 1984.

use super::{AttributeRange, Derived, Filter, Filtered, Transform};
use crate::data::{Column, View};
use crate::learner::{Context, Result};
use crate::numeric::{sort, sum, tolerant};
use crate::options::{Entry, Options};
use std::ops::Range;
use std::sync::Arc;

pub static SUPERVISED: Entry<dyn Filter> = Entry {
    class: "weka.filters.supervised.attribute.NominalToBinary",
    summary: "Turns nominal attributes into indicators, ordered by the mean of a numeric class.",
    revision: 1,
    configure: |options| {
        let coding = Coding { uses_class: true, ..Coding::from_options(options) };
        Arc::new(NominalToBinary { coding, range: AttributeRange::all() })
    },
};

pub static UNSUPERVISED: Entry<dyn Filter> = Entry {
    class: "weka.filters.unsupervised.attribute.NominalToBinary",
    summary: "Turns nominal attributes into one indicator for each label.",
    revision: 1,
    configure: |options| {
        let coding = Coding::from_options(options);
        Arc::new(NominalToBinary { coding, range: AttributeRange::from_options(options, "attributes to convert") })
    },
};

pub fn supervised(data: &View) -> Transform {
    Coding { uses_class: true, ..Coding::default() }.transform(data, |_| true)
}

pub fn unsupervised(data: &View) -> Transform {
    Coding::default().transform(data, |_| true)
}

/// Fails if the indicators would not fit in memory, as when every row has a label of its own.
pub fn check_size(data: &View) -> Result<()> {
    if !data.rows().table().has_labels() {
        return Ok(());
    }
    let width = |column: &Arc<Column>| if column.is_nominal() { column.labels().len() } else { 0 };
    super::check_size(data.len(), data.columns().iter().map(width).sum())
}

/// The most labels that an indicator's name lists.
const NAMED_LABELS: usize = 12;
const MISSING: u32 = u32::MAX;

struct NominalToBinary {
    coding: Coding,
    range: AttributeRange,
}

impl Filter for NominalToBinary {
    fn fit(&self, data: &View, _: &Context) -> Result<Filtered> {
        let in_range = self.range.mask(data.rows().table())?;
        let converted: Vec<usize> = (0..in_range.len()).filter(|&attribute| in_range[attribute]).collect();
        check_size(&data.project(&converted))?;
        Ok(Filtered::by(data, self.coding.transform(data, |attribute| in_range[attribute])))
    }
}

#[derive(Clone, Copy, Default)]
struct Coding {
    stays_nominal: bool,
    expands_two_labels: bool,
    uses_class: bool,
}

impl Coding {
    fn from_options(options: &mut Options) -> Self {
        Self {
            stays_nominal: options.switch("-N", "makes the indicators nominal, not numeric"),
            expands_two_labels: options.switch("-A", "gives each label an indicator even if there are only two"),
            uses_class: false,
        }
    }

    fn transform(self, data: &View, in_range: impl Fn(usize) -> bool) -> Transform {
        if !data.rows().table().has_labels() {
            return Transform::default();
        }
        let is_expanded = |column: &Column| column.labels().len() > 2 || self.expands_two_labels;
        let is_ordered = self.uses_class && data.class().is_numeric();
        let any_expanded = data.columns().iter().any(|column| column.is_nominal() && is_expanded(column));
        Transform::replacing(data.columns().iter().enumerate().map(|(attribute, column)| -> Option<Derived> {
            let changes = !self.stays_nominal || if is_ordered { any_expanded } else { is_expanded(column) };
            if !(column.is_nominal() && in_range(attribute) && changes) {
                return None;
            }
            let count = column.labels().len();
            let labels = if is_ordered { labels_by_mean_class(column, data) } else { (0..count).collect() };
            let spans: Vec<Range<usize>> = match is_expanded(column) {
                _ if is_ordered => (1..count).map(|step| step..count).collect(),
                true => (0..count).map(|label| label..label + 1).collect(),
                false => std::iter::once(count.min(1)..count).collect(),
            };
            Some(Box::new(move |column| {
                let mut place_of_code = vec![MISSING; labels.len() + 1];
                labels.iter().zip(0..).for_each(|(&label, place)| place_of_code[label] = place);
                let places: Vec<u32> = column.codes().of_row.iter().map(|&code| place_of_code[code as usize]).collect();
                spans.iter().map(|span| self.indicator(column, &labels, &places, span.clone())).collect()
            }))
        }))
    }

    /// Whether each row's place among the `labels` is in a span.
    fn indicator(self, column: &Arc<Column>, labels: &[usize], places: &[u32], span: Range<usize>) -> Arc<Column> {
        let (first, labels) = (span.start as u32, &labels[span]);
        let names: Vec<&str> = labels.iter().take(NAMED_LABELS).map(|&label| column.labels()[label].as_str()).collect();
        let name =
            format!("{}={}{}", column.name(), names.join(","), if labels.len() > names.len() { ",..." } else { "" });
        let count = labels.len() as u32;
        let is_in = move |place: u32| place.wrapping_sub(first) < count;
        Arc::new(if self.stays_nominal {
            let codes = places.iter().map(|&place| if place == MISSING { MISSING } else { is_in(place).into() });
            Column::nominal(name, ["f", "t"].map(String::from), codes.collect())
        } else {
            let value = move |place| {
                if place == MISSING {
                    f64::NAN
                } else if is_in(place) {
                    1.0
                } else {
                    0.0
                }
            };
            Column::computed(name, places, value).derived_from(column)
        })
    }
}

fn labels_by_mean_class(column: &Column, data: &View) -> Vec<usize> {
    let (mut means, mut weights) = (vec![0.0; column.labels().len()], vec![0.0; column.labels().len()]);
    let labels = data.rows().read(&column.codes().of_row).map(|code| code as usize);
    for ((label, target), weight) in labels.zip(data.rows().read(data.class().numbers())).zip(data.weights()) {
        if label < means.len() && !target.is_nan() {
            means[label] += weight * target;
            weights[label] += weight;
        }
    }
    if tolerant::gt(sum(&weights), 0.0) {
        let overall = sum(&means) / sum(&weights);
        for (mean, weight) in means.iter_mut().zip(weights) {
            *mean = if tolerant::gt(weight, 0.0) { *mean / weight } else { overall };
        }
    }
    sort::unstable_order(&means)
}
