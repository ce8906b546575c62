//! The split that most reduces the fifth root of the variance.

use super::corridor::Corridor;
use super::loss::{self, Screen, side_variances};
use super::values::Values;
use crate::numeric::pow;
use crate::numeric::simd::{LANES, first_lanes, lane_numbers, load, store, with_simd};
use crate::numeric::tolerant::EPSILON;
use fearless_simd::f64x8;
use fearless_simd::prelude::*;

/// A corridor costs about as much as trying this many attributes.
const WORTH_A_CORRIDOR: usize = 16;

#[derive(Clone, Copy)]
pub struct Split {
    pub attribute: usize,
    pub threshold: f64,
}

pub fn deviation(rows: &[u32], targets: &[f64]) -> f64 {
    Sums::of(rows, targets).variance().sqrt()
}

#[derive(Clone, Copy, Default)]
struct Sums {
    count: f64,
    sum: f64,
    squares: f64,
}

impl Sums {
    fn of(rows: &[u32], targets: &[f64]) -> Self {
        Self::default().with_rows(rows, targets, 1.0)
    }

    fn with_rows(self, rows: &[u32], targets: &[f64], sign: f64) -> Self {
        rows.iter().fold(self, |sums, &row| sums.with(targets[row as usize], sign))
    }

    fn of_ones(count: usize, ones: usize) -> Self {
        Self { count: count as f64, sum: ones as f64, squares: ones as f64 }
    }

    /// With one row more (`sign` 1) or less (-1).
    fn with(self, target: f64, sign: f64) -> Self {
        Self {
            count: self.count + sign,
            sum: self.sum + sign * target,
            squares: self.squares + sign * (target * target),
        }
    }

    fn variance(self) -> f64 {
        ((self.squares - self.sum * self.sum / self.count) / self.count).abs()
    }
}

/// Planes that go by gap: the greatest value on its left, and [`Sums`] on either side. The screen replaces each side's
/// sum by its variance, and the left side's squares by the estimated loss.
pub struct Planes(Vec<f64>);

impl Planes {
    pub fn new(most_rows: usize) -> Self {
        Self(vec![0.0; 5 * (most_rows + LANES)])
    }
}

/// The search at one node. A *gap* is the number of rows that would go left.
pub struct Search<'a> {
    targets: &'a [f64],
    /// The number of rows whose class is 1, if all others have 0. Sums are then exact in any order.
    ones: Option<usize>,
    best: Option<(f64, Split)>,
    /// For the best gain, or for an earlier one.
    corridor: Option<Corridor>,
    /// The attributes that have been tried since the best.
    in_vain: usize,
}

impl<'a> Search<'a> {
    pub fn new(targets: &'a [f64], rows: &[u32], is_indicator: bool) -> Self {
        let ones = is_indicator.then(|| ones_in(rows, targets));
        Self { targets, ones, best: None, corridor: None, in_vain: 0 }
    }

    pub fn best(&self) -> Option<Split> {
        self.best.map(|(_, split)| split)
    }

    /// A quick test of the rows in an attribute's order, which does not read the attribute.
    #[inline]
    pub fn may_gain_from(&self, rows: &[u32]) -> bool {
        self.corridor.as_ref().is_none_or(|corridor| corridor.is_escaped_by(rows, self.targets))
    }

