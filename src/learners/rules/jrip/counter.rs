//! The search for a condition when weights are whole. Only a value that some positive row has can win.

use super::best::Best;
use super::rule::{Condition, Relation};
use super::training::Training;
use crate::numeric::bits::Bits;
use std::hint::select_unpredictable;

/// What a row costs in a sweep from both ends, against counting it once.
const SWEEP_COST: f64 = 4.0;

/// The commonest code is counted in this many spare cells in turn, so that its additions do not wait for each other.
const SPARE: usize = 8;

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
    /// Room for the codes that a positive row has, each with the stake below it and its own.
    candidates: Vec<(u32, Stake, Stake)>,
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
            of_code: vec![0; most_levels + 1 + SPARE],
            candidates: vec![(0, 0, 0); most_levels + 1],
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
                self.count(training, attribute, covered, &stakes, best);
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

    fn count(&mut self, training: &Training, attribute: usize, covered: &[u32], stakes: &[Stake], best: &mut Best) {
        let (column, codes) = (&training.data.columns()[attribute], training.codes(attribute));
        let (levels, commonest) = (column.codes().levels as usize, training.commonest[attribute] as usize);
        let (of_code, codes) =
            (&mut self.of_code[..=levels + SPARE], covered.iter().map(|&position| codes[position as usize] as usize));
        for (turn, (code, stake)) in codes.clone().zip(stakes).enumerate() {
            of_code[select_unpredictable(code == commonest, levels + 1 + turn % SPARE, code)] += stake;
        }
        of_code[commonest] = of_code[levels + 1..].iter_mut().map(std::mem::take).sum();
        let missing = parts(std::mem::take(&mut of_code[levels]));
        let known = (best.whole.positive as i32 - missing.0, best.whole.negative as i32 - missing.1);
        let (mut below, mut count) = (0, 0);
        let mut list = |code: usize| {
            let own = std::mem::take(&mut of_code[code]);
            self.candidates[count] = (code as u32, below, own);
            (below, count) = (below + own, count + usize::from(parts(own).0 > 0));
        };
        if levels < 4 * covered.len() {
            (0..levels).for_each(list);
        } else {
            Bits::of(levels + 1, codes).iter().for_each(&mut list);
        }
        for &(code, below, own) in &self.candidates[..count] {
            let condition = |relation| Condition { attribute, code, relation };
            if column.is_nominal() {
                best.offer_whole(condition(Relation::Equals), parts(own).0, parts(own).1);
            } else {
                best.offer_whole(condition(Relation::AtLeast), known.0 - parts(below).0, known.1 - parts(below).1);
                best.offer_whole(condition(Relation::AtMost), parts(below + own).0, parts(below + own).1);
            }
        }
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
