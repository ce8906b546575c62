//! Weka's sums for a numeric class, with an attribute in each lane.

use super::super::path::Member;
use super::moments::Moments;
use crate::numeric::sort::Sorted;
use fearless_simd::prelude::*;
use fearless_simd::{f64x4, f64x8, mask64x4, mask64x8, u32x4};

pub const LANES: usize = 4;

/// One pass over a node's rows for a few attributes. A set of lanes is a number with a bit for each.
#[derive(Default)]
pub struct Sweep {
    pub sorted: Sorted<LANES>,
    /// The lanes with nominal attributes.
    pub nominal: u8,
    /// How many rows have each attribute's value.
    pub known: [usize; LANES],
    /// By turn in the sorted lists, what each row adds to a side; under labels, the sums so far of its label.
    terms: Vec<Terms>,
    /// Likewise the lanes whose next row has another code.
    ends: Vec<u8>,
    overall: Terms,
    /// The lanes where two rows have one code, and where three have.
    pub tied: u8,
    pub tied_thrice: u8,
    /// Of each lane's first best cut: its sides' sums, low and then high, and how many rows are on the low side.
    sides: [[f64; 2 * LANES]; 3],
    counts: [f64; LANES],
    /// How much worse the next best cut is.
    pub leads: [f64; LANES],
    /// Among the known rows; hugely negative where there is no cut.
    pub gains: [f64; LANES],
}

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Terms([[f64; LANES]; 3]);

impl Terms {
    fn moments(&self, lane: usize) -> Moments {
        Moments { sum: self.0[0][lane], squares: self.0[1][lane], weight: self.0[2][lane] }
    }
}

impl Sweep {
    #[inline(always)]
    pub fn run<S: Simd>(&mut self, simd: S, members: &[Member]) {
        if self.terms.len() < members.len() {
            self.terms.resize(members.len(), Terms::default());
            self.ends.resize(members.len(), 0);
        }
        let known = f64x4::from_fn(simd, |lane| self.known[lane] as i64 as f64);
        let overall = self.add_up(members, known);
        self.move_across(members.len(), known, overall);
    }

    /// Writes the terms and returns their sums. Under labels, each label's rows are summed first.
    #[inline(always)]
    fn add_up<S: Simd>(&mut self, members: &[Member], mut known: f64x4<S>) -> [f64x4<S>; 3] {
        let (simd, items, place_mask) = (known.token(), self.sorted.items(), self.sorted.place_mask());
        let (zero, is_nominal) = (f64x4::splat(simd, 0.0), mask64x4::from_bitmask(simd, self.nominal.into()));
        let (mut overall, mut label, mut before, mut tied, mut tied_thrice) = ([zero; 3], [zero; 3], 0, 0, 0);
        for ((pair, terms), ends) in items.windows(2).zip(&mut self.terms).zip(&mut self.ends) {
            let pair_of = |lane: usize| members[(pair[0][lane] & place_mask) as usize].target_and_weight(simd);
            let (y, w) = pair_of(0).combine(pair_of(1)).deinterleave(pair_of(2).combine(pair_of(3)));
            let w = known.simd_gt(0.0).select(w, zero);
            let changes = u32x4::load_array_ref(simd, &pair[0]) ^ u32x4::load_array_ref(simd, &pair[1]);
            let is_end = changes.simd_gt(place_mask).to_bitmask();
            let sums = [label[0] + y * w, label[1] + y * y * w, label[2] + w];
            // On a cut's sides, and nowhere else, Weka squares after weighting.
            terms.0 = [sums[0].to_array(), is_nominal.select(sums[1], y * (y * w)).to_array(), sums[2].to_array()];
            let goes_on = is_nominal & !mask64x4::from_bitmask(simd, is_end);
            for at in 0..3 {
                (overall[at], label[at]) =
                    (goes_on.select(overall[at], overall[at] + sums[at]), goes_on.select(sums[at], zero));
            }
            (*ends, known) = (is_end as u8, known - 1.0);
            (tied, tied_thrice, before) = (tied | !*ends, tied_thrice | (before & !*ends), !*ends);
        }
        (self.tied, self.tied_thrice) = (tied, tied_thrice);
        self.overall.0 = [overall[0].to_array(), overall[1].to_array(), overall[2].to_array()];
        overall
    }

