//! Choosing a node's split for a numeric class.
//!
//! Attributes are scored with Weka's sums, but at first with tied rows in training order. A score is *exact* if there
//! were no ties or no sum was rounded, and is otherwise *rough*: within a margin of Weka's. Only where that margin
//! leaves the choice open, or a leaf needs its mean, is an attribute scored again in Weka's order.

mod moments;
mod offer;
mod sweep;

use super::path::Path;
use super::split::{Shape, Split};
use crate::data::Column;
use crate::numeric::simd::with_simd;
use crate::numeric::tolerant::EPSILON;
use fearless_simd::prelude::*;
use moments::Moments;
use offer::Offer;
use std::hint::select_unpredictable;
use sweep::{LANES, Sweep};

/// Whole numbers below this are exact, with a bit to spare.
const MOST_WHOLE: f64 = (1_u64 << (f64::MANTISSA_DIGITS - 1)) as f64;
/// Within these, a side's weight is right to several digits and no product overflows.
const MOST_LEVERAGE: f64 = 1e12;
const LARGEST: f64 = 1e100;

pub struct Search<'a> {
    attributes: Vec<Attribute<'a>>,
    is_class_whole: bool,
    /// Whether the node's sums of whole rows are exact in any order.
    is_unrounded: bool,
    /// How far apart two of the node's scores must be to compare alike in any order of the rows; infinite if unknown.
    pub margin: f64,
    weight: f64,
    sweep: Sweep,
    /// The turns of the attributes being scored, and their gains.
    bids: Vec<(usize, f64)>,
    branches: Vec<Moments>,
    /// Kept for their buffers.
    spare: Split,
    confirmed: Option<Box<Split>>,
}

/// What a node needs of a column, in one place.
#[derive(Clone, Copy)]
struct Attribute<'a> {
    column: &'a Column,
    codes: &'a [u32],
    levels: u32,
    is_nominal: bool,
    has_missing: bool,
}

/// How the attributes scored so far stand.
struct Standing {
    /// The leader's gain, or what it takes to lead.
    gain: f64,
    precedence: usize,
    /// Whether rounding could give the leader another cut, or its branches other weights.
    is_shaky: bool,
    /// The highest gain but for the leader's, and the highest that is rough.
    second: f64,
    highest_rough: f64,
}

