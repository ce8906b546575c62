//! Finding, in single precision and with no sorting, the few cuts of some numeric attributes that could be the best.
//!
//! One comparison and one masked addition count a row for sixteen thresholds. Where an attribute has more values than
//! that, the thresholds are spread out, and only the stretches between them that could reach the best are opened.

use crate::data::Codes;
use crate::learners::trees::parts::{self, Case};
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, mask32x16};
use std::f32::consts::{LN_2, SQRT_2};

const LANES: usize = 16;
/// Up to this many rows, their own codes serve as the thresholds.
const FEW_ROWS: usize = 2 * LANES;
/// How many attributes' codes are held at once.
const TOGETHER: usize = 8;

/// A cut that may be the best. Merits are gains in nats, times the scaled weight.
#[derive(Clone, Copy)]
pub struct Cut {
    /// The attribute's place among those screened.
    pub turn: usize,
    /// The codes up to this one are on the low side.
    pub threshold: u32,
    merit: f32,
    counts: usize,
}

#[derive(Clone, Copy)]
struct Attribute {
    is_complete: bool,
    /// Where its known rows' class weights are in the pool, and their total and entropy.
    totals: usize,
    weight: f32,
    entropy: f32,
    best: f32,
}

/// Some rows, grouped by class: where their codes, weights and runs' ends are in the buffers.
#[derive(Clone, Copy)]
struct Part {
    codes: usize,
    weights: usize,
    ends: usize,
}

/// The thresholds from `low` to `high` of one attribute, among some rows that include all of those codes.
#[derive(Clone, Copy)]
struct Stretch {
    turn: usize,
    part: Part,
    low: i32,
    high: i32,
    /// Where the class weights below `low` are in the pool.
    below: usize,
    most_merit: f32,
}

#[derive(Default)]
pub struct Screen {
    /// The classes present at the node, and whether its weights are whole, so that counts are exact.
    pub classes: Vec<u32>,
    pub is_whole: bool,
    /// The node's weight. All weights are scaled by the power of two that brings it into [1, 2).
    pub weight: f64,
    scale: f64,
    /// How far a rough merit can be from the true one, and the least that can still be the best.
    margin: f32,
    bar: f32,
    rows: Vec<u32>,
    codes: Buffer<i32>,
    weights: Buffer<f32>,
    ends: Vec<usize>,
    /// Vectors of class weights: first the node's, then zeros.
    pool: Vec<f32>,
    attributes: Vec<Attribute>,
    stretches: Vec<Stretch>,
    /// For each class, the weights at the last thresholds and their terms of the entropy.
    counts: Vec<[[f32; LANES + 1]; 2]>,
    cuts: Vec<Cut>,
}

/// Grows like a vector, but keeps its old contents as slack, so that whole vectors can be read and written at its end.
#[derive(Default)]
struct Buffer<T> {
    items: Vec<T>,
    used: usize,
}

impl<T: Copy + Default> Buffer<T> {
    /// Returns where the room starts.
    #[inline(always)]
    fn make_room(&mut self, count: usize) -> usize {
        if self.items.len() < self.used + count + LANES {
            self.items.resize(self.used + count + LANES, T::default());
        }
        self.used
    }
}

