//! Descent through a few rows at a time, with the steps that one row at a time would take.
//!
//! A step changes a later row's score in proportion to the two rows' dot product, which is the same in every epoch. So
//! a batch's rows are scored side by side, their steps follow from the scores, and the coefficients move once.

use crate::learners::functions::descent::Loss;
use crate::learners::functions::matrix::Matrix;
use crate::numeric::bits::ones;
use crate::numeric::simd::{LANES, load, store};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use std::array::from_fn;

/// A batch has a row in each lane.
pub const SIZE: usize = LANES;

pub type Each = [f64; SIZE];

#[derive(Clone)]
pub struct Plane {
    pub coefficients: Vec<f64>,
    pub intercept: f64,
}

/// The training rows in the order of an epoch.
pub struct Course {
    pub rows: Matrix,
    pub targets: Vec<f64>,
    pub loss: Loss,
    pub rate: f64,
    /// What is left of a coefficient after 0, 1, 2, ... rows, up to an epoch.
    pub decays: Vec<f64>,
}

impl Course {
    /// An epoch in which only the rows at these ascending positions take steps. No influence is known yet.
    pub fn batches(&self, positions: &[u32]) -> Vec<Batch> {
        let (mut batches, mut start) = (Vec::with_capacity(positions.len().div_ceil(SIZE)), 0);
        for (at, members) in positions.chunks(SIZE).enumerate() {
            let end = positions.get((at + 1) * SIZE).map_or(self.targets.len(), |&next| next as usize);
            batches.push(Batch::new(self, members, start, end));
            start = end;
        }
        batches
    }

    /// A whole epoch, with all influences.
    #[inline(always)]
    pub fn all_batches<S: Simd>(&self, simd: S) -> Vec<Batch> {
        let mut batches = self.batches(&(0..self.targets.len() as u32).collect::<Vec<_>>());
        for batch in &mut batches {
            batch.find_influences(simd, self, batch.unknown);
        }
        batches
    }

    /// What a pull of 1 at `position` adds to the scores of those `members` that come later.
    #[inline(always)]
    pub fn influences<S: Simd>(&self, simd: S, position: usize, members: &[u32]) -> Each {
        let (products, mut influences) = (self.dots(simd, members, self.rows.row(position)).to_array(), [0.0; SIZE]);
        for ((influence, product), &member) in influences.iter_mut().zip(products).zip(members) {
            if let Some(between) = (member as usize).checked_sub(position + 1) {
                *influence = self.rate * (self.decays[between] * product + 1.0);
            }
        }
        influences
    }

    /// The dot products of up to [`SIZE`] rows with a vector.
    #[inline(always)]
    pub fn dots<S: Simd>(&self, simd: S, members: &[u32], vector: &[f64]) -> f64x8<S> {
        dots(simd, self.rows.vectors(filled_up(members)), vector)
    }
}

/// Repeats the last position.
#[inline(always)]
fn filled_up(members: &[u32]) -> [usize; SIZE] {
    from_fn(|lane| members[lane.min(members.len() - 1)] as usize)
}

#[repr(C, align(64))]
pub struct Batch {
    /// What each row's pull, but the last's, adds to the scores of the later ones.
    influences: [Each; SIZE - 1],
    /// 0 in the lanes that a short batch does not need.
    rates: Each,
    targets: Each,
    /// The decay from the batch's start to each row, from each row to its end, and from start to end.
    decays_before: Each,
    decays_after: Each,
    decay: f64,
    /// The rows whose influences are still to be found, one bit each. Under hinge loss most are never needed.
    unknown: u8,
    len: u8,
    pub positions: [u32; SIZE],
}

impl Batch {
    fn new(course: &Course, members: &[u32], start: usize, end: usize) -> Self {
        let positions = filled_up(members);
        Self {
            influences: [[0.0; SIZE]; _],
            unknown: (1 << (members.len() - 1)) - 1,
            len: members.len() as u8,
            rates: from_fn(|row| if row < members.len() { course.rate } else { 0.0 }),
            targets: positions.map(|position| course.targets[position]),
            decays_before: positions.map(|position| course.decays[position - start]),
            decays_after: positions.map(|position| course.decays[end - position - 1]),
            decay: course.decays[end - start],
            positions: positions.map(|position| position as u32),
        }
    }

