//! Finding a node's test.

use super::Splitting;
use super::blocks::Blocks;
use super::cases::{Cases, Division, Group, Run};
use super::histogram::Counter;
use super::lineup::Lineup;
use super::nominal::{self, Labels};
use super::numeric::{self, Attribute, BestCuts};
use super::offers::Offers;
use super::panels::Panels;
use super::planes::Planes;
use super::sweep::Sweep;
use super::threshold;
use super::weights::Weights;
use crate::data::{Column, Table, View};
use crate::learners::trees::parts::{Form, Test};
use crate::numeric::bits::{self, Bits};
use crate::numeric::simd::{self, LANES};
use crate::numeric::tolerant::EPSILON;
use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use std::f64::consts::LN_2;
use std::sync::Arc;

/// Subtraction must save counting this many cases, to pay for picking them.
const FEWEST_SAVED: usize = 16;

/// x·ln x, as C4.5 takes it.
#[inline(always)]
pub fn phi<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    simd::x_ln_x(x, EPSILON)
}

/// What scoring needs to know of a node.
pub struct Node<'a> {
    pub splitting: Splitting,
    pub cases: &'a Cases,
    pub rows: &'a [u32],
    pub runs: &'a [Run],
    pub weight: f64,
    /// [`phi`] of the weight.
    pub phi: f64,
    /// The class entropy in nats, times the weight.
    pub entropy: f64,
    /// Turns nats times weight into bits.
    pub per_nat: f64,
    /// The part of the known weight that each side of a cut should have.
    pub side_share: f64,
}

/// What is known of a table for all its folds.
struct Index {
    blocks: Blocks,
    panels: Panels,
    /// The attributes in no block, panel by panel.
    others: Vec<u32>,
    close_codes: Vec<Option<Bits>>,
}

pub struct Search<'a> {
    splitting: Splitting,
    /// The whole training set, which decides thresholds and which attributes count as many-valued.
    training: &'a View,
    /// The table that the cases are rows of.
    table: &'a Table,
    pub columns: &'a [Arc<Column>],
    pub class: &'a Column,
    index: Arc<Index>,
    uses_blocks: bool,
    /// A nominal attribute with this many labels is left out of the average gain.
    many_labels: usize,
    /// For each block of labels, a bit for each such attribute.
    many_valued_lanes: Vec<u8>,
    /// The [`Candidates`] of each node on the current path.
    candidates: Vec<u32>,
    weights: Weights,
    /// Those of a root that shrinks from search to search.
    root_weights: Option<Weights>,
    labels: Labels,
    lineup: Lineup,
    /// The node's candidates that were not lined up.
    unscored: Vec<u32>,
    counter: Counter,
    sweep: Sweep,
    planes: Planes,
    offers: Offers,
}

/// The attributes outside the blocks that may still offer a test at a node and below it.
#[derive(Clone, Copy)]
pub struct Candidates {
    start: usize,
    end: usize,
    /// Whether the blocks' weights are already the node's.
    is_counted: bool,
}

impl Candidates {
    /// For searching a node again.
    pub fn uncounted(self) -> Self {
        Self { is_counted: false, ..self }
    }
}

impl<'a> Search<'a> {
    /// Also returns the root's candidates.
    pub fn new(splitting: Splitting, training: &'a View) -> (Self, Candidates) {
        Self::in_table(splitting, training, training.rows().table(), training.class())
    }

    /// A search among some of the same cases, which have been copied to a table of their own.
    pub fn in_excerpt(&self, table: &'a Table, class: &'a Column) -> (Self, Candidates) {
        Self::in_table(self.splitting, self.training, table, class)
    }

    fn in_table(splitting: Splitting, training: &'a View, table: &'a Table, class: &'a Column) -> (Self, Candidates) {
        let columns = table.columns();
        let index = table.memo().get(|| {
            let close_codes: Vec<_> = columns.iter().map(|column| numeric::close_codes(column.codes())).collect();
            let suits =
                |at: usize| columns[at].is_nominal() || !(close_codes[at].is_some() || columns[at].has_missing());
            let blocks = Blocks::new(table, suits);
            let panels = Panels::new(table, &blocks.others, &close_codes);
            Index { others: panels.grouped(blocks.others.clone()), blocks, panels, close_codes }
        });
        // Blocks leave out absent labels, which count where a branch may be empty.
        let uses_blocks = splitting.least_weight > 0.0;
        let candidates =
            if uses_blocks { index.others.clone() } else { index.panels.grouped((0..columns.len() as u32).collect()) };
        let many_labels = ((0.3 * training.len() as f64 - EPSILON).ceil() as usize).max(1);
        let all_are_many = columns.iter().all(|column| column.labels().len() >= many_labels);
        let many_labels = if all_are_many { usize::MAX } else { many_labels };
        let is_many = |&attribute: &u32| u8::from(columns[attribute as usize].labels().len() >= many_labels);
        let lanes = |attributes: &[u32]| attributes.iter().rev().fold(0, |bits, at| bits << 1 | is_many(at));
        let many_valued_lanes = index.blocks.labels.iter().map(|block| lanes(&block.attributes)).collect();
        let (root, counter) = (Candidates { start: 0, end: candidates.len(), is_counted: false }, Counter::default());
        let (weights, (planes, offers)) = (Weights::new(&index.blocks, training.class_count()), Default::default());
        let search = Self {
            splitting,
            training,
            table,
            columns,
            class,
            labels: Labels::new(&index.blocks),
            index,
            uses_blocks,
            many_labels,
            many_valued_lanes,
            candidates,
            weights,
            root_weights: None,
            lineup: Lineup::default(),
            unscored: Vec::new(),
            counter,
            sweep: Sweep::default(),
            planes,
            offers,
        };
        (search, root)
    }

