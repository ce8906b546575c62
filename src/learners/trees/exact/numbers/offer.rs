//! Scoring one attribute against a numeric class, with Weka's sums in the order of the places given.

use super::super::fields::Field;
use super::super::lanes::{LANES, halves, neighbours};
use super::super::members::Members;
use super::super::split::{Split, share_out, shares_equally};
use super::moments::{Moments, Unordered};
use crate::numeric::bits::Bits;
use crate::numeric::masks::first;
use crate::numeric::simd::{self, with_simd};
use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use std::ops::RangeInclusive;

/// An attribute's split of a node. Each way to make one returns its gain.
#[derive(Default)]
pub struct Offer {
    /// Its table is not filled in, and nor are its shares unless rows lack the value.
    pub split: Box<Split>,
    branches: Vec<Moments>,
    overall: Moments,
    /// The squared error of the known rows, once they are split.
    pub error: f64,
    /// Whether a sum under labels had three terms or more, and so may depend on their order.
    pub has_long_sums: bool,
    /// Each label's moments and count of rows; all zeros between uses.
    by_label: Vec<(Moments, u32)>,
    reached: Bits,
    missing: Vec<u32>,
}

impl Offer {
    /// The test with a branch for each label.
    pub fn by_label(
        &mut self,
        attribute: usize,
        field: &Field,
        members: &Members,
        places: impl Iterator<Item = u32>,
    ) -> f64 {
        let (labels, mut missing) = (field.levels as usize, std::mem::take(&mut self.missing));
        self.by_label.resize(self.by_label.len().max(labels), Default::default());
        self.reached.make_room(labels);
        missing.clear();
        let code = members.coder(field);
        for place in places {
            let label = code(place) as usize;
            if let Some((moments, count)) = self.by_label[..labels].get_mut(label) {
                (*moments, *count) = (*moments + Moments::of_share(1.0, members, place), *count + 1);
                self.reached.insert(label);
            } else {
                missing.push(place);
            }
        }
        self.split.set_labels(attribute, field.levels);
        self.branches.clear();
        (self.overall, self.has_long_sums) = (Moments::default(), missing.len() > 1);
        self.reached.drain(labels, |label| {
            let (moments, count) = std::mem::take(&mut self.by_label[label]);
            (self.overall, self.has_long_sums) = (self.overall + moments, self.has_long_sums | (count > 2));
            self.split.branches.push(label as u32);
            self.branches.push(moments);
        });
        if shares_equally(self.overall.weight, false) {
            (self.split.branches, self.branches) = (0..field.levels).map(|label| (label, Moments::default())).unzip();
        }
        self.error = Moments::squared_errors(&self.branches);
        let gain = self.complete(members, &missing);
        self.missing = missing;
        gain
    }

    /// The first best of the cuts at the given thresholds. The places are sorted by the attribute.
    pub fn by_cut(
        &mut self,
        attribute: usize,
        field: &Field,
        members: &Members,
        places: &[u32],
        thresholds: RangeInclusive<u32>,
    ) -> f64 {
        let code = members.coder(field);
        let (known, missing) =
            places.split_at(places.iter().rposition(|&at| code(at) < field.levels).map_or(0, |last| last + 1));
        let Some(&lowest) = known.first() else { return f64::MIN };
        let overall = Moments::of(members, known.iter().copied());
        let (mut sides, mut own, mut least, mut best) = ([Moments::default(), overall], code(lowest), f64::MAX, None);
        for (&place, &next) in known.iter().zip(&known[1..]) {
            let (y, weight, next) = (members.targets[place as usize], members.weights[place as usize], code(next));
            // On a cut's sides, and nowhere else, Weka squares after weighting.
            let row = Moments { sum: y * weight, squares: y * (y * weight), weight };
            sides = [sides[0] + row, sides[1] - row];
            if next > *thresholds.start() {
                let error = if next > own { Moments::squared_errors(&sides) } else { f64::MAX };
                if error < least {
                    (least, best) = (error, Some((own, next, sides)));
                }
                if next > *thresholds.end() {
                    break;
                }
            }
            own = next;
        }
        let Some((low, high, sides)) = best else { return f64::MIN };
        self.set_cut(attribute, [low, high], sides, overall, least);
        self.complete(members, missing)
    }

    /// The cut at one threshold, with sums in any order. The attribute's codes are at hand, and none is missing.
    pub fn by_threshold(&mut self, attribute: usize, members: &Members, overall: Moments, threshold: u32) -> f64 {
        let (codes, threshold) = (members.codes(), threshold as i32);
        let (side, (low, high)) = with_simd!(simd => {
            let mut side = Unordered::new(simd);
            for at in (0..members.len).step_by(LANES) {
                let is_low = i32x16::from_slice(simd, &codes[at..][..LANES]).simd_le(threshold);
                let [lower, upper] = halves(is_low & first(simd, members.len - at));
                side.add(members, at, lower);
                side.add(members, at + simd::LANES, upper);
            }
            (side.total(), neighbours(simd, codes, [threshold; 2]))
        });
        let sides = [side, overall - side];
        self.set_cut(attribute, [low as u32, high as u32], sides, overall, Moments::squared_errors(&sides));
        self.complete(members, &[])
    }

    #[inline(always)]
    fn set_cut(&mut self, attribute: usize, [low, high]: [u32; 2], sides: [Moments; 2], overall: Moments, error: f64) {
        self.split.set_cut(attribute, low, high);
        self.branches.clear();
        self.branches.extend(sides);
        (self.overall, self.error) = (overall, error);
    }

    /// Shares out the rows that lack the value, and returns the gain.
    #[inline(always)]
    fn complete(&mut self, members: &Members, missing: &[u32]) -> f64 {
        self.split.shares.clear();
        if missing.is_empty() {
            return self.overall.squared_error() - self.error;
        }
        self.share_out();
        for &place in missing {
            for (branch, &share) in self.branches.iter_mut().zip(&self.split.shares) {
                *branch = *branch + Moments::of_share(share, members, place);
            }
            self.overall = self.overall + Moments::of_share(1.0, members, place);
        }
        self.overall.squared_error() - Moments::squared_errors(&self.branches)
    }

    #[inline(always)]
    fn share_out(&mut self) {
        share_out(self.branches.iter().map(|branch| branch.weight), false, &mut self.split.shares);
    }

    /// Finishes the split, and exchanges it for one that is no longer needed.
    #[inline]
    pub fn accept(&mut self, rough_turn: Option<usize>, split: &mut Box<Split>) {
        if self.split.shares.is_empty() {
            self.share_out();
        }
        std::mem::swap(&mut self.split, split);
        split.rough_turn = rough_turn;
        split.keys.clear();
        split.keys.extend([0, 1]);
        split.table.clear();
        for &branch in &self.branches {
            split.table.extend([if branch.weight > 0.0 { branch } else { self.overall }.mean(), branch.weight]);
        }
    }
}