impl Screen {
    /// Takes in a node's cases, which are grouped by class and weigh about `weight`.
    #[inline(always)]
    pub fn start<S: Simd>(&mut self, simd: S, cases: &[Case], weight: f64) {
        let scale = 1.0 / f64::from_bits(weight.max(1e-300).to_bits() & f64::INFINITY.to_bits());
        let mut is_whole = weight < f64::from(1 << (f32::MANTISSA_DIGITS - 1));
        self.weights.used = 0;
        self.weights.make_room(cases.len());
        self.rows.resize(cases.len(), 0);
        for ((case, row), weight) in cases.iter().zip(&mut self.rows).zip(&mut self.weights.items) {
            (*row, *weight) = (case.row, (case.weight * scale) as f32);
            is_whole &= case.weight == (case.weight + 4_503_599_627_370_496.0) - 4_503_599_627_370_496.0;
        }
        self.classes.clear();
        self.ends.clear();
        self.pool.clear();
        let mut end = 0;
        for run in parts::runs(cases) {
            let mut sums = f32x16::splat(simd, 0.0);
            for at in (0..run.len()).step_by(LANES) {
                let weights = f32x16::from_slice(simd, &self.weights.items[end + at..][..LANES]);
                sums = steps(simd).simd_lt((run.len() - at) as i32).select(sums + weights, sums);
            }
            end += run.len();
            self.pool.push(sums.reduce_sum());
            self.classes.push(run[0].class);
            self.ends.push(end);
        }
        let classes = self.classes.len();
        (self.weight, self.scale, self.is_whole) = (f64::from(self.pool.iter().sum::<f32>()) / scale, scale, is_whole);
        self.margin = 8e-6 + 8e-7 * classes as f32 + if is_whole { 0.0 } else { 4e-6 * (cases.len() as f32).sqrt() };
        self.bar = -self.margin;
        self.pool.resize(2 * classes, 0.0);
        self.counts.resize(self.counts.len().max(classes), [[0.0; LANES + 1]; 2]);
        self.attributes.clear();
        self.cuts.clear();
    }

    /// Notes that some other split gains this many bits.
    pub fn raise_bar(&mut self, gain: f64) {
        self.bar = self.bar.max(self.merit_of(gain) - self.margin);
    }

    pub fn could_be_best(&self, gain: f64) -> bool {
        self.merit_of(gain) >= self.bar
    }

    fn merit_of(&self, gain: f64) -> f32 {
        (gain * self.weight * self.scale) as f32 * LN_2
    }

    #[inline(always)]
    pub fn search<S: Simd>(&mut self, simd: S, attributes: &[&Codes]) {
        let (classes, rows) = (self.classes.len(), self.rows.len());
        let complete = self.attribute(simd, 0, true);
        for together in attributes.chunks(TOGETHER) {
            (self.codes.used, self.weights.used) = (0, rows);
            self.ends.truncate(classes);
            // Every attribute is looked over before any stretch is opened, to raise the bar first.
            let mut unopened = together.iter();
            loop {
                let stretch = if let Some(codes) = unopened.next() {
                    self.take_attribute(simd, codes, complete)
                } else if let Some(stretch) = self.stretches.pop() {
                    if stretch.most_merit < self.cut_off(stretch.turn) {
                        continue;
                    }
                    self.open(simd, stretch)
                } else {
                    break;
                };
                if stretch.low <= stretch.high {
                    self.look_over(simd, &stretch);
                }
            }
        }
    }

    /// The cuts that could be the best, in no order.
    pub fn cuts(&self) -> impl Iterator<Item = &Cut> + Clone {
        self.cuts.iter().filter(|cut| cut.merit >= self.cut_off(cut.turn))
    }

    /// Whether [`Screen::table`] has Weka's sums for this cut.
    pub fn is_exact(&self, cut: &Cut) -> bool {
        self.is_whole && self.attributes[cut.turn].is_complete
    }

    /// The weights of the classes present, on the low side and then on the high side.
    pub fn table(&self, cut: &Cut, table: &mut Vec<f64>) {
        let (classes, unscale) = (self.classes.len(), 1.0 / self.scale);
        let (lows, totals) = (&self.pool[cut.counts..][..classes], &self.pool[..classes]);
        table.clear();
        table.extend(lows.iter().map(|&low| f64::from(low) * unscale));
        table.extend(totals.iter().zip(lows).map(|(total, low)| f64::from(total - low) * unscale));
    }

    /// The node's codes on either side of a threshold.
    pub fn neighbours(&self, codes: &Codes, threshold: u32) -> (u32, u32) {
        // Counted from just above the threshold, with wrapping, the nearest codes are the least and the greatest.
        let offsets = self.rows.iter().map(|&row| codes.of_row[row as usize].wrapping_sub(threshold + 1));
        let (least, greatest) =
            offsets.fold((u32::MAX, 0), |(least, greatest), offset| (least.min(offset), greatest.max(offset)));
        (greatest.wrapping_add(threshold + 1), least + threshold + 1)
    }

