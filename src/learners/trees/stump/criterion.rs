//! The sums that a stump keeps for a group of rows, and its score from them. Each sum runs in the order given.

use crate::data::View;
use crate::learner::{Planes, Response, Responses};
use crate::numeric::{entropy, keyed, simd};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;

pub trait Criterion {
    /// How many sums a group has.
    fn width(&self) -> usize;
    /// Whether the sums come out the same in any order.
    fn is_exact(&self) -> bool;
    fn add(&self, sums: &mut [f64], positions: &[u32]);
    /// Adds each row to the sums of its code. `codes` go by table row, and `ids` are the positions' rows.
    fn add_by_code(&self, sums: &mut [f64], positions: &[u32], codes: &[u32], ids: &[u32]) {
        let width = self.width();
        positions
            .iter()
            .for_each(|&at| self.add(&mut sums[codes[ids[at as usize] as usize] as usize * width..][..width], &[at]));
    }
    /// Adds the rows to one side and takes them from the other.
    fn shift(&self, left: &mut [f64], right: &mut [f64], positions: &[u32]);
    /// The criterion as moments, which can be summed for many labels at once.
    fn as_squared_error(&self) -> Option<&SquaredError<'_>> {
        None
    }
    /// Whether all splits are sure to predict alike.
    fn is_indifferent(&self) -> bool {
        false
    }
    /// The score of three groups; lower is better.
    fn score(&self, groups: &[f64]) -> f64;
}

/// Class weights, scored by conditional entropy.
pub struct Entropy<'a> {
    ids: &'a [u32],
    classes: &'a [u32],
    weights: &'a [f64],
    width: usize,
    is_exact: bool,
}

impl<'a> Entropy<'a> {
    pub fn new(data: &'a View) -> Self {
        let (classes, is_exact) = (&data.class().codes().of_row, data.has_whole_weights());
        Self { ids: data.ids(), classes, weights: data.weights(), width: data.class_count(), is_exact }
    }

    fn cells(&self, positions: &[u32]) -> impl ExactSizeIterator<Item = (usize, f64)> {
        positions.iter().map(|&at| (self.classes[self.ids[at as usize] as usize] as usize, self.weights[at as usize]))
    }
}

impl Criterion for Entropy<'_> {
    fn width(&self) -> usize {
        self.width
    }

    fn is_exact(&self) -> bool {
        self.is_exact
    }

    fn add(&self, sums: &mut [f64], positions: &[u32]) {
        keyed::add(sums, self.cells(positions));
    }

    fn add_by_code(&self, sums: &mut [f64], positions: &[u32], codes: &[u32], ids: &[u32]) {
        let (classes, weights, width) = (&self.classes[..codes.len()], &self.weights[..ids.len()], self.width);
        let cell = |row: usize| codes[row] as usize * width + classes[row] as usize;
        keyed::add(sums, positions.iter().map(|&at| (cell(ids[at as usize] as usize), weights[at as usize])));
    }

    fn shift(&self, left: &mut [f64], right: &mut [f64], positions: &[u32]) {
        keyed::add(left, self.cells(positions));
        keyed::add(right, self.cells(positions).map(|(class, weight)| (class, -weight)));
    }

    fn score(&self, groups: &[f64]) -> f64 {
        entropy::conditional_entropy(groups, self.width)
    }
}

/// Σ y·w, Σ y²·w and Σ w, scored by squared error.
pub struct SquaredError<'a> {
    response: Response<'a>,
    /// Each position's y·w and y²·w.
    products: [&'a [f64]; 2],
}

impl<'a> SquaredError<'a> {
    pub const WIDTH: usize = 3;

    /// `room` is two planes for the rows.
    pub fn new(responses: &'a Responses, response: usize, room: &'a mut Planes) -> Self {
        let blocks = room.blocks();
        let (firsts, seconds) = room.vectors_mut().split_at_mut(blocks);
        let [targets, weights] =
            [&responses.targets, &responses.weights].map(|planes| &planes.vectors()[response * blocks..]);
        simd::with_simd!(simd => for (((first, second), y), w) in firsts.iter_mut().zip(seconds).zip(targets).zip(weights) {
            let (y, w) = (f64x8::load_array_ref(simd, y), f64x8::load_array_ref(simd, w));
            (*first, *second) = ((y * w).to_array(), (y * y * w).to_array());
        });
        Self { response: responses.get(response), products: [room.get(0), room.get(1)] }
    }

    #[inline(always)]
    pub fn terms(&self, positions: &[u32]) -> impl Iterator<Item = [f64; 3]> {
        let weights = self.response.weights;
        let [firsts, seconds] = self.products.map(|products| &products[..weights.len()]);
        positions.iter().map(move |&at| [firsts[at as usize], seconds[at as usize], weights[at as usize]])
    }

    /// The terms in training order.
    #[inline(always)]
    pub fn all_terms(&self) -> impl Iterator<Item = [f64; 3]> {
        self.products[0].iter().zip(self.products[1]).zip(self.response.weights).map(|((&a, &b), &w)| [a, b, w])
    }

    pub fn mean(&self, positions: &[u32]) -> f64 {
        let mut sums = [0.0; 3];
        self.add(&mut sums, positions);
        Self::mean_of(&sums).unwrap_or(0.0)
    }

    pub fn mean_of(sums: &[f64]) -> Option<f64> {
        (sums[2] > 0.0).then(|| sums[0] / sums[2])
    }
}

impl Criterion for SquaredError<'_> {
    fn width(&self) -> usize {
        Self::WIDTH
    }

    fn is_exact(&self) -> bool {
        false
    }

    fn as_squared_error(&self) -> Option<&SquaredError<'_>> {
        Some(self)
    }

    /// Where every row with weight has the target −1, as a class does that boosting has ruled out, each mean is
    /// exactly that.
    fn is_indifferent(&self) -> bool {
        self.response
            .targets
            .iter()
            .zip(self.response.weights)
            .all(|(&target, &weight)| target == -1.0 || weight == 0.0)
    }

    #[inline]
    fn add(&self, sums: &mut [f64], positions: &[u32]) {
        let add = |sums: [f64; 3], terms: [f64; 3]| [0, 1, 2].map(|at| sums[at] + terms[at]);
        let totals = self.terms(positions).fold([sums[0], sums[1], sums[2]], add);
        sums.copy_from_slice(&totals);
    }

    fn shift(&self, left: &mut [f64], right: &mut [f64], positions: &[u32]) {
        let mut sides = ([left[0], left[1], left[2]], [right[0], right[1], right[2]]);
        for terms in self.terms(positions) {
            sides = ([0, 1, 2].map(|at| sides.0[at] + terms[at]), [0, 1, 2].map(|at| sides.1[at] - terms[at]));
        }
        left.copy_from_slice(&sides.0);
        right.copy_from_slice(&sides.1);
    }

    #[inline]
    fn score(&self, groups: &[f64]) -> f64 {
        let error = |sums: &[f64]| if sums[2] > 0.0 { sums[1] - sums[0] * sums[0] / sums[2] } else { 0.0 };
        error(&groups[..3]) + error(&groups[3..6]) + error(&groups[6..9])
    }
}
