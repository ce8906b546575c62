//! Counting class weights for sixteen codes at once: one comparison and one masked addition for each row.

use super::super::fields::Field;
use super::super::lanes::{Buffer, LANES, Lanes, copy_between};
use super::super::reader::Reader;
use super::super::sample::{MOST_WHOLE, Sample};
use super::labels::Nominal;
use crate::numeric::bits;
use crate::numeric::masks::{add_picked, first, steps};
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, mask32x16, u32x16};
use std::hint::select_unpredictable;

/// Where classes have no more rows than this on average, a loop for each class would mostly be mispredicted.
const SHORT_RUN: usize = 8;

/// Some of the node's rows with one attribute's codes: where these, the weights and the classes' ends are.
#[derive(Clone, Copy)]
pub struct Part {
    codes: usize,
    weights: usize,
    ends: usize,
    pub len: usize,
}

#[derive(Default)]
pub struct Counter {
    /// The classes present at the node.
    pub classes: Vec<u32>,
    /// Whether the node's weights are whole, so that counts are exact.
    pub is_whole: bool,
    len: usize,
    /// The place of each row's class among those present.
    places: Buffer<u32>,
    /// The node's own come first in these three.
    weights: Buffer<f32>,
    ends: Vec<usize>,
    codes: Buffer<i32>,
    reader: Reader,
    /// The attributes whose codes are held for all rows.
    held: Vec<u32>,
}

impl Counter {
    /// Takes in a node's rows, appends its class weights to `totals`, and returns their sum.
    #[inline(always)]
    pub fn start<S: Simd>(&mut self, simd: S, sample: Sample, totals: &mut Vec<f32>) -> f32 {
        self.ends.clear();
        for at in (0..sample.len).step_by(LANES) {
            let (own, next) = (&sample.classes[at..][..LANES], &sample.classes[at + 1..][..LANES]);
            let is_last = !u32x16::from_slice(simd, own).simd_eq(u32x16::from_slice(simd, next));
            for lane in bits::ones((is_last & first(simd, sample.len - 1 - at)).to_bitmask()) {
                self.ends.push(at + lane + 1);
            }
        }
        self.ends.push(sample.len);
        (self.len, self.weights.used) = (sample.len, 0);
        self.weights.make_room(sample.len);
        self.places.make_room(sample.len);
        self.classes.clear();
        let (mut start, mut total, mut is_fraction) = (0, 0.0, mask32x16::splat(simd, false));
        for (place, &end) in (0..).zip(&self.ends) {
            let mut sums = f32x16::splat(simd, 0.0);
            for at in (start..end).step_by(LANES) {
                let (weights, is_own) =
                    (f32x16::from_slice(simd, &sample.weights[at..][..LANES]), first(simd, end - at));
                weights.store_slice(&mut self.weights.items[at..][..LANES]);
                u32x16::splat(simd, place).store_slice(&mut self.places.items[at..][..LANES]);
                is_fraction |= is_own & !weights.simd_eq((weights + MOST_WHOLE) - MOST_WHOLE);
                sums = is_own.select(sums + weights, sums);
            }
            let sum = sums.reduce_sum();
            totals.push(sum);
            self.classes.push(sample.classes[start]);
            (start, total) = (end, total + sum);
        }
        self.is_whole = total < MOST_WHOLE && !is_fraction.any_true();
        self.release();
        total
    }

    /// Gives up all parts.
    #[inline(always)]
    fn release(&mut self) {
        (self.codes.used, self.weights.used) = (0, self.len);
        self.ends.truncate(self.classes.len());
        self.held.clear();
    }

    /// Replaces all parts by one for each attribute, with all the node's rows.
    #[inline(always)]
    pub fn gather<S: Simd>(&mut self, simd: S, sample: Sample, fields: &[Field], attributes: &[u32]) {
        self.release();
        self.reader.read(simd, fields, attributes, sample.rows, self.len, &mut self.codes);
        attributes.iter().for_each(|&attribute| self.held.push(attribute));
    }

    /// The parts that were gathered last are numbered from 0.
    #[inline(always)]
    pub fn held(&self, number: usize) -> Part {
        Part { codes: Reader::start(number, self.len), weights: 0, ends: 0, len: self.len }
    }

    /// An attribute's part, which replaces the others unless it is still held.
    #[inline(always)]
    pub fn recall(&mut self, sample: Sample, field: &Field, attribute: usize) -> Part {
        if let Some(number) = self.held.iter().position(|&held| held as usize == attribute) {
            return self.held(number);
        }
        self.release();
        self.codes.make_room(self.len);
        field.look_up(sample.rows, self.len, &mut self.codes.items);
        self.held.push(attribute as u32);
        self.held(0)
    }

    /// With a vector of slack.
    #[inline(always)]
    pub fn codes(&self, part: Part) -> &[i32] {
        &self.codes.items[part.codes..][..part.len + LANES]
    }

    /// Copies out the rows whose codes are in a range, class by class.
    #[inline(always)]
    pub fn narrow<S: Simd>(&mut self, simd: S, from: Part, range: [i32; 2]) -> Part {
        let (codes, weights) = (self.codes.make_room(from.len), self.weights.make_room(from.len));
        let (ends, mut start, mut len) = (self.ends.len(), 0, 0);
        for class in 0..self.classes.len() {
            let end = self.ends[from.ends + class];
            let own_codes = (&mut self.codes.items[..], [from.codes + start, codes + len]);
            let own_weights = ([&mut self.weights.items[..]], [from.weights + start, weights + len]);
            len += copy_between(simd, end - start, range, own_codes, own_weights);
            self.ends.push(len);
            start = end;
        }
        (self.codes.used, self.weights.used) = (codes + len, weights + len);
        Part { codes, weights, ends, len }
    }

