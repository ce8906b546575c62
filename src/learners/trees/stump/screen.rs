//! Scoring every split roughly, to find the few that could be the best.

use super::orders::Orders;
use super::sums::{ByRow, Moments, separate, transpose};
use crate::data::{Rows, Table, View};
use crate::learner::{Context, Response, Result};
use crate::numeric::simd::{self, LANES};
use fearless_simd::prelude::*;
use fearless_simd::{f64x2, f64x8};
use std::sync::Arc;

/// Each split's merit, higher being better, for up to [`LANES`] targets side by side.
pub struct Scores {
    layout: Arc<Layout>,
    lanes: usize,
    merits: Vec<f64>,
    best_of_attribute: Vec<f64>,
    /// By lane, how far a rough merit can be from one worked out by Weka's sums.
    margins: [f64; LANES],
}

/// One target's splits that are within the margin of its best.
pub struct Contenders<'a> {
    scores: &'a Scores,
    lane: usize,
    cut_off: f64,
}

impl Scores {
    fn new(table: &Table, lanes: usize, margins: [f64; LANES]) -> Self {
        let layout = table.memo().get(|| Layout::new(table));
        let merits = vec![0.0; layout.splits * lanes + LANES];
        Self { layout, lanes, merits, best_of_attribute: vec![f64::MIN; table.columns().len() * lanes], margins }
    }

    pub fn lane(&self, lane: usize) -> Contenders<'_> {
        let best =
            self.best_of_attribute[lane..].iter().step_by(self.lanes).fold(f64::MIN, |a, &b| if b > a { b } else { a });
        Contenders { scores: self, lane, cut_off: best - self.margins[lane] }
    }
}

impl Contenders<'_> {
    pub fn attributes(&self) -> impl Iterator<Item = usize> + Clone {
        let best = self.scores.best_of_attribute[self.lane..].iter().step_by(self.scores.lanes);
        best.enumerate().filter(|&(_, &best)| best >= self.cut_off && best > f64::MIN).map(|(attribute, _)| attribute)
    }

    pub fn has(&self, attribute: usize, code: u32) -> bool {
        let split = self.scores.layout.attributes[attribute].first_split + code as usize;
        self.scores.merits[split * self.scores.lanes + self.lane] >= self.cut_off
    }
}

struct Layout {
    attributes: Vec<Place>,
    splits: usize,
}

#[derive(Clone, Copy)]
struct Place {
    first_split: usize,
    commonest: usize,
}

impl Layout {
    fn new(table: &Table) -> Self {
        let mut layout = Self { attributes: Vec::new(), splits: 0 };
        for column in table.columns() {
            let (groups, levels) = (column.groups(), column.codes().levels as usize);
            let commonest = (0..=levels).max_by_key(|&code| groups.get(code).len()).unwrap_or(0);
            layout.attributes.push(Place { first_split: layout.splits, commonest });
            layout.splits += levels;
        }
        layout
    }
}

/// Merits by squared error, and each target's least and greatest value.
pub fn numbers(
    rows: &Rows,
    responses: &[Response],
    orders: &Orders,
    context: &Context,
) -> Result<(Scores, [(f64, f64); LANES])> {
    simd::with_simd!(simd => {
        let (mut ranges, mut floors, mut margins) = ([(0.0, 0.0); LANES], [1.0; LANES], [0.0; LANES]);
        for (lane, response) in responses.iter().enumerate() {
            let (low, high, weight) = extent(simd, response);
            // A sum of weights is uncertain by this much, and a mean is at most the largest target.
            floors[lane] = (rows.len() as f64 * weight * f64::EPSILON).max(1e-100);
            (ranges[lane], margins[lane]) = ((low, high), 16.0 * floors[lane] * high.max(-low).powi(2));
        }
        let mut scores = Scores::new(rows.table(), if responses.len() == 1 { 1 } else { LANES }, margins);
        match responses {
            [response] => score_one(simd, rows, response, floors[0], orders, &mut scores, context)?,
            _ => score_together(f64x8::load_array(simd, floors), rows, responses, orders, &mut scores, context)?,
        }
        Ok((scores, ranges))
    })
}

