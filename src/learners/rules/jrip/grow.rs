//! Growing a rule: adding the condition of greatest information gain, until it covers no negative row.

use super::rule::{Condition, Relation};
use super::training::{Training, Weights};
use crate::data::Column;
use crate::learner::{Context, Result};
use crate::numeric::{log2, sort, tolerant};
use std::borrow::Cow;
use std::f64::consts::LN_2;

/// The covered rows get orders of their own once they are this much fewer than the rows in the present ones.
const RESORT_RATIO: usize = 24;

pub struct Grower<'a> {
    training: &'a Training<'a>,
    class: usize,
    least_weight: f64,
    /// With whole weights sums are exact, and orders made in advance will do. This then holds, by row of the table,
    /// the weight of a covered row, negated if it is negative. Other weights are summed in Weka's order.
    stakes: Option<Vec<i32>>,
}

/// Each numeric attribute's rows by ascending value, some of which are no longer covered.
struct Orders<'a> {
    rows: usize,
    of_attribute: Vec<Cow<'a, [u32]>>,
}

impl<'a> Grower<'a> {
    pub fn new(training: &'a Training, class: usize, least_weight: f64) -> Self {
        let data = training.data;
        let is_exact =
            data.has_whole_weights() && !data.weights().contains(&0.0) && data.total_weight() < f64::from(i32::MAX);
        Self { training, class, least_weight, stakes: is_exact.then(|| vec![0; data.class().row_count()]) }
    }

    /// Extends a rule, given the positions that it covers. They are left as the first search has sorted them.
    pub fn grow(
        &mut self,
        mut conditions: Vec<Condition>,
        positions: &mut [u32],
        context: &Context,
    ) -> Result<Vec<Condition>> {
        let data = self.training.data;
        let mut weights = self.training.weigh_list(positions, self.class);
        if !tolerant::gt(weights.all, 0.0) {
            return Ok(conditions);
        }
        let of_attribute = data
            .columns()
            .iter()
            .map(|column| if column.is_numeric() { Cow::from(column.ascending()) } else { Cow::default() });
        let mut orders = Orders { rows: data.class().row_count(), of_attribute: of_attribute.collect() };
        let (mut covered, mut kept): (&mut [u32], Option<Vec<u32>>) = (positions, None);
        while tolerant::lt(accuracy(weights), 1.0) {
            context.check()?;
            let Some((condition, rest, rest_weights)) = self.best_condition(&conditions, covered, weights, &mut orders)
            else {
                break;
            };
            if tolerant::lt(rest_weights.positive, self.least_weight) {
                break;
            }
            conditions.push(condition);
            weights = rest_weights;
            covered = kept.insert(rest);
        }
        Ok(conditions)
    }

    /// The condition, the positions that it keeps and their weights.
    fn best_condition(
        &mut self,
        so_far: &[Condition],
        covered: &mut [u32],
        weights: Weights,
        orders: &mut Orders,
    ) -> Option<(Condition, Vec<u32>, Weights)> {
        let data = self.training.data;
        self.set_stakes(covered, 1);
        if self.stakes.is_some() && covered.len() * RESORT_RATIO < orders.rows {
            *orders = self.orders_of(covered);
        }
        let (mut best, mut kept) = (Best::new(weights), None);
        for (attribute, column) in data.columns().iter().enumerate() {
            match &self.stakes {
                _ if column.is_nominal() && so_far.iter().any(|condition| condition.attribute == attribute) => {}
                _ if column.is_nominal() => self.try_labels(attribute, column, covered, &mut best),
                Some(stakes) => {
                    try_from_both_ends(attribute, column, &orders.of_attribute[attribute], stakes, &mut best)
                }
                None => self.try_after_sorting(attribute, column, covered, &mut best),
            }
            // The rows go on in the order that they had at the winner's turn.
            if self.stakes.is_none()
                && let Some((condition, _)) = best.found.filter(|found| found.0.attribute == attribute)
            {
                kept = Some(condition.filter(covered, data));
            }
        }
        self.set_stakes(covered, -1);
        best.found
            .map(|(condition, weights)| (condition, kept.unwrap_or_else(|| condition.filter(covered, data)), weights))
    }

    /// Adds (`sign` 1) or removes (-1) the stakes of some positions.
    fn set_stakes(&mut self, positions: &[u32], sign: i32) {
        let Some(stakes) = &mut self.stakes else { return };
        let (ids, weights) = (self.training.data.ids(), self.training.data.weights());
        for at in positions.iter().map(|&position| position as usize) {
            stakes[ids[at] as usize] +=
                weights[at] as i32 * if self.training.classes[at] == self.class { sign } else { -sign };
        }
    }

