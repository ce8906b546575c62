//! The classes that lead by so much that no rounding of the weights can change them.

use super::shape::Shape;
use super::tree::Weighed;
use super::walk::{BATCH, Piece, Walker};
use crate::learner::Decision;
use crate::learners::trees::c45::{Row, Tables};
use crate::numeric::masks;
use crate::numeric::simd::LANES;
use crate::numeric::tolerant::EPSILON;
use fearless_simd::prelude::*;
use fearless_simd::{f64x8, i64x8};

/// A class that leads by this much probability is chosen however the sums are rounded.
const CLEAR_LEAD: f64 = 2.0 * EPSILON;

/// By node, the class that clearly leads there, or [`Decision::NONE`].
#[inline(always)]
pub fn winners<S: Simd>(simd: S, shape: &Shape, tables: &Tables) -> Vec<u32> {
    let (zero, mut winners) = (f64x8::splat(simd, 0.0), Vec::with_capacity(shape.node_count()));
    for fork in &shape.forks {
        let inherited = winners.get(fork.node).map_or(-1.0, |&class| f64::from(class as i32));
        for first in fork.table.vectors() {
            let [weight, majority] = [Row::Weight, Row::Majority].map(|row| tables.load(simd, fork.table, row, first));
            let (bar, mut rivals, mut winner) = (majority - (weight + 1.0) * CLEAR_LEAD, zero, zero);
            for (place, &class) in tables.classes(fork.table).iter().enumerate() {
                let is_near = tables.load(simd, fork.table, Row::Class(place), first).simd_ge(bar);
                (rivals, winner) =
                    (is_near.select(rivals + 1.0, rivals), is_near.select(zero + f64::from(class), winner));
            }
            let winner = (rivals.simd_eq(1.0) & bar.simd_gt(0.0)).select(winner, zero - 1.0);
            // An empty leaf leaves the answer to its parent.
            let is_leaf = masks::of_bits(simd, !shape.inner_nodes(simd, fork.first + first) as u8);
            let winner = (is_leaf & weight.simd_lt(EPSILON / 2.0)).select(zero + inherited, winner);
            winners.extend(winner.to_int::<i64x8<_>>().to_array().map(|class| class as u32));
        }
    }
    winners
}

/// Walks whole rows to their leaves, and writes the clear leader of each at its place in `classes`. A row that lacks
/// a value is shared out, unless the leaves' answers are `smoothed`.
#[inline(always)]
pub fn lead<S: Simd>(
    simd: S,
    (tree, winners, is_smoothed): (Weighed, &[u32], bool),
    walker: &mut Walker,
    mut pieces: Vec<Piece>,
    classes: &mut [u32],
) {
    walker.advance(&mut pieces);
    let mut places = Vec::new();
    pieces.retain_mut(|piece| {
        let is_shared = tree.shape.below(piece.node as usize).is_some();
        classes[piece.place as usize] = if is_shared { Decision::NONE } else { winners[piece.node as usize] };
        if is_shared && !is_smoothed {
            places.push(std::mem::replace(&mut piece.place, places.len() as u32));
        }
        is_shared && !is_smoothed
    });
    if places.is_empty() {
        return;
    }
    let mut leaves = Leaves::new(tree);
    let mut answers = vec![f64x8::splat(simd, 0.0); places.len() * leaves.width];
    let mut batch = Vec::new();
    while !pieces.is_empty() {
        // The latest first, so that no whole level of the tree is held for every row.
        batch.clear();
        batch.extend(pieces.drain(pieces.len().saturating_sub(BATCH)..));
        let settled = pieces.len();
        for piece in &batch {
            let Some(fork) = tree.shape.below(piece.node as usize) else {
                let answer = &mut answers[piece.place as usize * leaves.width..];
                for (sum, probabilities) in answer.iter_mut().zip(leaves.answer(piece.node as usize)) {
                    *sum += f64x8::load_array_ref(simd, probabilities) * piece.share;
                }
                continue;
            };
            let branches = fork.nodes().zip(tree.tables.shares(fork.table)).filter(|&(child, _)| !tree.is_empty(child));
            pieces.extend(branches.map(|(child, share)| Piece {
                node: child as u32,
                share: piece.share * share,
                ..*piece
            }));
        }
        walker.advance(&mut pieces[settled..]);
    }
    for (answer, place) in answers.chunks_exact(leaves.width).zip(places) {
        classes[place as usize] = leader(answer);
    }
}

#[inline(always)]
fn leader<S: Simd>(answer: &[f64x8<S>]) -> u32 {
    let mut highest = answer[0];
    for &probabilities in answer {
        highest = highest.max(probabilities);
    }
    let (bar, mut rivals, mut leader) = (highest.reduce_max() - CLEAR_LEAD, 0, 0);
    for (first, probabilities) in (0..).step_by(LANES).zip(answer) {
        let near = probabilities.simd_gt(bar).to_bitmask();
        rivals += near.count_ones();
        leader += u32::from(near != 0) * (first + near.trailing_zeros());
    }
    if rivals == 1 { leader } else { Decision::NONE }
}

/// The probabilities at the leaves that have been asked about.
struct Leaves<'a> {
    tree: Weighed<'a>,
    /// The vectors in an answer.
    width: usize,
    /// By node, where its answer ends; 0 until it has one.
    ends: Vec<u32>,
    answers: Vec<[f64; LANES]>,
}

impl<'a> Leaves<'a> {
    fn new(tree: Weighed<'a>) -> Self {
        let (width, ends) = (tree.data.class_count().div_ceil(LANES), vec![0; tree.shape.node_count()]);
        Self { tree, width, ends, answers: Vec::with_capacity(width * tree.shape.forks.len()) }
    }

    #[inline(always)]
    fn answer(&mut self, leaf: usize) -> &[[f64; LANES]] {
        if self.ends[leaf] == 0 {
            let start = self.answers.len();
            self.answers.resize(start + self.width, [0.0; LANES]);
            self.tree.add_leaf(leaf, 1.0, false, self.answers[start..].as_flattened_mut());
            self.ends[leaf] = self.answers.len() as u32;
        }
        &self.answers[self.ends[leaf] as usize - self.width..][..self.width]
    }
}
