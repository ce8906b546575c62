//! LogitBoost's arithmetic on every row, eight rows at a time. Each formula keeps Weka's form, since the last bits of
//! the weights choose between equally good stumps.

use crate::data::View;
use crate::learner::{Planes, Predictions, Responses};
use crate::numeric::simd::{self, LANES};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;

/// Each row's additive score for each class.
pub struct Scores {
    rows: usize,
    classes: usize,
    /// For each block of rows, a vector for each class.
    values: Vec<[f64; LANES]>,
    /// Room for one round's predictions.
    pub steps: Planes,
}

/// How many models a round has: one for each class, or for the first of two.
fn fitted(classes: usize) -> usize {
    if classes == 2 { 1 } else { classes }
}

impl Scores {
    pub fn new(start: &[f64], rows: usize) -> Self {
        let block: Vec<[f64; LANES]> = start.iter().map(|&score| [score; LANES]).collect();
        let (values, steps) = (block.repeat(rows.div_ceil(LANES)), Planes::zeros(fitted(start.len()), rows));
        Self { rows, classes: start.len(), values, steps }
    }

    /// Adds the steps, centred over the classes. Returns false if one of them is not a number.
    pub fn add_steps(&mut self, shrinkage: f64) -> bool {
        simd::with_simd!(simd => self.add_with(simd, shrinkage))
    }

    #[inline(always)]
    fn add_with<S: Simd>(&mut self, simd: S, shrinkage: f64) -> bool {
        let (zero, count) = (f64x8::splat(simd, 0.0), self.classes as f64);
        let (steps, blocks, mut check) = (self.steps.vectors(), self.steps.blocks(), zero);
        if self.classes == 2 {
            for ([first, second], step) in self.values.as_chunks_mut().0.iter_mut().zip(steps) {
                let half = f64x8::load_array_ref(simd, step) * shrinkage * 0.5;
                check += half * 0.0;
                (f64x8::load_array(simd, *first) + half).store_array(first);
                (f64x8::load_array(simd, *second) - half).store_array(second);
            }
            return !check.is_nan().any_true();
        }
        for (block, scores) in self.values.chunks_exact_mut(self.classes).enumerate() {
            let mut sum = zero;
            for class in 0..self.classes {
                sum += f64x8::load_array_ref(simd, &steps[class * blocks + block]) * shrinkage;
            }
            check += sum * 0.0;
            let mean = sum / count;
            for (class, scores) in scores.iter_mut().enumerate() {
                let step = f64x8::load_array_ref(simd, &steps[class * blocks + block]) * shrinkage;
                (f64x8::load_array(simd, *scores) + (step - mean) * (count - 1.0) / count).store_array(scores);
            }
        }
        !check.is_nan().any_true()
    }

    pub fn probabilities(&self) -> Predictions {
        let (mut planes, mut predictions) =
            (Planes::zeros(self.classes, self.rows), Predictions::zeros(self.rows, self.classes));
        self.write_probabilities(&mut planes);
        for class in 0..self.classes {
            predictions.rows_mut().zip(planes.get(class)).for_each(|(row, &probability)| row[class] = probability);
        }
        predictions
    }

    /// Writes exp(score − largest score) over the sum of those, for as many classes as there are planes.
    fn write_probabilities(&self, planes: &mut Planes) {
        let (blocks, planes) = (planes.blocks(), planes.vectors_mut());
        simd::with_simd!(simd => {
            let (zero, one) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 1.0));
            if self.classes == 2 {
                for (block, [first, second]) in self.values.as_chunks().0.iter().enumerate() {
                    // One of two powers is 1.
                    let lead = f64x8::load_array_ref(simd, first) - f64x8::load_array_ref(simd, second);
                    let (power, trails) = (simd::exp(-lead.abs()), lead.simd_lt(0.0));
                    (trails.select(power, one) / (one + power)).store_array(&mut planes[block]);
                    if let Some(second) = planes.get_mut(blocks + block) {
                        (trails.select(one, power) / (one + power)).store_array(second);
                    }
                }
                return;
            }
            let mut powers = vec![zero; self.classes];
            for (block, scores) in self.values.chunks_exact(self.classes).enumerate() {
                let (mut largest, mut sum) = (zero + f64::MIN, zero);
                for scores in scores {
                    largest = largest.max(f64x8::load_array_ref(simd, scores));
                }
                for (power, scores) in powers.iter_mut().zip(scores) {
                    *power = simd::exp(f64x8::load_array_ref(simd, scores) - largest);
                    sum += *power;
                }
                for (class, &power) in powers.iter().enumerate() {
                    (power / sum).store_array(&mut planes[class * blocks + block]);
                }
            }
        });
    }
}

