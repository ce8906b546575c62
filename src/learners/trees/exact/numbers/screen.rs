//! Finding, in single precision and with no sorting, the few splits that could be the best for a numeric class.
//!
//! The node's weights are scaled to add up to 1, and its residuals to a squared error of 1 at most. A split's *merit*
//! is its gain in these units. A *look* bounds the merits of a vector of thresholds from both sides. Where an attribute
//! has more values than that, only the gaps between thresholds that could reach the *bar* are looked into.

use super::super::fields::Field;
use super::super::lanes::{CUTS, LANES, extremes, next, runs};
use super::super::members::Members;
use super::moments::Moments;
use super::terms::{Part, Terms};
use crate::numeric::bits;
use crate::numeric::masks::{first, steps};
use crate::numeric::simd::with_simd;
use crate::numeric::tolerant::EPSILON;
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};

/// How many attributes' codes are held at once.
const TOGETHER: usize = 16;
/// Up to this many rows, their own codes serve as the thresholds.
const FEW_ROWS: usize = 3 * CUTS;
/// An attribute with more labels is not screened.
const MOST_LABELS: u32 = 128;
/// Where thresholds lie in a range of codes: (1 - cos) / 2. A gap's bound is looser near the ends, so they crowd there.
const SPREAD: [f32; LANES] =
    [0.0, 0.013, 0.05, 0.109, 0.188, 0.283, 0.389, 0.5, 0.611, 0.717, 0.812, 0.891, 0.95, 0.987, 1.0, 1.0];
const TINY: f32 = 1e-18;

#[derive(Default)]
pub struct Screen {
    /// How far rounding can move a sum, as a part of the most that it can be.
    error: f32,
    /// The most merit that a side has for each unit of its weight.
    steepest: f32,
    /// How much less merit than another a split can have, and still win by Weka's rounding.
    margin: f32,
    /// The least merit that can still be the best.
    bar: f32,
    terms: Terms,
    looks: Vec<Look>,
    gaps: Vec<Gaps>,
}

/// The weight of some rows, and the sum of their weighted residuals.
type Side = (f32, f32);

/// Thresholds of one attribute that are to be looked over: the codes of a part, up to `high`.
#[derive(Clone, Copy)]
struct Stretch {
    turn: usize,
    part: Part,
    low: i32,
    high: i32,
    below: Side,
    /// The rows that have the value, unless these are the part's.
    known: Option<Side>,
}

#[repr(align(64))]
struct Look {
    turn: usize,
    thresholds: [i32; LANES],
    most_merits: [f32; LANES],
}

/// For each threshold of a look, the sums up to it, and the most merit of a cut between it and the next.
#[repr(align(64))]
struct Gaps {
    stretch: Stretch,
    thresholds: [i32; LANES],
    weights: [f32; LANES],
    sums: [f32; LANES],
    most_merits: [f32; LANES],
}

impl Screen {
    /// Moves to a node. The true squared error is within `rounding` of that of its moments, and its scores compare alike
    /// in any order of the rows if they are `margin` apart.
    #[inline]
    pub fn start(&mut self, members: &Members, moments: Moments, rounding: f64, margin: f64) {
        let (len, unit) = (members.len, moments.squared_error().max(0.0) + rounding);
        let largest = self.terms.load(members, moments, unit);
        self.error = Terms::error(len);
        self.steepest = 4.01 * largest * largest;
        self.margin = (3.0 * margin / unit) as f32;
        self.bar = (0.999 * EPSILON / unit).min(2.0) as f32 - self.margin;
    }

    /// Lists, in ascending order, the turns and thresholds of the splits that could be the best.
    #[inline]
    pub fn search(
        &mut self,
        members: &Members,
        fields: &[Field],
        attributes: &[u32],
        candidates: &mut Vec<(usize, u32)>,
    ) {
        self.looks.clear();
        with_simd!(simd => {
            for (first_turn, together) in (0..).step_by(TOGETHER).zip(attributes.chunks(TOGETHER)) {
                self.search_together(simd, members, fields, together, first_turn);
            }
            for Look { turn, thresholds, most_merits } in &self.looks {
                // Taking the first off again costs less than a branch that cannot be predicted.
                let (lanes, count) = (f32x16::load_array_ref(simd, most_merits).simd_ge(self.bar).to_bitmask(), candidates.len());
                candidates.push((*turn, thresholds[lanes.trailing_zeros() as usize % LANES] as u32));
                candidates.truncate(count + usize::from(lanes != 0));
                candidates.extend(bits::ones(lanes & lanes.wrapping_sub(1)).map(|lane| (*turn, thresholds[lane % LANES] as u32)));
            }
        });
        candidates.sort_unstable();
        candidates.dedup();
    }

