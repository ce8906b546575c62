//! LogitBoost's arithmetic on every row, eight rows at a time. Each formula keeps Weka's form, since the last bits of
//! the weights choose between equally good stumps.

use crate::data::View;
use crate::learner::{Predictions, Response};
use crate::numeric::simd::{self, LANES};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;

/// Each row's additive score for each class.
pub struct Scores {
    rows: usize,
    classes: usize,
    /// For each block of rows, a vector for each class.
    values: Vec<[f64; LANES]>,
}

impl Scores {
    pub fn new(start: &[f64], rows: usize) -> Self {
        let block: Vec<[f64; LANES]> = start.iter().map(|&score| [score; LANES]).collect();
        Self { rows, classes: start.len(), values: block.repeat(rows.div_ceil(LANES)) }
    }

    /// Adds one round's predictions, centred over the classes. Returns false if one of them is not a number.
    pub fn add(&mut self, predictions: &[Predictions], shrinkage: f64) -> bool {
        simd::with_simd!(simd => self.add_with(simd, predictions, shrinkage))
    }

    #[inline(always)]
    fn add_with<S: Simd>(&mut self, simd: S, predictions: &[Predictions], shrinkage: f64) -> bool {
        let (zero, count) = (f64x8::splat(simd, 0.0), self.classes as f64);
        let (mut steps, mut check) = (vec![zero; predictions.len()], zero);
        for (block, scores) in self.values.chunks_exact_mut(self.classes).enumerate() {
            let mut sum = zero;
            for (step, predictions) in steps.iter_mut().zip(predictions) {
                *step = simd::load_or(zero, predictions.values(), block * LANES) * shrinkage;
                sum += *step;
            }
            check += sum * 0.0;
            if let [first, second] = scores {
                (f64x8::load_array(simd, *first) + sum * 0.5).store_array(first);
                (f64x8::load_array(simd, *second) - sum * 0.5).store_array(second);
                continue;
            }
            let mean = sum / count;
            for (scores, &step) in scores.iter_mut().zip(&steps) {
                (f64x8::load_array(simd, *scores) + (step - mean) * (count - 1.0) / count).store_array(scores);
            }
        }
        !check.is_nan().any_true()
    }

    pub fn probabilities(&self) -> Predictions {
        let mut predictions = Predictions::zeros(self.rows, self.classes);
        simd::with_simd!(simd => {
            let mut powers = vec![f64x8::splat(simd, 0.0); self.classes];
            for (scores, rows) in self.values.chunks_exact(self.classes).zip(predictions.values_mut().chunks_mut(LANES * self.classes)) {
                let sum = exponentiate(simd, scores, &mut powers);
                for (class, &power) in powers.iter().enumerate() {
                    rows[class..].iter_mut().step_by(self.classes).zip((power / sum).to_array()).for_each(|(to, p)| *to = p);
                }
            }
        });
        predictions
    }
}

/// Writes exp(score − largest score) for each class, and returns the sum.
#[inline(always)]
fn exponentiate<S: Simd>(simd: S, scores: &[[f64; LANES]], powers: &mut [f64x8<S>]) -> f64x8<S> {
    if let ([first, second], [first_power, second_power]) = (scores, &mut *powers) {
        // One of two powers is 1.
        let lead = f64x8::load_array(simd, *first) - f64x8::load_array(simd, *second);
        let (power, one, trails) = (simd::exp(-lead.abs()), f64x8::splat(simd, 1.0), lead.simd_lt(0.0));
        (*first_power, *second_power) = (trails.select(power, one), trails.select(one, power));
        return one + power;
    }
    let (mut largest, mut sum) = (f64x8::load_array(simd, scores[0]), f64x8::splat(simd, 0.0));
    for scores in scores {
        largest = largest.max(f64x8::load_array(simd, *scores));
    }
    for (power, scores) in powers.iter_mut().zip(scores) {
        *power = simd::exp(f64x8::load_array(simd, *scores) - largest);
        sum += *power;
    }
    sum
}