    /// `rows` are in ascending order of the attribute's `values`.
    pub fn try_attribute(&mut self, attribute: usize, values: &Values, rows: &[u32], planes: &mut Planes) {
        // Each side must have more than a fifth of the rows.
        let (count, fewest) = (rows.len(), (rows.len() / 5).max(1) + 1);
        let value = |at: usize| values.get(rows[at]);
        if count < 4 || value(fewest - 1) >= value(count - fewest) {
            return;
        }
        // Long ties at either end hold no open gap. Most ends have no tie, and need no search.
        let (mut first, mut last, allowed) = (fewest, count - fewest, &rows[fewest..=count - fewest]);
        if value(first - 1) == value(first) {
            first += allowed.partition_point(|&row| values.get(row) <= value(fewest));
        }
        if value(last - 1) == value(last) {
            last = fewest + allowed.partition_point(|&row| values.get(row) < value(count - fewest));
        }
        let mut planes = planes.0.chunks_exact_mut(count + LANES);
        let mut gaps = Gaps { count, first, last, planes: std::array::from_fn(|_| planes.next().unwrap_or_default()) };
        gaps.planes[0][first..].iter_mut().zip(first - 1..=last).for_each(|(cell, at)| *cell = value(at));
        let whole = match self.ones {
            Some(ones) => gaps.count_ones(rows, self.targets, ones),
            None => gaps.sum_up(rows, self.targets, fewest),
        };
        let to_beat = self.best.map_or(f64::MIN, |(gain, _)| gain);
        if let Some((gain, gap)) = with_simd!(simd => gaps.best(simd, whole.variance(), to_beat)) {
            // Midway, unless that rounds to the upper value, which would then go to the wrong side.
            let (lower, upper) = (value(gap - 1), value(gap));
            let threshold = Some((lower + upper) * 0.5).filter(|middle| (lower..upper).contains(middle));
            self.best = Some((gain, Split { attribute, threshold: threshold.unwrap_or(lower) }));
            self.in_vain = 0;
            return;
        }
        self.in_vain += 1;
        if let Some(ones) = self.ones.filter(|_| self.in_vain == WORTH_A_CORRIDOR) {
            let gaps = fewest..count + 1 - fewest;
            self.corridor = Some(with_simd!(simd => {
                let limit = Screen::new(simd, count, whole.variance()).limit_for(to_beat);
                Corridor::new(simd, (count, ones), gaps, limit)
            }));
        }
    }
}

fn ones_in(rows: &[u32], targets: &[f64]) -> usize {
    rows.iter().filter(|&&row| targets[row as usize] != 0.0).count()
}

/// One attribute's gaps from `first` to `last`.
struct Gaps<'a> {
    count: usize,
    first: usize,
    last: usize,
    planes: [&'a mut [f64]; 5],
}

