//! Attributes with few values, eight side by side. Each *step* of a block is a vector with one value of each, so that
//! one masked addition counts a case for all eight, and a test's scores are sums down the steps.

use super::cases::{Cases, Group};
use crate::data::{Column, Table};
use crate::learners::trees::parts::Bins;
use crate::numeric::keyed;
use crate::numeric::simd::LANES;
use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use std::sync::Arc;

/// The most values that an attribute in a block may have.
pub const MOST_VALUES: usize = 16;

pub struct Block {
    pub attributes: [u32; LANES],
    pub is_numeric: bool,
    /// Where its vectors start. One for missing values comes first, if there are any.
    first: usize,
    pub has_missing: bool,
    /// An attribute's last value has no step: its weight is what remains.
    pub steps: usize,
}

pub struct Blocks {
    pub blocks: Vec<Block>,
    /// The attributes that are in no block, and can offer a test.
    pub others: Vec<u32>,
    bins: Bins,
}

impl Blocks {
    /// `suits` is asked about each attribute that has few values.
    pub fn new(table: &Table, suits: impl Fn(usize) -> bool) -> Self {
        let columns = table.columns();
        let values: Vec<Vec<&[u32]>> = columns.iter().map(rows_of_few_values).collect();
        let (mut few, mut others): (Vec<usize>, Vec<usize>) = (0..columns.len())
            .filter(|&attribute| values[attribute].len() > 1)
            .partition(|&attribute| values[attribute].len() <= MOST_VALUES && suits(attribute));
        // A block has the steps of its longest attribute, so like goes with like.
        few.sort_by_key(|&at| (columns[at].is_numeric(), !columns[at].has_missing(), !values[at].len()));
        let (mut blocks, mut bins, mut first) = (Vec::new(), Bins::new(table.row_count()), 0);
        let kinds = few.chunk_by(|&a, &b| columns[a].is_numeric() == columns[b].is_numeric());
        for members in kinds.flat_map(|kind| kind.chunks(LANES)) {
            let steps = members.iter().map(|&attribute| values[attribute].len() - 1).max().unwrap_or(0);
            let is_numeric = columns[members[0]].is_numeric();
            if is_numeric && steps > 4 * members.len() {
                others.extend(members);
                continue;
            }
            let has_missing = members.iter().any(|&attribute| columns[attribute].has_missing());
            for (lane, &attribute) in members.iter().enumerate() {
                let (column, values) = (&columns[attribute], &values[attribute]);
                bins.set(first * LANES + lane, column.groups().get(column.codes().levels as usize));
                for (vector, rows) in (first + usize::from(has_missing)..).zip(&values[..values.len() - 1]) {
                    bins.set(vector * LANES + lane, rows);
                }
            }
            let attributes = std::array::from_fn(|lane| members[lane.min(members.len() - 1)] as u32);
            blocks.push(Block { attributes, is_numeric, first, has_missing, steps });
            first += usize::from(has_missing) + steps;
        }
        Self { blocks, others: others.into_iter().map(|attribute| attribute as u32).collect(), bins }
    }
}

/// The rows of each value that occurs, up to one more than a block takes.
fn rows_of_few_values(column: &Arc<Column>) -> Vec<&[u32]> {
    let levels = column.codes().levels as usize;
    if column.is_numeric() && levels > MOST_VALUES {
        return vec![&[]; MOST_VALUES + 1];
    }
    let values = (0..levels).map(|code| column.groups().get(code));
    values.filter(|rows| !rows.is_empty()).take(MOST_VALUES + 1).collect()
}

/// For each class at a node, the weights in all steps. A value that no case has weighs −0.
pub struct Weights {
    vectors: Vec<[f64; LANES]>,
    stride: usize,
    /// The weight of the last group that was counted afresh, which sets the size of rounding errors.
    scale: f64,
}

impl Weights {
    pub fn new(blocks: &Blocks, classes: usize) -> Self {
        let stride = blocks.bins.blocks().len() * Bins::VECTORS;
        Self { vectors: vec![[0.0; LANES]; stride * classes], stride, scale: 0.0 }
    }

    #[inline(always)]
    pub fn count<S: Simd>(&mut self, simd: S, blocks: &Blocks, cases: &Cases, (group, weight): (Group, f64)) {
        self.scale = weight;
        self.update(
            simd,
            blocks,
            cases,
            group,
            #[inline(always)]
            |_, sum| sum,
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
            |old, sum| (old - sum).simd_gt(noise).select(old - sum, none),
        );
    }

    /// Replaces the weights of the group's classes by a function of them and of the group's own.
    #[inline(always)]
    fn update<S: Simd>(
        &mut self,
        simd: S,
        blocks: &Blocks,
        cases: &Cases,
        group: Group,
        combine: impl Fn(f64x8<S>, f64x8<S>) -> f64x8<S>,
    ) {
        for run in cases.runs(group) {
            let own =
                self.vectors[run.class as usize * self.stride..][..self.stride].as_chunks_mut::<{ Bins::VECTORS }>().0;
            for (vectors, masks) in own.iter_mut().zip(blocks.bins.blocks()) {
                let (masks, mut sums) = (&masks[..cases.weights().len()], [f64x8::splat(simd, -0.0); Bins::VECTORS]);
                for &row in cases.rows_of(run) {
                    for (sum, mask) in sums.iter_mut().zip(&masks[row as usize]) {
                        keyed::add_where(sum, *mask, cases.weights()[row as usize]);
                    }
                }
                for (vector, sum) in vectors.iter_mut().zip(sums) {
                    combine(f64x8::load_array(simd, *vector), sum).store_array(vector);
                }
            }
        }
    }

    /// The weights of one class: of the missing values if the block has any, and of each step.
    #[inline(always)]
    pub fn of(&self, block: &Block, class: u32) -> (&[[f64; LANES]], &[[f64; LANES]]) {
        let missing = usize::from(block.has_missing);
        self.vectors[class as usize * self.stride + block.first..][..missing + block.steps].split_at(missing)
    }
}
