//! Recursive cuts of least class entropy, kept while they shorten the description of the classes.
//!
//! Fayyad and Irani, "Multi-interval discretization of continuous-valued attributes for classification learning",
//! 1993; Kononenko, "On biases in estimating multi-valued attributes", 1995.

use super::screen::{self, Share};
use crate::data::{Codes, Column, View};
use crate::numeric::entropy::{conditional_entropy, entropy};
use crate::numeric::{cephes::ln_gamma, keyed, log2, pow, sum};
use std::f64::consts::LN_2;
use std::ops::Range;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Mdl {
    pub counts_candidates: bool,
    pub kononenko: bool,
}

impl Mdl {
    /// The cuts of a numeric column, in ascending order.
    pub(super) fn cuts(self, column: &Column, weights: &RowWeights) -> Vec<f64> {
        let sorted = Sorted::new(column, weights);
        let (mut cuts, mut segments) = (Vec::new(), vec![&sorted.blocks[..]]);
        while let Some(segment) = segments.pop() {
            if let Some(at) = self.cut(segment, &sorted.shares, weights.class_count) {
                let numbers = &column.codes().numbers;
                cuts.push((numbers[segment[at - 1].last as usize] + numbers[segment[at].first as usize]) / 2.0);
                segments.extend([&segment[..at], &segment[at..]]);
            }
        }
        cuts.sort_by(f64::total_cmp);
        cuts
    }

    /// How many blocks lie left of the segment's cut, if it deserves one.
    fn cut(self, segment: &[Block], shares: &[Share], classes: usize) -> Option<usize> {
        let (last, others) = segment.split_last()?;
        let own = &shares[segment[0].shares.start..last.shares.end];
        let mut whole = vec![0.0; classes];
        keyed::add(&mut whole, own.iter().map(|share| (share.class as usize, share.weight)));
        let mut table = [vec![0.0; classes], whole.clone()].concat();
        let (mut least, mut best_at, mut best_table) = (entropy_of(&whole), None, table.clone());
        let (ends, mut moved) = (others.iter().map(|block| block.shares.end - segment[0].shares.start), 0);
        for (block, end) in screen::promising(ends, own, &whole) {
            for share in &own[std::mem::replace(&mut moved, end)..end] {
                table[share.class as usize] += share.weight;
                table[classes + share.class as usize] -= share.weight;
            }
            let remaining = conditional_entropy(&table, classes);
            if remaining < least {
                (least, best_at) = (remaining, Some(block + 1));
                best_table.copy_from_slice(&table);
            }
        }
        let size = |block: &Block| if self.counts_candidates { block.values } else { block.rows };
        let position_bits = log2(f64::from(segment.iter().map(size).sum::<u32>() - 1));
        let (left, right) = best_table.split_at(classes);
        best_at.filter(|_| {
            let k = classes_present(&whole);
            if self.kononenko {
                return message_bits(&whole, k) > position_bits + message_bits(left, k) + message_bits(right, k);
            }
            let spread = |side: &[f64]| classes_present(side) * entropy_of(side);
            let delta = log2(pow(3.0, k) - 2.0) - (spread(&whole) - spread(right) - spread(left));
            entropy_of(&whole) - least > (position_bits + delta) / sum(&whole)
        })
    }
}

fn entropy_of(weights: &[f64]) -> f64 {
    entropy(weights.iter().copied())
}

fn classes_present(weights: &[f64]) -> f64 {
    weights.iter().filter(|&&weight| weight > 0.0).count() as f64
}

/// The bits needed to send the frequencies of `k` classes, and then each row's class.
fn message_bits(weights: &[f64], k: f64) -> f64 {
    let (total, ln_factorial) = (sum(weights), |x: f64| ln_gamma(x + 1.0));
    let frequencies = ln_factorial(total + k - 1.0) - ln_factorial(k - 1.0) - ln_factorial(total);
    let order = ln_factorial(total) - weights.iter().map(|&weight| ln_factorial(weight)).sum::<f64>();
    frequencies / LN_2 + order / LN_2
}

/// A view's classes and weights, looked up by row of the table.
pub(super) struct RowWeights {
    of_row: Vec<Share>,
    class_count: usize,
    /// Whole weights can be added up in advance with no change of rounding.
    are_whole: bool,
}