impl Gaps<'_> {
    /// Returns the sums of all rows.
    fn count_ones(&mut self, rows: &[u32], targets: &[f64], ones: usize) -> Sums {
        let (whole, left) = (Sums::of_ones(self.count, ones), ones_in(&rows[..self.first - 1], targets));
        self.sweep(
            rows,
            targets,
            Sums::of_ones(self.first - 1, left),
            Sums::of_ones(self.count + 1 - self.first, ones - left),
        );
        whole
    }

    /// The same in Weka's order, whose right side is summed from the first allowed gap on.
    fn sum_up(&mut self, rows: &[u32], targets: &[f64], fewest: usize) -> Sums {
        let right = Sums::of(&rows[fewest - 1..], targets).with_rows(&rows[fewest - 1..self.first - 1], targets, -1.0);
        let left = self.sweep(rows, targets, Sums::of(&rows[..self.first - 1], targets), right);
        left.with_rows(&rows[self.last..], targets, 1.0)
    }

    /// Takes the sums at the gap before the first, and returns those on the left of the last.
    fn sweep(&mut self, rows: &[u32], targets: &[f64], mut left: Sums, mut right: Sums) -> Sums {
        let [_, left_sums, left_squares, right_sums, right_squares] =
            self.planes.each_mut().map(|plane| &mut plane[self.first..=self.last]);
        for (at, &row) in rows[self.first - 1..self.last].iter().enumerate() {
            (left, right) = (left.with(targets[row as usize], 1.0), right.with(targets[row as usize], -1.0));
            (left_sums[at], left_squares[at], right_sums[at], right_squares[at]) =
                (left.sum, left.squares, right.sum, right.squares);
        }
        left
    }

    /// The gain and gap that beat `to_beat`. Gaps are screened with a quick root, and the gain is computed as Weka
    /// does for those that could win.
    #[inline(always)]
    fn best<S: Simd>(&mut self, simd: S, variance: f64, to_beat: f64) -> Option<(f64, usize)> {
        let ([values, lefts, losses, rights, right_squares], count) = (&mut self.planes, self.count as f64);
        let closed = f64x8::splat(simd, f64::INFINITY);
        let mut least = closed;
        for gap in (self.first..=self.last).step_by(LANES) {
            let steps = load(simd, values, gap + 1) - load(simd, values, gap);
            let is_open = steps.simd_ge(EPSILON) & first_lanes(simd, self.last + 1 - gap);
            if !is_open.any_true() {
                store(closed, losses, gap);
                continue;
            }
            let on_left = lane_numbers(simd) + gap as f64;
            let on_right = f64x8::splat(simd, count) - on_left;
            let left = side_variances(on_left, load(simd, lefts, gap), load(simd, losses, gap));
            let right = side_variances(on_right, load(simd, rights, gap), load(simd, right_squares, gap));
            let loss = is_open.select(loss::losses([on_left, on_right], [left, right]), closed);
            least = loss.simd_lt(least).select(loss, least);
            store(left, lefts, gap);
            store(right, rights, gap);
            store(loss, losses, gap);
        }
        let (least, screen) = (least.reduce_min(), Screen::new(simd, self.count, variance));
        if least == f64::INFINITY || least > screen.limit_for(to_beat) {
            return None;
        }
        let (impurity, limit, mut winner) = (pow(variance, 0.2), screen.limit_near(least), (f64::MIN, 0));
        for gap in (self.first..=self.last).filter(|&gap| losses[gap] <= limit) {
            let gain = impurity
                - gap as f64 / count * pow(lefts[gap], 0.2)
                - (count - gap as f64) / count * pow(rights[gap], 0.2);
            if gain > winner.0 {
                winner = (gain, gap);
            }
        }
        (winner.0 - to_beat > EPSILON).then_some(winner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::Random;

    #[test]
    fn a_corridor_turns_away_no_attribute_that_would_win() {
        let (mut random, mut turned_away) = (Random::new(1), 0);
        for round in 0..300 {
            let (count, share, levels) = (4 + random.below(90), random.double(), 2 << random.below(8));
            let targets: Vec<f64> = (0..count).map(|_| f64::from(random.double() < share)).collect();
            let (mut rows, mut planes): (Vec<u32>, _) = ((0..count as u32).collect(), Planes::new(count));
            let mut search = Search::new(&targets, &rows, true);
            for attribute in 0..300 {
                let values: Vec<f64> = (0..count).map(|_| random.below(levels) as f64).collect();
                rows.sort_by_key(|&row| values[row as usize] as u32);
                let may_gain = search.may_gain_from(&rows);
                search.try_attribute(attribute, &Values::Numbers(&values), &rows, &mut planes);
                assert!(may_gain || search.best().is_some_and(|best| best.attribute < attribute), "round {round}");
                turned_away += usize::from(!may_gain);
            }
        }
        assert!(turned_away > 45_000, "{turned_away}");
    }

    #[test]
    fn the_split_is_the_best_of_all_allowed() {
        let mut random = Random::new(1);
        for round in 0..600 {
            let (count, levels, is_indicator) = (1 + random.below(90), 2 << random.below(8), round % 2 == 0);
            let mut values: Vec<f64> = (0..count).map(|_| random.below(levels) as f64).collect();
            values.sort_by(f64::total_cmp);
            let target = |_| if is_indicator { random.below(2) as f64 } else { random.double() };
            let (targets, rows): (Vec<f64>, Vec<u32>) = ((0..count).map(target).collect(), (0..count as u32).collect());
            let spread = |part: &[f64]| {
                let mean = part.iter().sum::<f64>() / part.len() as f64;
                (part.iter().map(|y| (y - mean) * (y - mean)).sum::<f64>() / part.len() as f64).powf(0.2)
                    * part.len() as f64
            };
            let loss = |gap: usize| spread(&targets[..gap]) + spread(&targets[gap..]);
            let is_allowed = |&gap: &usize| gap.min(count - gap) > (count / 5).max(1) && values[gap - 1] < values[gap];
            let least = (1..count).filter(is_allowed).map(loss).reduce(f64::min);
            let mut search = Search::new(&targets, &rows, is_indicator);
            search.try_attribute(0, &Values::Numbers(&values), &rows, &mut Planes::new(count));
            let found = search.best().map(|split| loss(values.partition_point(|&value| value <= split.threshold)));
            assert_eq!(found.is_some(), least.is_some(), "round {round}");
            assert!(found.zip(least).is_none_or(|(found, least)| (found - least).abs() < 1e-9), "round {round}");
        }
    }
}
