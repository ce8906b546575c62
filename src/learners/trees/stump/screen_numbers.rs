//! Scoring every split roughly by squared error, to find the few that could be the best. A split's merit is the sum
//! of S²/W over its groups, where S is Σ y·w and W is Σ w.

use super::layout::{Place, Stretches};
use super::merits::{Contender, Merits};
use super::orders::Orders;
use super::sums::{ByRow, Moments, Terms, separate};
use crate::data::Rows;
use crate::learner::{Context, Responses, Result};
use crate::numeric::bits;
use crate::numeric::simd::{self, LANES};
use fearless_simd::prelude::*;
use fearless_simd::{f64x2, f64x8};
use std::ops::{Add, Sub};

/// What is found for up to [`LANES`] responses.
#[derive(Default)]
pub struct Screened {
    pub contenders: [Vec<Contender>; LANES],
    /// The least and greatest target.
    pub lows: [f64; LANES],
    pub highs: [f64; LANES],
}

/// Keeps its buffers from round to round.
pub struct Screen<S: Simd> {
    simd: S,
    one: Buffers<f64x2<S>>,
    together: Buffers<Moments<S>>,
    merits: Merits<S>,
    screened: Screened,
}

struct Buffers<T> {
    by_row: ByRow<T>,
    firsts: Vec<T>,
    edges: Vec<T>,
}

impl<T: Copy + Add<Output = T> + Sub<Output = T>> Buffers<T> {
    fn new(zero: T) -> Self {
        Self { by_row: ByRow::of(Vec::new(), zero), firsts: Vec::new(), edges: Vec::new() }
    }
}

impl<S: Simd> Screen<S> {
    pub fn new(simd: S) -> Self {
        let zero = f64x8::splat(simd, 0.0);
        let (one, together) = (Buffers::new(f64x2::splat(simd, 0.0)), Buffers::new(Moments(zero, zero)));
        Self { simd, one, together, merits: Merits::new(zero), screened: Screened::default() }
    }

    /// Screens the responses from the `first`. The rows are the same in every call.
    pub fn run(
        &mut self,
        rows: &Rows,
        responses: &Responses,
        first: usize,
        orders: &Orders,
        context: &Context,
    ) -> Result<&Screened> {
        let (count, blocks) = (LANES.min(responses.count() - first), responses.targets.blocks());
        let planes = [&responses.targets, &responses.weights]
            .map(|planes| &planes.vectors()[first * blocks..][..count * blocks]);
        simd::with_simd!(@ self.simd, simd => {
            let (pass, merits) = (Pass { simd, rows, planes, orders, context }, &mut self.merits);
            let scale = if count == 1 { pass.one(&mut self.one, merits)? } else { pass.together(&mut self.together, merits)? };
            merits.finish(count, &mut self.screened.contenders);
            (self.screened.lows, self.screened.highs) = (scale.low.to_array(), scale.high.to_array());
            Ok(&self.screened)
        })
    }
}

struct Pass<'a, S> {
    simd: S,
    rows: &'a Rows,
    /// Those of the targets and of the weights.
    planes: [&'a [[f64; LANES]]; 2],
    orders: &'a Orders,
    context: &'a Context,
}

#[derive(Clone, Copy)]
struct Scale<S: Simd> {
    /// The least and greatest target.
    low: f64x8<S>,
    high: f64x8<S>,
    /// How uncertain a sum of weights is. Weights are raised to this, since they are noise below it.
    floor: f64x8<S>,
}

impl<S: Simd> Scale<S> {
    #[inline(always)]
    fn new(low: f64x8<S>, high: f64x8<S>, weight: f64x8<S>, rows: usize) -> Self {
        Self { low, high, floor: (weight * (rows as f64 * f64::EPSILON)).max(1e-100) }
    }

    /// A mean is at most the largest target.
    #[inline(always)]
    fn margins(&self) -> f64x8<S> {
        let largest = self.high.max(-self.low);
        self.floor * 16.0 * largest * largest
    }
}

