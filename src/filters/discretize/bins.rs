//! Cuts that ignore the class.

use super::bin_of;
use crate::data::{Column, Rows, Span, View};
use crate::numeric::ln;
use crate::options::Options;

#[derive(Clone, Copy, PartialEq)]
pub enum Binning {
    EqualWidth(usize),
    /// Equal width, with at most this many bins.
    LeastEntropy(usize),
    EqualFrequency(usize),
    WeightPerBin(f64),
}

impl Binning {
    pub const MAX_BINS: usize = 10_000;

    pub fn from_options(options: &mut Options) -> Self {
        let bins = options.number("-B", 10, 1..=Self::MAX_BINS, "number of bins");
        let weight = options.number("-M", -1.0, .., "with -F, the weight of a bin, if positive; overrides -B");
        let by_frequency = options.switch("-F", "equal frequency, not equal width");
        let searches = options.switch("-O", "chooses the number of bins by leave-one-out entropy");
        if by_frequency && searches {
            options.refuse("-O", "`-O` and `-F` exclude each other");
        }
        match (by_frequency, searches) {
            (true, _) if weight > 0.0 => Self::WeightPerBin(weight),
            (true, _) => Self::EqualFrequency(bins),
            (false, true) => Self::LeastEntropy(bins),
            (false, false) => Self::EqualWidth(bins),
        }
    }

    pub fn cuts(self, column: &Column, data: &View) -> Vec<f64> {
        let known = || -> Vec<(f64, f64)> {
            let weighted = data.ids().iter().zip(data.weights()).map(|(&row, &weight)| (column.value(row), weight));
            weighted.filter(|(value, _)| !value.is_nan()).collect()
        };
        match self {
            Self::EqualWidth(bins) => equal_width_cuts(column, data.rows(), bins),
            Self::LeastEntropy(most) => {
                // Weka keeps the width of `most` bins, whatever number it has chosen.
                let mut cuts = equal_width_cuts(column, data.rows(), most);
                cuts.truncate(least_entropy_bins(&known(), Span::of(column, data.rows()), most) - 1);
                cuts
            }
            Self::EqualFrequency(bins) => equal_frequency_cuts(known(), |total| (bins as f64, total / bins as f64)),
            Self::WeightPerBin(weight) => {
                equal_frequency_cuts(known(), |total| ((total / weight).floor() + 1.0, weight))
            }
        }
    }
}

pub fn equal_width_cuts(column: &Column, rows: &Rows, bins: usize) -> Vec<f64> {
    let Span { least, greatest } = Span::of(column, rows);
    let width = (greatest - least) / bins as f64;
    (1..bins).filter(|_| width > 0.0).map(|bin| least + width * bin as f64).collect()
}

fn least_entropy_bins(known: &[(f64, f64)], Span { least, greatest }: Span, most: usize) -> usize {
    let mut best = (1, f64::MAX);
    // Every bin must weigh 2 or more.
    let total: f64 = known.iter().map(|(_, weight)| weight).sum();
    for bins in 1..=most.min((total / 2.0).ceil() as usize) {
        let width = (greatest - least) / bins as f64;
        let tops: Vec<f64> = (1..=bins).map(|bin| least + bin as f64 * width).collect();
        let mut weights = vec![0.0; bins + 1];
        known.iter().for_each(|&(value, weight)| weights[bin_of(value, &tops)] += weight);
        let entropy = weights[..bins].iter().fold(0.0, |sum, weight| sum - weight * ln((weight - 1.0) / width));
        if weights[..bins].iter().all(|&weight| weight >= 2.0) && entropy < best.1 {
            best = (bins, entropy);
        }
    }
    best.0
}

/// `plan` gives the number of bins and the first bin's target weight, from the total weight.
fn equal_frequency_cuts(mut known: Vec<(f64, f64)>, plan: impl Fn(f64) -> (f64, f64)) -> Vec<f64> {
    known.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut above: f64 = known.iter().map(|(_, weight)| weight).sum();
    let (bins, mut target) = plan(above);
    let (mut cuts, mut filled) = (Vec::new(), 0.0);
    // The last gap that was passed over, and the bin's weight up to it.
    let mut reserve: Option<(f64, f64)> = None;
    for pair in known.windows(2) {
        filled += pair[0].1;
        above -= pair[0].1;
        if pair[0].0 == pair[1].0 {
            continue;
        }
        let gap = (pair[0].0 + pair[1].0) / 2.0;
        if filled < target {
            reserve = Some((gap, filled));
            continue;
        }
        if let Some((earlier, weight)) = reserve.take().filter(|(_, weight)| target - weight < filled - target) {
            cuts.push(earlier);
            filled -= weight;
            reserve = Some((gap, filled));
        } else {
            cuts.push(gap);
            filled = 0.0;
        }
        target = (above + filled) / (bins - cuts.len() as f64);
    }
    let has_room = (cuts.len() as f64) < bins - 1.0;
    cuts.extend(reserve.filter(|_| has_room).map(|(gap, _)| gap));
    cuts
}
