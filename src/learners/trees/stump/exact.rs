//! Scoring the splits that passed the screen, with Weka's order of sums.

use super::criterion::Criterion;
use super::labels::{BinMoments, LabelBins, Pass};
use super::orders::{self, Orders};
use super::screen::Contenders;
use crate::data::Rows;
use crate::learner::{Context, Result};
use std::sync::Arc;

#[derive(Clone, Copy)]
pub enum Condition {
    Equals(u32),
    AtMost(f64),
}

pub struct Split {
    pub attribute: usize,
    pub condition: Condition,
    /// The sums of the rows that meet the condition, that fail it, and that lack the value.
    pub groups: Vec<f64>,
    /// The sums of all rows that have the value.
    pub known: Vec<f64>,
}

struct Search<'a, C> {
    rows: &'a Rows,
    criterion: &'a C,
    lowest: f64,
    best: Split,
    trial: Split,
    /// A nominal attribute's sums for each code.
    label_sums: Vec<f64>,
    bins: Option<Arc<LabelBins>>,
    bin_moments: BinMoments,
}

/// The first split of the lowest score.
pub fn best_split<C: Criterion>(
    rows: &Rows,
    orders: &Orders,
    criterion: &C,
    contenders: Contenders,
    context: &Context,
) -> Result<Split> {
    let blank = || {
        let (groups, known) = (vec![0.0; 3 * criterion.width()], vec![0.0; criterion.width()]);
        Split { attribute: 0, condition: Condition::AtMost(0.0), groups, known }
    };
    let mut search = Search {
        rows,
        criterion,
        lowest: f64::MAX,
        best: blank(),
        trial: blank(),
        label_sums: Vec::new(),
        bins: None,
        bin_moments: BinMoments::default(),
    };
    let attributes: Vec<usize> = contenders.attributes().collect();
    for (turn, &attribute) in attributes.iter().enumerate() {
        context.check()?;
        let column = &rows.columns()[attribute];
        let cuts = orders.cuts(attribute).filter(|&code| contenders.has(attribute, code));
        search.trial.attribute = attribute;
        if turn > 0 && !orders.is_shared(attributes[turn - 1], attribute) {
            search.bin_moments.clear();
        }
        if column.is_nominal() {
            let order = if criterion.is_exact() { orders.training() } else { orders.before(rows, attribute) };
            search.sum_labels(
                order,
                attributes[turn..].iter().copied().take_while(|&later| orders.is_shared(attribute, later)),
            );
            search.try_labels();
        } else if criterion.is_exact() {
            let groups = orders.in_any_order(rows, attribute);
            search.try_cuts(
                groups.items().split_at(groups.starts()[column.codes().levels as usize] as usize),
                groups.items(),
                cuts,
            );
        } else {
            search.try_cuts(orders.known_and_missing(rows, attribute), orders.sorted(rows, attribute), cuts);
        }
    }
    if search.lowest < f64::MAX {
        return Ok(search.best);
    }
    // No attribute can be cut, so all rows that have the first one's value get the same answer.
    search.trial.attribute = 0;
    search.trial.condition = if rows.columns()[0].is_numeric() { Condition::AtMost(0.0) } else { Condition::Equals(0) };
    search.start_sweep(orders.known_and_missing(rows, 0));
    Ok(search.trial)
}

impl<C: Criterion> Search<'_, C> {
    /// Sums each code's rows for the first of `attributes`. The others are tried next, with the same order.
    fn sum_labels(&mut self, order: &[u32], attributes: impl Iterator<Item = usize> + Clone) {
        let (rows, width, attribute) = (self.rows, self.criterion.width(), self.trial.attribute);
        self.label_sums.clear();
        self.label_sums.resize((rows.columns()[attribute].labels().len() + 1) * width, 0.0);
        if let Some(criterion) = self.criterion.as_squared_error() {
            let bins = self.bins.get_or_insert_with(|| rows.table().memo().get(|| LabelBins::new(rows.table())));
            if self.bin_moments.fill(bins, &Pass { rows, criterion, order }, attributes, &mut self.label_sums) {
                return;
            }
        }
        let code = orders::code_at(rows, attribute);
        order
            .iter()
            .for_each(|&at| self.criterion.add(&mut self.label_sums[code(at) as usize * width..][..width], &[at]));
    }

    fn try_labels(&mut self) {
        let width = self.criterion.width();
        let labels = self.label_sums.len() / width - 1;
        self.trial.known.fill(0.0);
        for sums in self.label_sums.chunks_exact(width).take(labels) {
            self.trial.known.iter_mut().zip(sums).for_each(|(known, sum)| *known += sum);
        }
        self.trial.groups[2 * width..].copy_from_slice(&self.label_sums[labels * width..]);
        for label in 0..labels {
            for at in 0..width {
                let sum = self.label_sums[label * width + at];
                (self.trial.groups[at], self.trial.groups[width + at]) = (sum, self.trial.known[at] - sum);
            }
            self.offer(Condition::Equals(label as u32));
        }
    }

    fn start_sweep(&mut self, (known, missing): (&[u32], &[u32])) {
        let width = self.criterion.width();
        self.trial.groups.fill(0.0);
        self.criterion.add(&mut self.trial.groups[width..2 * width], known);
        self.criterion.add(&mut self.trial.groups[2 * width..], missing);
        self.trial.known.copy_from_slice(&self.trial.groups[width..2 * width]);
    }

    /// `cuts` are the ranks after which to cut, in ascending order.
    fn try_cuts(&mut self, unsorted: (&[u32], &[u32]), sorted: &[u32], cuts: impl Iterator<Item = u32>) {
        self.start_sweep(unsorted);
        let (width, code) = (self.criterion.width(), orders::code_at(self.rows, self.trial.attribute));
        let numbers = &self.rows.columns()[self.trial.attribute].codes().numbers;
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
                self.criterion.shift(left, right, moved);
                self.offer(Condition::AtMost((numbers[code(below) as usize] + numbers[code(above) as usize]) / 2.0));
            }
        }
    }

    #[inline]
    fn offer(&mut self, condition: Condition) {
        let score = self.criterion.score(&self.trial.groups);
        if score < self.lowest {
            let (best, trial) = (&mut self.best, &self.trial);
            (self.lowest, best.attribute, best.condition) = (score, trial.attribute, condition);
            best.groups.copy_from_slice(&trial.groups);
            best.known.copy_from_slice(&trial.known);
        }
    }
}
