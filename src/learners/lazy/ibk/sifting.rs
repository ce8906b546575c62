//! A team's use of the sieve: points that pass it wait, so that the nearest can be shown first.

use super::index::{FAN, LEAF, PARTS, Strip};
use super::search::{Team, Visitor, least};
use super::sieve::GROUP;
use crate::numeric::bits;
use crate::numeric::simd::with_simd;
use fearless_simd::f32x16;
use fearless_simd::prelude::*;

/// How many sifted points may wait for a member, and how many of a leaf's may be too near for the sieve to tell apart.
const MOST_WAITING: usize = 128;
const MOST_BLURRED: u32 = 3;
/// How many of a leaf's points may pass only because the sieve knows no stretch.
const MOST_IN_VAIN: u32 = 10;

impl<S: Simd, V: Visitor, const SQUARED: bool> Team<'_, S, V, SQUARED> {
    /// Lets a leaf's points wait for the members that they are near. Returns those for whom the sieve is too coarse.
    #[inline(never)]
    pub fn sift(&mut self, leaf: usize, members: u64) -> u64 {
        with_simd!(@ self.simd, _ => self.sift_groups(leaf, members))
    }

    #[inline(always)]
    fn sift_groups(&mut self, leaf: usize, members: u64) -> u64 {
        let (sieve, mut members, mut kept) = (self.index.sieve(), bits::ones(members), 0);
        let mut distances = [Strip::default(); GROUP];
        while let Some(first) = members.next() {
            let (mut group, mut count) = ([first; GROUP], 1);
            group[1..].iter_mut().zip(&mut members).for_each(|(slot, member)| (*slot, count) = (member, count + 1));
            match &self.index.tiles {
                Some(tiles) if self.probes[first].rounded.is_empty() => {
                    for (distances, &member) in distances.iter_mut().zip(&group[..count]) {
                        *distances = tiles.distances(sieve, self.probes[member].place, leaf);
                    }
                }
                _ => sieve.measure(self.simd, group.map(|member| &self.probes[member].rounded), leaf, &mut distances),
            }
            for (&member, Strip(parts)) in group[..count].iter().zip(&distances) {
                let mut distances = [f32x16::splat(self.simd, 0.0); PARTS];
                for (distances, part) in distances.iter_mut().zip(parts) {
                    *distances = f32x16::load_array_ref(self.simd, part);
                }
                let limit = sieve.limit(self.limits[member]);
                if !least(&distances).simd_le(limit).any_true() {
                    continue;
                }
                let near = at_most(&distances, limit);
                let in_vain = match &self.probes[member].stretch {
                    Some(stretch) => near & !at_most(&distances, sieve.limit(self.limits[member] / stretch.growth)),
                    None => 0,
                };
                let blurred = near & at_most(&distances, sieve.blur());
                if blurred.count_ones() > MOST_BLURRED || in_vain.count_ones() > MOST_IN_VAIN {
                    kept |= 1 << member;
                    continue;
                }
                let mut bounds = [[0.0; FAN]; PARTS];
                for (bounds, distances) in bounds.iter_mut().zip(distances) {
                    *bounds = sieve.bounds(distances).to_array();
                }
                let points = &self.index.points[leaf * LEAF..];
                let found = bits::ones(near).map_while(|lane| Some((bounds.as_flattened()[lane], *points.get(lane)?)));
                self.waiting[member].extend(found);
                let spared = if self.limits[member] < f32::MAX { MOST_WAITING } else { LEAF / 2 };
                self.show_waiting(member, if self.is_wide { spared } else { 0 });
            }
        }
        kept
    }

    /// Shows a member the nearest points that wait for it, until no more than `spared` are left within its limit.
    #[inline(always)]
    pub fn show_waiting(&mut self, member: usize, spared: usize) {
        let (waiting, limit) = (&mut self.waiting[member], &mut self.limits[member]);
        // Floats of one sign sort as their bits do.
        while waiting.len() > spared
            && let Some(at) = (0..waiting.len()).min_by_key(|&at| waiting[at].0.to_bits())
        {
            let (bound, point) = waiting.swap_remove(at);
            if bound <= *limit {
                *limit = self.visitors[member].visit(point, bound).min(f32::MAX);
            }
            waiting.retain(|&(bound, _)| bound <= *limit);
        }
    }
}

/// A bit for each of a leaf's points.
#[inline(always)]
fn at_most<S: Simd>(distances: &[f32x16<S>; PARTS], limit: f32) -> u64 {
    let mut points = 0;
    for (part, distances) in distances.iter().enumerate() {
        points |= distances.simd_le(limit).to_bitmask() << (part * FAN);
    }
    points
}
