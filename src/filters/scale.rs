//! Normalize, Standardize and Center: each numeric attribute is shifted and scaled.

use super::transform::map_numbers;
use super::{Derived, Filter, Filtered, Transform};
use crate::data::{Column, Span, View};
use crate::learner::{Context, Result};
use crate::numeric::Moments;
use crate::options::Entry;
use std::sync::Arc;

pub static NORMALIZE: Entry<dyn Filter> = Entry {
    class: "weka.filters.unsupervised.attribute.Normalize",
    summary: "Scales numeric attributes so that the training rows span 0 to 1.",
    revision: 1,
    configure: |options| {
        let length = options.number("-S", 1.0, .., "length of the new range");
        Arc::new(Scaling::Normalize { length, start: options.number("-T", 0.0, .., "start of the new range") })
    },
};

pub static STANDARDIZE: Entry<dyn Filter> = Entry {
    class: "weka.filters.unsupervised.attribute.Standardize",
    summary: "Scales numeric attributes to mean 0 and standard deviation 1.",
    revision: 1,
    configure: |_| Arc::new(Scaling::Standardize),
};

pub static CENTER: Entry<dyn Filter> = Entry {
    class: "weka.filters.unsupervised.attribute.Center",
    summary: "Shifts numeric attributes to mean 0.",
    revision: 1,
    configure: |_| Arc::new(Scaling::Center),
};

enum Scaling {
    Normalize { length: f64, start: f64 },
    Standardize,
    Center,
}

pub fn normalize(data: &View) -> Transform {
    Scaling::Normalize { length: 1.0, start: 0.0 }.transform(data)
}

pub fn standardize(data: &View) -> Transform {
    Scaling::Standardize.transform(data)
}

pub fn center(data: &View) -> Transform {
    Scaling::Center.transform(data)
}

impl Filter for Scaling {
    fn fit(&self, data: &View, _: &Context) -> Result<Filtered> {
        Ok(Filtered::by(data, self.transform(data)))
    }
}

impl Scaling {
    fn transform(&self, data: &View) -> Transform {
        let numeric: Vec<&Column> =
            data.columns().iter().map(|column| &**column).filter(|column| column.is_numeric()).collect();
        let mut scalings = numeric.chunks(Moments::AT_ONCE).flat_map(|columns| self.scalings(columns, data));
        Transform::replacing(data.columns().iter().map(|column| column.is_numeric().then(|| scalings.next()).flatten()))
    }

    fn scalings(&self, columns: &[&Column], data: &View) -> Vec<Derived> {
        if let Self::Normalize { length, start } = *self {
            let scaling = |column: &&Column| match Span::of(column, data.rows()) {
                Span { least, greatest } if least < greatest => {
                    mapping(move |x| (x - least) / (greatest - least) * length + start)
                }
                _ => mapping(|x| if x.is_nan() { x } else { 0.0 }),
            };
            return columns.iter().map(scaling).collect();
        }
        let numbers: Vec<Vec<f64>> =
            columns.iter().map(|column| data.rows().read(column.numbers()).collect()).collect();
        let scaling = |Moments { mean, deviation }| {
            let divisor = if matches!(self, Self::Standardize) && deviation > 0.0 { deviation } else { 1.0 };
            mapping(move |x| (x - mean) / divisor)
        };
        Moments::of(&numbers, data.weights()).into_iter().map(scaling).collect()
    }
}

fn mapping(map: impl Fn(f64) -> f64 + Send + Sync + 'static) -> Derived {
    Box::new(move |column| map_numbers(column, &map))
}