impl RowWeights {
    pub(super) fn of(data: &View) -> Self {
        let mut of_row = vec![Share::default(); data.rows().table().row_count()];
        let labelled = if data.class().is_nominal() { data.labelled() } else { data.select(&[]) };
        for (&row, weight) in labelled.ids().iter().zip(labelled.weights()) {
            let share = &mut of_row[row as usize];
            *share =
                Share { class: data.class().value(row) as u32, rows: share.rows + 1, weight: share.weight + weight };
        }
        Self { of_row, class_count: data.class_count(), are_whole: data.has_whole_weights() }
    }

    /// The share of each row that has a value, with its code, in ascending order.
    fn ascending(&self, column: &Column) -> Vec<(u32, Share)> {
        let codes = column.codes();
        let shares = column.ascending().iter().map(|&row| (codes.of_row[row as usize], self.of_row[row as usize]));
        present(shares, column.row_count(), codes.levels)
    }

    /// The same with one share for each value and class.
    fn tallied(&self, codes: &Codes) -> Vec<(u32, Share)> {
        let classes = self.class_count.max(1);
        let mut cells = vec![(0, 0); (codes.levels as usize + 1) * classes];
        for (&code, share) in codes.of_row.iter().zip(&self.of_row) {
            let cell = &mut cells[code as usize * classes + share.class as usize];
            *cell = (cell.0 + share.rows, cell.1 + share.weight as i64);
        }
        let shares = cells.chunks_exact(classes).zip(0..).flat_map(|(cells, code)| {
            cells
                .iter()
                .zip(0..)
                .map(move |(&(rows, weight), class)| (code, Share { class, rows, weight: weight as f64 }))
        });
        present(shares, cells.len(), codes.levels)
    }
}

/// The shares that have rows and a value. There is no branch: which rows a fold lacks cannot be predicted.
fn present(shares: impl Iterator<Item = (u32, Share)>, most: usize, levels: u32) -> Vec<(u32, Share)> {
    let (mut kept, mut fresh, mut count) = (Vec::with_capacity(most), [(0, Share::default()); 32], 0);
    shares.for_each(|(code, share)| {
        fresh[count] = (code, share);
        count += usize::from((share.rows > 0) & (code < levels));
        if count == fresh.len() {
            kept.extend_from_slice(&fresh);
            count = 0;
        }
    });
    kept.extend_from_slice(&fresh[..count]);
    kept
}

/// Neighbouring values with no worthwhile cut between them: one value, or several whose rows all have one class.
struct Block {
    first: u32,
    last: u32,
    values: u32,
    rows: u32,
    shares: Range<usize>,
}

/// A column's known rows in ascending order.
#[derive(Default)]
struct Sorted {
    blocks: Vec<Block>,
    shares: Vec<Share>,
}

impl Sorted {
    fn new(column: &Column, weights: &RowWeights) -> Self {
        let (codes, rows) = (column.codes(), column.row_count());
        let fits_table = weights.are_whole && codes.levels as usize * weights.class_count <= rows;
        let known = if fits_table { weights.tallied(codes) } else { weights.ascending(column) };
        let (mut sorted, mut rest) = (Self::default(), &known[..]);
        while let Some(&(first, Share { class, .. })) = rest.first() {
            let length = match rest.iter().position(|other| other.1.class != class) {
                Some(at) if rest[at].0 == first => at + rest[at..].iter().take_while(|other| other.0 == first).count(),
                Some(at) => at - rest[..at].iter().rev().take_while(|other| other.0 == rest[at].0).count(),
                None => rest.len(),
            };
            let (block, after) = rest.split_at(length);
            sorted.push(block, weights.are_whole);
            rest = after;
        }
        sorted
    }

    fn push(&mut self, block: &[(u32, Share)], merges: bool) {
        let start = self.shares.len();
        for run in block.chunk_by(|a, b| merges && a.1.class == b.1.class) {
            let (rows, weight) =
                run.iter().fold((0, 0.0), |(rows, weight), (_, next)| (rows + next.rows, weight + next.weight));
            self.shares.push(Share { class: run[0].1.class, rows, weight });
        }
        self.blocks.push(Block {
            first: block[0].0,
            last: block[block.len() - 1].0,
            values: 1 + block.windows(2).filter(|pair| pair[0].0 != pair[1].0).count() as u32,
            rows: self.shares[start..].iter().map(|share| share.rows).sum(),
            shares: start..self.shares.len(),
        });
    }
}
