//! Finding a node's best split. For a nominal class, rough scores in any order first rule out most attributes and cuts.

use super::path::{Ordering, Path};
use super::score::{self, Known, Split, Target};
use crate::data::{Column, View};
use crate::learners::trees::parts::{self, Case, Counter, Planes};
use crate::numeric::{entropy, simd, tolerant};
use fearless_simd::Simd;
use std::f64::consts::LN_2;
use std::ops::RangeInclusive;
use std::sync::Arc;

pub struct Search<'a> {
    columns: &'a [Arc<Column>],
    target: Target<'a>,
    first_tried_wins: bool,
    /// RandomTree shares missing values equally where the known class weights are negligible, not just where 0.
    equal_if_negligible: bool,
    counter: Counter,
    planes: Planes,
    /// The numeric attributes being tried, and their turns.
    numeric: (Vec<u32>, Vec<usize>),
    contenders: Vec<Contender>,
    /// The weights of the node's classes on both sides of the contenders' cuts.
    tables: Vec<f64>,
}

/// An attribute that may have the best split.
struct Contender {
    turn: usize,
    /// The most that it can gain, in nats times weight.
    merit: f64,
    scoring: Scoring,
}

enum Scoring {
    /// The sums depend on the order of the rows. For a numeric attribute, only cuts after these ranks can be best.
    InOrder(RangeInclusive<u32>),
    /// The sums are exact: a cut between two ranks, and where its table starts.
    Cut(u32, u32, usize),
    Done(Split),
}

/// What the screen knows of a node. Merits are in nats times weight.
struct Node<'a> {
    runs: Vec<&'a [Case]>,
    is_whole: bool,
    /// How far a rough merit can be from the true one.
    margin: f64,
    /// An attribute must reach this merit to matter.
    bar: f64,
    entropy: Option<f64>,
}

impl<'a> Search<'a> {
    pub fn new(data: &'a View, ordering: Ordering) -> Self {
        let (numeric, contenders, tables) = Default::default();
        Self {
            columns: data.columns(),
            target: Target::of(data),
            first_tried_wins: ordering != Ordering::Shared { first_tried_wins: false },
            equal_if_negligible: ordering != Ordering::ByAttribute && data.class().is_nominal(),
            counter: Counter::new(data.columns(), data.len()),
            planes: Planes::new(1e-300),
            numeric,
            contenders,
            tables,
        }
    }

    pub fn best(&mut self, cases: &[Case], attributes: &[u32], path: &mut Path) -> Option<Split> {
        let first_turn = path.try_attributes(attributes);
        let mut classes = Vec::new();
        if let Target::Classes(_) = self.target {
            let node = simd::with_simd!(simd => self.screen(simd, cases, attributes));
            self.contenders.retain(|contender| contender.merit >= node.bar);
            self.contenders.sort_by_key(|contender| contender.turn);
            classes = node.runs;
        } else {
            let every_cut = |turn| Contender { turn, merit: 0.0, scoring: Scoring::InOrder(0..=u32::MAX) };
            let has_values = |&turn: &usize| self.columns[attributes[turn] as usize].codes().levels > 0;
            self.contenders.extend((0..attributes.len()).filter(has_values).map(every_cut));
        }

        let mut best: Option<Split> = None;
        for Contender { turn, scoring, .. } in self.contenders.drain(..) {
            let (attribute, target) = (attributes[turn] as usize, self.target);
            let column = &self.columns[attribute];
            let split = match (scoring, target) {
                (Scoring::Done(split), _) => Some(split),
                (Scoring::Cut(low, high, at), Target::Classes(width)) => {
                    let (own, mut table) = (&self.tables[at..], vec![0.0; 2 * width]);
                    for (slot, run) in classes.iter().enumerate() {
                        (table[run[0].class as usize], table[width + run[0].class as usize]) =
                            (own[slot], own[classes.len() + slot]);
                    }
                    let test = score::cut_between(attribute, column.codes(), low, high);
                    Some(target.complete(Known { test, table, overall: [0.0; 3] }, &[], false))
                }
                (Scoring::InOrder(ranks), _) if column.is_numeric() => target.by_cut(
                    attribute,
                    column.codes(),
                    path.order(first_turn + turn),
                    ranks,
                    self.equal_if_negligible,
                ),
                _ => Some(target.by_label(attribute, column, path.order(first_turn + turn), self.equal_if_negligible)),
            };
            let wins = |split: &Split| match &best {
                None => tolerant::gt(split.gain, 0.0),
                Some(best) if split.gain == best.gain => !self.first_tried_wins && attribute < best.test.attribute,
                Some(best) => split.gain > best.gain,
            };
            best = split.filter(wins).or(best);
        }
        best
    }

