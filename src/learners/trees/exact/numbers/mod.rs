//! Choosing a node's split for a numeric class.
//!
//! The [`Screen`] rules out nearly all splits. Where weights are whole, the rest are first scored with sums in any
//! order. Such a score is exact if no sum was rounded, and is otherwise *rough*: within a margin of Weka's. Only where
//! that margin leaves the choice open, or a leaf needs its mean, is an attribute scored again in Weka's order.

mod moments;
mod offer;
mod screen;
mod terms;

use super::fields::Field;
use super::lanes::has_code;
use super::members::Members;
use super::orders::Ordering;
use super::path::Path;
use super::split::{Shape, Split};
use crate::data::View;
use crate::numeric::simd::{self, first_lanes, with_simd};
use crate::numeric::tolerant::EPSILON;
use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use moments::{Moments, Unordered};
use offer::Offer;
use screen::Screen;
use std::ops::RangeInclusive;

/// Whole numbers below this are exact, with a bit to spare.
const MOST_WHOLE: f64 = (1_u64 << (f64::MANTISSA_DIGITS - 1)) as f64;
/// Within these, a side's weight is right to several digits and no product overflows.
const MOST_LEVERAGE: f64 = 1e12;
const LARGEST: f64 = 1e100;
/// Up to this many rows, splits that the screen cannot tell apart are nearly always equal.
const FEW_ROWS: usize = 16;
/// Beyond this many candidates, a pass for each would cost more than sorting.
const MOST_CANDIDATES: usize = 32;

#[derive(Default)]
pub struct Search {
    is_class_whole: bool,
    /// The node's, in any order.
    moments: Moments,
    /// Whether the node's sums of whole rows are exact in any order.
    is_unrounded: bool,
    /// How far rounding can move the node's squared error.
    rounding: f64,
    /// How far apart two of the node's scores must be to compare alike in any order of the rows; infinite if unknown.
    pub margin: f64,
    screen: Screen,
    /// The screen takes each of a bag's rows once, where origins are places in the root.
    copies: Option<Vec<f64>>,
    merged: Members,
    /// Turns and thresholds, in ascending order. A nominal attribute's threshold means nothing.
    candidates: Vec<(usize, u32)>,
    offer: Box<Offer>,
    leader: Box<Offer>,
}

impl Search {
    /// Also returns the root's mean and weight, and its variance.
    pub fn new(path: &mut Path) -> (Self, Vec<f64>, f64) {
        let is_class_whole = path.data.targets().all(|number| number == number as i64 as f64);
        let copies = (path.ordering == Ordering::ByAttribute).then(|| count_copies(path.data)).flatten();
        let members = path.members();
        let root = Moments::of(members, 0..members.len as u32);
        (
            Self { is_class_whole, copies, ..Self::default() },
            vec![root.mean(), root.weight],
            root.squared_error() / root.weight,
        )
    }

    /// Moves to the node at hand, whose inherited weight is given, unless its variance is too low.
    #[inline]
    pub fn open(&mut self, path: &mut Path, weight: f64, least_variance: f64) -> bool {
        let members = path.members();
        let (count, (mut moments, lightest)) = (
            members.len,
            with_simd!(simd => {
                let (mut moments, mut lightest) = (Unordered::new(simd), f64x8::splat(simd, f64::MAX));
                for at in (0..members.len).step_by(simd::LANES) {
                    let is_own = first_lanes(simd, members.len - at);
                    moments.add(members, at, is_own);
                    lightest = is_own.select(lightest.min(simd::load(simd, &members.weights, at)), lightest);
                }
                (moments.total(), lightest.reduce_min())
            }),
        );
        // A sum of n terms is off by at most n roundings of their total, and a squared error by a few times that.
        self.rounding = 32.0 * f64::EPSILON * (count + 1) as f64 * moments.squares + f64::MIN_POSITIVE;
        // The high side has the rounding of all the rows' sums, which counts for more the less it can weigh.
        let leverage = match members.is_whole && moments.weight < u32::MAX.into() {
            true => moments.weight.sqrt(),
            false => moments.weight / lightest,
        };
        let is_bounded = leverage * (count as f64) < MOST_LEVERAGE
            && moments.squares.max(moments.weight) < LARGEST
            && moments.squares.min(moments.weight) > 1.0 / LARGEST;
        self.margin = if is_bounded { self.rounding * leverage } else { f64::INFINITY };
        self.moments = moments;
        self.is_unrounded = self.is_class_whole && members.is_whole && moments.squares.max(moments.weight) < MOST_WHOLE;
        let is_clear = (moments.squared_error() - least_variance * weight).abs() > self.rounding;
        if !is_clear && count > 2 && !self.is_unrounded {
            let (members, places) = path.arrival_order();
            moments = Moments::of(members, places.iter().copied());
        }
        let is_too_low = moments.squared_error() / weight < least_variance;
        !is_too_low
    }

