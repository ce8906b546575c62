//! Scoring tests on nominal attributes.

use super::histogram::Histogram;
use super::search::{Node, Offer};
use crate::data::{Column, Table};
use crate::learners::trees::parts::{Bins, Case, Form};
use crate::numeric::simd::{self, LANES};
use crate::numeric::{entropy, tolerant};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use std::f64::consts::LN_2;
use std::ops::Range;

const BLOCK: usize = Bins::BLOCK;

/// What a set of cases contributes to a test's scores.
#[derive(Clone, Copy, Default)]
struct Group {
    weight: f64,
    /// φ(weight), where φ(x) = x·ln x.
    phi: f64,
    /// φ(weight) − Σ φ(class weight): the entropy in nats, times the weight.
    entropy: f64,
}

impl Group {
    fn of(classes: impl Iterator<Item = f64>) -> Self {
        let phi = |weight: f64| if weight < tolerant::EPSILON { 0.0 } else { entropy::x_ln_x(weight) };
        let (weight, inner) = classes.fold((0.0, 0.0), |(total, inner), weight| (total + weight, inner + phi(weight)));
        Self { weight, phi: phi(weight), entropy: phi(weight) - inner }
    }
}

/// The gain and ratio of a test, from the sums of φ and of the entropies over its branches.
#[inline(always)]
fn scores(node: &Node, known: Group, phi_missing: f64, branches: (f64, f64)) -> (f64, f64) {
    let (gained, split) = (known.entropy - branches.1, node.phi - branches.0 - phi_missing);
    let negligible = tolerant::EPSILON * LN_2;
    let gained = if (gained * known.weight).abs() < negligible * node.weight { 0.0 } else { gained };
    (gained * node.per_nat, if split.abs() < negligible { 0.0 } else { gained / split })
}

/// The nominal attributes with few labels, as bins.
pub struct LabelBins {
    bins: Bins,
    /// By attribute: a bin for each label that occurs. If values are missing, one for the known rows and one for the
    /// others follow.
    places: Vec<Option<Range<usize>>>,
}

impl LabelBins {
    pub fn new(table: &Table) -> Self {
        let mut bins = Bins::default();
        let mut place = |column: &Column| {
            let (groups, levels, first) = (column.groups(), column.codes().levels as usize, bins.count());
            let labels: Vec<&[u32]> =
                (0..levels).map(|label| groups.get(label)).filter(|rows| !rows.is_empty()).collect();
            if labels.len() < 2 {
                return first..first;
            }
            let (known, missing) = groups.items().split_at(groups.starts()[levels] as usize);
            let extra = if column.has_missing() { &[known, missing][..] } else { &[] };
            labels.iter().chain(extra).for_each(|rows| _ = bins.add(column, rows));
            first..first + labels.len()
        };
        let places = table.columns().iter().map(|column| Bins::suit(column).then(|| place(column))).collect();
        Self { bins, places }
    }

    pub fn covers(&self, attribute: usize) -> bool {
        self.places[attribute].is_some()
    }
}

/// Every bin's [`Group`] at one node, worked out a block at a time as attributes ask.
#[derive(Default)]
pub struct BinGroups {
    weights: Vec<f64>,
    phis: Vec<f64>,
    entropies: Vec<f64>,
    /// Blocks before this one are done or not needed.
    next_block: usize,
}

impl BinGroups {
    pub fn start(&mut self, bins: &LabelBins) {
        for values in [&mut self.weights, &mut self.phis, &mut self.entropies] {
            values.resize(bins.bins.count().next_multiple_of(BLOCK), 0.0);
        }
        self.next_block = 0;
    }

