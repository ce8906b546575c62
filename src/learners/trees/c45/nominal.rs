//! Scoring tests on nominal attributes. φ(x) is x·ln x, and an entropy is in nats, times its weight.

use super::blocks::{Blocks, LabelBlock};
use super::histogram::Histogram;
use super::offers::Scores;
use super::search::{Node, phi};
use super::weights::Weights;
use crate::numeric::masks;
use crate::numeric::simd::{self, LANES};
use crate::numeric::tolerant::EPSILON;
use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use std::f64::consts::LN_2;

/// What some cases contribute to the scores of eight tests.
#[derive(Clone, Copy)]
struct Part<S: Simd> {
    weight: f64x8<S>,
    /// The sum of φ over the classes' weights.
    inner: f64x8<S>,
}

impl<S: Simd> Part<S> {
    #[inline(always)]
    fn empty(simd: S) -> Self {
        Self { weight: f64x8::splat(simd, 0.0), inner: f64x8::splat(simd, 0.0) }
    }

    #[inline(always)]
    fn add_class(&mut self, weights: f64x8<S>) {
        (self.weight, self.inner) = (self.weight + weights, self.inner + phi(weights));
    }
}

/// Sums over the branches of eight tests.
#[derive(Clone, Copy)]
struct Branches<S: Simd> {
    phi: f64x8<S>,
    inner: f64x8<S>,
    /// How many have the least weight.
    heavy: f64x8<S>,
}

impl<S: Simd> Branches<S> {
    #[inline(always)]
    fn none(simd: S) -> Self {
        let zero = f64x8::splat(simd, 0.0);
        Self { phi: zero, inner: zero, heavy: zero }
    }

    #[inline(always)]
    fn of_two(first: Part<S>, second: Part<S>, node: &Node) -> Self {
        let mut both = Self::none(first.weight.token());
        both.add(first, node);
        both.add(second, node);
        both
    }

    #[inline(always)]
    fn add(&mut self, branch: Part<S>, node: &Node) {
        (self.phi, self.inner) = (self.phi + phi(branch.weight), self.inner + branch.inner);
        self.count_heavy(branch.weight, node);
    }

    #[inline(always)]
    fn count_heavy(&mut self, weight: f64x8<S>, node: &Node) {
        let is_heavy = weight.simd_gt(node.splitting.least_weight - EPSILON);
        self.heavy = is_heavy.select(self.heavy + 1.0, self.heavy);
    }

    /// `known` has the weight and entropy of the cases that have the value, unless all do.
    #[inline(always)]
    fn scores(self, node: &Node, known: Option<(f64x8<S>, f64x8<S>)>) -> Scores<S> {
        let zero = f64x8::splat(self.phi.token(), 0.0);
        let (weight, entropy, phi_missing) = match known {
            Some((weight, entropy)) => (weight, entropy, phi(-weight + node.weight)),
            None => (zero + node.weight, zero + node.entropy, zero),
        };
        let (gained, split) = (entropy - (self.phi - self.inner), -self.phi + node.phi - phi_missing);
        let gained = (gained * weight).abs().simd_lt(EPSILON * LN_2 * node.weight).select(zero, gained);
        let ratios = split.abs().simd_lt(EPSILON * LN_2).select(zero, gained / split);
        Scores { is_offered: self.heavy.simd_ge(2.0), gains: gained * node.per_nat, ratios, codes: zero }
    }
}

/// What each bin of a label would be as a branch.
pub struct Labels {
    /// Its weight, φ of that, and the sum of φ over its classes' weights. Each has room for a further vector.
    planes: [Vec<f64>; 3],
}

impl Labels {
    pub fn new(blocks: &Blocks) -> Self {
        Self { planes: std::array::from_fn(|_| vec![0.0; (blocks.label_vectors + 1) * LANES]) }
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, simd: S, weights: &Weights) {
        let [totals, phis, inners] = self.planes.each_mut().map(|plane| plane.as_chunks_mut::<LANES>().0);
        for (((sums, total), own_phi), inner) in weights.of_labels().iter().zip(totals).zip(phis).zip(inners) {
            (*total, *own_phi, *inner) = (sums[0], phi(f64x8::load_array(simd, sums[0])).to_array(), sums[1]);
        }
    }

    /// The tests with a branch for each label.
    #[inline(always)]
    pub fn score<S: Simd>(&self, simd: S, block: &LabelBlock, node: &Node) -> Scores<S> {
        let [totals, phis, inners] = self.planes.each_ref().map(|plane| &plane[..self.planes[0].len()]);
        let mut all = Branches::none(simd);
        for &(first, lanes) in &block.steps {
            let (first, is_label) = (first as usize, masks::of_bits(simd, lanes));
            all.phi = is_label.select(all.phi + simd::load(simd, phis, first), all.phi);
            all.inner = is_label.select(all.inner + simd::load(simd, inners, first), all.inner);
            all.count_heavy(is_label.select(simd::load(simd, totals, first), f64x8::splat(simd, -1.0)), node);
        }
        all.scores(node, self.known(simd, block))
    }