    /// Writes the split of the largest gain, if that is positive, and returns whether it is.
    #[inline]
    pub fn best(&mut self, attributes: &[u32], path: &mut Path, best: &mut Box<Split>) -> bool {
        let (first_turn, fields) = (path.try_attributes(attributes), path.fields);
        let may_be_rough = path.ordering != Ordering::ByAttribute;
        let members = path.members();
        self.candidates.clear();
        // A class far from zero can make the margin so wide that the screen would rule out nothing.
        let is_blind = members.len > FEW_ROWS && 3.0 * self.margin >= self.moments.squared_error() + self.rounding;
        if self.margin == f64::INFINITY || is_blind {
            let turns = (0..attributes.len()).filter(|&turn| fields[attributes[turn] as usize].levels > 1);
            self.candidates.extend(turns.flat_map(|turn| [(turn, 0), (turn, u32::MAX)]));
        } else {
            self.list_candidates(members, fields, attributes);
            let is_promising = may_be_rough && (self.candidates.len() == 1 || members.len > FEW_ROWS);
            if members.is_whole
                && (self.is_unrounded || is_promising)
                && (self.candidates.len() <= MOST_CANDIDATES || members.len <= FEW_ROWS)
                && let Some(is_found) = self.best_in_any_order(first_turn, path, best)
            {
                return is_found;
            }
        }
        self.best_in_order(first_turn, path, best)
    }

    #[inline]
    fn list_candidates(&mut self, members: &Members, fields: &[Field], attributes: &[u32]) {
        let members = self.copies.as_ref().map_or(members, |copies| {
            self.merged.merge(members, copies);
            &self.merged
        });
        if members.len != 2 {
            self.screen.start(members, self.moments, self.rounding, self.margin);
            return self.screen.search(members, fields, attributes, &mut self.candidates);
        }
        // All attributes that tell two rows apart do equally well, so the screen would rule out none.
        for (turn, field) in attributes.iter().map(|&at| &fields[at as usize]).enumerate() {
            let [a, b] = [0, 1].map(members.coder(field));
            let may_gain = field.levels > 1 && (a != b || a == field.levels);
            self.candidates.extend(may_gain.then_some((turn, a.min(b))));
        }
    }

    /// Gives up if a row lacks a value, or the order of the sums may decide.
    fn best_in_any_order(&mut self, first_turn: usize, path: &mut Path, best: &mut Box<Split>) -> Option<bool> {
        let (mut standing, mut second, mut scored) = (Standing::START, f64::MIN, None);
        for &(turn, threshold) in &self.candidates {
            // Thresholds between the same two codes are one cut.
            if scored.is_some_and(|next_cut| (turn, threshold) < next_cut) {
                continue;
            }
            let attribute = path.steps[path.depth].tried[first_turn + turn] as usize;
            let (field, precedence) = (&path.fields[attribute], path.ordering.precedence(turn, attribute));
            let members = path.members();
            members.look_up(attribute, field);
            if field.has_missing && with_simd!(simd => has_code(simd, members.codes(), field.levels)) {
                return None;
            }
            let gain = match field.is_nominal {
                true => self.offer.by_label(attribute, field, members, 0..members.len as u32),
                false => self.offer.by_threshold(attribute, members, self.moments, threshold),
            };
            if let Shape::Cut { high, .. } = self.offer.split.shape {
                scored = Some((turn, high));
            }
            // An attribute's own cuts compare by their errors, whose last bits the gain may have lost.
            let is_better_cut = standing.turn == Some(turn) && self.offer.error < self.leader.error;
            second = second.max(gain.min(standing.gain));
            if is_better_cut || standing.yields_to(gain, precedence) {
                standing = Standing { gain, precedence, turn: Some(turn) };
                std::mem::swap(&mut self.offer, &mut self.leader);
            }
        }
        if !self.is_unrounded && second >= standing.gain - self.margin {
            return None;
        }
        let Some(turn) = standing.turn else { return Some(false) };
        self.leader.accept((!self.is_unrounded).then_some(first_turn + turn), best);
        Some(true)
    }