/// The working responses and weights that a round's models are fitted to.
pub struct Residuals {
    bound: f64,
    total_weight: f64,
    /// The rows' classes as numbers, and their weights.
    rows: Responses,
    responses: Responses,
}

impl Residuals {
    pub fn new(data: &View, bound: f64) -> Self {
        let planes = Planes::zeros(fitted(data.class_count()), data.len());
        let responses = Responses { targets: planes.clone(), weights: planes };
        Self { bound, total_weight: data.total_weight(), rows: Responses::of(data), responses }
    }

    /// `shared` gives all rows the same probabilities, in place of those from their scores.
    pub fn update(&mut self, scores: &Scores, shared: Option<&[f64]>) -> &Responses {
        let targets = &mut self.responses.targets;
        match shared {
            Some(shared) => (0..targets.count()).for_each(|class| targets.get_mut(class).fill(shared[class])),
            None => scores.write_probabilities(targets),
        }
        simd::with_simd!(simd => for first in (0..self.responses.count()).step_by(LANES) {
            self.update_classes(simd, first);
        });
        &self.responses
    }

    /// Turns the probabilities of up to eight classes, which stand in for their targets, into responses.
    #[inline(always)]
    fn update_classes<S: Simd>(&mut self, simd: S, first: usize) {
        let (one, blocks) = (f64x8::splat(simd, 1.0), self.rows.weights.blocks().max(1));
        let own = first * blocks..self.responses.targets.vectors().len().min((first + LANES) * blocks);
        let (targets, weights) =
            (&mut self.responses.targets.vectors_mut()[own.clone()], &mut self.responses.weights.vectors_mut()[own]);
        for (class, (targets, weights)) in
            (first..).zip(targets.chunks_exact_mut(blocks).zip(weights.chunks_exact_mut(blocks)))
        {
            let rows = self.rows.targets.vectors().iter().zip(self.rows.weights.vectors());
            for ((target, weight), (classes, own_weight)) in targets.iter_mut().zip(weights).zip(rows) {
                let probability = f64x8::load_array_ref(simd, target);
                let (is_own, others) = (f64x8::load_array_ref(simd, classes).simd_eq(class as f64), one - probability);
                let size = (one / is_own.select(probability, others)).min(self.bound);
                is_own.select(size, -size).store_array(target);
                // The weight comes from the clipped response, so it is p(1 − p) only where nothing was clipped.
                (f64x8::load_array_ref(simd, own_weight) * (is_own.select(others, probability) / size))
                    .store_array(weight);
            }
        }
        let sums = sums_in_order(simd, weights, blocks);
        for (plane, sum) in weights.chunks_exact_mut(blocks).zip(sums) {
            let factor = if sum > 0.0 { self.total_weight / sum } else { 0.0 };
            for weights in plane {
                (f64x8::load_array(simd, *weights) * factor).store_array(weights);
            }
        }
    }
}

/// The sums of up to eight planes. Each is a chain of additions, so they are made side by side.
#[inline(always)]
fn sums_in_order<S: Simd>(simd: S, planes: &[[f64; LANES]], blocks: usize) -> [f64; LANES] {
    if planes.len() <= blocks {
        return [crate::numeric::sum(planes.as_flattened()); LANES];
    }
    let mut sums = f64x8::splat(simd, 0.0);
    for block in 0..blocks {
        for terms in simd::load_across(simd, planes, blocks, block) {
            sums += terms;
        }
    }
    sums.to_array()
}
