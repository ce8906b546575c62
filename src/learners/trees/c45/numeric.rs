//! Scoring the cuts of numeric attributes, with the penalty of Quinlan (1996). Entropies and gains are in nats, times
//! their weight.

use super::blocks::{MOST_VALUES, NumberBlock};
use super::marks::Present;
use super::offers::Scores;
use super::planes::Planes;
use super::search::{Node, phi};
use super::weights::Weights;
use crate::data::Codes;
use crate::numeric::bits::{self, Bits};
use crate::numeric::simd::{self, LANES};
use crate::numeric::tolerant::{self, EPSILON};
use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask64x8};
use std::f64::consts::LN_2;

/// Whether C4.5 has no cut between these neighbouring values.
#[inline(always)]
pub fn are_too_close(low: f64, high: f64) -> bool {
    low + 1e-5 >= high
}

/// The codes whose next value is too close, if there are any.
pub fn close_codes(codes: &Codes) -> Option<Bits> {
    let are_close = codes.numbers.windows(2).map(|pair| are_too_close(pair[0], pair[1]));
    Some(Bits::of_flags(codes.numbers.len(), are_close.chain([false]))).filter(|close| !close.is_empty())
}

/// The best cut of each of eight attributes.
#[derive(Clone, Copy, Default)]
pub struct BestCuts {
    /// 0 where there is none.
    gained: [f64; LANES],
    /// How many cuts could be chosen from.
    count: [f64; LANES],
    /// The weight of the low side, and of both.
    low: [f64; LANES],
    known: [f64; LANES],
    pub codes: [f64; LANES],
}

impl BestCuts {
    #[inline(always)]
    pub fn scores<S: Simd>(&self, simd: S, node: &Node) -> Scores<S> {
        let [gained, count, low, known, codes] = [&self.gained, &self.count, &self.low, &self.known, &self.codes]
            .map(|lanes| f64x8::load_array_ref(simd, lanes));
        let (zero, count) = (f64x8::splat(simd, 0.0), count.max(1.0));
        let gained = if node.splitting.penalise_cuts { gained - phi(count) / count } else { gained };
        let split = -phi(low) - phi(known - low) - phi(-known + node.weight) + node.phi;
        let (gains, ratios) = (gained * node.per_nat, split.abs().simd_lt(EPSILON * LN_2).select(zero, gained / split));
        Scores { is_offered: gains.simd_ge(EPSILON), gains, ratios, codes }
    }
}

impl Node<'_> {
    /// C4.5 scans the cuts upwards, and moves on only to one that gains this much more.
    #[inline(always)]
    fn tolerance(&self) -> f64 {
        EPSILON * self.weight * LN_2
    }

    /// The weight that each side of a cut must exceed, unless there are too few rows for any cut.
    #[inline(always)]
    pub fn least_side(&self, known: f64, has_value: impl Fn(u32) -> bool, all_have: bool) -> Option<f64> {
        let (least, side) = (self.splitting.least_weight, known * self.side_share);
        let side = match side {
            _ if tolerant::le(side, least) => least,
            _ if tolerant::gt(side, 25.0) => 25.0,
            _ => side,
        };
        let are_enough = |count: usize| !tolerant::lt(count as f64, 2.0 * side);
        let mut known_rows = self.rows.iter().filter(|&&row| has_value(row)).scan(0, |count, &row| {
            *count += self.cases.repeats(row);
            Some(*count)
        });
        (all_have && are_enough(self.rows.len()) || known_rows.any(are_enough)).then_some(side - EPSILON)
    }
}

/// The cuts of eight attributes, which are offered from the lowest up.
#[derive(Clone, Copy)]
pub struct CutScan<S: Simd> {
    known: f64x8<S>,
    /// The weight of the low side must lie between these.
    limits: [f64x8<S>; 2],
    tolerance: f64,
    /// What a cut must gain to replace the best so far.
    bar: f64x8<S>,
    count: f64x8<S>,
    low: f64x8<S>,
    codes: f64x8<S>,
}

impl<S: Simd> CutScan<S> {
    #[inline(always)]
    pub fn new(known: f64x8<S>, side: f64x8<S>, node: &Node) -> Self {
        let (zero, tolerance) = (f64x8::splat(known.token(), 0.0), node.tolerance());
        Self {
            known,
            limits: [side, known - side],
            tolerance,
            bar: zero + tolerance,
            count: zero,
            low: zero,
            codes: zero,
        }
    }

