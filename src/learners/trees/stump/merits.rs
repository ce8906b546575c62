//! Keeping the splits whose rough merit is near the best.

use crate::numeric::bits;
use crate::numeric::simd::{self, LANES};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use std::ops::Range;

/// The merits of eight splits from a code on, or of one split for eight targets. Higher is better.
#[derive(Clone, Copy, Default)]
struct Offer {
    attribute: usize,
    code: u32,
    merits: [f64; LANES],
}

pub struct Merits<S: Simd> {
    /// How far a rough merit can be from one worked out by Weka's sums.
    margins: f64x8<S>,
    best: f64x8<S>,
    /// The first `kept` were near the best of their time.
    offers: Vec<Offer>,
    kept: usize,
}

/// An attribute, and a label of it or a rank after which to cut.
pub type Contender = (usize, u32);

impl<S: Simd> Merits<S> {
    #[inline(always)]
    pub fn new(margins: f64x8<S>) -> Self {
        Self { margins, best: f64x8::splat(margins.token(), f64::MIN), offers: Vec::new(), kept: 0 }
    }

    #[inline(always)]
    pub fn restart(&mut self, margins: f64x8<S>) {
        *self = Self { offers: std::mem::take(&mut self.offers), ..Self::new(margins) };
    }

    /// The best merit so far in each lane.
    #[inline(always)]
    pub fn best(&self) -> f64x8<S> {
        self.best
    }

    /// The least bound at which some splits may hold a contender. The bound and `best` are both rough.
    #[inline(always)]
    pub fn bound_to_beat(&self, best: f64x8<S>) -> f64x8<S> {
        best - self.margins * 3.0
    }

    /// The same for all splits of one target.
    #[inline(always)]
    pub fn least_bound(&self) -> f64 {
        self.bound_to_beat(self.best).reduce_max()
    }

    #[inline(always)]
    pub fn offer(&mut self, attribute: usize, code: u32, merits: f64x8<S>) {
        if self.kept == self.offers.len() {
            self.offers.resize(2 * self.kept + 32, Offer::default());
        }
        self.offers[self.kept] = Offer { attribute, code, merits: merits.to_array() };
        self.kept += usize::from(merits.simd_ge(self.best - self.margins).any_true());
        self.best = self.best.max(merits);
    }

    /// Offers the splits of one target. `merits` gives eight from a distance into `codes`.
    #[inline(always)]
    pub fn offer_codes(&mut self, attribute: usize, codes: Range<u32>, merits: impl Fn(usize) -> f64x8<S>) {
        let (simd, count) = (self.best.token(), codes.len());
        for distance in (0..count).step_by(LANES) {
            let own = simd::first_lanes(simd, count - distance)
                .select(merits(distance), f64x8::splat(simd, f64::NEG_INFINITY));
            self.offer(attribute, codes.start + distance as u32, own);
        }
    }

    /// The contenders, in ascending order, of each of this many targets.
    #[inline(always)]
    pub fn finish(&self, targets: usize, contenders: &mut [Vec<Contender>; LANES]) {
        let simd = self.best.token();
        let best = if targets == 1 { f64x8::splat(simd, self.best.reduce_max()) } else { self.best };
        let cut_offs = (best - self.margins).max(f64::MIN);
        contenders.iter_mut().for_each(Vec::clear);
        for Offer { attribute, code, merits } in &self.offers[..self.kept] {
            for lane in bits::ones(f64x8::load_array_ref(simd, merits).simd_ge(cut_offs).to_bitmask()) {
                let (target, code) = if targets == 1 { (0, code + lane as u32) } else { (lane, *code) };
                contenders[target].push((*attribute, code));
            }
        }
        contenders.iter_mut().for_each(|own| own.sort_unstable());
    }
}
