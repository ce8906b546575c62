//! The class weights at a node in all bins of the [blocks](super::blocks).

use super::blocks::{Blocks, NumberBlock, PAGE};
use super::cases::{Cases, Group};
use super::search::phi;
use crate::numeric::masks::add_finite_where;
use crate::numeric::simd::{self, LANES, has_wide_registers};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;

type Vector = [f64; LANES];

#[derive(Clone)]
pub struct Weights {
    /// For each class, its weight in each bin and then φ of that for each label. A bin with no case weighs −0.
    by_class: Vec<Vector>,
    stride: usize,
    /// The sums of both over the classes, for each label.
    sums: Vec<[Vector; 2]>,
    /// The weights of the latest run of cases.
    counted: Vec<[Vector; PAGE]>,
    /// The weight of the last group that was counted afresh, which sets the size of rounding errors.
    pub scale: f64,
}

impl Weights {
    pub fn new(blocks: &Blocks, classes: usize) -> Self {
        let (stride, zero) = (blocks.vectors + blocks.label_vectors, [0.0; LANES]);
        let (sums, counted) = (vec![[zero; 2]; blocks.label_vectors], vec![[zero; PAGE]; blocks.bins.pages().len()]);
        Self { by_class: vec![zero; stride * classes], stride, sums, counted, scale: 0.0 }
    }

    #[inline(always)]
    pub fn count<S: Simd>(&mut self, simd: S, blocks: &Blocks, cases: &Cases, (group, weight): (Group, f64)) {
        self.scale = weight;
        self.sums.fill([[0.0; LANES]; 2]);
        self.update(
            simd,
            blocks,
            cases,
            group,
            #[inline(always)]
            |_, counted| counted,
            #[inline(always)]
            |_, new| new,
        );
    }

    /// Whether a part of this weight can be had by subtraction, with each of its cases well above the noise.
    #[inline(always)]
    pub fn can_narrow_to(&self, weight: f64, cases: &Cases) -> bool {
        self.stride > 0 && weight > 1e-3 * self.scale && cases.lightest() > 1e-9 * self.scale
    }

    #[inline(always)]
    pub fn take_away<S: Simd>(&mut self, simd: S, blocks: &Blocks, cases: &Cases, group: Group) {
        let (noise, none) = (cases.lightest() / 2.0, f64x8::splat(simd, -0.0));
        self.update(
            simd,
            blocks,
            cases,
            group,
            #[inline(always)]
            |old, counted| (old - counted).simd_gt(noise).select(old - counted, none),
            #[inline(always)]
            |old, new| new - old,
        );
    }

    /// Changes the group's classes alone. `combine` gives a weight from the old one and the group's own, and `change`
    /// what a sum gains where a term goes from old to new.
    #[inline(always)]
    fn update<S: Simd>(
        &mut self,
        simd: S,
        blocks: &Blocks,
        cases: &Cases,
        group: Group,
        combine: impl Fn(f64x8<S>, f64x8<S>) -> f64x8<S>,
        change: impl Fn(f64x8<S>, f64x8<S>) -> f64x8<S>,
    ) {
        for run in cases.runs(group) {
            let (rows, mut rest) = (cases.rows_of(run), blocks.vectors);
            for (counted, masks) in self.counted.iter_mut().zip(blocks.bins.pages()) {
                Page { rows, weights: cases.weights(), masks }.count_first(simd, rest, counted);
                rest = rest.saturating_sub(PAGE);
            }
            let own = &mut self.by_class[run.class as usize * self.stride..][..self.stride];
            let (weights, phis) = own.split_at_mut(blocks.vectors);
            let mut bins = weights.iter_mut().zip(self.counted.as_flattened());
            for ((own_phi, [total, inner]), (weight, counted)) in phis.iter_mut().zip(&mut self.sums).zip(&mut bins) {
                let old = f64x8::load_array(simd, *weight);
                let new = combine(old, f64x8::load_array_ref(simd, counted));
                let new_phi = phi(new);
                (f64x8::load_array(simd, *total) + change(old, new)).store_array(total);
                (f64x8::load_array(simd, *inner) + change(f64x8::load_array(simd, *own_phi), new_phi))
                    .store_array(inner);
                (*weight, *own_phi) = (new.to_array(), new_phi.to_array());
            }
            for (weight, counted) in bins {
                combine(f64x8::load_array(simd, *weight), f64x8::load_array_ref(simd, counted)).store_array(weight);
            }
        }
    }

    /// For each vector of labels: their weights, and the sums of φ over their classes' weights.
    #[inline(always)]
    pub fn of_labels(&self) -> &[[Vector; 2]] {
        &self.sums
    }

    /// The weights of one class in eight bins of labels from the `first`.
    #[inline(always)]
    pub fn of_class<S: Simd>(&self, simd: S, class: u32, first: usize) -> f64x8<S> {
        simd::load(simd, self.by_class[class as usize * self.stride..].as_flattened(), first)
    }

    /// The weights of one class in each step.
    #[inline(always)]
    pub fn of_numbers(&self, block: &NumberBlock, class: u32) -> &[Vector] {
        &self.by_class[class as usize * self.stride..][block.vectors.clone()]
    }
}

/// Some rows to be counted in one page of bins.
struct Page<'a> {
    rows: &'a [u32],
    weights: &'a [f64],
    masks: &'a [[u8; PAGE]],
}

impl Page<'_> {
    /// Sums the rows' weights into at least this many vectors, or the whole page.
    #[inline(always)]
    fn count_first<S: Simd>(&self, simd: S, vectors: usize, counted: &mut [Vector; PAGE]) {
        const { assert!(PAGE == 12) };
        match vectors {
            ..=4 => self.count::<S, 0, 4>(simd, counted),
            5..=8 if has_wide_registers(simd) => self.count::<S, 0, 8>(simd, counted),
            _ if has_wide_registers(simd) => self.count::<S, 0, PAGE>(simd, counted),
            // A narrow CPU has registers for half a page.
            _ => {
                self.count::<S, 0, 6>(simd, counted);
                match vectors {
                    ..=6 => {}
                    7..=9 => self.count::<S, 6, 3>(simd, counted),
                    _ => self.count::<S, 6, 6>(simd, counted),
                }
            }
        }
    }

    /// Sums the rows' weights into `N` vectors from the `FIRST`.
    #[inline(always)]
    fn count<S: Simd, const FIRST: usize, const N: usize>(&self, simd: S, counted: &mut [Vector; PAGE]) {
        let (masks, mut sums) = (&self.masks[..self.weights.len()], [f64x8::splat(simd, -0.0); N]);
        for &row in self.rows {
            for (sum, mask) in sums.iter_mut().zip(&masks[row as usize][FIRST..]) {
                add_finite_where(sum, *mask, self.weights[row as usize]);
            }
        }
        for (counted, sum) in counted[FIRST..].iter_mut().zip(sums) {
            sum.store_array(counted);
        }
    }
}