    /// The best tests of one label against the rest.
    #[inline(always)]
    pub fn score_binary<S: Simd>(&self, simd: S, block: &LabelBlock, weights: &Weights, node: &Node) -> Scores<S> {
        let ([totals, _, inners], known, mut best) = (&self.planes, self.known(simd, block), Scores::none(simd));
        for (&(first, lanes), labels) in block.steps.iter().zip(&block.labels) {
            let (first, mut other) = (first as usize, Part::empty(simd));
            for run in node.runs {
                let all = match block.known {
                    Some(known) => weights.of_class(simd, run.class, known),
                    None => f64x8::splat(simd, run.weight),
                };
                other.add_class(all - weights.of_class(simd, run.class, first));
            }
            let equal = Part { weight: simd::load(simd, totals, first), inner: simd::load(simd, inners, first) };
            let mut own = Branches::of_two(equal, other, node).scores(node, known);
            (own.codes, own.is_offered) =
                (f64x8::load_array_ref(simd, labels), own.is_offered & masks::of_bits(simd, lanes));
            offer_label(&mut best, &own);
        }
        best
    }

    /// As [`Branches::scores`] takes it.
    #[inline(always)]
    fn known<S: Simd>(&self, simd: S, block: &LabelBlock) -> Option<(f64x8<S>, f64x8<S>)> {
        let ([totals, phis, inners], first) = (&self.planes, block.known?);
        Some((simd::load(simd, totals, first), simd::load(simd, phis, first) - simd::load(simd, inners, first)))
    }
}

/// The best test on one attribute, in the first lane. `labels` are its codes at the node.
#[inline(always)]
pub fn score_counted<S: Simd>(
    simd: S,
    mut histogram: Histogram,
    labels: &[u32],
    levels: u32,
    node: &Node,
) -> Scores<S> {
    let zero = f64x8::splat(simd, 0.0);
    // A row for each class, with the labels in the lanes.
    let width = labels.len().max(1).next_multiple_of(LANES);
    let mut table = vec![0.0; width * node.runs.len().next_multiple_of(2)];
    for (pair, rows) in table.chunks_exact_mut(2 * width).enumerate() {
        for (place, &label) in labels.iter().enumerate() {
            [rows[place], rows[width + place]] = histogram.take(label, pair);
        }
    }
    let classes: Vec<(&[f64], f64)> =
        table.chunks_exact(width).take(node.runs.len()).map(|row| (row, crate::numeric::sum(row))).collect();
    let (mut known, mut all) = (Part::empty(simd), Branches::none(simd));
    for &(_, total) in &classes {
        known.add_class(zero + total);
    }
    let known = (known.weight, phi(known.weight) - known.inner);
    let mut best = Scores::none(simd);
    for (first, labels) in (0..).step_by(LANES).zip(labels.chunks(LANES)) {
        let mut equal = Part::empty(simd);
        for &(row, _) in &classes {
            equal.add_class(simd::load(simd, row, first));
        }
        if !node.splitting.binary {
            all.add(equal, node);
            continue;
        }
        let mut other = Part::empty(simd);
        for &(row, total) in &classes {
            other.add_class(-simd::load(simd, row, first) + total);
        }
        let each = Branches::of_two(equal, other, node).scores(node, Some(known));
        for (lane, &label) in labels.iter().enumerate().filter(|&(lane, _)| each.is_offered.test(lane)) {
            let (gains, ratios, codes) = (zero + each.gains[lane], zero + each.ratios[lane], zero + f64::from(label));
            offer_label(&mut best, &Scores { is_offered: simd::first_lanes(simd, 1), gains, ratios, codes });
        }
    }
    if node.splitting.binary {
        return best;
    }
    // With no least weight, every declared label counts.
    let heavy = if node.splitting.least_weight > 0.0 { simd::sum(all.heavy) } else { levels.into() };
    let [phi, inner] = [simd::sum(all.phi), simd::sum(all.inner)];
    let heavy = simd::first_lanes(simd, 1).select(zero + heavy, zero);
    Branches { phi: zero + phi, inner: zero + inner, heavy }.scores(node, Some(known))
}

/// One step of each lane's scan through the tests of one label against the rest.
#[inline(always)]
fn offer_label<S: Simd>(best: &mut Scores<S>, own: &Scores<S>) {
    // Weka takes the first declared label whatever its ratio.
    let is_taken = own.is_offered & (own.codes.simd_eq(0.0) | (own.ratios - best.ratios).simd_gt(EPSILON));
    best.codes = (is_taken | own.is_offered & !best.is_offered).select(own.codes, best.codes);
    (best.gains, best.ratios) = (is_taken.select(own.gains, best.gains), is_taken.select(own.ratios, best.ratios));
    best.is_offered |= own.is_offered;
}