    #[inline(always)]
    fn cut_off(&self, turn: usize) -> f32 {
        self.bar.max(self.attributes[turn].best - self.margin)
    }

    #[inline(always)]
    fn attribute<S: Simd>(&self, simd: S, totals: usize, is_complete: bool) -> Attribute {
        let classes = &self.pool[totals..][..self.classes.len()];
        let weight = classes.iter().sum();
        let mut entropy = x_ln_x(f32x16::splat(simd, weight))[0];
        for part in classes.chunks(LANES) {
            let mut lanes = [0.0; LANES];
            lanes.iter_mut().zip(part).for_each(|(lane, &weight)| *lane = weight);
            entropy -= x_ln_x(f32x16::load_array(simd, lanes)).reduce_sum();
        }
        Attribute { is_complete, totals, weight, entropy, best: f32::MIN }
    }

    /// Gathers an attribute's codes, and returns all its thresholds.
    #[inline(always)]
    fn take_attribute<S: Simd>(&mut self, simd: S, codes: &Codes, mut attribute: Attribute) -> Stretch {
        let part = Part { codes: self.codes.make_room(self.rows.len()), weights: 0, ends: 0 };
        let own = &mut self.codes.items[part.codes..][..self.rows.len()];
        let of_row = &codes.of_row[..];
        own.iter_mut().zip(&self.rows).for_each(|(code, &row)| *code = of_row[row as usize] as i32);
        self.codes.used += self.rows.len();
        let (low, mut high) = self.extremes(simd, part.codes, self.rows.len(), i32::MAX);
        if high == codes.levels as i32 {
            let totals = self.pool.len();
            for class in 0..self.classes.len() {
                self.pool.push(self.count(i32x16::splat(simd, high - 1), part, class)[0]);
            }
            (attribute, high) =
                (self.attribute(simd, totals, false), self.extremes(simd, part.codes, self.rows.len(), high).1);
        }
        self.attributes.push(attribute);
        Stretch {
            turn: self.attributes.len() - 1,
            part,
            low,
            high: high - 1,
            below: self.classes.len(),
            most_merit: f32::MAX,
        }
    }

    /// The least and greatest of some codes, among those below `limit`.
    #[inline(always)]
    fn extremes<S: Simd>(&self, simd: S, first: usize, count: usize, limit: i32) -> (i32, i32) {
        let (mut low, mut high) = (i32x16::splat(simd, i32::MAX), i32x16::splat(simd, -1));
        for at in (0..count).step_by(LANES) {
            let codes = i32x16::from_slice(simd, &self.codes.items[first + at..][..LANES]);
            let counts = steps(simd).simd_lt((count - at) as i32) & codes.simd_lt(limit);
            (low, high) = (counts.select(low.min(codes), low), counts.select(high.max(codes), high));
        }
        (low.reduce_min(), high.reduce_max())
    }

    /// Copies out the rows whose codes are in the stretch, and narrows it to them.
    #[inline(always)]
    fn open<S: Simd>(&mut self, simd: S, stretch: Stretch) -> Stretch {
        let (from, classes) = (stretch.part, self.classes.len());
        let rows = self.ends[from.ends + classes - 1];
        let part =
            Part { codes: self.codes.make_room(rows), weights: self.weights.make_room(rows), ends: self.ends.len() };
        let (mut start, mut kept) = (0, 0);
        for class in 0..classes {
            let end = self.ends[from.ends + class];
            for at in (start..end).step_by(LANES) {
                let codes = i32x16::from_slice(simd, &self.codes.items[from.codes + at..][..LANES]);
                let weights = f32x16::from_slice(simd, &self.weights.items[from.weights + at..][..LANES]);
                let inside =
                    steps(simd).simd_lt((end - at) as i32) & codes.simd_ge(stretch.low) & codes.simd_le(stretch.high);
                codes.compress(inside).store_slice(&mut self.codes.items[part.codes + kept..][..LANES]);
                weights.compress(inside).store_slice(&mut self.weights.items[part.weights + kept..][..LANES]);
                kept += inside.to_bitmask().count_ones() as usize;
            }
            self.ends.push(kept);
            start = end;
        }
        (self.codes.used, self.weights.used) = (part.codes + kept, part.weights + kept);
        let (low, high) = self.extremes(simd, part.codes, kept, i32::MAX);
        Stretch { part, low, high, ..stretch }
    }

