//! A small node's cases, sorted by each attribute of a panel at once. Moving a case across a cut changes the entropy's
//! term of its class alone, so the gains of all cuts are running sums, however many classes there are.

use super::numeric::{BestCuts, CutScan, are_too_close};
use super::panels::{CODE_SHIFT, IS_CLOSE, MISSING, PLACES, Panel, WIDTH};
use super::search::{Node, phi};
use crate::data::Column;
use crate::numeric::simd::{self, LANES, both_sides};
use crate::numeric::sort::network::{Keys, RUN, sort_lanes};
use crate::numeric::tolerant::EPSILON;
use crate::numeric::{bits, masks};
use fearless_simd::prelude::*;
use fearless_simd::{f64x8, u32x16};
use std::iter::repeat_n;
use std::sync::Arc;

/// The units of this many classes are numbered in one pass.
const TOGETHER: usize = 4;

/// A number for each attribute of a panel.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Numbers([f64; WIDTH]);

impl Numbers {
    #[inline(always)]
    fn half<S: Simd>(&self, simd: S, half: usize) -> f64x8<S> {
        simd::load(simd, &self.0, half * LANES)
    }
}

#[derive(Clone, Copy)]
struct Entry {
    row: u32,
    /// The place of its class among the node's.
    run: u32,
    weight: f64,
}

#[derive(Default)]
pub struct Lineup {
    /// Class by class; empty until a panel needs them.
    entries: Vec<Entry>,
    /// By run, how many entries it has. A run's weight may have come by subtraction, and be a last bit off that.
    run_lengths: Vec<u32>,
    /// The sum of the weights, if they are small whole numbers. Each *unit* of weight then has an entry of its own.
    unit_count: Option<usize>,
    /// Class by class, what moving each further unit adds to the gain.
    unit_changes: Vec<f64>,
    /// What the sides' weights take from the gain after each step; empty until a panel needs them.
    unit_terms: Vec<f64>,
    /// In ascending order. Their low bits are the entry's place, or its run where units are counted.
    keys: Vec<Keys>,
    /// After each step, a bit for each lane that has a cut there.
    cuts: Vec<u16>,
    /// At each step, the place of the unit's change.
    units: Vec<Keys>,
    /// By run, the weight below the cut and the known weight.
    sides: Vec<[Numbers; 2]>,
    /// At each step, the case's weight, and its run's `sides` before it moves.
    moves: Vec<[Numbers; 3]>,
}

impl Lineup {
    /// Turns to another node.
    #[inline(always)]
    pub fn start(&mut self, node: &Node) {
        let most = PLACES.min(2 * node.rows.len());
        let add_units = |units: usize, &row: &u32| {
            let weight = node.cases.weights()[row as usize];
            let own = (weight as u16).max(1);
            Some(units + usize::from(own)).filter(|&units| weight == f64::from(own) && units <= most)
        };
        self.unit_count = node.rows.iter().try_fold(0, add_units);
        self.entries.clear();
        self.unit_terms.clear();
    }

    /// Whether it is quicker than histograms of so many of the panel's attributes. Costs are in rough cycles.
    #[inline(always)]
    pub fn pays(&self, panel: &Panel, attributes: usize, node: &Node) -> bool {
        let (rows, classes) = (node.rows.len(), node.runs.len());
        let sorting = 4 * rows.ilog2() as usize;
        let lineup = match self.counts_units(panel) {
            true => self.unit_count.unwrap_or(rows) * (sorting + 10 + classes),
            false => rows * (sorting + 70 * panel.width.div_ceil(LANES)) + 7 * (rows + 8) * panel.width,
        };
        let values = panel.levels.min((rows as f32 * panel.variety) as usize);
        let histogram = 300 + 3 * rows + (3 * values * (classes + 1)).min(25 * rows);
        // Where a case weighs as little as the tolerance, the order of sums can decide.
        rows <= PLACES && node.cases.lightest() > 2.0 * EPSILON && 100 + lineup < attributes * histogram
    }

    /// Whether a panel's gains can be looked up, and take no logarithms.
    #[inline(always)]
    fn counts_units(&self, panel: &Panel) -> bool {
        self.unit_count.is_some() && !panel.has_missing
    }

    fn list_entries(&mut self, node: &Node) {
        self.run_lengths.clear();
        for (run, own) in (0..).zip(node.runs) {
            let entry = |&row: &u32| Entry { row, run, weight: node.cases.weights()[row as usize] };
            let (entries, start) = (node.cases.rows_of(own).iter().map(entry), self.entries.len());
            if self.unit_count > Some(node.rows.len()) {
                let units = |entry: Entry| repeat_n(Entry { weight: 1.0, ..entry }, entry.weight as usize);
                self.entries.extend(entries.flat_map(units));
            } else {
                self.entries.extend(entries);
            }
            self.run_lengths.push((self.entries.len() - start) as u32);
        }
    }