    #[inline(always)]
    fn search_together<S: Simd>(
        &mut self,
        simd: S,
        members: &Members,
        fields: &[Field],
        attributes: &[u32],
        first_turn: usize,
    ) {
        self.terms.fetch(simd, members, fields, attributes);
        let mut least_merits = f32x16::splat(simd, f32::MIN);
        for (at, field) in attributes.iter().map(|&attribute| &fields[attribute as usize]).enumerate() {
            let (turn, part, levels) = (first_turn + at, Part::fetched(at, members.len), field.levels);
            if field.is_nominal {
                least_merits = least_merits.max(self.look_over_labels(simd, turn, part, levels));
            } else if let (low, greatest) = extremes(simd, self.terms.codes(part), levels as i32 - 1)
                && low < greatest
            {
                let whole = Stretch { turn, part, low, high: greatest - 1, below: (0.0, 0.0), known: None };
                least_merits = least_merits.max(self.look_over(simd, whole));
            }
        }
        self.raise_bar(least_merits);
        while let Some(gaps) = self.gaps.pop() {
            let lanes = f32x16::load_array_ref(simd, &gaps.most_merits).simd_ge(self.bar).to_bitmask();
            for run in runs(lanes) {
                let range = [gaps.thresholds[run.start] + 1, gaps.thresholds[run.end] - 1];
                let part = self.terms.narrow(simd, gaps.stretch.part, range);
                if part.len > 0 {
                    let ((low, high), below) = (
                        extremes(simd, self.terms.codes(part), i32::MAX),
                        (gaps.weights[run.start], gaps.sums[run.start]),
                    );
                    let least_merits = self.look_over(simd, Stretch { part, low, high, below, ..gaps.stretch });
                    self.raise_bar(least_merits);
                }
            }
        }
    }

    #[inline(always)]
    fn raise_bar<S: Simd>(&mut self, least_merits: f32x16<S>) {
        self.bar = self.bar.max(least_merits.reduce_max() - self.margin);
    }

    /// Returns the least merit of a nominal attribute.
    #[inline(always)]
    fn look_over_labels<S: Simd>(&mut self, simd: S, turn: usize, part: Part, labels: u32) -> f32 {
        let (least, most) = if labels > MOST_LABELS {
            (f32::MIN, f32::MAX)
        } else {
            let [mut weights, mut sums, mut between] = [f32x16::splat(simd, 0.0); 3];
            for lowest in (0..labels as i32).step_by(LANES) {
                let own =
                    (steps(simd) + lowest).simd_lt(labels as i32).select(steps(simd) + lowest, i32x16::splat(simd, -1));
                let [weight, sum, _] = self.terms.add_up::<S, true, false>(own, part);
                (weights, sums, between) = (weights + weight, sums + sum, between + sum * sum / weight.max(TINY));
            }
            let (sum, error) = (sums.reduce_sum(), 8.0 * self.error);
            let merit = weights.reduce_sum() * between.reduce_sum() - sum * sum;
            (merit - error, merit + error)
        };
        let is_offered = first(simd, usize::from(labels > 1));
        let most_merits = is_offered.select(f32x16::splat(simd, most), f32x16::splat(simd, f32::NAN)).to_array();
        self.looks.push(Look { turn, thresholds: [0; LANES], most_merits });
        least
    }

    /// Looks at some or all of a stretch's thresholds, and returns their least merits.
    #[inline(always)]
    fn look_over<S: Simd>(&mut self, simd: S, stretch: Stretch) -> f32x16<S> {
        let (Stretch { part, low, high, .. }, is_last) = (stretch, steps(simd).simd_eq(CUTS as i32));
        let (span, top) = (high - low, i32x16::splat(simd, high + 1));
        if span < CUTS as i32 && part.len > CUTS {
            let thresholds = is_last.select(top, steps(simd) + low);
            return self.look::<S, false>(stretch, thresholds);
        }
        if part.len > FEW_ROWS {
            let spread: i32x16<S> = (f32x16::load_array(simd, SPREAD) * span as f32).to_int();
            let offsets = spread.min(steps(simd) + (span + 1 - CUTS as i32)).max(steps(simd));
            let thresholds = steps(simd).simd_eq(CUTS as i32 - 1).select(top - 1, offsets + low);
            return self.look::<S, true>(stretch, is_last.select(top, thresholds));
        }
        let mut least_merits = f32x16::splat(simd, f32::MIN);
        for at in (0..FEW_ROWS / CUTS).map(|look| look * CUTS).take_while(|&at| at < part.len) {
            let codes = i32x16::from_slice(simd, &self.terms.codes(part)[at..][..LANES]);
            let thresholds = first(simd, CUTS.min(part.len - at)).select(codes, top);
            least_merits = least_merits.max(self.look::<S, false>(stretch, thresholds));
        }
        least_merits
    }

