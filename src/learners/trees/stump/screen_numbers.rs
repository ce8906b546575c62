//! Scoring every split roughly by squared error, to find the few that could be the best.

use super::explained::{Merit, Scale};
use super::layout::Stretches;
use super::merits::{Contender, Merits};
use super::orders::Orders;
use super::sieve::{Panel, Sieve};
use super::sums::{ByRow, Moments, Packed, Terms};
use crate::data::Rows;
use crate::learner::{Context, Responses, Result};
use crate::numeric::bits;
use crate::numeric::simd::{self, LANES, separate};
use fearless_simd::prelude::*;
use fearless_simd::{f64x2, f64x8};
use std::ops::{Add, Sub};

/// Rows times targets.
const MOST_SIEVED_TERMS: usize = 1200;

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
    four: Buffers<f64x8<S>>,
    eight: Buffers<Moments<S>>,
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
        let (one, four, eight) =
            (Buffers::new(f64x2::splat(simd, 0.0)), Buffers::new(zero), Buffers::new(Moments(zero, zero)));
        Self { simd, one, four, eight, merits: Merits::new(zero), screened: Screened::default() }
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
            let scale = match count {
                1 => pass.one(&mut self.one, merits)?,
                2..=4 => pass.together(&mut self.four, merits)?,
                _ => pass.together(&mut self.eight, merits)?,
            };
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

#[inline(always)]
fn spread<S: Simd>(pair: f64x2<S>) -> Moments<S> {
    Moments(f64x8::splat(pair.token(), pair[0]), f64x8::splat(pair.token(), pair[1]))
}

#[inline(always)]
fn eight<S: Simd>(pairs: &[f64x2<S>]) -> Moments<S> {
    let (sums, weights) = separate(pairs);
    Moments(sums, weights)
}

/// A bit for each attribute that may reach a target's merit.
fn open_in(panel: &Panel, sieves: &[Sieve], merits: &[f64]) -> u16 {
    let each = sieves.iter().zip(merits).map(|(sieve, &merit)| sieve.open(panel, merit));
    each.reduce(|a, b| a | b).unwrap_or(u16::MAX)
}

impl<S: Simd> Pass<'_, S> {
    /// One for each target, from its moments by row of the table; or none, where screening all targets at once is quicker.
    #[inline(always)]
    fn sieves(&self, targets: usize, scale: &Scale<S>, moments: impl Fn(usize) -> Vec<(f64, f64)>) -> Vec<Sieve> {
        let pays = self.orders.layout().has_panels() && targets * self.rows.table().row_count() <= MOST_SIEVED_TERMS;
        let (lows, highs) = (scale.low.to_array(), scale.high.to_array());
        let sieve = |target: usize| Sieve::of_numbers(&moments(target), (lows[target], highs[target]));
        (0..if pays { targets } else { 0 }).map(sieve).collect()
    }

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
        let sieves = self.sieves(1, &scale, |_| by_row.terms().iter().map(|pair| (pair[0], pair[1])).collect());
        for batch in &self.orders.layout().batches {
            let needed = [merits.least_bound()];
            for place in batch.places(|panel| open_in(panel, &sieves, &needed)) {
                self.context.check()?;
                let (terms, cuts) = (by_row.at(place), self.orders.cuts(self.rows, place.attribute));
                if let Some(stretches) = place.stretches.as_ref().filter(|stretches| stretches.are_long) {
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
        let (cuts, mut best) = (self.orders.cuts(self.rows, attribute), merits.best());
        for first in (0..count).step_by(LANES) {
            best = simd::first_lanes(self.simd, count - first).select(best.max(merit.of(eight(&edges[first..]))), best);
        }
        let cut_off = merits.bound_to_beat(f64x8::splat(self.simd, best.reduce_max()));
        for first in (0..count).step_by(LANES) {
            let bounds = merit.bound(eight(&edges[first..]), eight(&edges[first + 1..]), scale);
            let is_open = bounds.simd_ge(cut_off) & simd::first_lanes(self.simd, count - first);
            for stretch in bits::ones(is_open.to_bitmask()).map(|lane| first + lane) {
                let (own, firsts) = terms.within(stretches, stretch, (edges, firsts), &cuts);
                merits.offer_codes(
                    attribute,
                    own,
                    #[inline(always)]
                    |distance| merit.of(eight(&firsts[distance..])),
                );
            }
        }
    }

    /// With several targets, the lanes hold the targets.
    #[inline(always)]
    fn together<T: Packed<S>>(
        &self,
        Buffers { by_row, firsts, edges }: &mut Buffers<T>,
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
                writer.put(row, T::pack(terms));
                (own, low, high) = (own + terms, low.min(targets), high.max(targets));
            }
            total = total + own;
        }
        // Spare lanes repeat others.
        by_row.total = T::pack(total);
        let (total, Moments(low, high)) = (by_row.total.unpack(), T::pack(Moments(low, high)).unpack());
        let scale = Scale::new(low, high, total.1, self.rows.len());
        merits.restart(scale.margins());
        let sieves = self.sieves(self.planes[0].len() / blocks.max(1), &scale, |target| {
            by_row.terms().iter().map(|terms| terms.unpack()).map(|own| (own.0[target], own.1[target])).collect()
        });
        for batch in &self.orders.layout().batches {
            let needed = merits.bound_to_beat(merits.best()).to_array();
            for place in batch.places(|panel| open_in(panel, &sieves, &needed)) {
                self.context.check()?;
                let (terms, cuts) = (by_row.at(place), self.orders.cuts(self.rows, place.attribute));
                if let Some(stretches) = &place.stretches {
                    let merit = Merit::new(place, total, terms.stretch_edges(stretches, edges).unpack(), scale.floor);
                    self.open_stretches_together(terms, (stretches, edges), merit, &scale, merits, firsts);
                    continue;
                }
                let merit = Merit::new(place, total, terms.first_branches(firsts).unpack(), scale.floor);
                if place.is_numeric {
                    for code in cuts {
                        merits.offer(place.attribute, code, merit.of(firsts[code as usize].unpack()));
                    }
                    continue;
                }
                // Every label is scored exactly if one is, and two labels give one split.
                let mut best = zero + f64::NEG_INFINITY;
                for &first in &firsts[..if cuts.len() == 2 { 1 } else { cuts.len() }] {
                    best = best.max(merit.of(first.unpack()));
                }
                merits.offer(place.attribute, 0, best);
            }
        }
        Ok(scale)
    }

    /// Offers the splits of those stretches whose bound comes near the best for any target.
    #[inline(always)]
    fn open_stretches_together<T: Packed<S>>(
        &self,
        terms: Terms<T>,
        (stretches, edges): (&Stretches, &[T]),
        merit: Merit<S>,
        scale: &Scale<S>,
        merits: &mut Merits<S>,
        firsts: &mut Vec<T>,
    ) {
        let (attribute, edges) = (terms.place.attribute, &edges[..stretches.codes.len() - 1]);
        let (cuts, mut best) = (self.orders.cuts(self.rows, attribute), merits.best());
        for edge in edges {
            best = best.max(merit.of(edge.unpack()));
        }
        let cut_offs = merits.bound_to_beat(best);
        for (stretch, ends) in edges.windows(2).enumerate() {
            let bounds = merit.bound(ends[0].unpack(), ends[1].unpack(), scale);
            if bounds.simd_ge(cut_offs).any_true() {
                let (own, firsts) = terms.within(stretches, stretch, (edges, firsts), &cuts);
                for (code, first) in own.zip(firsts) {
                    merits.offer(attribute, code, merit.of(first.unpack()));
                }
            }
        }
    }
}