    /// The best cuts of the panel's attributes, and a bit for each that has two values. `keys` are those of all rows.
    #[inline(always)]
    pub fn scan<S: Simd>(
        &mut self,
        simd: S,
        (panel, keys): (&Panel, &[Keys]),
        columns: &[Arc<Column>],
        node: &Node,
    ) -> ([BestCuts; 2], u16) {
        if self.entries.is_empty() {
            self.list_entries(node);
        }
        let counts_units = self.counts_units(panel);
        self.keys.resize(self.entries.len().next_multiple_of(RUN), Keys::default());
        self.keys[self.entries.len()..].fill(Keys([u32::MAX; WIDTH]));
        for ((own, entry), place) in self.keys.iter_mut().zip(&self.entries).zip(0..) {
            own.0 = (keys[entry.row as usize].load(simd) | if counts_units { entry.run } else { place }).to_array();
        }
        let known = if counts_units { Numbers([node.weight; WIDTH]) } else { self.weigh_classes(simd, panel, node) };
        sort_lanes(simd, &mut self.keys);
        let varying = self.find_cuts(simd, panel, columns);
        let sides = least_sides(panel, &known, columns, node);
        let mut scans = [0, 1].map(
            #[inline(always)]
            |half| CutScan::new(known.half(simd, half), sides.half(simd, half), node),
        );
        if counts_units {
            self.scan_units(simd, node, &mut scans);
        } else {
            self.scan_weights(simd, panel, &known, &mut scans);
        }
        // The scans were given steps for codes.
        let mut best = [scans[0].finish(), scans[1].finish()];
        for (half, best) in best.iter_mut().enumerate() {
            for (lane, code) in (half * LANES..).zip(&mut best.codes) {
                *code = (self.keys[*code as u32 as usize].0[lane] >> CODE_SHIFT).into();
            }
        }
        (best, varying)
    }

    /// Starts the `sides` from keys that are not yet sorted, and returns each attribute's known weight.
    #[inline(always)]
    fn weigh_classes<S: Simd>(&mut self, simd: S, panel: &Panel, node: &Node) -> Numbers {
        self.sides.clear();
        if !panel.has_missing {
            self.sides.extend(node.runs.iter().map(|run| [Numbers::default(), Numbers([run.weight; WIDTH])]));
            return Numbers([node.weight; WIDTH]);
        }
        let (mut known, mut keys) = (Numbers::default(), self.keys.iter());
        for entries in self.entries.chunk_by(|a, b| a.run == b.run) {
            let (mut sums, mut whole) = ([f64x8::splat(simd, 0.0); 2], Numbers::default());
            for (entry, keys) in entries.iter().zip(&mut keys) {
                let is_known = keys.load(simd).simd_lt(MISSING).to_bitmask();
                masks::add_where(&mut sums[0], is_known as u8, entry.weight);
                masks::add_where(&mut sums[1], (is_known >> LANES) as u8, entry.weight);
            }
            for (half, sums) in sums.into_iter().enumerate() {
                simd::store(sums, &mut whole.0, half * LANES);
                simd::store(known.half(simd, half) + sums, &mut known.0, half * LANES);
            }
            self.sides.push([Numbers::default(), whole]);
        }
        known
    }

    /// Returns a bit for each lane that has two values.
    #[inline(always)]
    fn find_cuts<S: Simd>(&mut self, simd: S, panel: &Panel, columns: &[Arc<Column>]) -> u16 {
        let mut varying = 0;
        self.cuts.resize(self.entries.len() - 1, 0);
        for (cuts, pair) in self.cuts.iter_mut().zip(self.keys.windows(2)) {
            let (low, high) = (pair[0].load(simd), pair[1].load(simd));
            *cuts = ((low ^ high).simd_ge(1 << CODE_SHIFT) & high.simd_lt(MISSING)).to_bitmask() as u16;
            varying |= *cuts;
            if panel.has_close {
                for lane in bits::ones((low & IS_CLOSE).simd_ne(0).to_bitmask() & u64::from(*cuts)) {
                    let numbers = &columns[panel.attributes[lane] as usize].codes().numbers;
                    let [low, high] = [0, 1].map(|side| numbers[(pair[side].0[lane] >> CODE_SHIFT) as usize]);
                    *cuts ^= u16::from(are_too_close(low, high)) << lane;
                }
            }
        }
        varying
    }

    #[inline(always)]
    fn tabulate_units<S: Simd>(&mut self, simd: S, node: &Node) {
        let (units, mut start) = (simd::lane_numbers(simd), 0);
        self.unit_changes.resize(PLACES + LANES, 0.0);
        self.unit_terms.resize(self.entries.len() + LANES, 0.0);
        for &length in &self.run_lengths {
            let whole = f64::from(length);
            for first in (0..length as usize).step_by(LANES) {
                let low = units + first as f64;
                let changes = both_sides(low + 1.0, whole, EPSILON) - both_sides(low, whole, EPSILON);
                simd::store(changes, &mut self.unit_changes, start + first);
            }
            start += length as usize;
        }
        for first in (0..self.entries.len()).step_by(LANES) {
            let terms = both_sides(units + (first + 1) as f64, node.weight, EPSILON) - node.phi;
            simd::store(terms, &mut self.unit_terms, first);
        }
    }

