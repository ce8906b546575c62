//! The split that most reduces the fifth root of the variance.

use crate::numeric::lanes;
use crate::numeric::pow;
use crate::numeric::simd::{LANES, exp, load_or, with_simd};
use crate::numeric::tolerant::EPSILON;
use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use std::ops::RangeInclusive;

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
        rows.iter().fold(Self::default(), |sums, &row| sums.with(targets[row as usize], 1.0))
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

    /// The same number, rounded as Weka rounds it for one side of a split.
    fn side_variance(self) -> f64 {
        ((self.count * self.squares - self.sum * self.sum) / (self.count * self.count)).abs()
    }
}

/// The search at one node. A *gap* is the number of rows that would go left.
pub struct Search<'a> {
    targets: &'a [f64],
    best: Option<(f64, Split)>,
    /// The present attribute's candidates: their gaps, and the variance on either side of each.
    gaps: Vec<usize>,
    variances: Vec<f64>,
}

/// Rows in ascending order of an attribute.
struct Sorted<'a> {
    attribute: usize,
    values: &'a [f64],
    rows: &'a [u32],
}

impl<'a> Search<'a> {
    pub fn new(targets: &'a [f64]) -> Self {
        Self { targets, best: None, gaps: Vec::new(), variances: Vec::new() }
    }

    pub fn best(&self) -> Option<Split> {
        self.best.map(|(_, split)| split)
    }

    pub fn try_every_gap(&mut self, attribute: usize, values: &[f64], rows: &[u32]) {
        let sorted = Sorted { attribute, values, rows };
        let Some(allowed) = sorted.allowed_gaps() else { return };
        let (left, right) = rows.split_at(allowed.start() - 1);
        let (mut left, mut right) = (Sums::of(left, self.targets), Sums::of(right, self.targets));
        for gap in allowed {
            let crossing = self.targets[rows[gap - 1] as usize];
            (left, right) = (left.with(crossing, 1.0), right.with(crossing, -1.0));
            if sorted.is_open(gap) {
                self.offer(gap, left, right);
            }
        }
        self.judge(&sorted, Sums::of(rows, self.targets));
    }

    /// For a class of 0 and 1. The gain is convex along a run of one class, so only the gaps at its ends can win.
    pub fn try_boundaries(&mut self, attribute: usize, values: &[f64], rows: &[u32]) {
        let sorted = Sorted { attribute, values, rows };
        let Some((first, last)) = sorted.allowed_gaps().map(RangeInclusive::into_inner) else { return };
        let is_one: Vec<bool> = rows.iter().map(|&row| self.targets[row as usize] != 0.0).collect();
        let ones_in = |part: &[bool]| part.iter().map(|&is_one| u32::from(is_one)).sum::<u32>() as usize;
        let (all_ones, mut left_ones, mut counted) = (ones_in(&is_one), 0, 0);
        let mut boundary = first;
        while boundary <= last {
            let (below, above) = sorted.open_gaps_around(boundary);
            for gap in [below, above] {
                if gap > counted && (first..=last).contains(&gap) {
                    left_ones += ones_in(&is_one[counted..gap]);
                    counted = gap;
                    self.offer(
                        gap,
                        Sums::of_ones(gap, left_ones),
                        Sums::of_ones(rows.len() - gap, all_ones - left_ones),
                    );
                }
            }
            if above >= last {
                break;
            }
            boundary = above + is_one[above..last].iter().take_while(|&&other| other == is_one[above]).count();
        }
        self.judge(&sorted, Sums::of_ones(rows.len(), all_ones));
    }

    fn offer(&mut self, gap: usize, left: Sums, right: Sums) {
        self.gaps.push(gap);
        self.variances.extend([left.side_variance(), right.side_variance()]);
    }

    /// Screens the candidates with a quick root, and computes the gain as Weka does for those that could win.
    fn judge(&mut self, sorted: &Sorted, whole: Sums) {
        let (count, impurity) = (whole.count, pow(whole.variance(), 0.2));
        let gain = |gap: usize, [left, right]: [f64; 2]| {
            impurity - gap as f64 / count * left - (count - gap as f64) / count * right
        };
        let roots = with_simd!(simd => fifth_roots(simd, &self.variances));
        let estimates = self.gaps.iter().zip(roots.as_chunks().0).map(|(&gap, &roots)| gain(gap, roots));
        let to_beat = self.best.map_or(f64::MIN, |(gain, _)| gain);
        let floor = estimates.clone().fold(to_beat + EPSILON, f64::max) - 1e-11 * impurity;

        let mut winner = (f64::MIN, 0);
        for (at, _) in estimates.enumerate().filter(|&(_, estimate)| estimate >= floor) {
            let exact = gain(self.gaps[at], [0, 1].map(|side| pow(self.variances[2 * at + side], 0.2)));
            if exact > winner.0 {
                winner = (exact, self.gaps[at]);
            }
        }
        if winner.0 - to_beat > EPSILON {
            self.best = Some((winner.0, Split { attribute: sorted.attribute, threshold: sorted.threshold(winner.1) }));
        }
        self.gaps.clear();
        self.variances.clear();
    }
}

/// Good to about 1e-14.
#[inline(always)]
fn fifth_roots<S: Simd>(simd: S, values: &[f64]) -> Vec<f64> {
    let mut roots = Vec::with_capacity(values.len() + LANES);
    for from in (0..values.len()).step_by(LANES) {
        let logs = lanes::ln(load_or(f64x8::splat(simd, 1.0), values, from).max(f64::MIN_POSITIVE)) * 0.2;
        let below_one = exp(-logs.abs());
        roots.extend(logs.simd_gt(0.0).select(f64x8::splat(simd, 1.0) / below_one, below_one).to_array());
    }
    roots
}

impl Sorted<'_> {
    fn value(&self, at: usize) -> f64 {
        self.values[self.rows[at] as usize]
    }

    /// Each side must have more than a fifth of the rows. `None` if no such gap can be open.
    fn allowed_gaps(&self) -> Option<RangeInclusive<usize>> {
        let (count, fewest) = (self.rows.len(), (self.rows.len() / 5).max(1) + 1);
        (count >= 4 && self.value(fewest - 1) < self.value(count - fewest)).then(|| fewest..=count - fewest)
    }

    fn is_open(&self, gap: usize) -> bool {
        self.value(gap) - self.value(gap - 1) >= EPSILON
    }

    /// The nearest open gaps at or below, and at or above, this one; the ends of the list if there are none.
    fn open_gaps_around(&self, gap: usize) -> (usize, usize) {
        let (mut below, mut above) = (gap, gap);
        while below > 0 && !self.is_open(below) {
            below = self.rows[..below].partition_point(|&row| self.values[row as usize] < self.value(below - 1));
        }
        while above < self.rows.len() && !self.is_open(above) {
            above += self.rows[above..].partition_point(|&row| self.values[row as usize] <= self.value(above));
        }
        (below, above)
    }

    /// Midway, unless that rounds to the upper value, which would then go to the wrong side.
    fn threshold(&self, gap: usize) -> f64 {
        let (lower, upper) = (self.value(gap - 1), self.value(gap));
        Some((lower + upper) * 0.5).filter(|middle| (lower..upper).contains(middle)).unwrap_or(lower)
    }
}
