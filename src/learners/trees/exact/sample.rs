//! Each node's rows as the screen wants them: grouped by class, with weights in single precision.

use super::lanes::LANES;
use super::route::{Route, by_label};
use super::split::Split;
use crate::data::View;
use crate::numeric::masks::{first, store_picked};
use crate::numeric::simd::with_simd;
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};

/// Whole numbers below this are exact in single precision, with a bit to spare.
pub const MOST_WHOLE: f32 = (1 << (f32::MANTISSA_DIGITS - 1)) as f32;
/// Between these weights, entropies stay finite and quick in single precision.
const LIGHTEST: f32 = 1e-30;
const HEAVIEST: f64 = 1e30;

/// Rows in ascending order of class. A weight is exact if it is whole. Each slice has a vector of slack at its end.
#[derive(Clone, Copy)]
pub struct Sample<'a> {
    pub len: usize,
    pub rows: &'a [u32],
    pub classes: &'a [u32],
    pub weights: &'a [f32],
}

/// Where a node's sample lies.
#[derive(Clone, Copy, Default)]
pub struct Span {
    stack: usize,
    start: usize,
    len: usize,
    /// The top of the other stack.
    free: usize,
}

/// The samples of the nodes that wait to be grown. Those of even and of odd depth have a stack each, so that dealing
/// reads from one and writes to the other. The node at hand is on top of its own.
#[derive(Default)]
pub struct Samples([Stack; 2]);

#[derive(Default)]
struct Stack {
    rows: Vec<u32>,
    classes: Vec<u32>,
    weights: Vec<f32>,
}

impl Stack {
    #[inline(always)]
    fn make_room(&mut self, len: usize) {
        if self.rows.len() <= len + LANES {
            self.rows.resize(len + LANES + 1, 0);
            self.classes.resize(len + LANES + 1, 0);
            self.weights.resize(len + LANES + 1, 0.0);
        }
    }

    #[inline(always)]
    fn get(&self, Span { start, len, .. }: Span) -> Sample<'_> {
        let all = start..start + len + LANES + 1;
        Sample { len, rows: &self.rows[all.clone()], classes: &self.classes[all.clone()], weights: &self.weights[all] }
    }

    /// Writes a branch's rows from `end` on, and returns where they end.
    #[inline(always)]
    fn extract<S: Simd>(&mut self, simd: S, from: Sample, codes: &[i32], route: Route, mut end: usize) -> usize {
        self.make_room(end + from.len);
        for at in (0..from.len).step_by(LANES) {
            let (is_taken, is_missing) = route.takes(simd, &codes[at..], from.len - at);
            let weights = f32x16::from_slice(simd, &from.weights[at..][..LANES]);
            // As `inexact` does.
            let shared = f32x16::from_bits((weights * route.share as f32).max(LIGHTEST).to_bits() | 1);
            for (from, to) in [(from.rows, &mut self.rows), (from.classes, &mut self.classes)] {
                store_picked(u32x16::from_slice(simd, &from[at..][..LANES]), is_taken, &mut to[end..]);
            }
            end += store_picked(is_missing.select(shared, weights), is_taken, &mut self.weights[end..]);
        }
        end
    }
}

/// A weight that may have been rounded. Its last bit is set, so that it cannot pass for whole.
fn inexact(weight: f32) -> f32 {
    f32::from_bits(weight.max(LIGHTEST).to_bits() | 1)
}

/// Lists the candidates that have a weight in `by_row`, with no branch to mispredict, and returns how many.
#[inline(never)]
fn take_present(candidates: &[u32], by_row: &[f32], rows: &mut [u32], weights: &mut [f32]) -> usize {
    let mut count = 0;
    for &row in candidates {
        let weight = by_row[row as usize];
        (rows[count], weights[count]) = (row, weight);
        count += usize::from(weight.is_sign_positive());
    }
    count
}

/// The sum of the first weights, which a vector of slack must follow.
#[inline(always)]
fn rough_sum<S: Simd>(simd: S, weights: &[f32], count: usize) -> f32 {
    let mut sums = f32x16::splat(simd, 0.0);
    for at in (0..count).step_by(LANES) {
        sums = first(simd, count - at).select(sums + f32x16::from_slice(simd, &weights[at..][..LANES]), sums);
    }
    sums.reduce_sum()
}

impl Samples {
    /// Returns the root's sample, unless the rows weigh too much, and the exact class weights. A row's repeats merge.
    pub fn start(&mut self, data: &View) -> (Option<Span>, Vec<f64>) {
        // Adding any weight, even 0, clears the sign.
        let (mut by_row, mut is_whole) = (vec![-0.0_f32; data.class().row_count()], true);
        for (&row, &weight) in data.ids().iter().zip(data.weights()) {
            by_row[row as usize] += weight as f32;
            // Adding 2^52 rounds to a whole number. A weight of 0 gives its label a branch, which no count shows.
            is_whole &= (weight > 0.0) & (weight == (weight + 4_503_599_627_370_496.0) - 4_503_599_627_370_496.0);
        }
        self.0[0].make_room(data.len());
        let (Stack { rows, classes, weights }, mut len, mut sums) = (&mut self.0[0], 0, Vec::new());
        for class in 0..data.class_count() {
            // A class's rows ascend, which keeps reads of the columns in order.
            let count = take_present(data.class().groups().get(class), &by_row, &mut rows[len..], &mut weights[len..]);
            classes[len..][..count].fill(class as u32);
            sums.push(f64::from(with_simd!(simd => rough_sum(simd, &weights[len..], count))));
            len += count;
        }
        if !is_whole || sums.iter().any(|&sum| sum >= MOST_WHOLE.into()) {
            weights[..len].iter_mut().for_each(|weight| *weight = inexact(*weight));
            sums = data.class_weights();
        }
        ((sums.iter().sum::<f64>() < HEAVIEST).then_some(Span { len, ..Span::default() }), sums)
    }

    #[inline]
    pub fn get(&self, span: Span) -> Sample<'_> {
        self.0[span.stack].get(span)
    }

    /// Gives samples to the branches at the wanted places, which must be grown in turn. `codes` are the tested
    /// attribute's, for the node's sample.
    pub fn deal<'a>(
        &mut self,
        node: Span,
        split: &Split,
        codes: &[i32],
        missing: u32,
        wanted: impl DoubleEndedIterator<Item = (usize, &'a mut Span)>,
    ) {
        let [even, odd] = &mut self.0;
        let (from, to) = if node.stack == 0 { (even.get(node), odd) } else { (odd.get(node), even) };
        let span = |start: usize, end: usize| Span { stack: 1 - node.stack, start, len: end - start, free: node.start };
        let mut top = node.free;
        if !Route::are_many(split.branches.len()) {
            return with_simd!(simd => for (place, sample) in wanted.rev() {
                *sample = span(top, to.extract(simd, from, codes, Route::new(split, place, missing), top));
                top += sample.len;
            });
        }
        let by_label = by_label(&codes[..from.len], missing);
        for (place, sample) in wanted.rev() {
            let members = Route::new(split, place, missing).places(&by_label);
            *sample = span(top, top + members.len());
            to.make_room(top + members.len());
            for at in members.into_iter().map(|at| at as usize) {
                let (weight, is_shared) = (from.weights[at], codes[at] == missing as i32);
                (to.rows[top], to.classes[top]) = (from.rows[at], from.classes[at]);
                to.weights[top] = if is_shared { inexact(weight * split.shares[place] as f32) } else { weight };
                top += 1;
            }
        }
    }
}
