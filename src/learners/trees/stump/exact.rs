//! Scoring the splits that passed the screen, with Weka's order of sums.

use super::criterion::Criterion;
use super::orders::{self, Orders};
use super::screen::Contenders;
use crate::data::{Groups, Rows};
use crate::learner::{Context, Result};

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
    pub has_missing: bool,
}

struct Search<'a, C> {
    rows: &'a Rows,
    criterion: &'a C,
    lowest: f64,
    best: Split,
    trial: Split,
    label_sums: Vec<f64>,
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
        Split { attribute: 0, condition: Condition::AtMost(0.0), groups, known, has_missing: false }
    };
    let mut search =
        Search { rows, criterion, lowest: f64::MAX, best: blank(), trial: blank(), label_sums: Vec::new() };
    for attribute in contenders.attributes() {
        context.check()?;
        let column = &rows.columns()[attribute];
        let any_order = criterion.is_exact().then(|| orders.in_any_order(rows, attribute));
        search.trial.attribute = attribute;
        let cuts = orders.cuts(attribute).filter(|&code| contenders.has(attribute, code));
        match (column.is_numeric(), &any_order) {
            (false, Some(groups)) => search.try_labels(groups),
            (false, None) => search.try_labels(orders.by_label(rows, attribute)),
            (true, Some(groups)) => {
                let parts = groups.items().split_at(groups.starts()[column.codes().levels as usize] as usize);
                search.try_cuts(parts, groups.items(), cuts);
            }
            (true, None) => {
                search.try_cuts(orders.known_and_missing(rows, attribute), orders.sorted(rows, attribute), cuts)
            }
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
    fn try_labels(&mut self, positions: &Groups) {
        let (width, labels) = (self.criterion.width(), positions.starts().len() - 2);
        self.label_sums.clear();
        self.label_sums.resize((labels + 1) * width, 0.0);
        self.trial.known.fill(0.0);
        for (label, sums) in self.label_sums.chunks_exact_mut(width).enumerate() {
            self.criterion.add(sums, positions.get(label));
            if label < labels {
                self.trial.known.iter_mut().zip(&*sums).for_each(|(known, sum)| *known += sum);
            }
        }
        self.trial.groups[2 * width..].copy_from_slice(&self.label_sums[labels * width..]);
        self.trial.has_missing = !positions.get(labels).is_empty();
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
        self.trial.has_missing = !missing.is_empty();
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
            (self.lowest, best.attribute, best.condition, best.has_missing) =
                (score, trial.attribute, condition, trial.has_missing);
            best.groups.copy_from_slice(&trial.groups);
            best.known.copy_from_slice(&trial.known);
        }
    }
}
