//! Under log or hinge loss a row would wait for the pull of the one before. Two things spare it that.
//!
//! What the earlier rows of its batch add to its score changes little from epoch to epoch. So these shifts are
//! forecast, and all pulls found side by side. The pulls give the shifts anew, and are found again if the forecast was
//! wrong; each such pass settles at least one more row.
//!
//! Meanwhile one sweep over the coefficients takes the last batch's steps and scores the next batch. Those scores are
//! then corrected for the steps that they have not seen.

use super::batch::{Course, Each, Plane, SIZE, totals};
use crate::learners::functions::descent::Loss;
use crate::numeric::simd::{self, LANES, load, sigmoid};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use std::array::from_fn;

/// The most by which a row's score may be off when its pull is taken.
const TOLERANCE: f64 = 1e-9;

pub struct Relay<'a> {
    course: &'a Course,
    legs: Vec<Leg>,
    /// For each batch, a tile for each vector of coefficients. A batch of zeros comes first, and another last.
    tiles: Vec<Tile>,
}

/// One vector of each row of a batch.
#[derive(Clone, Default)]
#[repr(align(64))]
struct Tile([[f64; LANES]; SIZE]);

/// A batch of consecutive rows.
#[derive(Default)]
#[repr(C, align(64))]
struct Leg {
    /// The last epoch's shifts, and their backward differences.
    trend: [Each; 4],
    /// 0 past the last row, which makes the pull 0 too.
    targets: Each,
    /// What each row's pull adds to the scores of this batch, and of the next.
    influences: [Each; SIZE - 1],
    handover: [Each; SIZE],
}

impl<'a> Relay<'a> {
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, course: &'a Course) -> Self {
        let (positions, width) = ((0..course.targets.len() as u32).collect::<Vec<_>>(), course.rows.stride() / LANES);
        let batches: Vec<&[u32]> = positions.chunks(SIZE).collect();
        let (mut legs, mut tiles) =
            (Vec::with_capacity(batches.len()), vec![Tile::default(); (batches.len() + 2) * width]);
        for (at, members) in batches.iter().enumerate() {
            let mut leg = Leg::default();
            for (row, position) in members.iter().map(|&position| position as usize).enumerate() {
                leg.targets[row] = course.targets[position];
                if row + 1 < members.len() {
                    leg.influences[row] = course.influences(simd, position, members);
                }
                if let Some(next) = batches.get(at + 1) {
                    leg.handover[row] = course.influences(simd, position, next);
                }
                let vectors = course.rows.row(position).as_chunks().0;
                tiles[(at + 1) * width..].iter_mut().zip(vectors).for_each(|(tile, vector)| tile.0[row] = *vector);
            }
            legs.push(leg);
        }
        Self { course, legs, tiles }
    }

    #[inline(always)]
    pub fn run_epoch<S: Simd>(&mut self, simd: S, plane: &mut Plane) {
        let Course { rate, decays, targets, .. } = self.course;
        let is_hinge = self.course.loss == Loss::Hinge;
        let (count, width) = (self.legs.len(), plane.coefficients.len() / LANES);
        let (zero, tiles) = (f64x8::splat(simd, 0.0), |slot: usize| &self.tiles[slot * width..][..width]);
        // The decay up to each row of a batch that lies this far ahead, and from each row to the end of one this long.
        let decays_before = |ahead: usize| -> Each { from_fn(|row| decays[(ahead + row).min(targets.len())]) };
        let decays_after =
            |len: usize| -> (Each, f64) { (from_fn(|row| decays[len.saturating_sub(row + 1)]), decays[len]) };
        let (whole, last) =
            (decays_after(SIZE.min(targets.len())), decays_after(targets.len() - count.saturating_sub(1) * SIZE));
        let [before_first, before_next] = [decays_before(0), decays_before(SIZE)];

        let mut scores = sweep(plane, tiles(0), zero, 1.0, tiles(1)) * load(simd, &before_first, 0) + plane.intercept;
        // The factors and decay of the batch whose steps the coefficients have yet to take.
        let (mut owed, mut decay) = (zero, 1.0);
        for (at, leg) in self.legs.iter_mut().enumerate() {
            let shifts = if is_hinge { load(simd, &leg.trend[0], 0) } else { leg.forecast(simd) };
            let pulls = leg.pulls(scores + shifts, is_hinge);
            let next =
                sweep(plane, tiles(at), owed, decay, tiles(at + 2)) * load(simd, &before_next, 0) + plane.intercept;
            let pulls = if is_hinge { leg.settle_hinge(scores, pulls) } else { leg.settle(scores, shifts, pulls) };
            scores = next + combined(&leg.handover, pulls);
            let (steps, (after, over_all)) = (pulls * *rate, if at + 1 < count { &whole } else { &last });
            plane.intercept += simd::sum(steps);
            (owed, decay) = (steps * load(simd, after, 0), *over_all);
        }
        sweep(plane, tiles(count), owed, decay, tiles(0));
    }
}

