//! Discretize: numeric attributes become intervals.

mod bins;
mod mdl;
mod screen;

pub use bins::{Binning, equal_width_cuts};
pub use mdl::Mdl;

use super::{AttributeRange, Derived, Filter, Filtered, NOMINAL_CLASS, Transform};
use crate::data::{Column, View};
use crate::learner::{Capabilities, Context, Result};
use crate::numeric::lanes::vectorized;
use crate::numeric::text;
use crate::options::{Entry, Options};
use std::sync::{Arc, LazyLock};

pub static SUPERVISED: Entry<dyn Filter> = Entry {
    class: "weka.filters.supervised.attribute.Discretize",
    summary: "Cuts numeric attributes where the class changes, by minimum description length.",
    revision: 1,
    configure: |options| {
        let mdl = Mdl {
            counts_candidates: options.switch("-E", "charges a cut by the number of candidates, not of rows"),
            kononenko: options.switch("-K", "uses Kononenko's criterion"),
        };
        Arc::new(Discretize::from_options(Method::Mdl(mdl), options))
    },
};

pub static UNSUPERVISED: Entry<dyn Filter> = Entry {
    class: "weka.filters.unsupervised.attribute.Discretize",
    summary: "Cuts numeric attributes into bins of equal width or equal frequency.",
    revision: 1,
    configure: |options| Arc::new(Discretize::from_options(Method::Bins(Binning::from_options(options)), options)),
};

/// Supervised Discretize with default options.
pub fn supervised(data: &View, context: &Context) -> Result<Filtered> {
    Discretize::plain(Method::Mdl(Mdl::default())).fit(data, context)
}

/// Supervised Discretize with `-E`, as attribute evaluators use it.
pub fn for_selection(data: &View, context: &Context) -> Result<Filtered> {
    Discretize::plain(Method::Mdl(Mdl { counts_candidates: true, kononenko: false })).fit(data, context)
}

/// Unsupervised Discretize with default options.
pub fn ten_bins(data: &View, context: &Context) -> Result<Filtered> {
    Discretize::plain(Method::Bins(Binning::EqualWidth(10))).fit(data, context)
}

#[derive(Clone, Copy, PartialEq)]
enum Method {
    Mdl(Mdl),
    Bins(Binning),
}

struct Discretize {
    method: Method,
    range: AttributeRange,
    style: Style,
}

/// How cuts are turned into attributes and labels.
#[derive(Clone, Copy)]
struct Style {
    one_attribute_per_cut: bool,
    numbers_bins: bool,
    decimals: usize,
}

impl Discretize {
    fn plain(method: Method) -> Self {
        let style = Style { one_attribute_per_cut: false, numbers_bins: false, decimals: 6 };
        Self { method, range: AttributeRange::all(), style }
    }

    fn from_options(method: Method, options: &mut Options) -> Self {
        let range = AttributeRange::from_options(options, "attributes to discretize");
        let style = Style {
            one_attribute_per_cut: options.switch("-D", "makes one two-valued attribute for each cut"),
            numbers_bins: options.switch("-Y", "labels bins by number, not by interval"),
            decimals: options.number("-precision", 6, 0..=100, "decimals in the labels"),
        };
        Self { method, range, style }
    }
}

impl Filter for Discretize {
    fn capabilities(&self) -> Capabilities {
        if matches!(self.method, Method::Mdl(_)) { NOMINAL_CLASS } else { Capabilities::ANYTHING }
    }

    fn fit(&self, data: &View, context: &Context) -> Result<Filtered> {
        let in_range = self.range.mask(data.rows().table())?;
        let cuts = data.memo().try_get_by((self.method, in_range.clone()), || {
            let weights = LazyLock::new(|| mdl::RowWeights::of(data));
            context.map(in_range.len(), |attribute| {
                let column = &data.columns()[attribute];
                Ok((in_range[attribute] && column.is_numeric()).then(|| match self.method {
                    Method::Mdl(mdl) => mdl.cuts(column, &weights),
                    Method::Bins(binning) => binning.cuts(column, data),
                }))
            })
        })?;
        let style = self.style;
        if style.one_attribute_per_cut {
            super::check_size(data.len(), cuts.iter().flatten().map(Vec::len).sum())?;
        }
        let derive = |cuts: Vec<f64>| Box::new(move |column: &Arc<Column>| style.attributes(column, &cuts)) as Derived;
        Ok(Filtered::by(data, Transform::replacing(cuts.iter().map(|cuts| cuts.clone().map(derive)))))
    }
}

impl Style {
    fn attributes(self, column: &Column, cuts: &[f64]) -> Vec<Arc<Column>> {
        if !self.one_attribute_per_cut || cuts.is_empty() {
            return vec![self.attribute(column.name().to_owned(), column, cuts)];
        }
        let binary = |(cut, number)| self.attribute(format!("{}_{number}", column.name()), column, cut);
        cuts.chunks(1).zip(1..).map(binary).collect()
    }

    fn attribute(self, name: String, column: &Column, cuts: &[f64]) -> Arc<Column> {
        let labels: Vec<String> = (0..=cuts.len()).map(|bin| self.label(bin, cuts)).collect();
        Arc::new(Column::nominal(name, labels, bins_of(column.numbers(), cuts)))
    }

    /// Weka's very label, quotes included, since some schemes seed their generator from a row's text.
    fn label(self, bin: usize, cuts: &[f64]) -> String {
        let written = |cut: &f64| match self.decimals {
            6 => text::number(*cut),
            decimals => {
                let scale = 10f64.powi(decimals as i32);
                Some((cut * scale).round() / scale).filter(|rounded| rounded.is_finite()).unwrap_or(*cut).to_string()
            }
        };
        match (cuts[..bin].last().map(written), cuts.get(bin).map(written)) {
            (None, None) => "'All'".to_owned(),
            _ if self.numbers_bins => format!("'B{}of{}'", bin + 1, cuts.len() + 1),
            (low, Some(high)) => format!("'({}-{high}]'", low.as_deref().unwrap_or("-inf")),
            (Some(low), None) => format!("'({low}-inf)'"),
        }
    }
}

/// [`bin_of`] each number, or `u32::MAX` if it is missing.
fn bins_of(numbers: &[f64], cuts: &[f64]) -> Vec<u32> {
    /// Up to this many cuts, comparing a vector of numbers with all is quicker than a search for each.
    const FEW_CUTS: usize = 64;
    let mut bins = Vec::with_capacity(numbers.len());
    let (chunks, _) = if cuts.len() <= FEW_CUTS { numbers.as_chunks::<32>() } else { Default::default() };
    vectorized(
        #[inline(always)]
        || {
            for numbers in chunks {
                let mut passed = numbers.map(|number| if number.is_nan() { u32::MAX } else { 0 });
                for &cut in cuts {
                    passed.iter_mut().zip(numbers).for_each(|(passed, &number)| *passed += u32::from(cut < number));
                }
                bins.extend_from_slice(&passed);
            }
        },
    );
    let bin = |&number: &f64| if number.is_nan() { u32::MAX } else { bin_of(number, cuts) as u32 };
    bins.extend(numbers[bins.len()..].iter().map(bin));
    bins
}

/// A number equal to a cut goes to the lower bin.
#[inline]
pub fn bin_of(number: f64, cuts: &[f64]) -> usize {
    cuts.partition_point(|&cut| cut < number)
}
