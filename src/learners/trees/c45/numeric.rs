//! Scoring the cuts of a numeric attribute, with the penalty of Quinlan (1996).

use super::histogram::Histogram;
use super::search::{Node, Offer};
use super::test::Form;
use crate::data::Codes;
use crate::numeric::simd::{self, LANES};
use crate::numeric::tolerant::{self, EPSILON};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;

/// Neighbouring values must differ by more than this to have a cut between them.
const LEAST_GAP: f64 = 1e-5;

pub fn has_close_values(codes: &Codes) -> bool {
    codes.numbers.windows(2).any(|pair| pair[0] + LEAST_GAP >= pair[1])
}

/// One numeric attribute at a node.
pub struct Attribute<'a> {
    pub index: usize,
    pub codes: &'a Codes,
    pub has_close_values: bool,
    /// The codes that occur at the node, in ascending order.
    pub present: &'a [u32],
}

/// The weight at or below each value: a plane for all classes together, then one for each class.
#[derive(Default)]
pub struct Cuts {
    planes: Vec<f64>,
    stride: usize,
    /// Where close values have left gaps among the cuts, each cut's place in the list of codes.
    places: Vec<usize>,
}

impl Cuts {
    /// Empties the histogram, and returns the best cut if it outweighs its penalty.
    #[inline(always)]
    pub fn offer<S: Simd>(
        &mut self,
        simd: S,
        histogram: &mut Histogram,
        attribute: &Attribute,
        node: &Node,
    ) -> Option<Offer> {
        let (codes, pairs) = (attribute.codes, node.runs.len().div_ceil(2));
        let mut known_rows = node.rows;
        let values = attribute.present.strip_suffix(&[codes.levels]).unwrap_or(attribute.present);
        if values.len() < attribute.present.len() {
            (0..pairs).for_each(|pair| _ = histogram.take(codes.levels, pair, pairs));
            let cases = node.runs.iter().flat_map(|run| *run);
            known_rows = cases.filter(|case| codes.of_row[case.row as usize] < codes.levels).count();
        }
        self.accumulate(histogram, values, pairs);
        let count = if attribute.has_close_values { self.drop_close_cuts(values, codes, pairs) } else { values.len() };
        let (last, totals) = (count.checked_sub(1)?, &self.planes[..count]);

        let (known, least) = (totals[last], node.splitting.least_weight);
        let side = known * node.side_share;
        let side = if tolerant::le(side, least) {
            least
        } else if tolerant::gt(side, 25.0) {
            25.0
        } else {
            side
        };
        let from = totals[..last].iter().take_while(|&&left| side - left >= EPSILON).count();
        let to = last - totals[..last].iter().rev().take_while(|&&left| side - (known - left) >= EPSILON).count();
        if from >= to || tolerant::lt(known_rows as f64, 2.0 * side) {
            return None;
        }

        let before =
            if known_rows == node.rows { node.entropy } else { self.entropies(simd, last, last, node.runs.len())[0] };
        let penalty = if node.splitting.penalise_cuts { node.log_of(to - from) * node.per_nat } else { 0.0 };
        let (mut best, mut best_cut) = (0.0, 0);
        for first in (from..to).step_by(LANES) {
            let gains =
                (f64x8::splat(simd, before) - self.entropies(simd, first, last, node.runs.len())) * node.per_nat;
            // A gain well below the penalty cannot be offered, nor stand in the way of one that can.
            let floor = if best > penalty - 100.0 * EPSILON { best } else { penalty - 100.0 * EPSILON };
            let mut better = (gains - floor).simd_gt(EPSILON).to_bitmask() & !(u64::MAX << (to - first).min(LANES));
            while better != 0 {
                let lane = better.trailing_zeros() as usize;
                (best, best_cut) = (gains[lane], first + lane);
                better &= (gains - best).simd_gt(EPSILON).to_bitmask();
            }
        }
        let gain = best - penalty;
        if gain < EPSILON {
            return None;
        }
        let parts = [totals[best_cut], known - totals[best_cut], node.weight - known, 0.0, 0.0, 0.0, 0.0, 0.0];
        let phis = simd::x_ln_x(f64x8::load_array(simd, parts), EPSILON);
        let split = node.phi - phis[0] - phis[1] - phis[2];
        let ratio = if split.abs() < EPSILON * std::f64::consts::LN_2 { 0.0 } else { gain / (split * node.per_nat) };
        let place = if attribute.has_close_values { self.places[best_cut] } else { best_cut };
        let (below, above) = (codes.numbers[values[place] as usize], codes.numbers[values[place + 1] as usize]);
        let number = Some((below + above) / 2.0).filter(|&middle| middle < above).unwrap_or(below);
        Some(Offer::new(attribute.index, gain, ratio, Form::AtMost { number, rank: values[place] }))
    }

    #[inline(always)]
    fn accumulate(&mut self, histogram: &mut Histogram, values: &[u32], pairs: usize) {
        self.stride = values.len() + LANES;
        if self.planes.len() < self.stride * (2 * pairs + 1) {
            self.planes.resize(self.stride * (2 * pairs + 1), 0.0);
        }
        let (totals, mut rest) = self.planes.split_at_mut(self.stride);
        for pair in 0..pairs {
            let (first, second);
            (first, rest) = rest.split_at_mut(self.stride);
            (second, rest) = rest.split_at_mut(self.stride);
            let mut sums = [0.0; 2];
            for (((&code, first), second), total) in values.iter().zip(first).zip(second).zip(&mut *totals) {
                let weights = histogram.take(code, pair, pairs);
                sums = [sums[0] + weights[0], sums[1] + weights[1]];
                (*first, *second) = (sums[0], sums[1]);
                *total = if pair == 0 { sums[0] + sums[1] } else { *total + (sums[0] + sums[1]) };
            }
        }
    }

    /// Returns how many entries are left, the last of which holds the totals.
    fn drop_close_cuts(&mut self, values: &[u32], codes: &Codes, pairs: usize) -> usize {
        let number = |place: usize| codes.numbers[values[place] as usize];
        let is_kept = |&place: &usize| place + 1 == values.len() || number(place) + LEAST_GAP < number(place + 1);
        self.places.clear();
        self.places.extend((0..values.len()).filter(is_kept));
        if self.places.len() < values.len() {
            for plane in self.planes.chunks_exact_mut(self.stride).take(2 * pairs + 1) {
                self.places.iter().enumerate().for_each(|(cut, &place)| plane[cut] = plane[place]);
            }
        }
        self.places.len()
    }

    /// For eight cuts from `first`, both sides' entropies in nats, each times its weight.
    #[inline(always)]
    fn entropies<S: Simd>(&self, simd: S, first: usize, last: usize, classes: usize) -> f64x8<S> {
        let mut entropies = both_sides(simd, &self.planes, first, last);
        for class in 1..=classes {
            entropies -= both_sides(simd, &self.planes[class * self.stride..], first, last);
        }
        entropies
    }
}

#[inline(always)]
fn both_sides<S: Simd>(simd: S, plane: &[f64], first: usize, last: usize) -> f64x8<S> {
    simd::both_sides(simd::load(simd, plane, first), plane[last], EPSILON)
}