    /// One class's weight at or below each threshold.
    #[inline(always)]
    fn count<S: Simd>(&self, thresholds: i32x16<S>, part: Part, class: usize) -> f32x16<S> {
        let run = class.checked_sub(1).map_or(0, |before| self.ends[part.ends + before])..self.ends[part.ends + class];
        let (codes, weights) = (&self.codes.items[part.codes..][run.clone()], &self.weights.items[part.weights..][run]);
        let ((codes, last_codes), (weights, last_weights)) = (codes.as_chunks::<4>(), weights.as_chunks::<4>());
        let mut sums = [f32x16::splat(thresholds.token(), 0.0); 4];
        for (codes, weights) in codes.iter().zip(weights) {
            for at in 0..4 {
                sums[at] = thresholds.simd_ge(codes[at]).select(sums[at] + weights[at], sums[at]);
            }
        }
        let mut sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
        for (&code, &weight) in last_codes.iter().zip(last_weights) {
            sum = thresholds.simd_ge(code).select(sum + weight, sum);
        }
        sum
    }

    /// Scores some of a stretch's thresholds, and lists the stretches between them that could do better.
    #[inline(always)]
    fn look_over<S: Simd>(&mut self, simd: S, stretch: &Stretch) {
        let (rows, span) =
            (self.ends[stretch.part.ends + self.classes.len() - 1], (stretch.high - stretch.low) as usize);
        let is_sparse = span >= LANES - 1;
        let own_codes = is_sparse && rows <= FEW_ROWS;
        for at in (0..if own_codes { rows } else { 1 }).step_by(LANES) {
            // The first lane stands for the rows below the stretch. The lowest code, often the commonest, has its own.
            let (thresholds, is_cut) = if own_codes {
                let codes = i32x16::from_slice(simd, &self.codes.items[stretch.part.codes + at..][..LANES]);
                (codes, steps(simd).simd_lt((rows - at) as i32) & codes.simd_le(stretch.high))
            } else {
                let step = span.div_ceil(LANES - 2).max(1) as i32;
                let spread = ((steps(simd) - 1) * step).max(-1) + stretch.low;
                (spread.min(stretch.high), steps(simd).simd_gt(0) & spread.simd_lt(stretch.high + step))
            };
            let (merits, weights) = self.score(thresholds, stretch);
            // With exact counts, a threshold that adds no weight to the one before it is the same cut.
            let is_new = weights.simd_gt(weights.shift_elements_right::<1>(0.0))
                | mask32x16::splat(simd, own_codes || !self.is_whole);
            self.note_cuts(stretch.turn, thresholds, (is_cut & is_new).select(merits, f32x16::splat(simd, f32::MIN)));
            if is_sparse && !own_codes {
                self.list_stretches(stretch, thresholds, weights);
            }
        }
    }

    /// Each threshold's merit, and the weight at or below it.
    #[inline(always)]
    fn score<S: Simd>(&mut self, thresholds: i32x16<S>, stretch: &Stretch) -> (f32x16<S>, f32x16<S>) {
        let (attribute, zero) = (self.attributes[stretch.turn], f32x16::splat(thresholds.token(), 0.0));
        let (mut inner, mut weights) = (zero, zero);
        for class in 0..self.classes.len() {
            let counts = self.count(thresholds, stretch.part, class) + self.pool[stretch.below + class];
            let terms = x_ln_x(counts) + x_ln_x(-counts + self.pool[attribute.totals + class]);
            counts.store_slice(&mut self.counts[class][0][..LANES]);
            terms.store_slice(&mut self.counts[class][1][..LANES]);
            (inner, weights) = (inner + terms, weights + counts);
        }
        (inner - x_ln_x(weights) - x_ln_x(-weights + attribute.weight) + attribute.entropy, weights)
    }

