//! Weka's distances, to the last bit: exact ties at the boundary all count as neighbours.

use crate::data::{Kind, Rows, Table};
use crate::filters::AttributeRange;
use crate::learner::Result;
use crate::options::{Component, Entry, Options};
use std::sync::Arc;

/// In Weka's option strings the distance sits inside a search.
pub struct Search {
    pub(super) distance: Arc<Distance>,
}

impl Component for Search {
    const NOUN: &'static str = "neighbour search";
}

pub static SEARCH: Entry<Search> = Entry {
    class: "weka.core.neighboursearch.LinearNNSearch",
    summary: "Finds the exact nearest neighbours.",
    revision: 1,
    configure: |options| {
        options.inert_switch("-P", "Weka's search statistics");
        Arc::new(Search { distance: options.nested::<Distance>("-A", "EuclideanDistance", "the distance").shared() })
    },
};

pub struct Distance {
    pub(super) is_squared: bool,
    pub(super) is_scaled: bool,
    range: AttributeRange,
}

impl Component for Distance {
    const NOUN: &'static str = "distance";
}

pub static DISTANCES: [Entry<Distance>; 2] = [
    Entry {
        class: "weka.core.EuclideanDistance",
        summary: "The root of the summed squared differences.",
        revision: 1,
        configure: |options| Arc::new(Distance::new(options, true)),
    },
    Entry {
        class: "weka.core.ManhattanDistance",
        summary: "The sum of the absolute differences.",
        revision: 1,
        configure: |options| Arc::new(Distance::new(options, false)),
    },
];

impl Distance {
    fn new(options: &mut Options, is_squared: bool) -> Self {
        let is_scaled = !options.switch("-D", "do not scale numbers by their range");
        Self { is_squared, is_scaled, range: AttributeRange::from_options(options, "the attributes to compare") }
    }

    /// The attributes that count. Dates never do in Weka.
    pub(super) fn attributes(&self, table: &Table) -> Result<Vec<usize>> {
        let chosen = self.range.mask(table)?;
        Ok((0..table.columns().len()).filter(|&at| chosen[at] && table.columns()[at].kind() != Kind::Date).collect())
    }

    pub(super) fn root(&self, sum: f64) -> f64 {
        if self.is_squared { sum.sqrt() } else { sum }
    }

    /// The sum over attributes for two rows' values, without the root. `terms` is scratch space.
    #[inline(always)]
    pub(super) fn between(&self, a: &[f64], b: &[f64], ranges: &Ranges, terms: &mut [f64]) -> f64 {
        let count = terms.len();
        let (a, b, is_nominal) = (&a[..count], &b[..count], &ranges.is_nominal[..count]);
        let (lows, highs) = (&ranges.lows[..count], &ranges.highs[..count]);
        // Every choice is between values already worked out, so that this is compiled to vector code.
        for at in 0..count {
            let (a, b, low, high) = (a[at], b[at], lows[at], highs[at]);
            let place = |value: f64| if high > low { (value - low) / (high - low) } else { 0.0 };
            let (x, y, bottom, top) = if self.is_scaled { (place(a), place(b), 0.0, 1.0) } else { (a, b, low, high) };
            // A missing value is taken to be as far away as it can.
            let known = if a.is_nan() { y } else { x };
            let farthest = if top - known > known - bottom { top - known } else { known - bottom };
            let unknown = if a.is_nan() & b.is_nan() { (top - bottom).max(0.0) } else { farthest };
            let numeric = if a.is_nan() | b.is_nan() { unknown } else { x - y };
            let difference = if is_nominal[at] { f64::from(u8::from(a != b)) } else { numeric };
            terms[at] = if self.is_squared { difference * difference } else { difference.abs() };
        }
        crate::numeric::sum(terms)
    }
}

/// The least and greatest known value of each attribute that counts. A nominal attribute's range is empty.
#[derive(Clone)]
pub struct Ranges {
    pub lows: Vec<f64>,
    pub highs: Vec<f64>,
    pub is_nominal: Vec<bool>,
}

impl Ranges {
    pub fn of(rows: &Rows, attributes: &[usize]) -> Self {
        let columns = || attributes.iter().map(|&attribute| &rows.columns()[attribute]);
        let extremes = columns().map(|column| {
            let (ids, numbers) = (if column.is_numeric() { rows.ids() } else { &[] }, column.numbers());
            let widen =
                |(low, high): (f64, f64), x: f64| (if x < low { x } else { low }, if x > high { x } else { high });
            ids.iter().map(|&row| numbers[row as usize]).fold((f64::INFINITY, f64::NEG_INFINITY), widen)
        });
        let (lows, highs) = extremes.unzip();
        Self { lows, highs, is_nominal: columns().map(|column| column.is_nominal()).collect() }
    }

    /// Takes in a row's values, and returns whether any range grew.
    pub fn widen(&mut self, values: &[f64]) -> bool {
        let mut grew = false;
        for (((low, high), &is_nominal), &value) in
            self.lows.iter_mut().zip(&mut self.highs).zip(&self.is_nominal).zip(values)
        {
            let (is_lower, is_higher) = (!is_nominal & (value < *low), !is_nominal & (value > *high));
            (*low, *high) = (if is_lower { value } else { *low }, if is_higher { value } else { *high });
            grew |= is_lower | is_higher;
        }
        grew
    }

    pub fn contains(&self, other: &Self) -> bool {
        self.lows.iter().zip(&other.lows).all(|(own, other)| own <= other)
            && self.highs.iter().zip(&other.highs).all(|(own, other)| own >= other)
    }
}
