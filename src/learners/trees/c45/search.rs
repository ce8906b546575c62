//! Choosing a node's test: the best gain ratio among tests of at least average gain.

use super::Splitting;
use super::histogram::Counter;
use super::nominal::{self, BinGroups, LabelBins};
use super::numeric::{self, Attribute, Cuts};
use crate::data::{Column, Rows};
use crate::learners::trees::parts::{self, Case, Form, Tally, Test};
use crate::numeric::simd::{self, LANES};
use crate::numeric::{entropy, tolerant};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use std::f64::consts::LN_2;
use std::hint::select_unpredictable;
use std::sync::Arc;

/// One attribute's best test.
#[derive(Clone, Copy)]
pub(super) struct Offer {
    test: Test,
    gain: f64,
    pub ratio: f64,
}

impl Offer {
    pub fn new(attribute: usize, gain: f64, ratio: f64, form: Form) -> Self {
        Self { test: Test { attribute, form }, gain, ratio }
    }
}

/// What scoring needs to know of a node. φ(x) is x·ln x.
pub(super) struct Node<'a> {
    pub splitting: Splitting,
    /// The cases of each class that is present.
    pub runs: &'a [&'a [Case]],
    pub rows: usize,
    pub weight: f64,
    pub phi: f64,
    /// The class entropy in nats, times the weight.
    pub entropy: f64,
    /// Turns nats times weight into bits.
    pub per_nat: f64,
    /// The part of the known weight that each side of a cut should have.
    pub side_share: f64,
}

impl Node<'_> {
    #[inline(always)]
    pub fn log_of(&self, count: usize) -> f64 {
        entropy::x_ln_x(count as f64) / count as f64
    }
}

/// What is known of a table for all its folds.
struct Index {
    bins: LabelBins,
    has_close_values: Vec<bool>,
}

pub struct Search<'a> {
    splitting: Splitting,
    /// The whole training set, which decides thresholds and which attributes count as many-valued.
    training: &'a Rows,
    columns: &'a [Arc<Column>],
    index: Arc<Index>,
    is_many_valued: Vec<bool>,
    offers: Vec<Offer>,
    groups: BinGroups,
    counter: Counter,
    cuts: Cuts,
}

/// The attributes that may still offer a test at a node and below it.
#[derive(Default)]
pub struct Candidates {
    /// First those that are counted through bins, then the others, each part in ascending order.
    attributes: Vec<u32>,
    binned: usize,
}

impl<'a> Search<'a> {
    pub fn new(splitting: Splitting, training: &'a Rows) -> Self {
        let (table, columns) = (training.table(), training.columns());
        let index = table.memo().get(|| {
            let has_close_values = columns.iter().map(|column| numeric::has_close_values(column.codes())).collect();
            Index { bins: LabelBins::new(table), has_close_values }
        });
        let is_many =
            |c: &Arc<Column>| c.is_nominal() && !tolerant::lt(c.labels().len() as f64, 0.3 * training.len() as f64);
        let all_are_many = columns.iter().all(is_many);
        let is_many_valued = columns.iter().map(|column| !all_are_many && is_many(column)).collect();
        let (offers, groups, counter, cuts) =
            (Vec::new(), BinGroups::default(), Counter::new(columns, training.len()), Cuts::default());
        Self { splitting, training, columns, index, is_many_valued, offers, groups, counter, cuts }
    }

    pub fn all_attributes(&self) -> Candidates {
        // Bins leave out absent labels and the complements of labels, which these options need.
        let uses_bins = !self.splitting.binary && self.splitting.least_weight > 0.0;
        let (mut attributes, counted): (Vec<u32>, Vec<u32>) = (0..self.columns.len() as u32)
            .partition(|&attribute| uses_bins && self.index.bins.covers(attribute as usize));
        let binned = attributes.len();
        attributes.extend(counted);
        Candidates { attributes, binned }
    }