    #[inline(always)]
    fn note_cuts<S: Simd>(&mut self, turn: usize, thresholds: i32x16<S>, merits: f32x16<S>) {
        if !merits.simd_ge(self.cut_off(turn)).any_true() {
            return;
        }
        let attribute = &mut self.attributes[turn];
        attribute.best = attribute.best.max(merits.reduce_max());
        // Sharing out the rows that lack the value can only lower the gain, so their attribute sets no bar.
        if attribute.is_complete {
            self.bar = self.bar.max(attribute.best - self.margin);
        }
        let mut lanes = merits.simd_ge(self.cut_off(turn)).to_bitmask();
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize % LANES;
            lanes &= !thresholds.simd_eq(thresholds[lane]).to_bitmask();
            let counts = self.keep_counts(lane);
            self.cuts.push(Cut { turn, threshold: thresholds[lane] as u32, merit: merits[lane], counts });
        }
    }

    /// Copies one lane's class weights to the pool, and returns where.
    #[inline(always)]
    fn keep_counts(&mut self, lane: usize) -> usize {
        self.pool.extend(self.counts[..self.classes.len()].iter().map(|counts| counts[0][lane]));
        self.pool.len() - self.classes.len()
    }

    /// The entropy is a convex term in the total weight less a convex term in each class's. The first lies above its
    /// tangent and the others below their chords, which leaves a linear bound that is least at one end for each class.
    #[inline(always)]
    fn list_stretches<S: Simd>(&mut self, stretch: &Stretch, thresholds: i32x16<S>, weights: f32x16<S>) {
        let (simd, attribute) = (thresholds.token(), self.attributes[stretch.turn]);
        let next_weights = weights.shift_elements_left::<1>(0.0);
        let left = (weights + next_weights) * 0.5;
        let right = -left + attribute.weight;
        let (left_log, right_log) = (ln(left), ln(right));
        let slope = left_log - right_log;
        let mut most = (left - weights) * slope - left * left_log - right * right_log + attribute.entropy;
        for [counts, terms] in &self.counts[..self.classes.len()] {
            let (own, moved) = (
                f32x16::from_slice(simd, &terms[..LANES]),
                f32x16::from_slice(simd, &counts[1..]) - f32x16::from_slice(simd, &counts[..LANES]),
            );
            most += own + (f32x16::from_slice(simd, &terms[1..]) - own - slope * moved).max(0.0);
        }
        let next = thresholds.shift_elements_left::<1>(-1);
        let mut lanes =
            (next.simd_gt(thresholds + 1) & most.simd_ge(self.cut_off(stretch.turn) - self.margin)).to_bitmask();
        while lanes != 0 {
            // Neighbours are opened together, but not so many that the stretch would hardly shrink.
            let first = lanes.trailing_zeros() as usize % LANES;
            let count = ((lanes >> first).trailing_ones() as usize).min(4);
            lanes &= u64::MAX << (first + count);
            let most_merit =
                most.as_slice()[first..first + count].iter().fold(f32::MIN, |a, &b| a.max(b)) + self.margin;
            let (low, high, below) = (thresholds[first] + 1, next[first + count - 1] - 1, self.keep_counts(first));
            self.stretches.push(Stretch { low, high, below, most_merit, ..*stretch });
        }
    }
}

#[inline(always)]
fn steps<S: Simd>(simd: S) -> i32x16<S> {
    i32x16::from_fn(simd, |lane| lane as i32)
}

/// The logarithm, to about the last bit. What is not positive counts as tiny.
#[inline(always)]
fn ln<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let bits = x.max(1e-30).to_bits();
    let exponent = f32x16::from_bits((bits >> 23) | (0x96 << 23)) - (8_388_608.0 + 127.0);
    let mantissa = f32x16::from_bits((bits & (u32::MAX >> 9)) | (0x7F << 23));
    let s = (mantissa - SQRT_2) / (mantissa + SQRT_2);
    let t = s * s;
    s.mul_add(t.mul_add(t.mul_add(t.mul_add(2.0 / 7.0, 0.4), 2.0 / 3.0), 2.0), exponent.mul_add(LN_2, 0.5 * LN_2))
}

#[inline(always)]
fn x_ln_x<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    x.max(0.0) * ln(x)
}