/// Decays the coefficients, adds the `stepping` rows times their factors, and returns the dot products of `scored`.
#[inline(always)]
fn sweep<S: Simd>(plane: &mut Plane, stepping: &[Tile], factors: f64x8<S>, decay: f64, scored: &[Tile]) -> f64x8<S> {
    let simd = factors.token();
    let mut sums = [f64x8::splat(simd, 0.0); SIZE];
    for ((coefficients, stepping), scored) in
        plane.coefficients.as_chunks_mut::<LANES>().0.iter_mut().zip(stepping).zip(scored)
    {
        let mut moved = load(simd, coefficients, 0) * decay;
        for row in 0..SIZE {
            moved += load(simd, &stepping.0[row], 0) * factors[row];
        }
        *coefficients = moved.to_array();
        for (sums, row) in sums.iter_mut().zip(&scored.0) {
            *sums += load(simd, row, 0) * moved;
        }
    }
    totals(sums)
}

impl Leg {
    #[inline(always)]
    fn forecast<S: Simd>(&self, simd: S) -> f64x8<S> {
        let mut shifts = load(simd, &self.trend[0], 0);
        for difference in &self.trend[1..] {
            shifts += load(simd, difference, 0);
        }
        shifts
    }

    #[inline(always)]
    fn pulls<S: Simd>(&self, scores: f64x8<S>, is_hinge: bool) -> f64x8<S> {
        let targets = load(scores.token(), &self.targets, 0);
        match is_hinge {
            true => (scores * targets).simd_lt(1.0).select(targets, f64x8::splat(scores.token(), 0.0)),
            false => sigmoid(scores * -targets) * targets,
        }
    }

    /// A hinge pulls fully or not at all, so its pulls settle exactly.
    #[inline(always)]
    fn settle_hinge<S: Simd>(&mut self, scores: f64x8<S>, mut pulls: f64x8<S>) -> f64x8<S> {
        for _ in 1..SIZE {
            let shifts = combined(&self.influences, pulls);
            self.trend[0] = shifts.to_array();
            let again = self.pulls(scores + shifts, true);
            if again.simd_eq(pulls).all_true() {
                break;
            }
            pulls = again;
        }
        pulls
    }

    /// Takes `pulls` that were found with these `shifts`, and returns ones that agree with their own.
    #[inline(always)]
    fn settle<S: Simd>(&mut self, scores: f64x8<S>, mut shifts: f64x8<S>, mut pulls: f64x8<S>) -> f64x8<S> {
        for _ in 1..SIZE {
            let assumed = std::mem::replace(&mut shifts, combined(&self.influences, pulls));
            if (shifts - assumed).abs().simd_le(TOLERANCE).all_true() {
                break;
            }
            pulls = self.pulls(scores + shifts, false);
        }
        for difference in &mut self.trend {
            (*difference, shifts) = (shifts.to_array(), shifts - load(scores.token(), difference, 0));
        }
        pulls
    }
}

/// What these pulls add to scores, given the influence of each.
#[inline(always)]
fn combined<S: Simd, const N: usize>(influences: &[Each; N], pulls: f64x8<S>) -> f64x8<S> {
    let mut sums = [f64x8::splat(pulls.token(), -0.0); 2];
    for row in 0..N {
        sums[row % 2] += load(pulls.token(), &influences[row], 0) * pulls[row];
    }
    sums[0] + sums[1]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::{Column, Rows, Table};
    use crate::learners::functions::matrix::Matrix;
    use crate::numeric::Random;
    use crate::numeric::simd::with_simd;
    use std::sync::Arc;

    #[test]
    fn the_steps_are_those_of_one_row_at_a_time() {
        let mut random = Random::new(1);
        let sizes = [(0, 1, 0.01), (1, 1, 0.01), (8, 3, 0.5), (9, 8, 0.01), (43, 11, 0.3), (200, 20, 0.05)];
        for ((count, width, rate), loss) in sizes.into_iter().flat_map(|size| [(size, Loss::Log), (size, Loss::Hinge)])
        {
            let column = |_| Arc::new(Column::numeric("x", (0..count).map(|_| random.double()).collect()));
            let rows = Matrix::of(&Rows::all(Arc::new(Table::new((0..width).map(column).collect(), count))));
            let targets = (0..count).map(|_| [-1.0, 1.0][random.below(2)]).collect();
            let decays = (0..=count as i32).map(|rows| 0.999_f64.powi(rows)).collect();
            let course = Course { rows, targets, loss, rate, decays };
            let mut plane = Plane { coefficients: vec![0.0; course.rows.stride()], intercept: 0.0 };
            let Plane { mut coefficients, mut intercept } = plane.clone();
            with_simd!(simd => {
                let mut relay = Relay::new(simd, &course);
                (0..100).for_each(|_| relay.run_epoch(simd, &mut plane));
            });
            for position in (0..count).cycle().take(100 * count) {
                let (row, target) = (course.rows.row(position), course.targets[position]);
                let score = row.iter().zip(&coefficients).map(|(x, c)| x * c).sum::<f64>() + intercept;
                let pull = if loss == Loss::Log {
                    1.0 / (1.0 + (target * score).exp())
                } else {
                    f64::from(target * score < 1.0)
                };
                let step = rate * target * pull;
                coefficients.iter_mut().zip(row).for_each(|(c, x)| *c = *c * 0.999 + step * x);
                intercept += step;
            }
            let pairs = coefficients.iter().zip(&plane.coefficients).chain([(&intercept, &plane.intercept)]);
            pairs.for_each(|(expected, found)| assert!((expected - found).abs() < 1e-8, "{count} rows"));
        }
    }
}
