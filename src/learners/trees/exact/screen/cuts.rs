//! The rough merits of a numeric attribute's cuts, with a threshold in each lane.

use super::super::lanes::{CUTS, LANES};
use super::stretches::Stretch;
use super::{Candidate, Counts, Cut, Known, NEGLIGIBLE, Screen};
use crate::numeric::masks::{first, steps};
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, mask32x16};
use std::ops::Range;

/// Up to this many vectors of rows, their own codes serve as the thresholds.
const VECTORS_OF_CODES: usize = 2;

/// Some thresholds of one attribute, of which at least one was of interest when they were scored.
pub struct Look {
    turn: usize,
    /// Where their class weights are in the pool.
    counts: u32,
    thresholds: [i32; LANES],
    merits: [f32; LANES],
}

impl Screen {
    /// Scores some of a stretch's thresholds, and lists the stretches between them that could do better.
    #[inline(always)]
    pub(super) fn look_over<S: Simd>(&mut self, simd: S, stretch: &Stretch) {
        let (rows, span) = (stretch.part.len, (stretch.high - stretch.low) as usize);
        let width = LANES - usize::from(self.attributes[stretch.turn].is_uncounted);
        let (is_sparse, top) = (span >= CUTS, i32x16::splat(simd, stretch.high + 1));
        let own_codes = rows <= width || (is_sparse && rows <= VECTORS_OF_CODES * width);
        let end = if own_codes { rows } else { 1 };
        for at in (0..VECTORS_OF_CODES).map(|vector| vector * width).take_while(|&at| at < end) {
            let (thresholds, is_cut) = if own_codes {
                let codes = i32x16::from_slice(simd, &self.counter.codes(stretch.part)[at..][..LANES]);
                let codes = first(simd, width.min(rows - at)).select(codes, top);
                (codes, codes.simd_le(stretch.high))
            } else {
                // The lowest code, often the commonest, has a lane of its own.
                let (step, is_own) = (span.div_ceil(CUTS - 1).max(1) as i32, first(simd, CUTS));
                let spread = steps(simd) * step + stretch.low;
                (is_own.select(spread.min(stretch.high), top), is_own & spread.simd_lt(stretch.high + step))
            };
            let counts = self.pool.make_room(self.classes().len());
            let (merits, weights) = self.score(thresholds, stretch);
            // With exact counts, a threshold that adds no weight to the one before it is the same cut.
            let is_new = weights.simd_gt(weights.shift_elements_right::<1>(0.0))
                | mask32x16::splat(simd, own_codes || !self.counter.is_whole);
            let merits = (is_cut & is_new).select(merits, f32x16::splat(simd, f32::MIN));
            let mut is_needed = self.note(stretch.turn, thresholds, merits);
            if is_sparse && !own_codes {
                is_needed |= self.list_stretches(stretch, thresholds, weights);
            }
            self.pool.used = counts + usize::from(is_needed) * self.classes().len();
        }
    }

