//! Finding, in single precision and with no sorting, the few splits of a node that could be the best.
//!
//! A split's *merit* is its gain in nats times the node's weight. The *bar* rises as merits are found, and what cannot
//! reach it is dropped. An attribute's *turn* is its place among those being searched.

mod counter;
mod cuts;
mod labels;
mod stretches;

use super::fields::Field;
use super::lanes::{Buffer, LANES, Lanes, neighbours};
use super::sample::Sample;
use crate::numeric::logs::Logs;
use crate::numeric::masks::first;
use crate::numeric::simd::with_simd;
use counter::Counter;
use cuts::Look;
use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use labels::Nominal;
use stretches::Stretch;

/// How many attributes' codes are held at once.
const TOGETHER: usize = 16;
/// Weka takes smaller weights than about this for none, which rough merits do not allow for.
const NEGLIGIBLE: f32 = 1e-5;

/// A way to split on an attribute that may be the best.
#[derive(Clone, Copy)]
pub enum Candidate {
    /// A cut whose sums the screen has exactly.
    Cut(Cut),
    /// A nominal attribute whose sums the screen has exactly, from this lane on.
    Labels(Counts),
    /// The sums depend on the order of the rows. Only cuts after the ranks from one to the other can be best.
    InOrder(u32, u32),
}

#[derive(Clone, Copy)]
pub struct Cut {
    /// The codes up to this one are on the low side.
    pub threshold: u32,
    low_side: Counts,
}

/// Class weights in one lane of the pool.
#[derive(Clone, Copy)]
pub struct Counts {
    first: u32,
    lane: u32,
}

/// The rows that have some attribute's value.
#[derive(Clone, Copy, Default)]
struct Known {
    /// Where their class weights are among the totals; 0 if they are all the node's rows.
    totals: usize,
    weight: f32,
    entropy: f32,
}

impl Known {
    #[inline(always)]
    fn is_all(self) -> bool {
        self.totals == 0
    }
}

#[derive(Clone, Copy, Default)]
struct Attribute {
    known: Known,
    /// Whether some rows lack the value, and the others are still to be counted.
    is_uncounted: bool,
    is_shared_out: bool,
    /// Its highest merit. For a numeric one this counts the known rows only, which choose the cut.
    best: f32,
    /// For an incomplete numeric one, the least and most that its best cuts are worth over all rows.
    shared: Option<(f32, f32)>,
    /// For a nominal one, the candidate that it is.
    labels: Option<Candidate>,
}

#[derive(Default)]
pub struct Screen {
    counter: Counter,
    logs: Logs,
    node: Known,
    /// How far a rough merit can be from the true one, and the least that can still be the best.
    margin: f32,
    bar: f32,
    /// Lists of class weights: first the node's, then those of known rows.
    totals: Vec<f32>,
    /// Class weights by lane: first zeros, then those that looks and stretches refer to.
    pool: Buffer<Lanes>,
    /// The classes' terms of the entropy in the last look.
    terms: Vec<Lanes>,
    /// By turn.
    attributes: Vec<Attribute>,
    /// What is still to be looked over: nominal attributes, whole numeric ones, and stretches of these.
    sharers: Vec<Nominal>,
    wholes: Vec<Stretch>,
    stretches: Vec<Stretch>,
    looks: Vec<Look>,
}

impl Screen {
    /// Moves to a node, whose weights may have been rounded once at each depth.
    pub fn start(&mut self, sample: Sample, depth: usize) {
        self.totals.clear();
        with_simd!(simd => {
            let weight = self.counter.start(simd, sample, &mut self.totals);
            self.logs = Logs::near(weight);
            self.node = self.all_rows(simd, weight);
        });
        let classes = self.classes().len();
        let rounding = if self.counter.is_whole { 0.0 } else { 4e-6 * ((sample.len + depth) as f32).sqrt() };
        self.margin = (8e-6 + 8e-7 * classes as f32 + rounding) * self.logs.unit;
        self.terms.resize(self.terms.len().max(classes), Lanes::default());
        self.pool.used = 0;
        self.pool.make_room(classes);
        self.pool.items[..classes].fill(Lanes::default());
    }

    /// The classes present at the node.
    pub fn classes(&self) -> &[u32] {
        &self.counter.classes
    }

    /// Lists the candidates with their attributes' turns, those that are `InOrder` in ascending order. Returns true
    /// if there is just one, which is sure to gain something.
    pub fn search(
        &mut self,
        sample: Sample,
        fields: &[Field],
        attributes: &[u32],
        candidates: &mut Vec<(usize, Candidate)>,
    ) -> bool {
        (self.bar, self.pool.used) = (-self.margin, self.classes().len());
        self.totals.truncate(self.classes().len());
        self.attributes.clear();
        self.looks.clear();
        with_simd!(simd => {
            for together in attributes.chunks(TOGETHER) {
                self.search_together(simd, sample, fields, together);
            }
            self.list_cuts(simd, candidates);
        });
        for (turn, attribute) in self.attributes.iter().enumerate() {
            candidates.extend(attribute.labels.filter(|_| attribute.best >= self.bar).map(|labels| (turn, labels)));
        }
        candidates.sort_unstable_by_key(|&(turn, _)| turn);
        candidates.len() == 1 && self.bar > self.margin && self.node.weight > NEGLIGIBLE
    }

