//! Remove and RemoveUseless: dropping attributes.

use super::{AttributeRange, Filter, Filtered, Transform};
use crate::data::{Column, View};
use crate::learner::{Context, LearnError, Result};
use crate::numeric::bits::Bits;
use crate::options::Entry;
use std::sync::Arc;

pub static LISTED: Entry<dyn Filter> = Entry {
    class: "weka.filters.unsupervised.attribute.Remove",
    summary: "Removes the listed attributes, or keeps only those.",
    revision: 1,
    configure: |options| {
        Arc::new(Remove {
            range: options.parsed("-R", AttributeRange::default(), "attributes to remove"),
            keeps: options.switch("-V", "keeps the listed attributes instead, in the order listed"),
        })
    },
};

pub static USELESS: Entry<dyn Filter> = Entry {
    class: "weka.filters.unsupervised.attribute.RemoveUseless",
    summary: "Removes attributes that never vary, and nominal ones that vary too much.",
    revision: 1,
    configure: |options| {
        let percent: f64 = options.number("-M", 99.0, 0.0.., "most distinct labels, as a percentage of the rows");
        Arc::new(RemoveUseless { most_percent: percent.trunc() })
    },
};

struct Remove {
    range: AttributeRange,
    keeps: bool,
}

impl Filter for Remove {
    fn fit(&self, data: &View, _: &Context) -> Result<Filtered> {
        let table = data.rows().table();
        let listed = self.range.listed(table)?;
        let transform = match listed.iter().position(Option::is_none) {
            // Weka leaves the order alone if everything is kept.
            Some(_) if self.keeps && listed.len() > table.columns().len() => Transform::default(),
            Some(class) if self.keeps => Transform::keeping(listed.into_iter().flatten().collect(), class),
            None if !self.keeps => {
                let count = table.columns().len();
                Transform::retaining(
                    table,
                    Bits::full(count).without(&Bits::of(count, listed.into_iter().flatten())).iter(),
                )
            }
            _ => return Err(LearnError::failed("Remove would drop the class")),
        };
        Ok(Filtered::by(data, transform))
    }
}

/// RemoveUseless with default options.
pub fn useless(data: &View) -> Transform {
    RemoveUseless { most_percent: 99.0 }.transform(data)
}

struct RemoveUseless {
    most_percent: f64,
}

impl Filter for RemoveUseless {
    fn fit(&self, data: &View, _: &Context) -> Result<Filtered> {
        Ok(Filtered::by(data, self.transform(data)))
    }
}

impl RemoveUseless {
    fn transform(&self, data: &View) -> Transform {
        let is_useful = |&attribute: &usize| self.is_useful(&data.columns()[attribute], data.ids());
        Transform::retaining(data.rows().table(), (0..data.columns().len()).filter(is_useful))
    }

    fn is_useful(&self, column: &Column, rows: &[u32]) -> bool {
        // Bits, since Weka tells -0 from 0 here.
        let known = || rows.iter().map(|&row| column.value(row)).filter(|value| !value.is_nan()).map(f64::to_bits);
        let varies = known().next().is_some_and(|first| known().any(|other| other != first));
        let is_too_varied = || {
            // Even all the labels would be few enough for this many rows.
            let enough = (column.labels().len() as f64 * 100.0 / self.most_percent) as usize;
            if known().nth(enough.saturating_add(1)).is_some() {
                return false;
            }
            let (codes, mut counts) = (column.codes(), vec![0usize; column.labels().len() + 1]);
            rows.iter().for_each(|&row| counts[codes.of_row[row as usize] as usize] += 1);
            counts.pop();
            let distinct = counts.iter().filter(|&&count| count > 0).count();
            distinct as f64 / counts.iter().sum::<usize>() as f64 * 100.0 > self.most_percent
        };
        varies && !(column.is_nominal() && is_too_varied())
    }
}
