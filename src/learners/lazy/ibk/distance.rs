//! Weka's distances, to the last bit: exact ties at the boundary all count as neighbours.

use super::ranges::Ranges;
use crate::data::{Kind, Table};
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
        let is_date = |at: usize| !table.dates_and_texts().is_empty() && table.columns()[at].kind() == Kind::Date;
        Ok((0..table.columns().len()).filter(|&at| chosen[at] && !is_date(at)).collect())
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
        for at in 0..count {
            terms[at] = self.term(a[at], b[at], (lows[at], highs[at]), is_nominal[at]);
        }
        crate::numeric::sum(terms)
    }

    /// What one attribute adds. Every choice is between values already worked out, so that loops become vector code.
    #[inline(always)]
    pub(super) fn term(&self, a: f64, b: f64, (low, high): (f64, f64), is_nominal: bool) -> f64 {
        let place = |value: f64| if high > low { (value - low) / (high - low) } else { 0.0 };
        let (x, y, bottom, top) = if self.is_scaled { (place(a), place(b), 0.0, 1.0) } else { (a, b, low, high) };
        // A missing value is taken to be as far away as it can.
        let known = if a.is_nan() { y } else { x };
        let farthest = if top - known > known - bottom { top - known } else { known - bottom };
        let unknown = if a.is_nan() & b.is_nan() { (top - bottom).max(0.0) } else { farthest };
        let numeric = if a.is_nan() | b.is_nan() { unknown } else { x - y };
        let difference = if is_nominal { f64::from(u8::from(a != b)) } else { numeric };
        if self.is_squared { difference * difference } else { difference.abs() }
    }
}
