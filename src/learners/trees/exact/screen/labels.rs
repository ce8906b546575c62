//! The rough merits of nominal attributes, with a label in each lane. Attributes with few labels share a vector.

use super::super::lanes::{LANES, Lanes};
use super::counter::Part;
use super::{Candidate, Counts, NEGLIGIBLE, Screen};
use crate::numeric::bits;
use crate::numeric::masks::steps;
use crate::numeric::simd::with_simd;
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16};

/// A nominal attribute, and the lanes of its labels. Those beyond a vector go on in further *blocks*.
#[derive(Clone, Copy)]
pub struct Nominal {
    turn: usize,
    pub part: Part,
    pub first: i32,
    pub labels: i32,
}

impl Nominal {
    #[inline(always)]
    fn lanes<S: Simd>(&self, simd: S, block: usize) -> mask32x16<S> {
        (steps(simd) + (block * LANES) as i32 - self.first).cast_unsigned().simd_lt(self.labels as u32)
    }
}

impl Screen {
    /// Takes the last attribute. It may be left for [`Screen::look_over_sharers`].
    #[inline(always)]
    pub(super) fn take_labels<S: Simd>(&mut self, simd: S, part: Part, labels: u32) {
        let own = Nominal { turn: self.attributes.len() - 1, part, first: 0, labels: labels as i32 };
        if labels as usize > LANES {
            let (classes, blocks) = (self.classes().len(), labels as usize / LANES + 1);
            let start = self.pool.make_room((blocks + 1) * classes);
            let counts = &mut self.pool.items[start..][..(blocks + 1) * classes];
            let lacking = self.counter.count_many_labels(own, counts.split_at_mut(blocks * classes));
            return self.score_labels(simd, &[own], blocks, lacking);
        }
        let mut first = self.sharers.last().map_or(0, |last| last.first + last.labels);
        if first + own.labels > LANES as i32 {
            self.look_over_sharers(simd);
            first = 0;
        }
        self.sharers.push(Nominal { first, ..own });
    }

    /// Scores the attributes that wait to share a vector.
    #[inline(always)]
    pub(super) fn look_over_sharers<S: Simd>(&mut self, simd: S) {
        if self.sharers.is_empty() {
            return;
        }
        let (classes, mut sharers) = (self.classes().len(), std::mem::take(&mut self.sharers));
        let start = self.pool.make_room(2 * classes);
        let counts = self.pool.items[start..][..2 * classes].split_at_mut(classes);
        let lacking = self.counter.count_few_labels(simd, &sharers, counts);
        self.score_labels(simd, &sharers, 1, lacking);
        sharers.clear();
        self.sharers = sharers;
    }

    /// The pool ends with the class weights of each block. If `lacking` has a bit for any attribute's first lane,
    /// those of the rows that lack each lane's attribute follow.
    #[inline(always)]
    fn score_labels<S: Simd>(&mut self, simd: S, nominals: &[Nominal], blocks: usize, lacking: u32) {
        let (start, classes, zero) = (self.pool.used, self.classes().len(), f32x16::splat(simd, 0.0));
        let (counts, missing) = self.pool.items[start..][..(blocks + 1) * classes].split_at(blocks * classes);
        self.terms.resize(self.terms.len().max(blocks), Lanes::default());
        let by_block = &mut self.terms[..blocks];
        for (block, weights) in by_block.iter_mut().enumerate() {
            weights.0 = total(simd, &counts[block * classes..][..classes]).to_array();
        }

        let (mut inverses, mut may_any_gain) = (zero, false);
        for nominal in nominals {
            let (mut weights, mut reached, mut known) = (zero, 0, self.node.weight);
            for (block, all) in by_block.iter().enumerate() {
                let own = nominal.lanes(simd, block).select(all.load(simd), zero);
                (weights, reached) = (weights + own, reached + own.simd_gt(0.0).to_bitmask().count_ones());
            }
            if lacking != 0 {
                known = weights.reduce_sum();
                inverses = nominal.lanes(simd, 0).select(zero + 1.0 / known, inverses);
            }
            let candidate = match self.counter.is_whole & (lacking >> nominal.first & 1 == 0) {
                true => Candidate::Labels(Counts { first: start as u32, lane: nominal.first as u32 }),
                false => Candidate::InOrder(0, 0),
            };
            // One label gains nothing.
            let may_gain = (reached >= 2) | (known != 0.0) & (known <= NEGLIGIBLE);
            let attribute = &mut self.attributes[nominal.turn];
            (attribute.labels, attribute.known.weight) = (may_gain.then_some(candidate), known);
            may_any_gain |= may_gain;
        }
        if !may_any_gain {
            return;
        }

        for (block, own) in by_block.iter_mut().enumerate() {
            let (counts, weights, mut terms) = (&counts[block * classes..][..classes], own.load(simd), zero);
            if blocks > 1 && weights.simd_eq(0.0).all_true() {
                continue;
            }
            let (shares, whole) = (weights * inverses, weights * inverses * self.node.weight);
            for (counts, missing) in counts.iter().zip(missing) {
                let counts = counts.load(simd);
                terms +=
                    self.logs.x_ln_x(if lacking == 0 { counts } else { shares.mul_add(missing.load(simd), counts) });
            }
            own.0 = (terms - self.logs.x_ln_x(if lacking == 0 { weights } else { whole })).to_array();
        }

        let mut is_needed = false;
        for nominal in nominals {
            let (attribute, mut terms) = (&mut self.attributes[nominal.turn], zero);
            for (block, all) in by_block.iter().enumerate() {
                terms += nominal.lanes(simd, block).select(all.load(simd), zero);
            }
            if attribute.known.weight > NEGLIGIBLE {
                attribute.best = terms.reduce_sum() + self.node.entropy;
                self.bar = self.bar.max(attribute.best - self.margin);
            } else if attribute.labels.is_some() {
                attribute.best = f32::MAX;
            }
            is_needed |= attribute.best >= self.bar;
        }
        self.pool.used += usize::from(is_needed) * blocks * classes;
    }

    /// Lists the labels that have weight, and writes the weights of the classes present for each.
    pub fn write_label_table(&self, from: Counts, labels: u32, branches: &mut Vec<u32>, table: &mut Vec<f64>) {
        let (classes, first, end) = (self.classes().len(), from.lane as usize, (from.lane + labels) as usize);
        table.clear();
        with_simd!(simd => for block in 0..end.div_ceil(LANES) {
            let counts = &self.pool.items[from.first as usize + block * classes..][..classes];
            let own = !(u64::MAX << (end - block * LANES).min(LANES)) >> first << first;
            for lane in bits::ones(own & total(simd, counts).simd_gt(0.0).to_bitmask()) {
                branches.push((block * LANES + lane - first) as u32);
                table.extend(counts.iter().map(|lanes| f64::from(lanes.0[lane % LANES])));
            }
        });
    }
}

#[inline(always)]
fn total<S: Simd>(simd: S, classes: &[Lanes]) -> f32x16<S> {
    let mut total = f32x16::splat(simd, 0.0);
    for weights in classes {
        total += weights.load(simd);
    }
    total
}
