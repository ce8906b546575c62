//! Under log loss a row would wait for the exponential of the one before. Two things spare it that.
//!
//! What the earlier rows of its batch add to its score changes smoothly from epoch to epoch. So these shifts are
//! forecast, and all pulls found side by side. The pulls give the shifts anew, and are found again if the forecast was
//! wrong; each such pass settles at least one more row.
//!
//! Meanwhile the next batch is scored, and then corrected for the steps that it has not seen.

use super::batch::{Batch, Course, Each, Plane, SIZE, combined};
use crate::numeric::simd::{load, sigmoid};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;

/// The most by which a row's score may be off when its pull is taken.
const TOLERANCE: f64 = 1e-9;

pub struct Relay<'a> {
    course: &'a Course,
    batches: Vec<Batch>,
    legs: Vec<Leg>,
}

/// What the relay keeps for each batch.
#[repr(align(64))]
struct Leg {
    /// The last epoch's shifts, and their backward differences.
    trend: [Each; 4],
    /// What each row's pull adds to the scores of the next batch.
    handover: [Each; SIZE],
}

impl<'a> Relay<'a> {
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, course: &'a Course) -> Self {
        let batches = course.all_batches(simd);
        let mut legs = Vec::with_capacity(batches.len());
        for (at, batch) in batches.iter().enumerate() {
            let mut leg = Leg { trend: Default::default(), handover: Default::default() };
            if let Some(next) = batches.get(at + 1) {
                for (influences, position) in leg.handover.iter_mut().zip(batch.positions) {
                    *influences = course.influences(simd, position as usize, &next.positions);
                }
            }
            legs.push(leg);
        }
        Self { course, batches, legs }
    }

    #[inline(always)]
    pub fn run_epoch<S: Simd>(&mut self, simd: S, plane: &mut Plane) {
        let Some(first) = self.batches.first() else { return };
        let mut scores = first.scores(simd, self.course, plane, 1.0);
        for (at, (batch, leg)) in self.batches.iter().zip(&mut self.legs).enumerate() {
            let pulls = leg.pulls(batch, scores);
            if let Some(next) = self.batches.get(at + 1) {
                scores = next.scores(simd, self.course, plane, batch.decay) + combined(&leg.handover, pulls);
            }
            batch.step(pulls, self.course, plane);
        }
    }
}

impl Leg {
    #[inline(always)]
    fn pulls<S: Simd>(&mut self, batch: &Batch, scores: f64x8<S>) -> f64x8<S> {
        let simd = scores.token();
        let (targets, mut shifts) = (batch.targets(simd), f64x8::splat(simd, 0.0));
        for difference in &self.trend {
            shifts += load(simd, difference, 0);
        }
        let mut passes = 0;
        loop {
            let pulls = sigmoid((scores + shifts) * -targets) * targets;
            let assumed = std::mem::replace(&mut shifts, combined(&batch.influences, pulls));
            passes += 1;
            if (shifts - assumed).abs().simd_le(TOLERANCE).all_true() || passes == SIZE {
                self.record(shifts);
                return pulls;
            }
        }
    }

    #[inline(always)]
    fn record<S: Simd>(&mut self, mut new: f64x8<S>) {
        for difference in &mut self.trend {
            (*difference, new) = (new.to_array(), new - load(new.token(), difference, 0));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::{Column, Rows, Table};
    use crate::learners::functions::descent::Loss;
    use crate::learners::functions::matrix::Matrix;
    use crate::numeric::Random;
    use crate::numeric::simd::with_simd;
    use std::sync::Arc;

    #[test]
    fn the_steps_are_those_of_one_row_at_a_time() {
        let mut random = Random::new(1);
        for (count, width, rate) in [(1, 1, 0.01), (8, 3, 0.5), (9, 8, 0.01), (43, 11, 0.3), (200, 20, 0.05)] {
            let column = |_| Arc::new(Column::numeric("x", (0..count).map(|_| random.double()).collect()));
            let rows = Matrix::of(&Rows::all(Arc::new(Table::new((0..width).map(column).collect(), count))));
            let targets = (0..count).map(|_| [-1.0, 1.0][random.below(2)]).collect();
            let decays = (0..=count as i32).map(|rows| 0.999_f64.powi(rows)).collect();
            let course = Course { rows, targets, loss: Loss::Log, rate, decays };
            let mut plane = Plane { coefficients: vec![0.0; course.rows.stride()], intercept: 0.0 };
            let Plane { mut coefficients, mut intercept } = plane.clone();
            with_simd!(simd => {
                let mut relay = Relay::new(simd, &course);
                (0..100).for_each(|_| relay.run_epoch(simd, &mut plane));
            });
            for position in (0..count).cycle().take(100 * count) {
                let (row, target) = (course.rows.row(position), course.targets[position]);
                let score = row.iter().zip(&coefficients).map(|(x, c)| x * c).sum::<f64>() + intercept;
                let step = rate * target / (1.0 + (target * score).exp());
                coefficients.iter_mut().zip(row).for_each(|(c, x)| *c = *c * 0.999 + step * x);
                intercept += step;
            }
            let pairs = coefficients.iter().zip(&plane.coefficients).chain([(&intercept, &plane.intercept)]);
            pairs.for_each(|(expected, found)| assert!((expected - found).abs() < 1e-8, "{count} rows"));
        }
    }
}