    /// The test with a branch for each label, if two branches are heavy enough. Ask in ascending order.
    #[inline(always)]
    pub fn offer<S: Simd>(
        &mut self,
        simd: S,
        bins: &LabelBins,
        node: &Node,
        attribute: usize,
        column: &Column,
    ) -> Option<Offer> {
        let labels = bins.places[attribute].clone().filter(|labels| !labels.is_empty())?;
        let last = labels.end + 2 * usize::from(column.has_missing()) - 1;
        for block in self.next_block.max(labels.start / BLOCK)..=last / BLOCK {
            self.count(simd, bins.bins.block(block), block * BLOCK, node.runs);
            self.next_block = block + 1;
        }
        let (mut heavy, mut sums) = (0, (0.0, 0.0));
        let (phis, entropies) = (&self.phis[labels.clone()], &self.entropies[labels.clone()]);
        for ((weight, phi), entropy) in self.weights[labels.clone()].iter().zip(phis).zip(entropies) {
            heavy += usize::from(node.splitting.least_weight - weight < tolerant::EPSILON);
            sums = (sums.0 + phi, sums.1 + entropy);
        }
        if heavy < 2 {
            return None;
        }
        let (gain, ratio) = if column.has_missing() {
            let known = Group { weight: self.weights[labels.end], phi: 0.0, entropy: self.entropies[labels.end] };
            scores(node, known, self.phis[last], sums)
        } else {
            scores(node, Group { weight: node.weight, phi: node.phi, entropy: node.entropy }, 0.0, sums)
        };
        Some(Offer::new(attribute, gain, ratio, Form::Labels(column.labels().len() as u32)))
    }

    #[inline(always)]
    fn count<S: Simd>(&mut self, simd: S, masks: &[[u8; Bins::VECTORS]], first: usize, runs: &[&[Case]]) {
        let zeros = [f64x8::splat(simd, 0.0); Bins::VECTORS];
        let (mut weights, mut inner) = (zeros, zeros);
        for run in runs {
            let mut sums = zeros;
            for case in *run {
                for (sum, mask) in sums.iter_mut().zip(&masks[case.row as usize]) {
                    Bins::sum_into(sum, *mask, case.weight);
                }
            }
            for part in 0..Bins::VECTORS {
                weights[part] += sums[part];
                inner[part] += simd::x_ln_x(sums[part], tolerant::EPSILON);
            }
        }
        for part in 0..Bins::VECTORS {
            let (phi, at) = (simd::x_ln_x(weights[part], tolerant::EPSILON), first + part * LANES);
            simd::store(weights[part], &mut self.weights, at);
            simd::store(phi, &mut self.phis, at);
            simd::store(phi - inner[part], &mut self.entropies, at);
        }
    }
}

/// The best test on an attribute that has been counted through a histogram. `present` are its codes at the node.
pub fn offer_counted(
    mut histogram: Histogram,
    present: &[u32],
    node: &Node,
    attribute: usize,
    levels: u32,
) -> Option<Offer> {
    let pairs = node.runs.len().div_ceil(2);
    let mut table = Vec::with_capacity(present.len() * 2 * pairs);
    present.iter().for_each(|&code| (0..pairs).for_each(|pair| table.extend(histogram.take(code, pair))));
    let labels = present.strip_suffix(&[levels]).unwrap_or(present);
    let (table, missing) = table.split_at(labels.len() * 2 * pairs);
    let totals: Vec<f64> = (0..2 * pairs).map(|class| table.iter().skip(class).step_by(2 * pairs).sum()).collect();
    let (known, phi_missing) = (Group::of(totals.iter().copied()), Group::of(missing.iter().copied()).phi);
    let is_heavy = |weight: f64| tolerant::ge(weight, node.splitting.least_weight);
    let branches = table.chunks_exact(2 * pairs);

    if !node.splitting.binary {
        let groups: Vec<Group> = branches.map(|classes| Group::of(classes.iter().copied())).collect();
        let heavy = if is_heavy(0.0) { levels as usize } else { groups.iter().filter(|g| is_heavy(g.weight)).count() };
        let sums = groups.iter().fold((0.0, 0.0), |sums, group| (sums.0 + group.phi, sums.1 + group.entropy));
        let (gain, ratio) = scores(node, known, phi_missing, sums);
        return (heavy >= 2).then(|| Offer::new(attribute, gain, ratio, Form::Labels(levels)));
    }
    let mut best = None;
    for (&label, classes) in labels.iter().zip(branches) {
        let equal = Group::of(classes.iter().copied());
        let other = Group::of(totals.iter().zip(classes).map(|(total, weight)| total - weight));
        if is_heavy(equal.weight) && is_heavy(other.weight) {
            let (gain, ratio) =
                scores(node, known, phi_missing, (equal.phi + other.phi, equal.entropy + other.entropy));
            let best = best.get_or_insert(Offer::new(attribute, 0.0, 0.0, Form::Equals(label)));
            // Weka takes the first declared label whatever its ratio.
            if label == 0 || tolerant::gt(ratio, best.ratio) {
                *best = Offer::new(attribute, gain, ratio, Form::Equals(label));
            }
        }
    }
    best
}