impl<'a> Search<'a> {
    /// Also returns the root's mean and weight, and its variance.
    pub fn new(path: &mut Path<'a>) -> (Self, Vec<f64>, f64) {
        let attribute = |column: &'a Column| Attribute {
            column,
            codes: &column.codes().of_row,
            levels: column.codes().levels,
            is_nominal: column.is_nominal(),
            has_missing: column.has_missing(),
        };
        let search = Self {
            attributes: path.data.columns().iter().map(|column| attribute(column)).collect(),
            is_class_whole: path.data.targets().all(|number| number == number as i64 as f64),
            is_unrounded: false,
            margin: 0.0,
            weight: 0.0,
            sweep: Sweep::default(),
            bids: Vec::new(),
            branches: Vec::new(),
            spare: Split::default(),
            confirmed: None,
        };
        let root = Moments::of(path.deal().members());
        (search, vec![root.mean(), root.weight], root.squared_error() / root.weight)
    }

    /// Moves to the node at hand, whose inherited weight is given, unless its variance is too low.
    #[inline]
    pub fn open(&mut self, path: &mut Path, weight: f64, least_variance: f64) -> bool {
        let step = path.deal();
        let (count, mut moments) = (step.members().len(), Moments::of(step.members()));
        // A sum of n terms is off by at most n roundings of their total, and a squared error by a few times that.
        let rounding = 32.0 * f64::EPSILON * (count + 1) as f64 * moments.squares + f64::MIN_POSITIVE;
        // The high side has the rounding of all the rows' sums, which counts for more the less it can weigh.
        let leverage = match step.is_whole && moments.weight < u32::MAX.into() {
            true => moments.weight.sqrt(),
            false => moments.weight / step.members().iter().fold(f64::MAX, |least, member| least.min(member.weight)),
        };
        let is_bounded = leverage * (count as f64) < MOST_LEVERAGE && moments.squares.max(moments.weight) < LARGEST;
        self.margin = if is_bounded { rounding * leverage } else { f64::INFINITY };
        self.weight = moments.weight;
        self.is_unrounded = self.is_class_whole && step.is_whole && moments.squares.max(moments.weight) < MOST_WHOLE;
        let is_clear = (moments.squared_error() - least_variance * weight).abs() > rounding;
        if !is_clear && count > 2 && !self.is_unrounded {
            let (step, places) = path.arrival_order();
            moments = Moments::of(places.iter().map(|&place| &step.members()[place as usize]));
        }
        let is_too_low = moments.squared_error() / weight < least_variance;
        !is_too_low
    }

    /// Writes the split of the largest gain, if that is positive, and returns whether it is.
    #[inline]
    pub fn best(&mut self, attributes: &[u32], path: &mut Path, best: &mut Split) -> bool {
        let first_turn = path.try_attributes(attributes);
        self.bids.clear();
        for (turn, &attribute) in (first_turn..).zip(attributes) {
            if self.attributes[attribute as usize].levels > 1 {
                self.bids.push((turn, 0.0));
            }
        }
        if self.margin < f64::INFINITY {
            let Standing { gain, is_shaky, second, highest_rough, .. } = self.contest(path, path.depth, false, best);
            let bar = gain - self.margin;
            if highest_rough < bar || (highest_rough == gain && second < bar && !is_shaky) {
                return gain > EPSILON;
            }
            self.bids.retain(|&(_, gain)| gain >= bar);
        }
        self.contest(path, path.depth, true, best).gain > EPSILON
    }

    /// Gives this branch of the last split Weka's mean, to the last bit.
    #[inline]
    pub fn confirm_mean(&mut self, path: &mut Path, branch: usize) {
        let Some(turn) = path.steps[path.depth].split.rough_turn else { return };
        let (depth, step) = (path.depth, path.deal());
        let is_by_subtraction = branch == 1 && matches!(step.split.shape, Shape::Cut { .. });
        let members = step.members_of(branch);
        // Two terms have one sum, but a branch that weighs nothing takes the mean of all.
        if is_by_subtraction || members.len() > 2 || members.iter().all(|member| member.weight == 0.0) {
            self.bids.clear();
            self.bids.push((turn, 0.0));
            let mut split = self.confirmed.take().unwrap_or_default();
            self.contest(path, depth - 1, true, &mut split);
            self.confirmed = Some(std::mem::replace(&mut path.steps[depth].split, split));
        }
    }

    /// Scores the attributes that bid, and writes the leader's split.
    #[inline(never)]
    fn contest(&mut self, path: &mut Path, depth: usize, in_order: bool, best: &mut Split) -> Standing {
        let mut standing =
            Standing { gain: EPSILON, precedence: 0, is_shaky: false, second: f64::MIN, highest_rough: f64::MIN };
        with_simd!(simd => for first in (0..self.bids.len()).step_by(LANES) {
            // Spare lanes repeat the last attribute.
            let turns = [0, 1, 2, 3].map(|lane| self.bids[(first + lane).min(self.bids.len() - 1)].0);
            let rough = self.score(simd, path, depth, turns, in_order);
            self.judge(path, depth, first, rough, &mut standing, best);
        });
        standing
    }

    /// Sweeps the attributes of these turns, and returns the lanes that are rough.
    #[inline(always)]
    fn score<S: Simd>(&mut self, simd: S, path: &mut Path, depth: usize, turns: [usize; LANES], in_order: bool) -> u8 {
        let (sweep, step) = (&mut self.sweep, &path.steps[depth]);
        let attributes = turns.map(|turn| &self.attributes[step.tried[turn] as usize]);
        let (members, len) = (step.members(), step.members().len());
        if in_order {
            sweep.sorted.start(len);
            for (lane, Attribute { codes, .. }) in attributes.into_iter().enumerate() {
                if turns[..lane].contains(&turns[lane]) {
                    sweep.sorted.adopt(lane, std::iter::repeat_n((0, 0), len));
                    continue;
                }
                let (step, places) = path.order(depth, turns[lane]);
                let members = step.members();
                let items = places.iter().map(|&place| (codes[members[place as usize].row as usize], place));
                match attributes[lane].is_nominal {
                    true => sweep.sorted.sort_one(lane, items, attributes[lane].levels),
                    false => sweep.sorted.adopt(lane, items),
                }
            }
        } else {
            let rows = attributes[0].codes.len();
            let [a, b, c, d] = attributes.map(|attribute| &attribute.codes[..rows]);
            let greatest = attributes.iter().fold(0, |greatest, attribute| greatest.max(attribute.levels));
            sweep.sorted.sort(
                simd,
                len,
                greatest,
                #[inline(always)]
                |place| {
                    let row = members[place].row as usize;
                    [a[row], b[row], c[row], d[row]]
                },
            );
        }
        let (members, mut incomplete) = (path.steps[depth].members(), 0);
        (sweep.nominal, sweep.known) = (0, [len; LANES]);
        for (lane, attribute) in attributes.into_iter().enumerate() {
            sweep.nominal |= u8::from(attribute.is_nominal) << lane;
            if attribute.has_missing {
                let is_missing =
                    |place: &u32| attribute.codes[members[*place as usize].row as usize] == attribute.levels;
                sweep.known[lane] -= sweep.sorted.places(lane).rev().take_while(is_missing).count();
                incomplete |= u8::from(sweep.known[lane] < len) << lane;
            }
        }
        sweep.run(simd, members);
        // A label's first two terms have one sum.
        let labels = if path.is_always_unsorted() { 0 } else { sweep.tied_thrice };
        let rounded = if self.is_unrounded { 0 } else { sweep.tied & !sweep.nominal | labels & sweep.nominal };
        if in_order { 0 } else { rounded | incomplete }
    }

    /// Takes in the last sweep, which was of the bids from `first` on.
    #[inline(always)]
    fn judge(&mut self, path: &Path, depth: usize, first: usize, rough: u8, standing: &mut Standing, best: &mut Split) {
        let (sweep, step, mut leader) = (&self.sweep, &path.steps[depth], LANES);
        let (members, bids) = (step.members(), &mut self.bids[first..]);
        let greater = |new: f64, old: f64| if new > old { new } else { old };
        let offer = |lane: usize, turn: usize| {
            let attribute = step.tried[turn] as usize;
            Offer { sweep, lane, members, attribute, column: self.attributes[attribute].column }
        };
        for (lane, (turn, gain)) in bids.iter_mut().take(LANES).enumerate() {
            let is_rough = rough >> lane & 1 == 1;
            *gain = sweep.gains[lane];
            if sweep.known[lane] < members.len() {
                let known = sweep.overall(lane).weight;
                if !is_rough {
                    *gain = offer(lane, *turn).write(&mut self.spare, &mut self.branches);
                } else if known > 0.0 {
                    // In exact arithmetic, rows that are shared out lower the gain by their part of the weight.
                    *gain *= known / self.weight;
                } else {
                    (*gain, standing.highest_rough) = (f64::INFINITY, f64::INFINITY);
                    continue;
                }
            }
            let precedence = path.ordering.precedence(*turn, step.tried[*turn] as usize);
            let leads = (*gain > standing.gain) | (*gain == standing.gain) & (precedence < standing.precedence);
            standing.second = greater(select_unpredictable(leads, standing.gain, *gain), standing.second);
            standing.highest_rough = greater(select_unpredictable(is_rough, *gain, f64::MIN), standing.highest_rough);
            standing.gain = greater(*gain, standing.gain);
            (leader, standing.precedence) =
                select_unpredictable(leads, (lane, precedence), (leader, standing.precedence));
        }
        if leader < LANES {
            let (turn, is_rough) = (bids[leader].0, rough >> leader & 1 == 1);
            standing.is_shaky =
                sweep.leads[leader] <= self.margin || !step.is_whole || sweep.known[leader] < members.len();
            if !(is_rough && standing.is_shaky) {
                offer(leader, turn).write(best, &mut self.branches);
                best.rough_turn = is_rough.then_some(turn);
            }
        }
    }
}
