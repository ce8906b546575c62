//! The search for a condition when weights are whole. Only a value that some positive row has can win.

use super::best::Best;
use super::rule::{Condition, Relation};
use super::training::Training;
use crate::data::Column;
use crate::numeric::bits::Bits;

/// What a row costs in a sweep from both ends, against counting it once.
const SWEEP_COST: f64 = 4.0;

/// Positive weight in the high half and negative in the low, so that one addition serves both.
type Stake = u64;

fn parts(stake: Stake) -> (i32, i32) {
    ((stake >> 32) as i32, stake as i32)
}

pub struct Counter {
    of_position: Vec<Stake>,
    /// Of the covered rows, during a search that sweeps; else zeros.
    of_row: Vec<Stake>,
    /// Zeros between uses.
    of_code: Vec<Stake>,
}

impl Counter {
    /// `None` unless the weights are whole and positive.
    pub fn new(training: &Training, class: usize) -> Option<Self> {
        let data = training.data;
        if !data.has_whole_weights() || data.weights().contains(&0.0) || data.total_weight() >= f64::from(i32::MAX) {
            return None;
        }
        let stake = |(&weight, &own): (&f64, &usize)| (weight as Stake) << if own == class { 32 } else { 0 };
        let most_levels = data.columns().iter().map(|column| column.codes().levels as usize).max().unwrap_or(0);
        Some(Self {
            of_position: data.weights().iter().zip(&training.classes).map(stake).collect(),
            of_row: vec![0; data.class().row_count()],
            of_code: vec![0; most_levels + 1],
        })
    }

    pub fn search(
        &mut self,
        training: &Training,
        attributes: impl Iterator<Item = usize>,
        covered: &[u32],
        best: &mut Best,
    ) {
        let stakes: Vec<Stake> = covered.iter().map(|&position| self.of_position[position as usize]).collect();
        let rows = covered.iter().map(|&position| training.data.ids()[position as usize] as usize);
        let (dilution, mut has_swept) = (self.of_row.len() as f64 / best.whole.all, false);
        for attribute in attributes {
            let column = &training.data.columns()[attribute];
            // Once a good condition is known, its rivals can cover only a few rows at either end of a column.
            let reach = (f64::from(best.most_negative) + best.whole.positive / 4.0) * dilution;
            if column.is_nominal() || SWEEP_COST * reach > covered.len() as f64 {
                self.count(attribute, column, training.codes(attribute), covered, &stakes, best);
                continue;
            }
            if !std::mem::replace(&mut has_swept, true) {
                rows.clone().zip(&stakes).for_each(|(row, stake)| self.of_row[row] += stake);
            }
            let (order, codes) = (column.ascending(), column.codes());
            let known = order[..order.len() - column.groups().get(codes.levels as usize).len()].iter().copied();
            self.sweep(known.clone(), &codes.of_row, best, |code| Condition {
                attribute,
                code,
                relation: Relation::AtMost,
            });
            self.sweep(known.rev(), &codes.of_row, best, |code| Condition {
                attribute,
                code,
                relation: Relation::AtLeast,
            });
        }
        if has_swept {
            rows.for_each(|row| self.of_row[row] = 0);
        }
    }

    fn count(
        &mut self,
        attribute: usize,
        column: &Column,
        codes: &[u32],
        covered: &[u32],
        stakes: &[Stake],
        best: &mut Best,
    ) {
        let (levels, codes) =
            (column.codes().levels as usize, covered.iter().map(|&position| codes[position as usize] as usize));
        let of_code = &mut self.of_code[..=levels];
        codes.clone().zip(stakes).for_each(|(code, stake)| of_code[code] += stake);
        let occupied = if levels < covered.len() { Bits::full(levels) } else { Bits::of(levels + 1, codes) };
        let missing = parts(std::mem::take(&mut of_code[levels]));
        let known = (best.whole.positive as i32 - missing.0, best.whole.negative as i32 - missing.1);
        let mut below = (0, 0);
        occupied.iter().for_each(|code| {
            let (positive, negative) = parts(std::mem::take(&mut of_code[code]));
            let condition = |relation| Condition { attribute, code: code as u32, relation };
            if positive > 0 && column.is_nominal() {
                best.offer_whole(condition(Relation::Equals), positive, negative);
            } else if positive > 0 {
                best.offer_whole(condition(Relation::AtLeast), known.0 - below.0, known.1 - below.1);
                best.offer_whole(condition(Relation::AtMost), below.0 + positive, below.1 + negative);
            }
            below = (below.0 + positive, below.1 + negative);
        });
    }

    /// Widens a condition row by row, until too many negative rows are in.
    fn sweep(
        &self,
        rows: impl Iterator<Item = u32>,
        codes: &[u32],
        best: &mut Best,
        condition_at: impl Fn(u32) -> Condition,
    ) {
        // `pending` is the code of a positive row whose ties may not all be in yet.
        let (mut total, mut pending): (Stake, Option<u32>) = (0, None);
        for row in rows.map(|row| row as usize) {
            if let Some(code) = pending.take_if(|code| codes[row] != *code) {
                best.offer_whole(condition_at(code), parts(total).0, parts(total).1);
            }
            total += self.of_row[row];
            if parts(total).1 > best.most_negative {
                return;
            }
            if parts(self.of_row[row]).0 > 0 {
                pending = Some(codes[row]);
            }
        }
        if let Some(code) = pending {
            best.offer_whole(condition_at(code), parts(total).0, parts(total).1);
        }
    }
}