    /// Moves the rows from the high side, in the upper halves of the vectors, to the low side.
    #[inline(always)]
    fn move_across<S: Simd>(&mut self, len: usize, known: f64x4<S>, overall: [f64x4<S>; 3]) {
        let (simd, zero, known) = (known.token(), f64x4::splat(known.token(), 0.0), known.combine(known));
        let both = |lanes: u8| mask64x8::from_bitmask(simd, u64::from(lanes % 16 * 17));
        let (is_nominal, signs) = (both(self.nominal), (zero + 1.0).combine(zero - 1.0));
        let mut sides = [zero.combine(overall[0]), zero.combine(overall[1]), zero.combine(overall[2])];
        let (worst, mut count) = (f64x8::splat(simd, f64::MAX), zero.combine(zero));
        let (mut least, mut second, mut best_sides, mut best_count, mut by_label) = (worst, worst, sides, count, count);
        let before = squared_errors(sides).split().1;
        for (terms, &ends) in self.terms[..len].iter().zip(&self.ends) {
            for (side, terms) in sides.iter_mut().zip(&terms.0) {
                let terms = f64x4::load_array_ref(simd, terms);
                *side = is_nominal.select(terms.combine(terms), *side + terms.combine(terms) * signs);
            }
            count += 1.0;
            let (own, is_end) = (sides[2].simd_gt(0.0).select(squared_errors(sides), zero.combine(zero)), both(ends));
            let (low, high) = own.split();
            let errors = own + high.combine(low);
            let errors = (is_end & count.simd_lt(known) & errors.simd_lt(worst)).select(errors, worst);
            let is_better = errors.simd_lt(least);
            (least, second) = (errors.min(least), second.min(errors.max(least)));
            for at in 0..3 {
                best_sides[at] = is_better.select(sides[at], best_sides[at]);
            }
            (best_count, by_label) = (is_better.select(count, best_count), is_end.select(by_label + own, by_label));
        }
        self.sides = [best_sides[0].to_array(), best_sides[1].to_array(), best_sides[2].to_array()];
        self.counts = best_count.split().0.to_array();
        self.leads = is_nominal.select(worst, second - least).split().0.to_array();
        let gains = before.combine(before) - is_nominal.select(by_label, least);
        self.gains =
            (gains.simd_gt(-worst) & (is_nominal | least.simd_lt(worst))).select(gains, -worst).split().0.to_array();
    }

    /// The sums of the known rows.
    #[inline]
    pub fn overall(&self, lane: usize) -> Moments {
        self.overall.moments(lane)
    }

    /// The best cut's sides, each with the place of its row that is next to the cut.
    #[inline]
    pub fn cut(&self, lane: usize) -> Option<[(u32, Moments); 2]> {
        let (count, [sums, squares, weights]) = ((self.counts[lane] as usize).checked_sub(1)?, &self.sides);
        let side = |at: usize| Moments { sum: sums[at], squares: squares[at], weight: weights[at] };
        Some([(self.place(lane, count), side(lane)), (self.place(lane, count + 1), side(LANES + lane))])
    }

    /// The sums of each label that occurs, with the place of one of its rows.
    #[inline]
    pub fn labels(&self, lane: usize) -> impl Iterator<Item = (u32, Moments)> {
        let ends = (0..self.known[lane]).filter(move |&at| self.ends[at] >> lane & 1 == 1);
        ends.map(move |at| (self.place(lane, at), self.terms[at].moments(lane)))
    }

    #[inline]
    fn place(&self, lane: usize, at: usize) -> u32 {
        self.sorted.items()[at][lane] & self.sorted.place_mask()
    }
}

/// [`Moments::squared_error`] of each lane.
#[inline(always)]
fn squared_errors<S: Simd>([sums, squares, weights]: [f64x8<S>; 3]) -> f64x8<S> {
    squares - sums * sums / weights
}