/// The least and greatest target, and the total weight.
#[inline(always)]
fn extent<S: Simd>(simd: S, response: &Response) -> (f64, f64, f64) {
    let first = f64x8::splat(simd, response.targets.first().copied().unwrap_or(0.0));
    let (mut low, mut high, mut weight) = (first, first, f64x8::splat(simd, 0.0));
    for at in (0..response.targets.len()).step_by(LANES) {
        let targets = simd::load_or(first, response.targets, at);
        (low, high) = (low.min(targets), high.max(targets));
        weight += simd::load_or(f64x8::splat(simd, 0.0), response.weights, at);
    }
    (low.reduce_min(), high.reduce_max(), crate::numeric::sum(weight.as_slice()))
}

/// S²/W of both branches, with one division. Weights are raised to `floor`, below which they are noise.
#[inline(always)]
fn explained<S: Simd>(first: Moments<S>, known: Moments<S>, floor: f64x8<S>) -> f64x8<S> {
    let second = known - first;
    let weights = (first.1.max(floor), second.1.max(floor));
    (first.0 * first.0 * weights.1 + second.0 * second.0 * weights.0) / (weights.0 * weights.1)
}

/// With one target, the lanes hold eight splits.
#[inline(always)]
fn score_one<S: Simd>(
    simd: S,
    rows: &Rows,
    response: &Response,
    floor: f64,
    orders: &Orders,
    scores: &mut Scores,
    context: &Context,
) -> Result<()> {
    let mut by_row = ByRow::new(rows, f64x2::splat(simd, 0.0));
    for ((&row, target), &weight) in rows.ids().iter().zip(response.targets).zip(response.weights) {
        by_row.add(row, f64x2::load_array(simd, [target * weight, weight]));
    }
    by_row.add_up();
    let mut firsts = Vec::new();
    for (attribute, column) in rows.columns().iter().enumerate() {
        context.check()?;
        let missing = by_row.first_branches(column, scores.layout.attributes[attribute].commonest, &mut firsts);
        let (known, base) = (by_row.total - missing, missing[0] * missing[0] / missing[1].max(floor));
        let known = Moments(f64x8::splat(simd, known[0]), f64x8::splat(simd, known[1]));
        let mut merits = Merits::new(simd, scores, orders, attribute);
        for code in merits.blocks() {
            let (sums, weights) = separate(&firsts[code..]);
            merits.set(code, explained(Moments(sums, weights), known, f64x8::splat(simd, floor)) + base);
        }
        merits.finish();
    }
    Ok(())
}

/// With several targets, the lanes hold the targets.
#[inline(always)]
fn score_together<S: Simd>(
    floors: f64x8<S>,
    rows: &Rows,
    responses: &[Response],
    orders: &Orders,
    scores: &mut Scores,
    context: &Context,
) -> Result<()> {
    let zero = f64x8::splat(floors.token(), 0.0);
    let mut by_row = ByRow::new(rows, Moments(zero, zero));
    for (block, ids) in rows.ids().chunks(LANES).enumerate() {
        let (mut sums, mut weights) = ([zero; LANES], [zero; LANES]);
        for (lane, response) in responses.iter().enumerate().take(LANES) {
            weights[lane] = simd::load_or(zero, response.weights, block * LANES);
            sums[lane] = simd::load_or(zero, response.targets, block * LANES) * weights[lane];
        }
        let (sums, weights) = (transpose(sums), transpose(weights));
        for (at, &row) in ids.iter().enumerate() {
            by_row.add(row, Moments(sums[at], weights[at]));
        }
    }
    by_row.add_up();
    let mut firsts = Vec::new();
    for (attribute, column) in rows.columns().iter().enumerate() {
        context.check()?;
        let place = scores.layout.attributes[attribute];
        let missing = by_row.first_branches(column, place.commonest, &mut firsts);
        let base = if column.has_missing() { missing.0 * missing.0 / missing.1.max(floors) } else { zero };
        let mut best = zero + f64::MIN;
        for code in orders.cuts(attribute) {
            let merits = explained(firsts[code as usize], by_row.total - missing, floors) + base;
            simd::store(merits, &mut scores.merits, (place.first_split + code as usize) * LANES);
            best = best.max(merits);
        }
        simd::store(best, &mut scores.best_of_attribute, attribute * LANES);
    }
    Ok(())
}