/// The merit of an attribute's splits, from the sums of their first branches.
#[derive(Clone, Copy)]
struct Merit<S: Simd> {
    known: Moments<S>,
    of_missing: f64x8<S>,
    floor: f64x8<S>,
}

impl<S: Simd> Merit<S> {
    #[inline(always)]
    fn new(place: &Place, total: Moments<S>, missing: Moments<S>, floor: f64x8<S>) -> Self {
        let none = f64x8::splat(floor.token(), 0.0);
        let of_missing = if place.has_missing { missing.0 * missing.0 / missing.1.max(floor) } else { none };
        Self { known: total - missing, of_missing, floor }
    }

    #[inline(always)]
    fn of(&self, first: Moments<S>) -> f64x8<S> {
        let second = self.known - first;
        let weights = (first.1.max(self.floor), second.1.max(self.floor));
        (first.0 * first.0 * weights.1 + second.0 * second.0 * weights.0) / (weights.0 * weights.1) + self.of_missing
    }

    /// The most between two splits. The sums get from one to the other at slopes within the targets' range, so they
    /// stay in a parallelogram, where the merit is convex.
    #[inline(always)]
    fn bound(&self, from: Moments<S>, to: Moments<S>, scale: &Scale<S>) -> f64x8<S> {
        let moved = to - from;
        let steep = ((moved.0 - scale.low * moved.1) / (scale.high - scale.low).max(1e-300)).min(moved.1).max(0.0);
        let side = Moments(scale.high * steep, steep);
        self.of(from).max(self.of(to)).max(self.of(from + side)).max(self.of(to - side))
    }
}

#[inline(always)]
fn spread<S: Simd>(pair: f64x2<S>) -> Moments<S> {
    Moments(f64x8::splat(pair.token(), pair[0]), f64x8::splat(pair.token(), pair[1]))
}

#[inline(always)]
fn eight<S: Simd>(pairs: &[f64x2<S>]) -> Moments<S> {
    let (sums, weights) = separate(pairs);
    Moments(sums, weights)
}