    /// The node's test and its children's candidates, unless no test gains anything. Candidates that were made
    /// after the given ones are discarded.
    pub fn best(
        &mut self,
        cases: &Cases,
        group: Group,
        weight: f64,
        candidates: Candidates,
    ) -> Option<(Test, Candidates)> {
        let (attribute, code) = simd::with_simd!(simd => {
            let node = self.node(simd, cases, group, weight);
            self.offers.clear();
            if self.uses_blocks {
                if !candidates.is_counted {
                    self.weights.count(simd, &self.index.blocks, cases, (group, weight));
                }
                self.offer_blocks(simd, &node);
            }
            self.offer_lined_up(simd, &node, candidates);
            self.offer_counted(simd, &node);
            self.offers.best(simd)
        })?;
        let form = match &self.columns[attribute] {
            column if column.is_numeric() => {
                let lower = |low, limit| threshold::training_value(self.training, attribute, low, limit);
                threshold::after(column.codes(), code, cases.rows(group), (!self.splitting.midpoints).then_some(lower))
            }
            _ if self.splitting.binary => Form::Equals(code),
            column => Form::Labels(column.labels().len() as u32),
        };
        let below = Candidates { start: candidates.end, end: self.candidates.len(), is_counted: false };
        Some((Test { attribute, form }, below))
    }

    /// Prepares to search a branch of the node that was searched last, by taking away the other branches' cases.
    /// Returns its candidates, unless counting it afresh is as quick or much more precise.
    #[inline(always)]
    pub fn narrow<S: Simd>(
        &mut self,
        simd: S,
        cases: &mut Cases,
        division: &Division,
        (branch, weight): (usize, f64),
        candidates: Candidates,
    ) -> Option<Candidates> {
        let size = cases.rows(division.group).len();
        let is_feasible = self.uses_blocks
            && size > 2 * FEWEST_SAVED
            && division.missing.is_empty()
            && self.weights.can_narrow_to(weight, cases);
        (is_feasible && 2 * cases.count_in(division.group, branch) > size + FEWEST_SAVED).then(
            #[inline(always)]
            || {
                let others = cases.other_branches(simd, division.group, branch);
                self.weights.take_away(simd, &self.index.blocks, cases, others);
                Candidates { is_counted: true, ..candidates }
            },
        )
    }

    /// Shrinks the root as [`Cases::shrink_root`] does, and prepares to search it again.
    pub fn shrink_root(&mut self, cases: &mut Cases, parts: &[(u32, f64)], candidates: Candidates) -> Candidates {
        let weigh = |cases: &Cases| cases.runs(cases.root()).iter().map(|run| run.weight).sum::<f64>();
        let (blocks, mut kept) = (&self.index.blocks, self.root_weights.take());
        cases.shrink_root(parts, |cases, lost| {
            // Counting afresh now and then keeps rounding errors from building up.
            kept.take_if(|own| 2.0 * weigh(cases) <= own.scale || !own.can_narrow_to(weigh(cases), cases));
            kept.iter_mut().for_each(|own| simd::with_simd!(simd => own.take_away(simd, blocks, cases, lost)));
        });
        match kept {
            Some(own) => self.weights = own,
            None => {
                let root = cases.weigh_root();
                if !self.uses_blocks {
                    return candidates;
                }
                simd::with_simd!(simd => self.weights.count(simd, blocks, cases, (root, weigh(cases))));
            }
        }
        self.root_weights = Some(self.weights.clone());
        Candidates { is_counted: true, ..candidates }
    }

