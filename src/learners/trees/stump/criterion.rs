//! The sums that a stump keeps for a group of rows, and its score from them. Each sum runs in the order given.

use crate::data::View;
use crate::learner::Response;
use crate::numeric::entropy;

pub trait Criterion {
    /// How many sums a group has.
    fn width(&self) -> usize;
    /// Whether the sums come out the same in any order.
    fn is_exact(&self) -> bool;
    fn add(&self, sums: &mut [f64], positions: &[u32]);
    /// Adds the rows to one side and takes them from the other.
    fn shift(&self, left: &mut [f64], right: &mut [f64], positions: &[u32]);
    /// The criterion as moments, which can be summed for many labels at once.
    fn as_squared_error(&self) -> Option<&SquaredError<'_>> {
        None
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

    fn cells(&self, positions: &[u32]) -> impl Iterator<Item = (usize, f64)> {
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

    #[inline]
    fn add(&self, sums: &mut [f64], positions: &[u32]) {
        self.cells(positions).for_each(|(class, weight)| sums[class] += weight);
    }

    fn shift(&self, left: &mut [f64], right: &mut [f64], positions: &[u32]) {
        for (class, weight) in self.cells(positions) {
            left[class] += weight;
            right[class] -= weight;
        }
    }

    fn score(&self, groups: &[f64]) -> f64 {
        entropy::conditional_entropy(groups, self.width)
    }
}

/// Σ y·w, Σ y²·w and Σ w, scored by squared error.
pub struct SquaredError<'a>(pub Response<'a>);

impl SquaredError<'_> {
    pub const WIDTH: usize = 3;

    #[inline]
    pub fn terms(&self, positions: &[u32]) -> impl Iterator<Item = [f64; 3]> {
        let (targets, weights) = (self.0.targets, &self.0.weights[..self.0.targets.len()]);
        positions.iter().map(|&at| (targets[at as usize], weights[at as usize])).map(|(y, w)| [y * w, y * y * w, w])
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