    fn orders_of(&self, positions: &[u32]) -> Orders<'static> {
        let mut rows: Vec<u32> =
            positions.iter().map(|&position| self.training.data.ids()[position as usize]).collect();
        rows.sort_unstable();
        rows.dedup();
        let order = |column: &Column| {
            let codes = &column.codes().of_row;
            let mut keyed: Vec<(u32, u32)> = rows.iter().map(|&row| (codes[row as usize], row)).collect();
            keyed.sort_unstable_by_key(|&(code, _)| code);
            keyed.into_iter().map(|(_, row)| row).collect()
        };
        let of_attribute = self
            .training
            .data
            .columns()
            .iter()
            .map(|column| if column.is_numeric() { order(column) } else { Cow::default() });
        Orders { rows: rows.len(), of_attribute: of_attribute.collect() }
    }

    fn try_labels(&self, attribute: usize, column: &Column, covered: &[u32], best: &mut Best) {
        let (data, codes) = (self.training.data, column.codes());
        let mut of_label = vec![Weights::default(); codes.levels as usize + 1];
        for at in covered.iter().map(|&position| position as usize) {
            of_label[codes.of_row[data.ids()[at] as usize] as usize]
                .add(data.weights()[at], self.training.classes[at] == self.class);
        }
        for (label, &weights) in of_label[..codes.levels as usize].iter().enumerate() {
            best.offer(Condition { attribute, value: label as f64, relation: Relation::Equals }, weights);
        }
    }

    fn try_after_sorting(&self, attribute: usize, column: &Column, covered: &mut [u32], best: &mut Best) {
        let (data, codes) = (self.training.data, column.codes());
        let mut keyed: Vec<(u32, u32)> =
            covered.iter().map(|&at| (codes.of_row[data.ids()[at as usize] as usize], at)).collect();
        sort::unstable_by(&mut keyed, |(code, _)| code);
        covered.iter_mut().zip(&keyed).for_each(|(position, keyed)| *position = keyed.1);
        let known = keyed.partition_point(|&(code, _)| code < codes.levels);
        let (mut below, mut above) = (Weights::default(), self.training.weigh_list(&covered[..known], self.class));
        for tied in keyed[..known].chunk_by(|a, b| a.0 == b.0) {
            let value = codes.numbers[tied[0].0 as usize];
            best.offer(Condition { attribute, value, relation: Relation::AtLeast }, above);
            for at in tied.iter().map(|&(_, position)| position as usize) {
                below.add(data.weights()[at], self.training.classes[at] == self.class);
                above.add(-data.weights()[at], self.training.classes[at] == self.class);
            }
            best.offer(Condition { attribute, value, relation: Relation::AtMost }, below);
        }
    }
}

fn try_from_both_ends(attribute: usize, column: &Column, order: &[u32], stakes: &[i32], best: &mut Best) {
    let codes = column.codes();
    let known = &order[..order.partition_point(|&row| codes.of_row[row as usize] < codes.levels)];
    let condition = |relation| move |code: u32| Condition { attribute, value: codes.numbers[code as usize], relation };
    sweep(known.iter().copied(), &codes.of_row, stakes, best, condition(Relation::AtMost));
    sweep(known.iter().rev().copied(), &codes.of_row, stakes, best, condition(Relation::AtLeast));
}

/// Widens a condition row by row. Only a value with a positive row can win, and none once too many negative rows
/// are in.
fn sweep(
    rows: impl Iterator<Item = u32>,
    codes: &[u32],
    stakes: &[i32],
    best: &mut Best,
    condition_at: impl Fn(u32) -> Condition,
) {
    let (mut positive, mut negative, mut rows) = (0, 0, rows.peekable());
    while f64::from(positive) < best.whole.positive {
        let most_negative = best.most_negative;
        let Some(row) = rows.find(|&row| {
            negative -= stakes[row as usize].min(0);
            stakes[row as usize] > 0 || negative > most_negative
        }) else {
            return;
        };
        positive += stakes[row as usize].max(0);
        let code = codes[row as usize];
        while let Some(tied) = rows.next_if(|&next| codes[next as usize] == code && negative <= most_negative) {
            positive += stakes[tied as usize].max(0);
            negative -= stakes[tied as usize].min(0);
        }
        if negative > most_negative {
            return;
        }
        let weights =
            Weights { all: f64::from(positive + negative), positive: positive.into(), negative: negative.into() };
        best.offer(condition_at(code), weights);
    }
}

fn accuracy(weights: Weights) -> f64 {
    (weights.positive + 1.0) / (weights.all + 1.0)
}

/// The first condition of greatest gain so far.
struct Best {
    whole: Weights,
    log_accuracy: f64,
    gain: f64,
    found: Option<(Condition, Weights)>,
    /// With more negative weight than this a condition loses, even if it keeps every positive row.
    most_negative: i32,
}

impl Best {
    fn new(whole: Weights) -> Self {
        Self { whole, log_accuracy: log2(accuracy(whole)), gain: 0.0, found: None, most_negative: i32::MAX }
    }

    #[inline]
    fn offer(&mut self, condition: Condition, weights: Weights) {
        // ln x <= 2 (x - 1) / (x + 1) below 1, which rules out most candidates without a logarithm.
        let accuracy = accuracy(weights);
        let log_bound = 2.0 / LN_2 * (accuracy - 1.0) / (accuracy + 1.0) + 1e-9;
        if weights.positive * (log_bound - self.log_accuracy) < self.gain {
            return;
        }
        let gain = weights.positive * (log2(accuracy) - self.log_accuracy);
        if gain > self.gain || (gain == self.gain && self.found.is_some_and(|(earlier, _)| condition < earlier)) {
            (self.gain, self.found) = (gain, Some((condition, weights)));
            let needed_accuracy = (gain / self.whole.positive + self.log_accuracy).exp2();
            self.most_negative = ((self.whole.positive + 1.0) * (1.0 / needed_accuracy - 1.0) + 1.0) as i32;
        }
    }
}
