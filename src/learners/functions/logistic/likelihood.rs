//! The penalised negative log-likelihood and its gradient, in one pass over the rows.

use super::bfgs::Point;
use super::scaled::ScaledRows;
use crate::data::View;
use crate::learner::{Context, Result};
use crate::learners::functions::matrix::{BLOCK, Lanes, dense, dots, in_blocks};
use crate::numeric::lanes::{self, add_scaled};
use crate::numeric::simd::{self, LANES, exp, load, store, with_simd};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use std::ops::Range;

/// Rows are summed in parts of this many blocks, whatever the number of threads.
const BLOCKS_PER_PART: usize = 128;

/// The parameters are, for each class but the last, an intercept and then one coefficient for each column.
pub struct Likelihood<'a> {
    rows: &'a ScaledRows,
    classes: Vec<Lanes>,
    weights: Vec<Lanes>,
    ridge: f64,
}

impl<'a> Likelihood<'a> {
    pub fn new(rows: &'a ScaledRows, data: &View, ridge: f64) -> Self {
        let classes = in_blocks(&data.targets().collect::<Vec<_>>());
        Self { rows, classes, weights: in_blocks(data.weights()), ridge }
    }

    pub fn at(&self, parameters: Vec<f64>, context: &Context) -> Result<Point> {
        let blocks = self.rows.block_count();
        let parts = context.map(blocks.div_ceil(BLOCKS_PER_PART), |part| {
            let blocks = part * BLOCKS_PER_PART..blocks.min((part + 1) * BLOCKS_PER_PART);
            Ok(with_simd!(simd => self.over(simd, blocks, &parameters)))
        })?;
        let (mut value, mut gradient) = (0.0, vec![0.0; parameters.len()]);
        for (loss, slopes) in parts {
            value += loss;
            add_scaled(&mut gradient, 1.0, &slopes);
        }
        let stride = self.rows.width() + 1;
        for (slopes, parameters) in gradient.chunks_mut(stride).zip(parameters.chunks(stride)) {
            value += self.ridge * parameters[1..].iter().fold(0.0, |sum, parameter| sum + parameter * parameter);
            add_scaled(&mut slopes[1..], 2.0 * self.ridge, &parameters[1..]);
        }
        Ok(Point { parameters, value, gradient })
    }

    #[inline(always)]
    fn over<S: Simd>(&self, simd: S, blocks: Range<usize>, parameters: &[f64]) -> (f64, Vec<f64>) {
        let (stride, zero) = (self.rows.width() + 1, f64x8::splat(simd, 0.0));
        let (mut loss, mut gradient) = (zero, vec![zero; parameters.len()]);
        let (mut scores, mut scratch) = (vec![[0.0; BLOCK]; parameters.len() / stride], Vec::new());
        for at in blocks {
            let block = self.rows.block(simd, at, &mut scratch);
            for (scores, parameters) in scores.iter_mut().zip(parameters.chunks(stride)) {
                *scores = dots(simd, block, dense(&parameters[1..]));
                add_scaled(scores, parameters[0], &[1.0; BLOCK]);
            }
            // Short loops let the processor work on several vectors at once.
            let mut parts = [(zero, zero); BLOCK / LANES];
            for (part, from) in parts.iter_mut().zip((0..).step_by(LANES)) {
                let (classes, weights) = (load(simd, &self.classes[at], from), load(simd, &self.weights[at], from));
                *part = differentiate(&mut scores, from, classes, weights);
            }
            for ((below_top, sums), from) in parts.into_iter().zip((0..).step_by(LANES)) {
                loss += (below_top + lanes::ln(sums)) * load(simd, &self.weights[at], from);
            }
            for (errors, slopes) in scores.iter().zip(gradient.chunks_mut(stride)) {
                let errors = *errors;
                slopes[0] += products(simd, &errors, &[1.0; BLOCK]);
                for (slope, column) in slopes[1..].iter_mut().zip(block) {
                    *slope += products(simd, &errors, column);
                }
            }
        }
        let mut slopes = vec![0.0; gradient.len()];
        for (slope, lanes) in slopes.iter_mut().zip(gradient) {
            *slope = simd::sum(lanes);
        }
        (simd::sum(loss), slopes)
    }
}

/// Turns the scores of the rows from lane `from` on into the weighted losses' derivatives by them. Returns how far each
/// row's own score is below its top one, and the sum of its shares. The last class has the score 0.
#[inline(always)]
fn differentiate<S: Simd>(
    scores: &mut [Lanes],
    from: usize,
    classes: f64x8<S>,
    weights: f64x8<S>,
) -> (f64x8<S>, f64x8<S>) {
    let simd = classes.token();
    let (mut top, mut own, one) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 0.0), f64x8::splat(simd, 1.0));
    for (class, scores) in scores.iter().enumerate() {
        let scores = load(simd, scores, from);
        (top, own) = (top.max(scores), classes.simd_eq(class as f64).select(scores, own));
    }
    // The top class's share is 1, so its lane is free to work out that of the last.
    let mut sums = one;
    for scores in scores.iter_mut() {
        let own = load(simd, scores, from);
        let is_top = own.simd_eq(top);
        let shares = share(is_top.select(-top, own - top));
        store(is_top.select(one, shares), scores, from);
        sums = is_top.select(shares, sums);
    }
    for shares in scores.iter() {
        sums += load(simd, shares, from);
    }
    for (class, shares) in scores.iter_mut().enumerate() {
        let probabilities = load(simd, shares, from) / sums;
        store(classes.simd_eq(class as f64).select(probabilities - 1.0, probabilities) * weights, shares, from);
    }
    (top - own, sums)
}

/// The floor changes no sum, and keeps later products clear of subnormal numbers, which are slow.
#[inline(always)]
fn share<S: Simd>(below_top: f64x8<S>) -> f64x8<S> {
    exp(below_top.max(-500.0))
}

#[inline(always)]
fn products<S: Simd>(simd: S, a: &Lanes, b: &Lanes) -> f64x8<S> {
    let mut sums = load(simd, a, 0) * load(simd, b, 0);
    for from in (LANES..BLOCK).step_by(LANES) {
        sums += load(simd, a, from) * load(simd, b, from);
    }
    sums
}