    #[inline(always)]
    fn screen<'c, S: Simd>(&mut self, simd: S, cases: &'c [Case], attributes: &[u32]) -> Node<'c> {
        let (weight, is_whole) = weigh(cases);
        let margin = weight * (4e-10 + cases.len() as f64 * 2e-14);
        let bar = tolerant::EPSILON * LN_2 * weight - margin;
        let mut node = Node { runs: parts::runs(cases), is_whole, margin, bar, entropy: None };
        let (mut numeric, mut turns) = std::mem::take(&mut self.numeric);
        self.tables.clear();
        for (turn, &attribute) in attributes.iter().enumerate() {
            let column = &self.columns[attribute as usize];
            if column.is_nominal() && column.codes().levels > 0 {
                let split = self.target.by_label(attribute as usize, column, cases, self.equal_if_negligible);
                let is_exact =
                    is_whole && !(column.has_missing() && cases.iter().any(|case| column.is_missing(case.row)));
                let merit = split.gain * LN_2 * weight;
                node.bar = node.bar.max(merit - margin);
                self.contenders.push(Contender {
                    turn,
                    merit,
                    scoring: if is_exact { Scoring::Done(split) } else { Scoring::InOrder(0..=0) },
                });
            } else if column.codes().levels > 1 {
                numeric.push(attribute);
                turns.push(turn);
            }
        }
        for (together, turns) in numeric.chunks(Counter::TOGETHER).zip(turns.chunks(Counter::TOGETHER)) {
            self.counter.count(self.columns, together, &node.runs);
            for (slot, (&attribute, &turn)) in together.iter().zip(turns).enumerate() {
                if let Some((merit, scoring)) = self.screen_cuts(simd, slot, attribute as usize, &mut node) {
                    self.contenders.push(Contender { turn, merit, scoring });
                }
            }
        }
        numeric.clear();
        turns.clear();
        self.numeric = (numeric, turns);
        node
    }

    #[inline(always)]
    fn screen_cuts<S: Simd>(
        &mut self,
        simd: S,
        slot: usize,
        attribute: usize,
        node: &mut Node,
    ) -> Option<(f64, Scoring)> {
        let (levels, classes) = (self.columns[attribute].codes().levels, node.runs.len());
        let (mut histogram, present) = self.counter.take(simd, slot);
        let values = histogram.drop_missing(present, levels);
        self.planes.accumulate(histogram, values, classes);
        if values.len() < 2 {
            return None;
        }
        let is_complete = values.len() == present.len();
        let before =
            if let Some(entropy) = node.entropy.filter(|_| is_complete) { entropy } else { self.planes.entropy(simd) };
        node.entropy = if is_complete { Some(before) } else { node.entropy };
        let ceiling = self.planes.search(simd, 0..values.len() - 1, before - node.bar + node.margin, node.margin);
        let mut found = self.planes.found(simd, ceiling);
        let (first, _) = found.next()?;
        let merit = before - ceiling + node.margin;
        // Sharing out the rows that lack the value can only lower the gain, so their attribute sets no bar.
        if is_complete {
            node.bar = node.bar.max(merit - node.margin);
        }
        if !(is_complete && node.is_whole) {
            let mut last = first;
            for (cut, _) in found {
                last = cut;
            }
            return Some((merit, Scoring::InOrder(values[first]..=values[last])));
        }
        let (at, mut best) = (self.tables.len(), first);
        self.tables.resize(at + 2 * classes, 0.0);
        let table = &mut self.tables[at..];
        for (cut, _) in found {
            if exact_gain(&self.planes, cut, table) > exact_gain(&self.planes, best, table) {
                best = cut;
            }
        }
        fill_table(&self.planes, best, table);
        Some((merit, Scoring::Cut(values[best], values[best + 1], at)))
    }
}

/// The cases' weight, and whether each one's is whole.
#[inline(always)]
fn weigh(cases: &[Case]) -> (f64, bool) {
    let (mut sums, mut is_whole) = ([0.0; 4], true);
    for (at, case) in cases.iter().enumerate() {
        sums[at % 4] += case.weight;
        is_whole &= case.weight == (case.weight + 4_503_599_627_370_496.0) - 4_503_599_627_370_496.0;
    }
    let weight = crate::numeric::sum(&sums);
    (weight, is_whole && weight < 1e15)
}

#[inline(always)]
fn fill_table(planes: &Planes, cut: usize, table: &mut [f64]) {
    let classes = table.len() / 2;
    for slot in 0..classes {
        let (left, total) = planes.class(slot, cut);
        (table[slot], table[classes + slot]) = (left, total - left);
    }
}

/// Classes that are absent add zeros to Weka's sums, and so can be left out.
fn exact_gain(planes: &Planes, cut: usize, table: &mut [f64]) -> f64 {
    fill_table(planes, cut, table);
    entropy::class_entropy(table, table.len() / 2) - entropy::conditional_entropy(table, table.len() / 2)
}