    /// Each threshold's merit, and the weight at or below it. The class weights are left at the pool's end.
    #[inline(always)]
    fn score<S: Simd>(&mut self, thresholds: i32x16<S>, stretch: &Stretch) -> (f32x16<S>, f32x16<S>) {
        let (simd, attribute, logs) = (thresholds.token(), &mut self.attributes[stretch.turn], self.logs);
        let (old, new) = self.pool.items.split_at_mut(self.pool.used);
        let new = &mut new[..self.counter.classes.len()];
        self.counter.count::<S, false>(thresholds, stretch.part, new);
        let is_uncounted = std::mem::take(&mut attribute.is_uncounted);
        if is_uncounted {
            let totals = self.totals.len();
            self.totals.extend(new.iter().map(|counts| counts.0[CUTS]));
            attribute.known = Known { totals, weight: self.totals[totals..].iter().sum(), entropy: 0.0 };
        }
        let known = &mut attribute.known;
        let (mut inner, mut weights) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 0.0));
        let classes = old[stretch.below.first as usize..].iter().zip(&self.totals[known.totals..]);
        for ((counts, terms), (below, &total)) in new.iter_mut().zip(&mut self.terms).zip(classes) {
            let low_side = counts.load(simd) + below.0[stretch.below.lane as usize % LANES];
            let own = logs.both_sides(low_side, total);
            (counts.0, terms.0) = (low_side.to_array(), own.to_array());
            (inner, weights) = (inner + own, weights + low_side);
        }
        let negated_entropies = inner - logs.both_sides(weights, known.weight);
        if is_uncounted {
            known.entropy = -negated_entropies[CUTS];
        }
        (negated_entropies + known.entropy, weights)
    }

    /// Keeps the last look, and returns true, if any of its merits is of interest.
    #[inline(always)]
    fn note<S: Simd>(&mut self, turn: usize, thresholds: i32x16<S>, merits: f32x16<S>) -> bool {
        let best = merits.reduce_max();
        let is_kept = best >= self.cut_off(turn);
        let attribute = &mut self.attributes[turn];
        attribute.best = attribute.best.max(best);
        // Sharing out the rows that lack the value can only lower the gain, so their attribute sets no bar yet.
        if attribute.known.is_all() {
            self.bar = self.bar.max(best - self.margin);
        }
        // Taking it off again costs less than a branch that cannot be predicted.
        let (counts, looks) = (self.pool.used as u32, self.looks.len());
        self.looks.push(Look { turn, counts, thresholds: thresholds.to_array(), merits: merits.to_array() });
        self.looks.truncate(looks + usize::from(is_kept));
        is_kept
    }

    /// Works out what the best cuts of the incomplete attributes of these turns are worth once the other rows are shared
    /// out. None of their stretches may be left, and none of their looks comes before `first_look`.
    #[inline(always)]
    pub(super) fn share_out<S: Simd>(&mut self, simd: S, turns: Range<usize>, first_look: usize) {
        let (logs, classes, zero) = (self.logs, self.classes().len(), f32x16::splat(simd, 0.0));
        for look in self.looks[first_look..].iter().filter(|look| turns.contains(&look.turn)) {
            let attribute = &mut self.attributes[look.turn];
            let is_close = f32x16::load_array(simd, look.merits).simd_ge(attribute.best - self.margin);
            let is_due = !attribute.known.is_all() & !attribute.is_shared_out & (attribute.best >= self.bar);
            if !is_due || attribute.known.weight <= NEGLIGIBLE || !is_close.any_true() {
                continue;
            }
            let (counts, mut weights) = (&self.pool.items[look.counts as usize..][..classes], zero);
            for counts in counts {
                weights += counts.load(simd);
            }
            let shares = weights * (1.0 / attribute.known.weight);
            let mut merits = -logs.both_sides(shares * self.node.weight, self.node.weight) + self.node.entropy;
            for ((counts, &total), known) in counts.iter().zip(&self.totals).zip(&self.totals[attribute.known.totals..])
            {
                merits += logs.both_sides(shares.mul_add(total - known, counts.load(simd)), total);
            }
            let (least, most) = attribute.shared.unwrap_or((f32::MAX, f32::MIN));
            let (least, most) = (f32x16::splat(simd, least), f32x16::splat(simd, most));
            let (least, most) = (is_close.select(merits.min(least), least), is_close.select(merits.max(most), most));
            attribute.shared = Some((least.reduce_min(), most.reduce_max()));
        }
        // Rounding decides which of the close cuts an attribute offers, so only the worst of them is certain.
        for attribute in &mut self.attributes[turns] {
            attribute.is_shared_out = true;
            self.bar = self.bar.max(attribute.shared.map_or(f32::MIN, |(least, _)| least - self.margin));
        }
    }

    /// Adds the cuts that could be the best. Those of one attribute that are not exact make one candidate.
    #[inline(always)]
    pub(super) fn list_cuts<S: Simd>(&self, simd: S, candidates: &mut Vec<(usize, Candidate)>) {
        for &Look { turn, counts, ref thresholds, ref merits } in &self.looks {
            let attribute = &self.attributes[turn];
            let cut_off = if attribute.known.is_all() { self.cut_off(turn) } else { attribute.best - self.margin };
            let lanes = f32x16::load_array_ref(simd, merits).simd_ge(cut_off).to_bitmask();
            let most = attribute.shared.map_or(attribute.best, |(_, most)| most);
            let mut lanes = if most >= self.bar { lanes } else { 0 };
            while lanes != 0 {
                let lane = lanes.trailing_zeros();
                let threshold = thresholds[lane as usize % LANES];
                lanes &= !i32x16::load_array_ref(simd, thresholds).simd_eq(threshold).to_bitmask();
                let (threshold, low_side) = (threshold as u32, Counts { first: counts, lane });
                if self.counter.is_whole && attribute.known.is_all() {
                    candidates.push((turn, Candidate::Cut(Cut { threshold, low_side })));
                } else if let Some((_, Candidate::InOrder(low, high))) = candidates.iter_mut().find(|own| own.0 == turn)
                {
                    (*low, *high) = (threshold.min(*low), threshold.max(*high));
                } else {
                    candidates.push((turn, Candidate::InOrder(threshold, threshold)));
                }
            }
        }
    }
}