/// The working responses and weights that a round's models are fitted to: one set for each class, or for the
/// first of two.
pub struct Responses {
    bound: f64,
    rows: usize,
    total_weight: f64,
    /// These two are padded to whole vectors, and the two below are such planes, one after the other.
    row_classes: Vec<f64>,
    row_weights: Vec<f64>,
    targets: Vec<f64>,
    weights: Vec<f64>,
}

impl Responses {
    pub fn new(data: &View, bound: f64) -> Self {
        let padded = data.len().max(1).next_multiple_of(LANES);
        let (mut row_classes, mut row_weights): (Vec<f64>, _) =
            (data.classes().map(|class| class as f64).collect(), data.weights().to_vec());
        row_classes.resize(padded, 0.0);
        row_weights.resize(padded, 0.0);
        let planes = vec![0.0; padded * if data.class_count() == 2 { 1 } else { data.class_count() }];
        let (rows, total_weight) = (data.len(), data.total_weight());
        Self { bound, rows, total_weight, row_classes, row_weights, targets: planes.clone(), weights: planes }
    }

    /// `shared` gives all rows the same probabilities, in place of those from their scores.
    pub fn update(&mut self, scores: &Scores, shared: Option<&[f64]>) -> Vec<Response<'_>> {
        simd::with_simd!(simd => self.update_with(simd, scores, shared));
        let (padded, rows) = (self.row_weights.len(), self.rows);
        let planes = self.targets.chunks_exact(padded).zip(self.weights.chunks_exact(padded));
        planes.map(|(targets, weights)| Response { targets: &targets[..rows], weights: &weights[..rows] }).collect()
    }

    #[inline(always)]
    fn update_with<S: Simd>(&mut self, simd: S, scores: &Scores, shared: Option<&[f64]>) {
        let (one, padded) = (f64x8::splat(simd, 1.0), self.row_weights.len());
        let (mut powers, fitted) = (vec![one; scores.classes], self.targets.len() / padded);
        for (block, scores) in scores.values.chunks_exact(scores.classes).enumerate() {
            let sum = exponentiate(simd, scores, &mut powers);
            let classes = simd::load(simd, &self.row_classes, block * LANES);
            let weights = simd::load(simd, &self.row_weights, block * LANES);
            for (class, &power) in powers[..fitted].iter().enumerate() {
                let probability = if let Some(shared) = shared { one * shared[class] } else { power / sum };
                let (is_own, others) = (classes.simd_eq(class as f64), one - probability);
                let size = (one / is_own.select(probability, others)).min(self.bound);
                let at = class * padded + block * LANES;
                simd::store(is_own.select(size, -size), &mut self.targets, at);
                // The weight comes from the clipped response, so it is p(1 − p) only where nothing was clipped.
                simd::store(weights * (is_own.select(others, probability) / size), &mut self.weights, at);
            }
        }
        for planes in self.weights.chunks_mut(4 * padded) {
            let sums = sums_in_order(planes, padded);
            for (plane, sum) in planes.chunks_exact_mut(padded).zip(sums) {
                let factor = if sum > 0.0 { self.total_weight / sum } else { 0.0 };
                plane.iter_mut().for_each(|weight| *weight *= factor);
            }
        }
    }
}

/// The sums of up to four planes. Each is a chain of additions, so they are made side by side.
#[inline(always)]
fn sums_in_order(planes: &[f64], length: usize) -> [f64; 4] {
    if planes.len() == length {
        return [crate::numeric::sum(planes); 4];
    }
    let [a, b, c, d] = [0, 1, 2, 3].map(|plane| &planes[(plane * length).min(planes.len() - length)..][..length]);
    let terms = a.iter().zip(b).zip(c).zip(d);
    terms.fold([0.0; 4], |sums, (((a, b), c), d)| [sums[0] + a, sums[1] + b, sums[2] + c, sums[3] + d])
}