    #[inline(always)]
    fn find_influences<S: Simd>(&mut self, simd: S, course: &Course, rows: u8) {
        for row in ones(rows.into()) {
            self.influences[row] =
                course.influences(simd, self.positions[row] as usize, &self.positions[..self.len.into()]);
        }
        self.unknown &= !rows;
    }

    /// Returns the steps taken.
    #[inline(always)]
    pub fn descend<S: Simd>(&mut self, simd: S, course: &Course, plane: &mut Plane) -> f64x8<S> {
        let rows = course.rows.vectors(self.positions.map(|position| position as usize));
        let scores = dots(simd, rows, &plane.coefficients) * load(simd, &self.decays_before, 0) + plane.intercept;
        let pulls = match course.loss {
            Loss::Hinge if !(scores * load(simd, &self.targets, 0)).simd_lt(1.0).any_true() => {
                plane.coefficients.iter_mut().for_each(|coefficient| *coefficient *= self.decay);
                return f64x8::splat(simd, 0.0);
            }
            Loss::Hinge => loop {
                let pulls = self.hinge_pulls(scores);
                match self.unknown & !pulls.simd_eq(0.0).to_bitmask() as u8 {
                    0 => break pulls,
                    needed => self.find_influences(simd, course, needed),
                }
            },
            loss => f64x8::load_array(simd, self.pulls(loss, scores.to_array())),
        };
        let steps = pulls * load(simd, &self.rates, 0);
        plane.intercept = steps.to_array().iter().fold(plane.intercept, |sum, step| sum + step);
        let factors = steps * load(simd, &self.decays_after, 0);
        for (at, coefficients) in plane.coefficients.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
            let mut sums = load(simd, coefficients, 0) * self.decay;
            for row in 0..SIZE {
                sums += load(simd, &rows[row][at], 0) * factors[row];
            }
            store(sums, coefficients, 0);
        }
        steps
    }

    #[inline(always)]
    fn pulls(&self, loss: Loss, mut scores: Each) -> Each {
        let mut pulls = [0.0; SIZE];
        for row in 0..SIZE {
            pulls[row] = loss.pull(self.targets[row], scores[row]);
            for (later, score) in scores.iter_mut().enumerate() {
                if later > row {
                    *score += pulls[row] * self.influences[row][later];
                }
            }
        }
        pulls
    }

    /// A hinge pulls fully or not at all, so no row has to wait for a multiplication.
    #[inline(always)]
    fn hinge_pulls<S: Simd>(&self, scores: f64x8<S>) -> f64x8<S> {
        let simd = scores.token();
        let targets = load(simd, &self.targets, 0);
        let mut margins = scores * targets;
        for (row, influences) in self.influences.iter().enumerate() {
            let pulled = margins + load(simd, influences, 0) * (targets * self.targets[row]);
            margins = f64x8::splat(simd, margins[row]).simd_lt(1.0).select(pulled, margins);
        }
        margins.simd_lt(1.0).select(targets, f64x8::splat(simd, 0.0))
    }
}

#[inline(always)]
fn dots<S: Simd>(simd: S, rows: [&[[f64; LANES]]; SIZE], vector: &[f64]) -> f64x8<S> {
    let mut sums = [f64x8::splat(simd, 0.0); SIZE];
    for (at, factors) in vector.as_chunks::<LANES>().0.iter().enumerate() {
        for (sums, row) in sums.iter_mut().zip(rows) {
            *sums += load(simd, &row[at], 0) * load(simd, factors, 0);
        }
    }
    totals(sums)
}

/// Each vector's sum, in one lane.
#[inline(always)]
pub fn totals<S: Simd>([a, b, c, d, e, f, g, h]: [f64x8<S>; SIZE]) -> f64x8<S> {
    paired(paired(paired(a, b), paired(c, d)), paired(paired(e, f), paired(g, h)))
}

/// The sums of neighbouring lanes: those of `a`, and then those of `b`.
#[inline(always)]
fn paired<S: Simd>(a: f64x8<S>, b: f64x8<S>) -> f64x8<S> {
    a.unzip_low(b) + a.unzip_high(b)
}
