//! Where an attribute has more values than there are lanes, its thresholds are spread out, and only the stretches
//! between them that could reach the bar are opened.

use super::super::fields::Field;
use super::super::lanes::{extremes, has_code, next, runs};
use super::counter::Part;
use super::{Counts, Known, Screen};
use crate::numeric::first_max;
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};
use std::ops::Range;

/// The next stretch is chosen among this many. Where all cuts are about as good, there are thousands.
const RECENT: usize = 32;

/// The thresholds from `low` to `high` of one attribute, among some rows that include all of those codes.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub turn: usize,
    pub part: Part,
    pub low: i32,
    pub high: i32,
    /// The class weights below `low`.
    pub(super) below: Counts,
    pub most_merit: f32,
}

impl Screen {
    /// The whole of the last attribute.
    #[inline(always)]
    pub(super) fn all_thresholds<S: Simd>(&mut self, simd: S, part: Part, field: &Field) -> Stretch {
        let (turn, codes, missing) = (self.attributes.len() - 1, self.counter.codes(part), field.levels);
        let (low, high) = extremes(simd, codes, missing as i32 - 1);
        self.attributes[turn].is_uncounted = field.has_missing && has_code(simd, codes, missing);
        Stretch { turn, part, low, high: high - 1, below: Counts { first: 0, lane: 0 }, most_merit: f32::MAX }
    }

    /// Puts the stretches of other turns first, and returns how many they are.
    #[inline(always)]
    pub(super) fn put_aside_all_but(&mut self, turns: &Range<usize>) -> usize {
        let mut aside = 0;
        for at in 0..self.stretches.len() {
            if !turns.contains(&self.stretches[at].turn) {
                self.stretches.swap(aside, at);
                aside += 1;
            }
        }
        aside
    }

    /// A promising stretch that is not put aside and is still of interest, narrowed to the rows whose codes are in it.
    #[inline(always)]
    pub(super) fn open_next<S: Simd>(&mut self, simd: S, aside: usize) -> Option<Stretch> {
        while self.stretches.len() > aside {
            let recent = aside.max(self.stretches.len().saturating_sub(RECENT));
            let mut kept = recent;
            for at in recent..self.stretches.len() {
                let stretch = self.stretches[at];
                self.stretches[kept] = stretch;
                kept += usize::from(stretch.most_merit >= self.cut_off(stretch.turn));
            }
            self.stretches.truncate(kept);
            let promise = |&at: &usize| self.stretches[at].most_merit.to_bits() as i32;
            let Some(next) = (recent..kept).max_by_key(promise) else { continue };
            let stretch = self.stretches.swap_remove(next);
            let part = self.counter.narrow(simd, stretch.part, [stretch.low, stretch.high]);
            if part.len > 0 {
                let (low, high) = extremes(simd, self.counter.codes(part), i32::MAX);
                return Some(Stretch { part, low, high, ..stretch });
            }
        }
        None
    }

    /// For each threshold of the last look, the most merit that a cut between it and the next can have.
    ///
    /// Merit is convex in the class weights on the low side, so at its greatest each class of the stretch is wholly
    /// on one side. Both sides are tried for the node's heaviest class. For the others, the concave term in the total
    /// weight is replaced by its tangent, and each can then choose its side alone.
    #[inline(always)]
    fn most_merits<S: Simd>(&self, known: Known, weights: f32x16<S>) -> f32x16<S> {
        let (simd, classes) = (weights.token(), self.classes().len());
        let (counts, terms) = (&self.pool.items[self.pool.used..][..classes], &self.terms[..classes]);
        let (heaviest, mut others) = (first_max(&self.totals[..classes]), f32x16::splat(simd, 0.0));
        for (_, counts) in counts.iter().enumerate().filter(|&(class, _)| class != heaviest) {
            others += next(counts.load(simd)) - counts.load(simd);
        }
        let (own, own_terms) = (counts[heaviest].load(simd), terms[heaviest].load(simd));
        let mut most = f32x16::splat(simd, f32::MIN);
        for (start, mut bound) in [(weights, own_terms), (weights + (next(own) - own), next(own_terms))] {
            let left = start + others * 0.5;
            let right = (-left + known.weight).max(0.0);
            let (left_log, right_log) = (self.logs.ln(left), self.logs.ln(right));
            let slope = left_log - right_log;
            bound += others * 0.5 * slope - left * left_log - right * right_log;
            for (_, (counts, terms)) in counts.iter().zip(terms).enumerate().filter(|&(class, _)| class != heaviest) {
                let (counts, terms) = (counts.load(simd), terms.load(simd));
                bound += terms.max(next(terms) - slope * (next(counts) - counts));
            }
            most = most.max(bound);
        }
        most + known.entropy
    }

    /// Lists the stretches between the last look's thresholds that could be of interest, and returns whether any is.
    #[inline(always)]
    pub(super) fn list_stretches<S: Simd>(
        &mut self,
        stretch: &Stretch,
        thresholds: i32x16<S>,
        weights: f32x16<S>,
    ) -> bool {
        let most = self.most_merits(self.attributes[stretch.turn].known, weights);
        let next = thresholds.shift_elements_left::<1>(-1);
        let lanes =
            (next.simd_gt(thresholds + 1) & most.simd_ge(self.cut_off(stretch.turn) - self.margin)).to_bitmask();
        // Neighbours are opened together, but not so many that the stretch would hardly shrink.
        for run in runs(lanes) {
            let most_merit = most.as_slice()[run.clone()].iter().fold(f32::MIN, |a, &b| a.max(b)) + self.margin;
            let (low, high) = (thresholds[run.start] + 1, next[run.end - 1] - 1);
            let below = Counts { first: self.pool.used as u32, lane: run.start as u32 };
            self.stretches.push(Stretch { low, high, below, most_merit, ..*stretch });
        }
        lanes != 0
    }
}
