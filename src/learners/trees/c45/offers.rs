//! Choosing among the attributes' tests: the best gain ratio among those of at least average gain.

use crate::numeric::masks;
use crate::numeric::simd::{self, LANES};
use crate::numeric::tolerant::{self, EPSILON};
use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask64x8};

/// The best tests of up to eight attributes.
pub struct Scores<S: Simd> {
    pub is_offered: mask64x8<S>,
    pub gains: f64x8<S>,
    pub ratios: f64x8<S>,
    /// For a test with two branches, the last code of the first.
    pub codes: f64x8<S>,
}

impl<S: Simd> Scores<S> {
    #[inline(always)]
    pub fn none(simd: S) -> Self {
        let zero = f64x8::splat(simd, 0.0);
        Self { is_offered: mask64x8::splat(simd, false), gains: zero, ratios: zero, codes: zero }
    }
}

#[derive(Clone, Copy)]
struct Eight {
    attributes: [u32; LANES],
    /// The least number where nothing is offered.
    gains: [f64; LANES],
    ratios: [f64; LANES],
    codes: [f64; LANES],
}

#[derive(Default)]
pub struct Offers {
    offers: Vec<Eight>,
    total_gains: [f64; LANES],
    averaged: u32,
}

impl Offers {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.offers.clear();
        (self.total_gains, self.averaged) = ([0.0; LANES], 0);
    }

    /// `many_valued` has a bit for each lane that is left out of the average.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, attributes: [u32; LANES], scores: Scores<S>, many_valued: u8) {
        let (simd, averaged) = (scores.gains.token(), scores.is_offered.to_bitmask() & !u64::from(many_valued));
        let total = f64x8::load_array(simd, self.total_gains);
        masks::of_bits(simd, averaged as u8).select(total + scores.gains, total).store_array(&mut self.total_gains);
        self.averaged += averaged.count_ones();
        let gains = scores.is_offered.select(scores.gains, f64x8::splat(simd, f64::MIN)).to_array();
        self.offers.push(Eight { attributes, gains, ratios: scores.ratios.to_array(), codes: scores.codes.to_array() });
    }

    /// The chosen attribute and its code. C4.5 scans the attributes in order, and moves on only to a ratio that is
    /// tolerantly greater.
    #[inline(always)]
    pub fn best<S: Simd>(&mut self, simd: S) -> Option<(usize, u32)> {
        let least_gain = simd::sum(f64x8::load_array(simd, self.total_gains)) / f64::from(self.averaged) - 0.001;
        let zero = f64x8::splat(simd, 0.0);
        let mut highest = zero;
        for eight in &mut self.offers {
            let is_enough = f64x8::load_array(simd, eight.gains).simd_ge(least_gain);
            let ratios = is_enough.select(f64x8::load_array(simd, eight.ratios), zero);
            ratios.store_array(&mut eight.ratios);
            highest = highest.max(ratios);
        }
        let highest = highest.reduce_max();
        if !tolerant::gt(highest, 0.0) {
            return None;
        }
        // The scan ends at the first offer near the highest, if that is within the tolerance and all before are far.
        let (bar, mut first) = (highest - 2.0 * EPSILON, f64x8::splat(simd, f64::MAX));
        let slots = (self.offers.len() * LANES) as f64;
        for (index, eight) in self.offers.iter().enumerate() {
            let attributes = f64x8::load_array(simd, eight.attributes.map(f64::from));
            let keys = attributes * slots + (simd::lane_numbers(simd) + (index * LANES) as f64);
            first = f64x8::load_array(simd, eight.ratios).simd_ge(bar).select(first.min(keys), first);
        }
        let mut slot = first.reduce_min() as usize % (self.offers.len() * LANES);
        if bar <= 0.0 || tolerant::gt(highest, self.ratio(slot)) {
            slot = self.scan();
        }
        let eight = &self.offers[slot / LANES];
        Some((eight.attributes[slot % LANES] as usize, eight.codes[slot % LANES] as u32))
    }

    #[inline(always)]
    fn ratio(&self, slot: usize) -> f64 {
        self.offers[slot / LANES].ratios[slot % LANES]
    }

    #[cold]
    fn scan(&self) -> usize {
        let mut slots: Vec<usize> = (0..self.offers.len() * LANES).collect();
        slots.sort_by_key(|slot| self.offers[slot / LANES].attributes[slot % LANES]);
        slots[tolerant::scan_max(&slots.iter().map(|&slot| self.ratio(slot)).collect::<Vec<_>>(), 0.0)]
    }
}