    fn best_in_order(&mut self, first_turn: usize, path: &mut Path, best: &mut Box<Split>) -> bool {
        let mut standing = Standing::START;
        for cuts in self.candidates.chunk_by(|a, b| a.0 == b.0) {
            let (turn, thresholds) = (cuts[0].0, cuts[0].1..=cuts[cuts.len() - 1].1);
            let gain = score_in_order(&mut self.offer, path, path.depth, first_turn + turn, thresholds);
            let precedence = path.ordering.precedence(turn, self.offer.split.attribute);
            if standing.yields_to(gain, precedence) {
                standing = Standing { gain, precedence, turn: Some(turn) };
                std::mem::swap(&mut self.offer, &mut self.leader);
            }
        }
        standing.turn.inspect(|_| self.leader.accept(None, best)).is_some()
    }

    /// Gives the branch at this place of the last split Weka's mean, to the last bit.
    #[inline]
    pub fn confirm_mean(&mut self, path: &mut Path, place: usize) {
        let split = &path.steps[path.depth].split;
        let Some(turn) = split.rough_turn else { return };
        let (is_by_subtraction, threshold) = match split.shape {
            Shape::Cut { low, .. } => (place == 1, low),
            Shape::Labels(_) => (false, 0),
        };
        // Two terms have one sum, but a branch that weighs nothing takes the mean of all.
        let is_weightless = split.sums(place).values[1] == 0.0;
        path.enter(place);
        if is_by_subtraction || is_weightless || path.members().len > 2 {
            score_in_order(&mut self.offer, path, path.depth - 1, turn, threshold..=threshold);
            self.offer.accept(None, &mut path.steps[path.depth].split);
        }
    }
}

/// As [`Members::merge`] takes them, if there are repeats that it can merge.
fn count_copies(data: &View) -> Option<Vec<f64>> {
    let mut by_row = data.rows().copies();
    let copies: Vec<f64> = data.ids().iter().map(|&row| std::mem::take(&mut by_row[row as usize]).into()).collect();
    (copies.contains(&0.0) && data.has_uniform_weights()).then_some(copies)
}

/// The leader among the attributes scored so far, or what it takes to lead.
struct Standing {
    gain: f64,
    precedence: usize,
    turn: Option<usize>,
}

impl Standing {
    const START: Self = Self { gain: EPSILON, precedence: 0, turn: None };

    #[inline(always)]
    fn yields_to(&self, gain: f64, precedence: usize) -> bool {
        (gain > self.gain) | (gain == self.gain) & (precedence < self.precedence)
    }
}

/// Makes the offer of the attribute that a node on the path tried in this turn, and returns Weka's gain.
fn score_in_order(
    offer: &mut Offer,
    path: &mut Path,
    depth: usize,
    turn: usize,
    thresholds: RangeInclusive<u32>,
) -> f64 {
    let attribute = path.steps[depth].tried[turn] as usize;
    let (field, is_unsorted) = (&path.fields[attribute], path.is_always_unsorted());
    if !field.is_nominal {
        let (members, places) = path.order(depth, turn);
        return offer.by_cut(attribute, field, members, places, thresholds);
    }
    let members = &path.deal(depth).members;
    if is_unsorted || members.len <= 2 * field.levels as usize {
        let gain = offer.by_label(attribute, field, members, 0..members.len as u32);
        if is_unsorted || !offer.has_long_sums {
            return gain;
        }
    }
    let (members, places) = path.order(depth, turn);
    offer.by_label(attribute, field, members, places.iter().copied())
}