    /// Each class's weight with a code that has each lane's bit, or else is at most each lane's number.
    #[inline(always)]
    pub fn count<S: Simd, const BY_BIT: bool>(&self, lanes: i32x16<S>, part: Part, counts: &mut [Lanes]) {
        let (codes, weights) = (self.codes(part), &self.weights.items[part.weights..][..part.len + LANES]);
        let zero = f32x16::splat(lanes.token(), 0.0);
        if part.ends == 0 && part.len <= SHORT_RUN * counts.len() {
            // One running sum, which each class's last row leaves in its place.
            let mut sum = zero;
            for ((&code, &weight), &place) in codes[..part.len].iter().zip(weights).zip(&self.places.items) {
                sum = add::<S, BY_BIT>(sum, lanes, code, weight);
                counts[place as usize].0 = sum.to_array();
            }
            let mut before = zero;
            for counts in counts {
                let sum = counts.load(lanes.token());
                (counts.0, before) = ((sum - before).to_array(), sum);
            }
            return;
        }
        let mut start = 0;
        for (counts, &end) in counts.iter_mut().zip(&self.ends[part.ends..]) {
            let (rest, mut sums) = ((end - start) % 4, [zero; 4]);
            let (last_codes, last_weights) = (&codes[end - rest..][..3], &weights[end - rest..][..3]);
            // Always three, some with a code that no lane takes, so that there is no count to mispredict.
            for at in 0..3 {
                let code = select_unpredictable(at < rest, last_codes[at], if BY_BIT { 0 } else { i32::MAX });
                sums[at] = add::<S, BY_BIT>(zero, lanes, code, last_weights[at]);
            }
            let (codes, weights) = (codes[start..end].as_chunks::<4>().0, weights[start..end].as_chunks::<4>().0);
            for (codes, weights) in codes.iter().zip(weights) {
                for at in 0..4 {
                    sums[at] = add::<S, BY_BIT>(sums[at], lanes, codes[at], weights[at]);
                }
            }
            let sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
            (counts.0, start) = (sum.to_array(), end);
        }
    }

    /// Writes each class's weight with the label of each lane. Returns a bit for the first lane of each attribute that
    /// some rows lack, and if there is any, writes those rows' class weights too.
    #[inline(always)]
    pub fn count_few_labels<S: Simd>(&mut self, simd: S, nominals: &[Nominal], (known, missing): Halves) -> u32 {
        let part = Part { codes: self.codes.make_room(self.len), ..self.held(0) };
        let (zero, mut any) = (i32x16::splat(simd, 0), i32x16::splat(simd, 0));
        for at in (0..self.len).step_by(LANES) {
            // A row has the bit of each of its labels, and above these the bits of all lanes of each missing value.
            let mut bits = zero;
            for nominal in nominals {
                let codes = i32x16::from_slice(simd, &self.codes.items[nominal.part.codes + at..][..LANES]);
                let all = zero + (((1 << nominal.labels) - 1) << LANES << nominal.first);
                bits |= codes.simd_eq(nominal.labels).select(all, (zero + (1 << nominal.first)) << codes);
            }
            bits.store_slice(&mut self.codes.items[part.codes + at..][..LANES]);
            any |= first(simd, self.len - at).select(bits, zero);
        }
        let (lanes, any) = ((zero + 1) << steps(simd), any >> LANES as u32);
        self.count::<S, true>(lanes, part, known);
        if any.simd_eq(0).all_true() {
            return 0;
        }
        self.count::<S, true>(lanes << LANES as u32, part, missing);
        let mut lacking = 0;
        for nominal in nominals {
            lacking |= u32::from((any & 1 << nominal.first).simd_eq(0).any_false()) << nominal.first;
        }
        lacking
    }

    /// The same for one attribute, whose labels fill several vectors for each class.
    #[inline(always)]
    pub fn count_many_labels(&self, nominal: Nominal, (known, missing): Halves) -> u32 {
        let (classes, codes, labels) = (self.classes.len(), &self.codes(nominal.part)[..self.len], nominal.labels);
        known.fill(Lanes::default());
        for ((&code, &weight), &place) in codes.iter().zip(&self.weights.items).zip(&self.places.items) {
            known[code as usize / LANES * classes + place as usize].0[code as usize % LANES] += weight;
        }
        for (missing, last) in missing.iter_mut().zip(&mut known[labels as usize / LANES * classes..]) {
            missing.0 = [std::mem::take(&mut last.0[labels as usize % LANES]); LANES];
        }
        missing.iter().any(|missing| missing.0[0] != 0.0).into()
    }
}

/// Room for the class weights of the rows that have a value, and of those that lack it.
type Halves<'a> = (&'a mut [Lanes], &'a mut [Lanes]);

#[inline(always)]
fn add<S: Simd, const BY_BIT: bool>(sum: f32x16<S>, lanes: i32x16<S>, code: i32, weight: f32) -> f32x16<S> {
    let is_in = if BY_BIT { !(lanes & code).simd_eq(0) } else { !lanes.simd_lt(code) };
    add_picked(sum, is_in, f32x16::splat(sum.token(), weight))
}