    /// The node's test and its children's candidates, or `None` for a leaf. The cases must be grouped by class, and
    /// `classes` must hold their weights.
    pub fn best(
        &mut self,
        cases: &[Case],
        tally: Tally,
        classes: &[f64],
        candidates: &Candidates,
    ) -> Option<(Test, Candidates)> {
        if tolerant::lt(tally.weight, 2.0 * self.splitting.least_weight) || tolerant::eq(tally.errors, 0.0) {
            return None;
        }
        let remaining = simd::with_simd!(simd => self.gather_offers(simd, cases, classes, tally.weight, candidates));
        let counted = self.offers.iter().filter(|offer| !self.is_many_valued[offer.test.attribute]);
        let (total, count) = counted.fold((0.0, 0.0), |(total, count), offer| (total + offer.gain, count + 1.0));
        let least_gain = total / count - 0.001;
        let ratio = |offer: &Offer| select_unpredictable(offer.gain >= least_gain, offer.ratio, 0.0);
        // Ratios are scanned in the order of the attributes, but only those near the highest can affect the outcome.
        let highest = self.offers.iter().map(ratio).fold(0.0, |a, b| if b > a { b } else { a });
        let bar = (highest - 2.0 * self.offers.len() as f64 * tolerant::EPSILON).max(0.0);
        self.offers.retain(|offer| ratio(offer) > bar);
        self.offers.sort_unstable_by_key(|offer| offer.test.attribute);
        let (mut best, mut best_ratio) = (None, 0.0);
        for offer in &self.offers {
            if tolerant::gt(offer.ratio, best_ratio) {
                (best, best_ratio) = (Some(offer.test), offer.ratio);
            }
        }
        Some((self.settle_threshold(best?), remaining))
    }

    #[inline(always)]
    fn gather_offers<S: Simd>(
        &mut self,
        simd: S,
        cases: &[Case],
        classes: &[f64],
        weight: f64,
        candidates: &Candidates,
    ) -> Candidates {
        let runs = parts::runs(cases);
        let phi = simd::x_ln_x(f64x8::splat(simd, weight), tolerant::EPSILON)[0];
        let mut entropy = phi;
        for part in classes.chunks(LANES) {
            let weights = f64x8::from_fn(simd, |lane| part.get(lane).copied().unwrap_or(0.0));
            entropy -= crate::numeric::sum(simd::x_ln_x(weights, tolerant::EPSILON).as_slice());
        }
        let (per_nat, side_share) = (1.0 / (weight * LN_2), 0.1 / classes.len() as f64);
        let node = Node {
            splitting: self.splitting,
            runs: &runs,
            rows: cases.len(),
            weight,
            phi,
            entropy,
            per_nat,
            side_share,
        };

        let mut remaining = Candidates { attributes: Vec::with_capacity(candidates.attributes.len()), binned: 0 };
        let (binned, counted) = candidates.attributes.split_at(candidates.binned);
        self.offers.clear();
        self.groups.start(&self.index.bins);
        for &attribute in binned {
            let column = &self.columns[attribute as usize];
            if let Some(offer) = self.groups.offer(simd, &self.index.bins, &node, attribute as usize, column) {
                self.offers.push(offer);
                remaining.attributes.push(attribute);
            }
        }
        remaining.binned = remaining.attributes.len();
        for together in counted.chunks(Counter::TOGETHER) {
            self.counter.count(self.columns, together, &runs);
            for (slot, &attribute) in together.iter().enumerate() {
                if self.offer_counted(simd, slot, attribute as usize, &node) {
                    remaining.attributes.push(attribute);
                }
            }
        }
        remaining
    }

    /// Returns whether the attribute may offer a test below this node.
    #[inline(always)]
    fn offer_counted<S: Simd>(&mut self, simd: S, slot: usize, index: usize, node: &Node) -> bool {
        let (column, codes) = (&self.columns[index], self.columns[index].codes());
        let (histogram, present) = self.counter.take(simd, slot);
        let offer = if column.is_numeric() {
            let attribute = Attribute { index, codes, has_close_values: self.index.has_close_values[index], present };
            self.cuts.offer(simd, histogram, &attribute, node)
        } else {
            nominal::offer_counted(histogram, present, node, index, codes.levels)
        };
        self.offers.extend(offer);
        if column.is_numeric() { present.len() > 1 } else { offer.is_some() }
    }

    /// Lowers a midpoint to the largest training value that does not exceed it, as C4.5 does.
    fn settle_threshold(&self, test: Test) -> Test {
        let Form::AtMost { number: middle, rank: below } = test.form else { return test };
        let codes = self.columns[test.attribute].codes();
        let mut rank = below + codes.numbers[below as usize + 1..].partition_point(|&number| number <= middle) as u32;
        if self.splitting.midpoints {
            return Test { form: Form::AtMost { number: middle, rank }, ..test };
        }
        if rank > below {
            let occurs = self.training.memo().get_by(test.attribute, || {
                let mut occurs = vec![false; codes.levels as usize + 1];
                self.training.ids().iter().for_each(|&row| occurs[codes.of_row[row as usize] as usize] = true);
                TrainingCodes(occurs)
            });
            rank = (below..=rank).rfind(|&rank| occurs.0[rank as usize]).unwrap_or(below);
        }
        Test { form: Form::AtMost { number: codes.numbers[rank as usize], rank }, ..test }
    }
}

/// Which of an attribute's codes occur in the training set.
struct TrainingCodes(Vec<bool>);