    #[inline(always)]
    fn search_together<S: Simd>(&mut self, simd: S, sample: Sample, fields: &[Field], attributes: &[u32]) {
        // Each step takes all attributes in turn, so that none waits for its own last result.
        self.counter.gather(simd, sample, fields, attributes);
        let first_turn = self.attributes.len();
        for (gathered, field) in attributes.iter().map(|&attribute| &fields[attribute as usize]).enumerate() {
            self.attributes.push(Attribute { known: self.node, best: f32::MIN, ..Attribute::default() });
            if field.levels <= 1 {
                continue;
            }
            let part = self.counter.held(gathered);
            if field.is_nominal {
                self.take_labels(simd, part, field.levels);
            } else {
                let (whole, count) = (self.all_thresholds(simd, part, field), self.wholes.len());
                self.wholes.push(whole);
                self.wholes.truncate(count + usize::from(whole.low <= whole.high));
            }
        }
        self.look_over_sharers(simd);
        let first_look = self.looks.len();
        // Every attribute is looked over before any stretch is opened, to raise the bar first.
        while let Some(whole) = self.wholes.pop() {
            self.look_over(simd, &whole);
        }
        // An incomplete attribute raises it only when it is finished, so the most promising one goes ahead.
        let (all, is_any_incomplete) = (first_turn..self.attributes.len(), self.totals.len() > self.classes().len());
        if is_any_incomplete || !self.stretches.is_empty() {
            let promise = |&turn: &usize| self.attributes[turn].best.max(0.0).to_bits();
            let leader = is_any_incomplete.then(|| all.clone().max_by_key(promise)).flatten();
            for turns in leader.map(|turn| turn..turn + 1).into_iter().chain([all]) {
                let aside = self.put_aside_all_but(&turns);
                while let Some(stretch) = self.open_next(simd, aside) {
                    self.look_over(simd, &stretch);
                }
                if is_any_incomplete {
                    self.share_out(simd, turns, first_look);
                }
            }
        }
    }

    /// The node's rows, whose class weights are the only totals so far and add up to `weight`.
    #[inline(always)]
    fn all_rows<S: Simd>(&mut self, simd: S, weight: f32) -> Known {
        let (end, mut terms) = (self.totals.len(), f32x16::splat(simd, 0.0));
        self.totals.extend([0.0; LANES]);
        for at in (0..end).step_by(LANES) {
            let weights = f32x16::from_slice(simd, &self.totals[at..][..LANES]);
            terms = first(simd, end - at).select(terms + self.logs.x_ln_x(weights), terms);
        }
        self.totals.truncate(end);
        Known { totals: 0, weight, entropy: self.logs.x_ln_x(f32x16::splat(simd, weight))[0] - terms.reduce_sum() }
    }

    /// The least merit that a cut of this attribute needs to be of interest.
    #[inline(always)]
    fn cut_off(&self, turn: usize) -> f32 {
        self.bar.max(self.attributes[turn].best - self.margin)
    }

    #[inline(always)]
    fn counts(&self, Counts { first, lane }: Counts) -> impl Iterator<Item = f32> {
        let classes = &self.pool.items[first as usize..][..self.classes().len()];
        classes.iter().map(move |lanes| lanes.0[lane as usize % LANES])
    }

    /// The weights of the classes present, on the low side and then on the high side.
    pub fn write_table(&self, cut: Cut, table: &mut Vec<f64>) {
        let classes = self.classes().len();
        table.resize(2 * classes, 0.0);
        let (lows, highs) = table.split_at_mut(classes);
        for (((low, high), count), total) in lows.iter_mut().zip(highs).zip(self.counts(cut.low_side)).zip(&self.totals)
        {
            (*low, *high) = (count.into(), (total - count).into());
        }
    }

    /// The node's codes on either side of a threshold.
    pub fn neighbours(&mut self, sample: Sample, field: &Field, attribute: usize, threshold: u32) -> (u32, u32) {
        let part = self.counter.recall(sample, field, attribute);
        let (low, high) = with_simd!(simd => neighbours(simd, self.counter.codes(part), [threshold as i32; 2]));
        (low as u32, high as u32)
    }

    /// An attribute's code for each of the node's rows, and a vector of slack.
    pub fn codes(&mut self, sample: Sample, field: &Field, attribute: usize) -> &[i32] {
        let part = self.counter.recall(sample, field, attribute);
        self.counter.codes(part)
    }
}
