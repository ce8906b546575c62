//! The distances of sparse rows from a few queries, one in each lane, up to rounding and a constant for each query.
//!
//! The constant is the query's distance from a row of zeros. Only a row's other values change that, and where all
//! the queries have zeros they do so in the same way every time.

use super::distance::Distance;
use super::listing::Listing;
use super::nearest::{Nearest, Neighbour};
use super::ranges::Ranges;
use crate::numeric::bits::{self, Bits};
use crate::numeric::simd::{LANES, add_to, with_simd};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Lanes([f64; LANES]);

pub struct Estimates<'a> {
    distance: &'a Distance,
    training: &'a Listing,
    /// The attributes whose range may lack zero or is about to grow.
    unsteady: Bits,
    /// What the others add to a distance from a query of zeros, by entry and by point.
    idle_terms: Vec<f64>,
    idle_sums: Vec<f64>,
    /// The queries' values by attribute; zeros between uses.
    values: Vec<Lanes>,
    of_point: Vec<Lanes>,
}

impl<'a> Estimates<'a> {
    /// For queries that leave `ranges` as they are, but for the `unsteady` attributes.
    pub fn new(distance: &'a Distance, training: &'a Listing, ranges: &Ranges, unsteady: Bits) -> Self {
        let width = training.width();
        let (mut idle_terms, mut idle_sums) = (vec![0.0; training.entry_count()], vec![0.0; training.point_count]);
        with_simd!(_ => for at in (0..width).filter(|&at| !unsteady.contains(at)) {
            let ((points, values), terms) = (training.attribute(at), &mut idle_terms[training.entries(at)]);
            let (range, is_nominal) = (ranges.get(at), ranges.is_nominal[at]);
            for (term, &value) in terms.iter_mut().zip(values) {
                *term = distance.term(0.0, value, range, is_nominal);
            }
            points.iter().zip(terms).for_each(|(&point, term)| idle_sums[point as usize] += *term);
        });
        let [values, of_point] = [width, training.point_count].map(|count| vec![Lanes::default(); count]);
        Self { distance, training, unsteady, idle_terms, idle_sums, values, of_point }
    }

    /// Under any ranges within these, estimates that differ by more are in the order of their distances.
    pub fn margin(distance: &Distance, ranges: &Ranges) -> f64 {
        // A term is greatest between two missing values, and each step of a sum is off by a small part of all terms.
        let greatest = |at: usize| distance.term(f64::NAN, f64::NAN, ranges.get(at), ranges.is_nominal[at]);
        let width = ranges.lows.len();
        4.0 * f64::EPSILON * (width + 32) as f64 * (0..width).map(greatest).sum::<f64>() + f64::MIN_POSITIVE
    }

    /// `team` are points of `queries`. Each widens `ranges` for itself and those after it.
    pub fn make(&mut self, queries: &Listing, team: &[u32], ranges: &Ranges) {
        let mut active = self.unsteady.clone();
        for lane in 0..LANES {
            for (attribute, value) in queries.point(team[lane.min(team.len() - 1)]) {
                self.values[attribute].0[lane] = value;
                active.insert(attribute);
            }
        }
        match self.distance.is_squared {
            true => with_simd!(simd => self.add_changes::<_, true>(simd, &active, ranges)),
            false => with_simd!(simd => self.add_changes::<_, false>(simd, &active, ranges)),
        }
    }

    #[inline(always)]
    fn add_changes<S: Simd, const SQUARED: bool>(&mut self, simd: S, active: &Bits, ranges: &Ranges) {
        let of_point = &mut self.of_point[..];
        of_point.iter_mut().zip(&self.idle_sums).for_each(|(sums, &idle)| sums.0 = [idle; LANES]);
        for attribute in active.iter() {
            let (values, (points, own)) =
                (std::mem::take(&mut self.values[attribute]).0, self.training.attribute(attribute));
            if points.is_empty() {
                continue;
            }
            let axis = match ranges.is_nominal[attribute] {
                true => Axis::<S, SQUARED>::of_labels(simd, values),
                false => Axis::of_numbers(simd, values, ranges.get(attribute), self.distance.is_scaled),
            };
            let of_zero = axis.term(axis.zero);
            for ((&point, &value), &idle) in
                points.iter().zip(own).zip(&self.idle_terms[self.training.entries(attribute)])
            {
                let term = if value.is_nan() { axis.of_missing() } else { axis.term(f64x8::splat(simd, value)) };
                add_to(&mut of_point[point as usize].0, term - of_zero - idle);
            }
        }
    }