    #[inline(always)]
    fn node<'c, S: Simd>(&self, simd: S, cases: &'c Cases, group: Group, weight: f64) -> Node<'c> {
        let (runs, zero) = (cases.runs(group), f64x8::splat(simd, 0.0));
        let (own_phi, mut inner) = (phi(zero + weight)[0], zero);
        for runs in runs.chunks(LANES) {
            let mut weights = zero;
            for (lane, run) in runs.iter().enumerate() {
                weights = simd::lane_numbers(simd).simd_eq(lane as f64).select(zero + run.weight, weights);
            }
            inner += phi(weights);
        }
        Node {
            splitting: self.splitting,
            cases,
            rows: cases.rows(group),
            runs,
            weight,
            phi: own_phi,
            entropy: own_phi - simd::sum(inner),
            per_nat: 1.0 / (weight * LN_2),
            side_share: 0.1 / self.training.class_count() as f64,
        }
    }

    #[inline(always)]
    fn offer_blocks<S: Simd>(&mut self, simd: S, node: &Node) {
        self.labels.set(simd, &self.weights);
        for block in &self.index.blocks.numbers {
            let scores = numeric::scan_block(simd, block, &self.weights, node).scores(simd, node);
            self.offers.add(block.attributes, scores, 0);
        }
        for (block, &many_valued) in self.index.blocks.labels.iter().zip(&self.many_valued_lanes) {
            let scores = match self.splitting.binary {
                true => self.labels.score_binary(simd, block, &self.weights, node),
                false => self.labels.score(simd, block, node),
            };
            self.offers.add(block.attributes, scores, many_valued);
        }
    }

    /// Scores those candidates whose panels are quicker to sort than to count, and sets the rest aside. The ones that
    /// have two values left are listed after the candidates.
    #[inline(always)]
    fn offer_lined_up<S: Simd>(&mut self, simd: S, node: &Node, candidates: Candidates) {
        let (Index { panels, close_codes, .. }, mut next) = (&*self.index, candidates.start);
        self.lineup.start(node);
        self.candidates.truncate(candidates.end);
        self.unscored.clear();
        while next < candidates.end {
            let (panel, count) = panels.leading(&self.candidates[next..candidates.end]);
            next += count;
            let Some(panel) = panel.filter(|panel| self.lineup.pays(panel, count, node)) else {
                self.unscored.extend(&self.candidates[next - count..next]);
                continue;
            };
            let (best, varying) =
                self.lineup.scan(simd, (panel, panel.keys(self.table, close_codes)), self.columns, node);
            for (best, &attributes) in best.iter().zip(panel.attributes.as_chunks().0).take(panel.width.div_ceil(LANES))
            {
                self.offers.add(attributes, best.scores(simd, node), 0);
            }
            self.candidates.extend(bits::ones(varying.into()).map(|lane| panel.attributes[lane]));
        }
    }

    /// The same for the rest, through histograms.
    #[inline(always)]
    fn offer_counted<S: Simd>(&mut self, simd: S, node: &Node) {
        for attributes in self.unscored.chunks(LANES) {
            let (count, mut best) = (attributes.len(), BestCuts::default());
            let attributes: [u32; LANES] = std::array::from_fn(|lane| attributes[lane.min(count - 1)]);
            // Those that are not swept are counted, a few at a time.
            let (mut counted, mut counted_count, mut turn) = ([0; LANES], 0, 0);
            for &attribute in &attributes[..count] {
                counted[counted_count] = attribute;
                counted_count += usize::from(!Sweep::suits(&self.columns[attribute as usize], node));
            }
            for (lane, &attribute) in attributes[..count].iter().enumerate() {
                let column = &self.columns[attribute as usize];
                let codes = column.codes();
                let present = if counted[..counted_count].get(turn) != Some(&attribute) {
                    self.sweep.run(simd, codes, self.class.codes(), node, &mut self.planes)
                } else {
                    if turn % Counter::TOGETHER == 0 {
                        self.counter.count(
                            self.columns,
                            &counted[turn..counted_count.min(turn + Counter::TOGETHER)],
                            node,
                        );
                    }
                    let (histogram, present) = self.counter.take(simd, turn % Counter::TOGETHER, codes, node);
                    turn += 1;
                    if column.is_nominal() {
                        let scores = nominal::score_counted(simd, histogram, present.values, codes.levels, node);
                        self.candidates.extend(scores.is_offered.any_true().then_some(attribute));
                        self.offers.add(
                            [attribute; LANES],
                            scores,
                            u8::from(column.labels().len() >= self.many_labels),
                        );
                        continue;
                    }
                    self.planes.accumulate(histogram, present.values, node.runs.len());
                    present
                };
                let close_codes = self.index.close_codes[attribute as usize].as_ref();
                self.planes.scan(simd, &Attribute { codes, close_codes, present }, node, (&mut best, lane));
                if present.values.len() > 1 {
                    self.candidates.push(attribute);
                }
            }
            self.offers.add(attributes, best.scores(simd, node), 0);
        }
    }
}
