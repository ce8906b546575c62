//! The rough merit of a nominal attribute, with a label in each lane.

use super::super::lanes::{LANES, first};
use super::counter::Part;
use super::{Candidate, NEGLIGIBLE, Screen};
use fearless_simd::f32x16;
use fearless_simd::prelude::*;

impl Screen {
    /// Scores the last attribute. Its code for a missing value is `labels`.
    #[inline(always)]
    pub(super) fn look_over_labels<S: Simd>(&mut self, simd: S, part: Part, labels: usize) {
        let (classes, blocks, zero) = (self.classes().len(), labels / LANES + 1, f32x16::splat(simd, 0.0));
        let start = self.pool.make_room(blocks * classes);
        let counts = &mut self.pool.items[start..][..blocks * classes];
        self.counter.count_labels(simd, part, counts);

        self.terms.resize(self.terms.len().max(blocks), Default::default());
        let (mut known, mut missing, mut reached) = (zero, 0.0, 0);
        for (block, weights) in self.terms[..blocks].iter_mut().enumerate() {
            let mut all = zero;
            for counts in &counts[block * classes..][..classes] {
                all += counts.load(simd);
            }
            weights.0 = all.to_array();
            missing = weights.0[labels % LANES];
            let own = first(simd, labels - block * LANES).select(all, zero);
            (weights.0, known) = (own.to_array(), known + own);
            reached += own.simd_gt(0.0).to_bitmask().count_ones();
        }
        let known = known.reduce_sum();
        // One label gains nothing.
        if reached < 2 && (known == 0.0 || known > NEGLIGIBLE) {
            return;
        }

        let (last, mut terms) = (&counts[(blocks - 1) * classes..], zero);
        for (block, weights) in self.terms[..blocks].iter().enumerate() {
            if blocks > 1 && weights.load(simd).simd_eq(0.0).all_true() {
                continue;
            }
            let (shares, mut own) = (weights.load(simd) * (1.0 / known), zero);
            for (counts, last) in counts[block * classes..][..classes].iter().zip(last) {
                own += self.logs.x_ln_x(shares.mul_add(last.0[labels % LANES], counts.load(simd)));
            }
            own -= self.logs.x_ln_x(shares * self.node.weight);
            terms = first(simd, labels - block * LANES).select(terms + own, terms);
        }
        let Some(attribute) = self.attributes.last_mut() else { return };
        let is_exact = self.counter.is_whole && missing == 0.0;
        attribute.labels = Some(if is_exact { Candidate::Labels } else { Candidate::InOrder(0, 0) });
        if known > NEGLIGIBLE {
            attribute.best = terms.reduce_sum() + self.node.entropy;
            self.bar = self.bar.max(attribute.best - self.margin);
        } else {
            attribute.best = f32::MAX;
        }
    }
}