    /// Notes the most merit of each threshold, and with `GAPS` that of the cuts between them. Returns the least.
    #[inline(always)]
    fn look<S: Simd, const GAPS: bool>(&mut self, stretch: Stretch, thresholds: i32x16<S>) -> f32x16<S> {
        let (simd, error) = (thresholds.token(), self.error);
        let [weights, sums, squares] = self.terms.add_up::<S, false, GAPS>(thresholds, stretch.part);
        let (lows, sums) = (weights + stretch.below.0, sums + stretch.below.1);
        let known = stretch.known.unwrap_or((lows[CUTS], sums[CUTS]));
        // The merit is contrast² / (low weight · high weight), also when rows that lack the value are shared out.
        let (contrasts, highs) = ((sums * known.0 - lows * known.1).abs(), -lows + known.0);
        let (least_highs, most_highs) = ((highs - 2.0 * error).max(TINY), highs + 2.0 * error);
        let (least, most) = ((contrasts - 6.0 * error).max(0.0), contrasts + 6.0 * error);
        let least = least * least / (lows * most_highs).max(TINY * TINY);
        let most = (most * most / (lows.max(TINY) * least_highs)).min(lows.min(most_highs) * self.steepest);
        let (is_cut, none) = (thresholds.simd_le(stretch.high), f32x16::splat(simd, f32::NAN));
        let most_merits = is_cut.select(most, none).to_array();
        self.looks.push(Look { turn: stretch.turn, thresholds: thresholds.to_array(), most_merits });
        if GAPS {
            // Were a gap's residuals equal, the root of the merit would be greatest at an end. By Cauchy and Schwarz,
            // their spread adds at most the root of their squares, and less the less of each side the gap makes up.
            let (weight, squares) = (next(lows) - lows + 2.0 * error, next(squares) - squares + 2.0 * error);
            let reach = (weight / (lows.max(TINY) * next(least_highs) * 3.99)).min(1.0);
            let roots = most.max(next(most)).sqrt() + (squares * reach).sqrt();
            let is_gap = first(simd, CUTS - 1) & thresholds.shift_elements_left::<1>(0).simd_gt(thresholds + 1);
            self.gaps.push(Gaps {
                stretch: Stretch { known: Some(known), ..stretch },
                thresholds: thresholds.to_array(),
                weights: lows.to_array(),
                sums: sums.to_array(),
                most_merits: is_gap.select(roots * roots, none).to_array(),
            });
        }
        is_cut.select(least, f32x16::splat(simd, f32::MIN))
    }
}

#[cfg(test)]
mod tests {
    use super::super::offer::Offer;
    use super::*;
    use crate::data::{Column, Rows, Table, View};
    use crate::numeric::Random;
    use std::sync::Arc;

    /// One attribute, a class with outliers and a trend, and weights that span many orders of magnitude.
    fn random_view(random: &mut Random) -> View {
        let (most_rows, levels) = (8 << random.below(8), 2 << random.below(12));
        let rows = 3 + random.below(most_rows);
        let (missing, trend, tails, lightness) =
            ([0.0, 0.1, 0.9][random.below(3)], random.double().powi(3), 1 + 2 * random.below(9), random.below(6));
        let values: Vec<f64> = (0..rows).map(|_| random.below(levels) as f64 / levels as f64).collect();
        let targets = values.iter().map(|value| trend * value + (2.0 * random.double() - 1.0).powi(tails as i32));
        let class = Arc::new(Column::numeric("class", targets.collect()));
        let values = values.iter().map(|&value| if random.double() < missing { f64::NAN } else { value }).collect();
        let weights: Vec<f64> = (0..rows).map(|_| (0.05 + random.double()).powi(lightness as i32)).collect();
        let table = Table::new(vec![Arc::new(Column::numeric("number", values))], rows);
        View::new(Rows::all(Arc::new(table)), class, weights)
    }

    #[test]
    fn the_best_cut_is_among_a_few_candidates() {
        let (mut random, mut screen, mut members) = (Random::new(1), Screen::default(), Members::default());
        let (mut offer, mut listed, rounds) = (Offer::default(), 0, 3000);
        for round in 0..rounds {
            let (data, mut candidates) = (random_view(&mut random), Vec::new());
            members.set_all(&data);
            screen.start(&members, Moments::of(&members, 0..members.len as u32), 0.0, 0.0);
            let fields = Field::all_of(data.rows().table());
            screen.search(&members, &fields, &[0], &mut candidates);
            let (field, mut places) = (&fields[0], data.positions());
            places.sort_by_key(|&place| members.coder(field)(place));
            let mut gain = |thresholds| offer.by_cut(0, field, &members, &places, thresholds);
            let screened = candidates.iter().map(|&(_, at)| gain(at..=at)).fold(EPSILON, f64::max);
            assert_eq!(screened, gain(0..=u32::MAX).max(EPSILON), "round {round}");
            listed += candidates.len();
        }
        assert!(listed < 3 * rounds, "{listed} candidates");
    }
}
