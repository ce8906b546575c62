//! Upper bounds of each attribute's best gain, from the weights in a few bins of its values.
//!
//! A threshold inside a bin keeps at most all of that bin's positive weight, and at least none of its negative weight.

use super::best::accuracy;
use super::training::Weights;
use crate::data::{Column, Table};
use crate::numeric::log2;
use crate::numeric::logs::Logs;
use crate::numeric::simd::with_simd;
use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use std::f32::consts::LOG2_E;
use std::sync::Arc;

const LANES: usize = 16;
/// The last bin is for missing values.
const BINS: usize = 64;

type ByBin = [[f32; LANES]; BINS];

/// A table's values in bins.
pub struct Binned {
    blocks: Vec<Block>,
}

/// Some attributes, one in each lane.
struct Block {
    of_row: Vec<[u8; LANES]>,
    /// 1 for each bin that has one value only, so that no condition divides it.
    is_whole: Vec<[f32; LANES]>,
    /// 1 for numbers, whose conditions also take in all bins to one side.
    is_ordered: [f32; LANES],
}

/// A covered row.
pub struct Case {
    pub row: u32,
    pub is_positive: bool,
    /// Its part of all the covered weight.
    pub share: f32,
}

impl Binned {
    pub fn new(table: &Table) -> Self {
        Self { blocks: table.columns().chunks(LANES).map(Block::new).collect() }
    }

    /// By attribute, and some more. `whole` is the weight of the cases.
    pub fn bounds(&self, cases: &[Case], whole: Weights) -> Vec<f64> {
        let gauge = Gauge {
            one: (1.0 / whole.all).max(1e-30) as f32,
            log_accuracy: log2(accuracy(whole)) as f32,
            slack: ((cases.len() + 2 * BINS) as f32 * f32::EPSILON).exp(),
        };
        let (mut bounds, mut shares) = (Vec::new(), [[[0.0; LANES]; BINS]; 2]);
        for block in &self.blocks {
            for case in cases {
                let (shares, bins) = (&mut shares[usize::from(case.is_positive)], block.of_row[case.row as usize]);
                (0..LANES).for_each(|lane| shares[usize::from(bins[lane]) % BINS][lane] += case.share);
            }
            let own = with_simd!(simd => block.bounds(simd, &shares, &gauge).to_array());
            bounds.extend(own.map(|bound| (f64::from(bound) + 1e-20) * whole.all));
            shares.iter_mut().for_each(|shares| shares[..block.is_whole.len()].fill([0.0; LANES]));
        }
        bounds
    }
}

impl Block {
    fn new(columns: &[Arc<Column>]) -> Self {
        let of_row = vec![[0; LANES]; columns[0].row_count()];
        let mut block = Self { of_row, is_whole: Vec::new(), is_ordered: [0.0; LANES] };
        for (lane, column) in columns.iter().enumerate() {
            let starts = bin_starts(column);
            block.is_whole.resize(block.is_whole.len().max(starts.len() - 1), [0.0; LANES]);
            block.is_ordered[lane] = column.is_numeric().into();
            let mut of_code = Vec::new();
            for (bin, ends) in starts.windows(2).enumerate() {
                block.is_whole[bin][lane] = (ends[1] - ends[0] == 1).into();
                of_code.resize(ends[1], bin as u8);
            }
            of_code.push(BINS as u8 - 1);
            let codes = &column.codes().of_row;
            block.of_row.iter_mut().zip(codes).for_each(|(bins, &code)| bins[lane] = of_code[code as usize]);
        }
        block
    }

    #[inline(always)]
    fn bounds<S: Simd>(&self, simd: S, [negatives, positives]: &[ByBin; 2], gauge: &Gauge) -> f32x16<S> {
        let (zero, is_ordered) = (f32x16::splat(simd, 0.0), f32x16::load_array(simd, self.is_ordered));
        let (count, mut greatest, mut sides) = (self.is_whole.len(), zero, [(zero, zero); 2]);
        for step in 0..count {
            for (passed, bin) in sides.iter_mut().zip([step, count - 1 - step]) {
                let positive = passed.0 + f32x16::load_array_ref(simd, &positives[bin]);
                let own = f32x16::load_array_ref(simd, &negatives[bin]);
                let least_negative = passed.1 + own * f32x16::load_array_ref(simd, &self.is_whole[bin]);
                greatest = greatest.max(gauge.gain(positive, least_negative));
                *passed = (positive * is_ordered, (passed.1 + own) * is_ordered);
            }
        }
        greatest
    }
}

/// The first code of each bin, and the end of the last. A common value has a bin to itself.
fn bin_starts(column: &Column) -> Vec<usize> {
    let (rows_before, levels) = (column.groups().starts(), column.codes().levels as usize);
    let mut most_rows = (levels / BINS) as u32;
    loop {
        let mut starts = vec![0];
        for code in 1..=levels {
            if code == levels || rows_before[code + 1] - rows_before[starts[starts.len() - 1]] > most_rows {
                starts.push(code);
            }
        }
        if starts.len() <= BINS {
            return starts;
        }
        most_rows += most_rows / 4 + 1;
    }
}

/// Bounds a gain in single precision. All is in parts of the covered weight.
struct Gauge {
    /// The weight that an accuracy adds above and below the line.
    one: f32,
    log_accuracy: f32,
    /// The factor by which a sum of shares can be off.
    slack: f32,
}

impl Gauge {
    #[inline(always)]
    fn gain<S: Simd>(&self, positive: f32x16<S>, negative: f32x16<S>) -> f32x16<S> {
        let (positive, negative) = (positive * self.slack, negative * (1.0 / self.slack));
        let ln = Logs::near(1.0).ln((positive + self.one) / (positive + negative + self.one));
        // A little is added for the rounding of both logarithms.
        positive * (ln * LOG2_E + (1e-4 - self.log_accuracy))
    }
}
