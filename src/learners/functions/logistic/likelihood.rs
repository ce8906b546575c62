//! The penalised negative log-likelihood and its gradient, in one pass over the rows.

use super::bfgs::Point;
use crate::data::View;
use crate::learner::{Context, Result};
use crate::learners::functions::matrix::{BLOCK, Lanes, Panel, dots, in_blocks};
use crate::numeric::lanes::{self, LANES, add_scaled, vectorized};
use std::ops::Range;

/// Rows are summed in parts of this many blocks, whatever the number of threads.
const BLOCKS_PER_PART: usize = 128;

/// The parameters are, for each class but the last, an intercept and then one coefficient for each column.
pub struct Likelihood {
    panel: Panel,
    classes: Vec<Lanes>,
    weights: Vec<Lanes>,
    ridge: f64,
}

impl Likelihood {
    pub fn new(panel: Panel, data: &View, ridge: f64) -> Self {
        let classes = in_blocks(&data.targets().collect::<Vec<_>>());
        Self { panel, classes, weights: in_blocks(data.weights()), ridge }
    }

    pub fn at(&self, parameters: Vec<f64>, context: &Context) -> Result<Point> {
        let blocks = self.panel.block_count();
        let parts = context.map(blocks.div_ceil(BLOCKS_PER_PART), |part| {
            let blocks = part * BLOCKS_PER_PART..blocks.min((part + 1) * BLOCKS_PER_PART);
            Ok(vectorized(
                #[inline(always)]
                || self.over(blocks, &parameters),
            ))
        })?;
        let (mut value, mut gradient) = (0.0, vec![0.0; parameters.len()]);
        for (loss, slopes) in parts {
            value += loss;
            add_scaled(&mut gradient, 1.0, &slopes);
        }
        let stride = self.panel.width() + 1;
        for (slopes, parameters) in gradient.chunks_mut(stride).zip(parameters.chunks(stride)) {
            value += self.ridge * parameters[1..].iter().fold(0.0, |sum, parameter| sum + parameter * parameter);
            add_scaled(&mut slopes[1..], 2.0 * self.ridge, &parameters[1..]);
        }
        Ok(Point { parameters, value, gradient })
    }

    #[inline(always)]
    fn over(&self, blocks: Range<usize>, parameters: &[f64]) -> (f64, Vec<f64>) {
        let stride = self.panel.width() + 1;
        let (mut loss, mut gradient) = ([0.0; LANES], vec![[0.0; LANES]; parameters.len()]);
        let mut scores = vec![[0.0; BLOCK]; parameters.len() / stride];
        for at in blocks {
            let (block, classes, weights) = (self.panel.block(at), &self.classes[at], &self.weights[at]);
            for (scores, parameters) in scores.iter_mut().zip(parameters.chunks(stride)) {
                *scores = dots(block, &parameters[1..]);
                add_scaled(scores, parameters[0], &[1.0; BLOCK]);
            }
            add_products(&mut loss, &losses_and_errors(&mut scores, classes), weights);
            for (errors, slopes) in scores.iter().zip(gradient.chunks_mut(stride)) {
                add_products(&mut slopes[0], errors, weights);
                let mut weighted = *errors;
                for lane in 0..BLOCK {
                    weighted[lane] *= weights[lane];
                }
                for (slope, column) in slopes[1..].iter_mut().zip(block) {
                    add_products(slope, &weighted, column);
                }
            }
        }
        (lanes::total(loss), gradient.into_iter().map(lanes::total).collect())
    }
}

/// Returns each row's loss, and turns each class's scores into its probability less 1 for the row's own class.
/// The last class has the score 0.
#[inline(always)]
fn losses_and_errors(scores: &mut [Lanes], classes: &Lanes) -> Lanes {
    let (mut top, mut own, mut sums) = ([0.0; BLOCK], [0.0; BLOCK], [0.0; BLOCK]);
    for (class, scores) in scores.iter().enumerate() {
        for lane in 0..BLOCK {
            top[lane] = if scores[lane] > top[lane] { scores[lane] } else { top[lane] };
            own[lane] += if classes[lane] == class as f64 { scores[lane] } else { 0.0 };
        }
    }
    for scores in scores.iter_mut() {
        for lane in 0..BLOCK {
            scores[lane] = share(scores[lane] - top[lane]);
            sums[lane] += scores[lane];
        }
    }
    let mut losses = [0.0; BLOCK];
    for lane in 0..BLOCK {
        sums[lane] += share(-top[lane]);
        losses[lane] = (top[lane] - own[lane]) + lanes::ln(sums[lane]);
    }
    for (class, scores) in scores.iter_mut().enumerate() {
        for lane in 0..BLOCK {
            scores[lane] = scores[lane] / sums[lane] - if classes[lane] == class as f64 { 1.0 } else { 0.0 };
        }
    }
    losses
}

/// The floor changes no sum, and keeps later products clear of subnormal numbers, which are slow.
#[inline(always)]
fn share(below_top: f64) -> f64 {
    lanes::exp(if below_top < -500.0 { -500.0 } else { below_top })
}

#[inline(always)]
fn add_products(sums: &mut [f64; LANES], a: &Lanes, b: &Lanes) {
    let mut running = *sums;
    for (a, b) in a.as_chunks::<LANES>().0.iter().zip(b.as_chunks::<LANES>().0) {
        for lane in 0..LANES {
            running[lane] += a[lane] * b[lane];
        }
    }
    *sums = running;
}