/// Merits by entropy. The classes are summed in pairs, and the lanes hold eight splits.
pub fn classes(data: &View, orders: &Orders, context: &Context) -> Result<Scores> {
    simd::with_simd!(simd => score_classes(simd, data, orders, context))
}

#[inline(always)]
fn score_classes<S: Simd>(simd: S, data: &View, orders: &Orders, context: &Context) -> Result<Scores> {
    const FLOOR: f64 = 1e-300;
    let (zero, pair_count) = (f64x8::splat(simd, 0.0), data.class_count().div_ceil(2));
    let mut pairs: Vec<_> = (0..pair_count).map(|_| ByRow::new(data.rows(), f64x2::splat(simd, 0.0))).collect();
    let members = [f64x2::load_array(simd, [1.0, 0.0]), f64x2::load_array(simd, [0.0, 1.0])];
    for ((&row, class), &weight) in data.ids().iter().zip(data.classes()).zip(data.weights()) {
        pairs[class / 2].add(row, members[class % 2] * weight);
    }
    let mut weight = 0.0;
    for pair in &mut pairs {
        pair.add_up();
        weight += pair.total[0] + pair.total[1];
    }
    // Weka gives every split the same score if the rows weigh next to nothing.
    let margin = if weight < 1e-5 { f64::INFINITY } else { weight * (2e-10 + data.len() as f64 * 2e-14) };
    let mut scores = Scores::new(data.rows().table(), 1, [margin; LANES]);
    let (mut firsts, mut sums) = (Vec::new(), Vec::new());
    for (attribute, column) in data.columns().iter().enumerate() {
        context.check()?;
        let commonest = scores.layout.attributes[attribute].commonest;
        let mut merits = Merits::new(simd, &mut scores, orders, attribute);
        sums.clear();
        sums.resize(merits.blocks().len(), (zero, zero));
        let (mut base, mut missing_weight) = (0.0, 0.0);
        for pair in &pairs {
            let missing = pair.first_branches(column, commonest, &mut firsts);
            let known = pair.total - missing;
            for (code, (inner, weights)) in merits.blocks().zip(&mut sums) {
                let (even, odd) = separate(&firsts[code..]);
                *inner += simd::both_sides(even, known[0], FLOOR) + simd::both_sides(odd, known[1], FLOOR);
                *weights += even + odd;
            }
            if column.has_missing() {
                let phis = simd::x_ln_x(f64x8::block_splat(missing), FLOOR);
                (base, missing_weight) = (base + phis[0] + phis[1], missing_weight + missing[0] + missing[1]);
            }
        }
        base -= simd::x_ln_x(zero + missing_weight, FLOOR)[0];
        for (code, &(inner, weights)) in merits.blocks().zip(&sums) {
            merits.set(code, inner - simd::both_sides(weights, weight - missing_weight, FLOOR) + base);
        }
        merits.finish();
    }
    Ok(scores)
}

/// Records one attribute's merits for one target, eight splits at a time.
struct Merits<'a, S: Simd> {
    scores: &'a mut Scores,
    attribute: usize,
    cuts: std::ops::Range<usize>,
    best: f64x8<S>,
}

impl<'a, S: Simd> Merits<'a, S> {
    #[inline(always)]
    fn new(simd: S, scores: &'a mut Scores, orders: &Orders, attribute: usize) -> Self {
        let cuts = orders.cuts(attribute);
        Self { scores, attribute, cuts: cuts.start as usize..cuts.end as usize, best: f64x8::splat(simd, f64::MIN) }
    }

    #[inline(always)]
    fn blocks(&self) -> std::iter::StepBy<std::ops::Range<usize>> {
        self.cuts.clone().step_by(LANES)
    }

    #[inline(always)]
    fn set(&mut self, code: usize, merits: f64x8<S>) {
        let first = self.scores.layout.attributes[self.attribute].first_split + code;
        let is_cut = f64x8::from_fn(merits.token(), |lane| lane as f64).simd_lt((self.cuts.end - code) as f64);
        self.best = is_cut.select(self.best.max(merits), self.best);
        // Spare lanes spill into the next attribute's splits, which are set later.
        simd::store(merits, &mut self.scores.merits, first);
    }

    #[inline(always)]
    fn finish(self) {
        self.scores.best_of_attribute[self.attribute] = self.best.reduce_max();
    }
}
