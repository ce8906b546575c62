//! Scoring the splits that passed the screen, with Weka's order of sums.

use super::criterion::Criterion;
use super::labels::{BinMoments, Pass};
use super::merits::Contender;
use super::model::{Condition, Question};
use super::orders::{self, Orders};
use crate::data::Rows;
use crate::learner::{Context, Result};
use crate::numeric;

#[derive(Clone)]
pub struct Split {
    pub question: Question,
    /// The sums of each of the question's groups.
    pub groups: Vec<f64>,
    /// The sums of all rows that have the value.
    pub known: Vec<f64>,
}

impl Split {
    /// The class weights that answer for a missing value: those of the rows that lack it, if they weigh anything.
    pub fn for_missing(&self) -> &[f64] {
        Some(&self.groups[2 * self.known.len()..]).filter(|own| numeric::sum(own) != 0.0).unwrap_or(&self.known)
    }
}

pub struct Search<'a> {
    rows: &'a Rows,
    orders: &'a Orders,
    lowest: f64,
    best: Split,
    trial: Split,
    /// A nominal attribute's sums for each code.
    label_sums: Vec<f64>,
    bin_moments: BinMoments,
}

impl<'a> Search<'a> {
    /// For criteria that keep `width` sums.
    pub fn new(rows: &'a Rows, orders: &'a Orders, width: usize) -> Self {
        let question = Question { attribute: 0, condition: Condition::AtMost(0.0) };
        let best = Split { question, groups: vec![0.0; 3 * width], known: vec![0.0; width] };
        let (label_sums, bin_moments) = Default::default();
        Self { rows, orders, lowest: f64::MAX, trial: best.clone(), best, label_sums, bin_moments }
    }

    /// The first split of the lowest score.
    pub fn best(&mut self, criterion: &impl Criterion, contenders: &[Contender], context: &Context) -> Result<&Split> {
        let (rows, orders) = (self.rows, self.orders);
        let (mut rest, mut previous) = (contenders, None);
        if contenders.len() > 2 && criterion.is_indifferent() {
            rest = &contenders[..1];
        }
        self.lowest = f64::MAX;
        for own in rest.chunk_by(|a, b| a.0 == b.0) {
            context.check()?;
            let (attribute, cuts) = (own[0].0, own.iter().map(|&(_, code)| code));
            let column = &rows.columns()[attribute];
            self.trial.question.attribute = attribute;
            if !previous.replace(attribute).is_some_and(|previous| orders.is_shared(previous, attribute)) {
                self.bin_moments.clear();
            }
            if column.is_nominal() {
                self.sum_labels(criterion, rest);
                self.try_labels(criterion);
            } else if criterion.is_exact() {
                let groups = orders.in_any_order(rows, attribute);
                let unsorted = groups.items().split_at(groups.starts()[column.codes().levels as usize] as usize);
                self.try_cuts(criterion, unsorted, groups.items(), cuts);
            } else {
                self.try_cuts(
                    criterion,
                    orders.known_and_missing(rows, attribute),
                    orders.sorted(rows, attribute),
                    cuts,
                );
            }
            rest = &rest[own.len()..];
        }
        if self.lowest < f64::MAX {
            return Ok(&self.best);
        }
        // No attribute can be cut, so all rows that have the first one's value get the same answer.
        let condition = if rows.columns()[0].is_numeric() { Condition::AtMost(0.0) } else { Condition::Equals(0) };
        self.trial.question = Question { attribute: 0, condition };
        self.start_sweep(criterion, orders.known_and_missing(rows, 0));
        Ok(&self.trial)
    }

    /// Sums each code's rows for the first contender.
    fn sum_labels(&mut self, criterion: &impl Criterion, contenders: &[Contender]) {
        let (rows, orders, width, attribute) = (self.rows, self.orders, criterion.width(), contenders[0].0);
        let order = if criterion.is_exact() { orders.training() } else { orders.before(rows, attribute) };
        self.label_sums.clear();
        self.label_sums.resize((rows.columns()[attribute].labels().len() + 1) * width, 0.0);
        if let Some(criterion) = criterion.as_squared_error() {
            let order = (!orders.is_shared(0, attribute)).then_some(order);
            let alike =
                contenders.iter().map(|contender| contender.0).take_while(|&later| orders.is_shared(attribute, later));
            if self.bin_moments.fill(
                orders.label_bins(rows),
                &Pass { rows, criterion, order },
                alike,
                &mut self.label_sums,
            ) {
                return;
            }
        }
        criterion.add_by_code(&mut self.label_sums, order, &rows.columns()[attribute].codes().of_row, rows.ids());
    }

    fn try_labels(&mut self, criterion: &impl Criterion) {
        let width = criterion.width();
        let labels = self.label_sums.len() / width - 1;
        self.trial.known[..width].fill(0.0);
        for sums in self.label_sums.chunks_exact(width).take(labels) {
            self.trial.known.iter_mut().zip(sums).for_each(|(known, sum)| *known += sum);
        }
        self.trial.groups[2 * width..][..width].copy_from_slice(&self.label_sums[labels * width..][..width]);
        for label in 0..labels {
            for at in 0..width {
                let sum = self.label_sums[label * width + at];
                (self.trial.groups[at], self.trial.groups[width + at]) = (sum, self.trial.known[at] - sum);
            }
            self.offer(criterion, Condition::Equals(label as u32));
        }
    }

    fn start_sweep(&mut self, criterion: &impl Criterion, (known, missing): (&[u32], &[u32])) {
        let width = criterion.width();
        self.trial.groups.fill(0.0);
        criterion.add(&mut self.trial.groups[width..2 * width], known);
        criterion.add(&mut self.trial.groups[2 * width..], missing);
        self.trial.known.copy_from_slice(&self.trial.groups[width..2 * width]);
    }

    /// `cuts` are the ranks after which to cut, in ascending order.
    fn try_cuts(
        &mut self,
        criterion: &impl Criterion,
        unsorted: (&[u32], &[u32]),
        sorted: &[u32],
        cuts: impl Iterator<Item = u32>,
    ) {
        self.start_sweep(criterion, unsorted);
        let (width, code) = (criterion.width(), orders::code_at(self.rows, self.trial.question.attribute));
        let numbers = &self.rows.columns()[self.trial.question.attribute].codes().numbers;
        let mut rest = sorted;
        for cut in cuts {
            // Galloping, since the next cut may be one row on or thousands.
            let reach =
                (0..).map(|power| 1 << power).find(|&step: &usize| rest.get(step).is_none_or(|&at| code(at) > cut));
            let moved;
            (moved, rest) =
                rest.split_at(rest[..reach.unwrap_or(0).min(rest.len())].partition_point(|&at| code(at) <= cut));
            if let (Some(&below), Some(&above)) = (moved.last(), rest.first()) {
                let (left, right) = self.trial.groups[..2 * width].split_at_mut(width);
                criterion.shift(left, right, moved);
                self.offer(
                    criterion,
                    Condition::AtMost((numbers[code(below) as usize] + numbers[code(above) as usize]) / 2.0),
                );
            }
        }
    }

    #[inline]
    fn offer(&mut self, criterion: &impl Criterion, condition: Condition) {
        let (width, score) = (criterion.width(), criterion.score(&self.trial.groups));
        if score < self.lowest {
            let (best, trial) = (&mut self.best, &self.trial);
            (self.lowest, best.question) = (score, Question { condition, ..trial.question });
            best.groups[..3 * width].copy_from_slice(&trial.groups[..3 * width]);
            best.known[..width].copy_from_slice(&trial.known[..width]);
        }
    }
}
