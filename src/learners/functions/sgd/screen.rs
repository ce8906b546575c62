//! Under hinge loss, a row beyond the margin takes no step. By the inequality of Cauchy and Schwarz it stays there
//! while the plane is near an anchor, so an epoch needs only the other rows. One that strays is run again.

use super::batch::{Batch, Course, Plane, SIZE};
use crate::numeric::bits::retained;
use crate::numeric::lanes::dot;
use crate::numeric::simd::{self, LANES, load};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;

/// Choosing the rows costs as much as several epochs, so they serve for up to this many.
const LONGEST_STAY: usize = 6;

pub struct Screen<'a> {
    course: &'a Course,
    /// Each row's length, with a 1 for the intercept.
    lengths: Vec<f64>,
    /// For each row, a distance from the anchor within which it is beyond the margin.
    clearances: Vec<f64>,
    anchor: Plane,
    /// The batches have every row whose clearance is not above this.
    radius: f64,
    batches: Vec<Batch>,
    batch_lengths: Vec<[f64; SIZE]>,
    /// The distance that the plane has reached, and the epochs that the batches are still to serve.
    farthest: f64,
    stay: usize,
}

impl<'a> Screen<'a> {
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, course: &'a Course, anchor: Plane) -> Self {
        let count = course.targets.len();
        let mut lengths = Vec::with_capacity(count);
        for row in (0..count).map(|position| course.rows.row(position)) {
            lengths.push((dot(simd, row, row) + 1.0).sqrt());
        }
        let (clearances, batches, batch_lengths) = (vec![0.0; count], Vec::new(), Vec::new());
        Self {
            course,
            lengths,
            clearances,
            anchor,
            radius: 0.0,
            batches,
            batch_lengths,
            farthest: f64::INFINITY,
            stay: 0,
        }
    }

    #[inline(always)]
    pub fn run_epoch<S: Simd>(&mut self, simd: S, epoch: usize, plane: &mut Plane) {
        let mut renewal = (self.stay == 0).then_some(1.2 * self.farthest);
        loop {
            if let Some(radius) = renewal {
                self.drop_anchor(simd, plane, radius);
                self.stay = (epoch / 2).clamp(2, LONGEST_STAY);
            }
            if let Some(moved) = self.descend(simd, plane.clone()) {
                (*plane, self.stay) = (moved, self.stay - 1);
                return;
            }
            renewal = Some(if self.farthest.is_finite() { 1.5 * self.farthest } else { f64::INFINITY });
        }
    }

    /// Whether so many rows stay near the margin that it is quicker to take all.
    pub fn is_crowded(&self) -> bool {
        self.radius.is_finite() && 5 * self.batches.len() * SIZE > 2 * self.lengths.len()
    }

    #[inline(always)]
    fn drop_anchor<S: Simd>(&mut self, simd: S, plane: &Plane, radius: f64) {
        let (course, moved) = (self.course, distance(simd, plane, &self.anchor));
        self.clearances.iter_mut().for_each(|clearance| *clearance = (*clearance - moved).max(0.0));
        let all: Vec<u32> = (0..self.clearances.len() as u32).collect();
        let doubtful = self.near(&all, radius);
        for members in doubtful.chunks(SIZE) {
            let scores = course.dots(simd, members, &plane.coefficients) + plane.intercept;
            for (position, score) in members.iter().map(|&position| position as usize).zip(scores.to_array()) {
                self.clearances[position] =
                    ((course.targets[position] * score - 1.0) / self.lengths[position]).max(0.0);
            }
        }
        self.batches = course.batches(&self.near(&doubtful, radius));
        self.batch_lengths =
            self.batches.iter().map(|batch| batch.positions.map(|at| self.lengths[at as usize])).collect();
        (self.anchor, self.radius, self.farthest) = (plane.clone(), radius, 0.0);
    }

    /// The first row is always kept, so that some batch applies the decay.
    fn near(&self, positions: &[u32], radius: f64) -> Vec<u32> {
        retained(positions, positions.len(), |at| (self.clearances[at as usize] <= radius) | (at == 0))
    }

    /// `None` if the plane may have left the radius.
    #[inline(always)]
    fn descend<S: Simd>(&mut self, simd: S, mut plane: Plane) -> Option<Plane> {
        // Within a batch the plane also moves by decay and rounding.
        let size = dot(simd, &self.anchor.coefficients, &self.anchor.coefficients).sqrt();
        let slip = 1.0 - self.course.decays[self.lengths.len()] + 1e-9;
        for (batch, lengths) in self.batches.iter_mut().zip(&self.batch_lengths) {
            let start = distance(simd, &plane, &self.anchor);
            let reach = start + slip * (size + start) + 1e-9 * plane.intercept.abs();
            let steps = batch.descend(simd, self.course, &mut plane);
            let reach = reach + simd::sum(steps.abs() * load(simd, lengths, 0));
            self.farthest = if reach <= self.farthest { self.farthest } else { reach.min(f64::INFINITY) };
            if self.farthest > self.radius {
                return None;
            }
        }
        Some(plane)
    }
}

#[inline(always)]
fn distance<S: Simd>(simd: S, a: &Plane, b: &Plane) -> f64 {
    let mut squares = f64x8::splat(simd, 0.0);
    for (a, b) in a.coefficients.as_chunks::<LANES>().0.iter().zip(b.coefficients.as_chunks::<LANES>().0) {
        let apart = load(simd, a, 0) - load(simd, b, 0);
        squares += apart * apart;
    }
    (simd::sum(squares) + (a.intercept - b.intercept) * (a.intercept - b.intercept)).sqrt()
}