impl<S: Simd> Pass<'_, S> {
    /// With one target, the lanes hold eight splits.
    #[inline(always)]
    fn one(
        &self,
        Buffers { by_row, firsts, edges }: &mut Buffers<f64x2<S>>,
        merits: &mut Merits<S>,
    ) -> Result<Scale<S>> {
        let (simd, zero) = (self.simd, f64x8::splat(self.simd, 0.0));
        let (mut total, mut low, mut high) = (Moments(zero, zero), zero + f64::MAX, zero + f64::MIN);
        for ((ids, targets), weights) in self.rows.ids().chunks(LANES).zip(self.planes[0]).zip(self.planes[1]) {
            let (targets, weights) = (f64x8::load_array_ref(simd, targets), f64x8::load_array_ref(simd, weights));
            let is_row = simd::first_lanes(simd, ids.len());
            (low, high) = (is_row.select(low.min(targets), low), is_row.select(high.max(targets), high));
            total = total + Moments(targets * weights, weights);
        }
        let mut writer = by_row.writer(self.rows, self.orders.has_repeats);
        let [targets, weights] = self.planes.map(<[_]>::as_flattened);
        for ((&row, target), &weight) in self.rows.ids().iter().zip(targets).zip(weights) {
            writer.put(row, f64x2::load_array(simd, [target * weight, weight]));
        }
        by_row.total = f64x2::load_array(simd, [simd::sum(total.0), simd::sum(total.1)]);
        let total = spread(by_row.total);
        let scale = Scale::new(zero + low.reduce_min(), zero + high.reduce_max(), total.1, self.rows.len());
        merits.restart(scale.margins());
        for place in &self.orders.layout().places {
            self.context.check()?;
            let (terms, cuts) = (by_row.at(place), self.orders.cuts(place.attribute));
            if let Some(stretches) = &place.stretches {
                let merit = Merit::new(place, total, spread(terms.stretch_edges(stretches, edges)), scale.floor);
                self.open_stretches(terms, (stretches, edges), merit, &scale, merits, firsts);
                continue;
            }
            let merit = Merit::new(place, total, spread(terms.first_branches(firsts)), scale.floor);
            let firsts = &firsts[cuts.start as usize..];
            merits.offer_codes(
                place.attribute,
                cuts,
                #[inline(always)]
                |distance| merit.of(eight(&firsts[distance..])),
            );
        }
        Ok(scale)
    }

    /// Offers the splits of those stretches whose bound comes near the best.
    #[inline(always)]
    fn open_stretches(
        &self,
        terms: Terms<f64x2<S>>,
        (stretches, edges): (&Stretches, &[f64x2<S>]),
        merit: Merit<S>,
        scale: &Scale<S>,
        merits: &mut Merits<S>,
        firsts: &mut Vec<f64x2<S>>,
    ) {
        let (attribute, count) = (terms.place.attribute, stretches.codes.len() - 2);
        let (cuts, mut best) = (self.orders.cuts(attribute), f64x8::splat(self.simd, merits.best()));
        for first in (0..count).step_by(LANES) {
            best = simd::first_lanes(self.simd, count - first).select(best.max(merit.of(eight(&edges[first..]))), best);
        }
        let cut_off = -merits.margins * 3.0 + best.reduce_max();
        for first in (0..count).step_by(LANES) {
            let bounds = merit.bound(eight(&edges[first..]), eight(&edges[first + 1..]), scale);
            let is_open = bounds.simd_ge(cut_off) & simd::first_lanes(self.simd, count - first);
            for stretch in bits::ones(is_open.to_bitmask()).map(|lane| first + lane) {
                let ranks = stretches.codes[stretch]..stretches.codes[stretch + 1];
                let own = ranks.start.max(cuts.start)..ranks.end.min(cuts.end);
                if !own.is_empty() {
                    terms.first_branches_of(ranks.clone(), edges[stretch], firsts);
                    let firsts = &firsts[(own.start - ranks.start) as usize..];
                    merits.offer_codes(
                        attribute,
                        own,
                        #[inline(always)]
                        |distance| merit.of(eight(&firsts[distance..])),
                    );
                }
            }
        }
    }

    /// With several targets, the lanes hold the targets.
    #[inline(always)]
    fn together(
        &self,
        Buffers { by_row, firsts, .. }: &mut Buffers<Moments<S>>,
        merits: &mut Merits<S>,
    ) -> Result<Scale<S>> {
        let (simd, zero, blocks) = (self.simd, f64x8::splat(self.simd, 0.0), self.rows.len().div_ceil(LANES));
        let mut writer = by_row.writer(self.rows, self.orders.has_repeats);
        let (mut total, mut low, mut high) = (Moments(zero, zero), zero + f64::MAX, zero + f64::MIN);
        for (block, ids) in self.rows.ids().chunks(LANES).enumerate() {
            let targets = simd::load_across(simd, self.planes[0], blocks, block);
            let weights = simd::load_across(simd, self.planes[1], blocks, block);
            let mut own = Moments(zero, zero);
            for ((&row, &targets), &weights) in ids.iter().zip(&targets).zip(&weights) {
                let terms = Moments(targets * weights, weights);
                writer.put(row, terms);
                (own, low, high) = (own + terms, low.min(targets), high.max(targets));
            }
            total = total + own;
        }
        by_row.total = total;
        let scale = Scale::new(low, high, total.1, self.rows.len());
        merits.restart(scale.margins());
        for place in &self.orders.layout().places {
            self.context.check()?;
            let merit = Merit::new(place, total, by_row.at(place).first_branches(firsts), scale.floor);
            let cuts = self.orders.cuts(place.attribute);
            if place.is_numeric {
                for code in cuts {
                    merits.offer(place.attribute, code, merit.of(firsts[code as usize]));
                }
                continue;
            }
            // Every label is scored exactly if one is, and two labels give one split.
            let mut best = zero + f64::NEG_INFINITY;
            for &first in &firsts[..if cuts.len() == 2 { 1 } else { cuts.len() }] {
                best = best.max(merit.of(first));
            }
            merits.offer(place.attribute, 0, best);
        }
        Ok(scale)
    }
}