    #[inline(always)]
    fn scan_units<S: Simd>(&mut self, simd: S, node: &Node, scans: &mut [CutScan<S>; 2]) {
        if self.unit_terms.is_empty() {
            self.tabulate_units(simd, node);
        }
        self.units.resize(self.units.len().max(self.cuts.len()), Keys::default());
        let (mut end, units) = (0, &mut self.units[..self.cuts.len()]);
        for (lengths, first) in self.run_lengths.chunks(TOGETHER).zip((0..).step_by(TOGETHER)) {
            let mut next = [u32x16::splat(simd, 0); TOGETHER];
            for (at, next) in next.iter_mut().enumerate() {
                *next = u32x16::splat(simd, end);
                end += lengths.get(at).unwrap_or(&0);
            }
            for (keys, units) in self.keys.iter().zip(&mut *units) {
                let (run, mut own) = (keys.load(simd) & (PLACES as u32 - 1), units.load(simd));
                for (next, number) in next.iter_mut().zip(first..) {
                    let is_own = run.simd_eq(number);
                    (own, *next) = (is_own.select(*next, own), is_own.select(*next + 1, *next));
                }
                units.0 = own.to_array();
            }
        }
        let (zero, changes) =
            (f64x8::splat(simd, 0.0), self.unit_changes.first_chunk::<PLACES>().expect("it has room"));
        let (mut sums, mut step) = ([zero; 2], zero);
        for ((cuts, units), &term) in self.cuts.iter().zip(&*units).zip(&self.unit_terms) {
            for (half, cuts) in cuts.to_le_bytes().into_iter().enumerate() {
                let mut own = [0.0; LANES];
                for (own, &unit) in own.iter_mut().zip(&units.0[half * LANES..]) {
                    *own = changes[usize::from(unit as u16) % PLACES];
                }
                sums[half] += f64x8::load_array(simd, own);
                scans[half].offer(masks::of_bits(simd, cuts), step + 1.0, sums[half] - term, step);
            }
            step += 1.0;
        }
    }

    #[inline(always)]
    fn scan_weights<S: Simd>(&mut self, simd: S, panel: &Panel, known: &Numbers, scans: &mut [CutScan<S>; 2]) {
        self.moves.resize(self.moves.len().max(self.cuts.len()), Default::default());
        let (entries, sides) = (&self.entries[..], &mut self.sides[..]);
        for (keys, moves) in self.keys.iter().zip(&mut self.moves[..self.cuts.len()]) {
            for lane in 0..panel.width.min(WIDTH) {
                let Entry { run, weight, .. } = entries[keys.0[lane] as usize % PLACES];
                let [low, whole] = &mut sides[run as usize];
                (moves[0].0[lane], moves[1].0[lane], moves[2].0[lane]) = (weight, low.0[lane], whole.0[lane]);
                low.0[lane] += weight;
            }
        }
        for (half, scan) in scans.iter_mut().enumerate().take(panel.width.div_ceil(LANES)) {
            let (known, zero) = (known.half(simd, half), f64x8::splat(simd, 0.0));
            let (mut sum, mut low, mut step) = (phi(known), zero, zero);
            for (&cuts, [weight, own, whole]) in self.cuts.iter().zip(&self.moves) {
                let (weight, own, whole) = (weight.half(simd, half), own.half(simd, half), whole.half(simd, half));
                sum += (phi(own + weight) - phi(own)) + (phi(whole - (own + weight)) - phi(whole - own));
                low += weight;
                let gained = sum - (phi(low) + phi(known - low));
                scan.offer(masks::of_bits(simd, (cuts >> (half * LANES)) as u8), low, gained, step);
                step += 1.0;
            }
        }
    }
}

/// What each side of an attribute's cuts must exceed.
#[inline(always)]
fn least_sides(panel: &Panel, known: &Numbers, columns: &[Arc<Column>], node: &Node) -> Numbers {
    if !panel.has_missing {
        return Numbers([node.least_side(node.weight, |_| true, true).unwrap_or(f64::INFINITY); WIDTH]);
    }
    let mut sides = Numbers([f64::INFINITY; WIDTH]);
    for ((side, &known), &attribute) in sides.0.iter_mut().zip(&known.0).zip(&panel.attributes).take(panel.width) {
        let codes = columns[attribute as usize].codes();
        *side = node.least_side(known, |row| codes.of_row[row as usize] < codes.levels, false).unwrap_or(*side);
    }
    sides
}
