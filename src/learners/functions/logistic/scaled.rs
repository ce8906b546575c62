//! The training rows, standardised and in blocks. A pass over many cells waits for memory, so *indicators*, the columns
//! of zeros and ones, are then kept as bits and spelled out a block at a time.

use crate::data::View;
use crate::learners::functions::matrix::{BLOCK, Lanes, Panel};
use crate::numeric::are_zeros_and_ones;
use crate::numeric::masks::of_bits;
use crate::numeric::simd::{LANES, store};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;

/// More than a processor's cache is likely to hold.
const MANY_CELLS: usize = if cfg!(test) { 0 } else { 1_500_000 };

#[derive(Clone, Copy)]
pub struct Scale {
    pub mean: f64,
    pub deviation: f64,
}

impl Scale {
    const NONE: Self = Self { mean: 0.0, deviation: 1.0 };

    fn of(values: &[f64], weights: &[f64]) -> Self {
        let (mut total, mut sum, mut squares) = (0.0, 0.0, 0.0);
        for (value, weight) in values.iter().zip(weights) {
            total += weight;
            sum += weight * value;
            squares += weight * value * value;
        }
        let mean = sum / total;
        let deviation = (f64::abs(squares - total * mean * mean) / (total - 1.0)).sqrt();
        if deviation > 0.0 && deviation.is_finite() { Self { mean, deviation } } else { Self::NONE }
    }

    fn apply(self, value: f64) -> f64 {
        (value - self.mean) / self.deviation
    }
}

pub struct ScaledRows {
    pub scales: Vec<Scale>,
    /// Their attributes, and what 0 and 1 become.
    indicators: Vec<(usize, [f64; 2])>,
    /// By block and indicator, a bit for each row.
    ones: Vec<[u8; BLOCK / LANES]>,
    /// The other attributes, and their values.
    others: Vec<usize>,
    panel: Panel,
}

impl ScaledRows {
    /// All attributes must be numeric and complete.
    pub fn new(data: &View, standardizes: bool) -> Self {
        let (mut scales, mut indicators, mut others) = (Vec::new(), Vec::new(), Vec::new());
        let (is_large, mut ones) = (data.len() * data.columns().len() > MANY_CELLS, Vec::new());
        for (attribute, column) in data.columns().iter().enumerate() {
            let values: Vec<f64> = data.rows().read(column.numbers()).collect();
            let scale = if standardizes { Scale::of(&values, data.weights()) } else { Scale::NONE };
            if is_large && are_zeros_and_ones(&values) {
                let bits = |block: &[f64]| block.iter().rfold(0, |bits, &value| bits << 1 | u32::from(value == 1.0));
                ones.extend(values.chunks(BLOCK).map(|block| bits(block).to_le_bytes()));
                indicators.push((attribute, [0.0, 1.0].map(|value| scale.apply(value))));
            } else {
                others.push(attribute);
            }
            scales.push(scale);
        }
        let mut panel = Panel::of(&data.rows().project(&others));
        for block in 0..panel.block_count() {
            for (column, &attribute) in panel.block_mut(block).iter_mut().zip(&others) {
                *column = column.map(|value| scales[attribute].apply(value));
            }
        }
        let blocks = panel.block_count();
        let ones = (0..blocks).flat_map(|block| ones.iter().skip(block).step_by(blocks).copied()).collect();
        Self { scales, indicators, ones, others, panel }
    }

    pub fn width(&self) -> usize {
        self.scales.len()
    }

    pub fn block_count(&self) -> usize {
        self.panel.block_count()
    }

    /// A block's columns, which may be written to `scratch`.
    #[inline(always)]
    pub fn block<'a, S: Simd>(&'a self, simd: S, at: usize, scratch: &'a mut Vec<Lanes>) -> &'a [Lanes] {
        if self.indicators.is_empty() {
            return self.panel.block(at);
        }
        scratch.resize(self.width(), [0.0; BLOCK]);
        for (&attribute, values) in self.others.iter().zip(self.panel.block(at)) {
            scratch[attribute] = *values;
        }
        for (&(attribute, scaled), ones) in self.indicators.iter().zip(&self.ones[at * self.indicators.len()..]) {
            let (zero, one) = (f64x8::splat(simd, scaled[0]), f64x8::splat(simd, scaled[1]));
            let column = &mut scratch[attribute];
            for (part, &bits) in ones.iter().enumerate() {
                store(of_bits(simd, bits).select(one, zero), column, part * LANES);
            }
        }
        scratch
    }
}