    #[inline(always)]
    pub fn offer(&mut self, is_cut: mask64x8<S>, low: f64x8<S>, gained: f64x8<S>, codes: f64x8<S>) {
        let is_cut = is_cut & low.simd_gt(self.limits[0]) & low.simd_lt(self.limits[1]);
        let is_better = is_cut & gained.simd_gt(self.bar);
        self.count = is_cut.select(self.count + 1.0, self.count);
        self.bar = is_better.select(gained + self.tolerance, self.bar);
        (self.low, self.codes) = (is_better.select(low, self.low), is_better.select(codes, self.codes));
    }

    #[inline(always)]
    pub fn finish(self) -> BestCuts {
        let (gained, count) = ((self.bar - self.tolerance).to_array(), self.count.to_array());
        BestCuts { gained, count, low: self.low.to_array(), known: self.known.to_array(), codes: self.codes.to_array() }
    }
}

/// Scans the cuts of a block, none of whose attributes has missing or close values.
#[inline(always)]
pub fn scan_block<S: Simd>(simd: S, block: &NumberBlock, weights: &Weights, node: &Node) -> BestCuts {
    let Some(side) = node.least_side(node.weight, |_| true, true) else { return BestCuts::default() };
    let zero = f64x8::splat(simd, 0.0);
    let mut steps = [(f64x8::splat(simd, -0.0), zero); MOST_VALUES];
    for run in node.runs {
        let mut low = zero;
        for (weights, (total, inner)) in weights.of_numbers(block, run.class).iter().zip(&mut steps) {
            let weights = f64x8::load_array_ref(simd, weights);
            (low, *total) = (low + weights, *total + weights);
            *inner += simd::both_sides(low, run.weight, EPSILON);
        }
    }
    let (mut low, mut scan) = (zero, CutScan::new(zero + node.weight, zero + side, node));
    for (code, &(weight, inner)) in steps[..block.vectors.len()].iter().enumerate() {
        low += weight;
        let gained = inner - simd::both_sides(low, node.weight, EPSILON) + node.entropy;
        scan.offer(weight.is_sign_positive(), low, gained, zero + code as f64);
    }
    scan.finish()
}

/// One numeric attribute at a node.
pub struct Attribute<'a> {
    pub codes: &'a Codes,
    pub close_codes: Option<&'a Bits>,
    pub present: Present<'a>,
}

impl Planes {
    /// Writes the best cut into a lane of `best`, if it has one.
    #[inline(always)]
    pub fn scan<S: Simd>(
        &mut self,
        simd: S,
        attribute: &Attribute,
        node: &Node,
        (best, lane): (&mut BestCuts, usize),
    ) -> Option<()> {
        let (codes, values, all_known) = (attribute.codes, attribute.present.values, !attribute.present.has_missing);
        let dropped = attribute.close_codes.map_or_else(Vec::new, |close| too_close(values, &codes.numbers, close));
        self.remove(simd, &dropped);
        let known = *self.totals().last()?;
        let side = node.least_side(known, |row| codes.of_row[row as usize] < codes.levels, all_known)?;
        let before = if all_known { node.entropy } else { self.entropy(simd) };
        let (cut, entropy, count) =
            self.best_cut(simd, side, before, node.tolerance(), node.splitting.penalise_cuts)?;
        let place = dropped.iter().fold(cut, |place, &dropped| place + usize::from(dropped as usize <= place));
        (best.gained[lane], best.count[lane], best.codes[lane]) =
            (before - entropy, count as f64, values[place].into());
        (best.low[lane], best.known[lane]) = (self.totals()[cut], known);
        Some(())
    }
}

/// The places in a list of codes that have no cut, as the next value is too close.
fn too_close(values: &[u32], numbers: &[f64], close: &Bits) -> Vec<u32> {
    let (cuts, code) = (values.len().saturating_sub(1), |place: u32| values[place as usize] as usize);
    let is_suspect = |place: u32| close.contains(code(place));
    let Some(first) = (0..cuts as u32).find(|&place| is_suspect(place)) else { return Vec::new() };
    let suspects = bits::kept(first..cuts as u32, cuts, is_suspect);
    bits::retained(&suspects, suspects.len(), |place| are_too_close(numbers[code(place)], numbers[code(place + 1)]))
}