    /// For each query the points within `margin` of the `k` least estimates, and any whose estimate has overflowed.
    pub fn least(&self, k: usize, margin: f64) -> [Vec<u32>; LANES] {
        let (mut least, mut found) = ([(); LANES].map(|()| Nearest::new(k)), <[Vec<u32>; LANES]>::default());
        with_simd!(simd => {
            let mut radii = f64x8::splat(simd, f64::INFINITY);
            for estimates in &self.of_point {
                let own = f64x8::load_array_ref(simd, &estimates.0);
                for lane in bits::ones((own.simd_lt(radii) & own.simd_gt(f64::NEG_INFINITY)).to_bitmask()) {
                    least[lane].offer(Neighbour { distance: estimates.0[lane], item: 0 });
                    radii = f64x8::from_fn(simd, |lane| least[lane].radius());
                }
            }
            for (estimates, point) in self.of_point.iter().zip(0..) {
                let own = f64x8::load_array_ref(simd, &estimates.0);
                let is_far = own.simd_gt(radii + margin) & own.simd_lt(f64::INFINITY);
                bits::ones((!is_far).to_bitmask()).for_each(|lane| found[lane].push(point));
            }
        });
        found
    }
}

/// One attribute as each query sees it. A value's place is its height above `low`, times `scale`. Its terms are
/// nearly those of [`Distance::term`], which divides for every value and does not become vector code across queries.
struct Axis<S: Simd, const SQUARED: bool> {
    low: f64x8<S>,
    scale: f64x8<S>,
    /// The query's place. One that lacks a number stands in the middle, and its differences are longer by `extra`.
    place: f64x8<S>,
    extra: f64x8<S>,
    /// The greatest difference.
    most: f64x8<S>,
    /// Where the range lacks zero all rows are listed, and a value in the range keeps their changes small.
    zero: f64x8<S>,
}

impl<S: Simd, const SQUARED: bool> Axis<S, SQUARED> {
    #[inline(always)]
    fn of_labels(simd: S, values: [f64; LANES]) -> Self {
        let (values, zero, one) = (f64x8::load_array(simd, values), f64x8::splat(simd, 0.0), f64x8::splat(simd, 1.0));
        // Labels lie at least 1 from each other, and from the -1 that stands for a missing one.
        Self { low: zero, scale: one, place: values.simd_eq(values).select(values, -one), extra: zero, most: one, zero }
    }

    #[inline(always)]
    fn of_numbers(simd: S, values: [f64; LANES], range: (f64, f64), is_scaled: bool) -> Self {
        let (zero, one) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 1.0));
        let (mut low, mut high) = (f64x8::splat(simd, range.0), f64x8::splat(simd, range.1));
        let own = f64x8::load_array(simd, values);
        if (own.simd_lt(low) | own.simd_gt(high)).any_true() || range.0 > range.1 {
            let [lows, highs] = running_ranges(range, values);
            (low, high) = (f64x8::load_array(simd, lows), f64x8::load_array(simd, highs));
        }
        let (scale, most) =
            if is_scaled { (high.simd_gt(low).select(one / (high - low), zero), one) } else { (one, high - low) };
        let is_known = own.simd_eq(own);
        let extra = is_known.select(zero, most * 0.5);
        let place = (is_known.select(own, low) - low) * scale + extra;
        Self { low, scale, place, extra, most, zero: zero.max(low).min(high) }
    }

    #[inline(always)]
    fn term(&self, value: f64x8<S>) -> f64x8<S> {
        self.power(((value - self.low) * self.scale - self.place).abs() + self.extra)
    }

    #[inline(always)]
    fn of_missing(&self) -> f64x8<S> {
        self.power(self.place.max(self.most - self.place) + self.extra)
    }

    #[inline(always)]
    fn power(&self, difference: f64x8<S>) -> f64x8<S> {
        let difference = difference.simd_gt(self.most).select(self.most, difference);
        if SQUARED { difference * difference } else { difference }
    }
}

/// The low and the high ends as each value in turn widens a range. One that is still empty is put at zero.
fn running_ranges((mut low, mut high): (f64, f64), values: [f64; LANES]) -> [[f64; LANES]; 2] {
    let ranges = values.map(|value| {
        (low, high) = (low.min(value), high.max(value));
        if low <= high { (low, high) } else { (0.0, 0.0) }
    });
    [ranges.map(|range| range.0), ranges.map(|range| range.1)]
}
