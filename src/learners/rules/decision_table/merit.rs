//! A table's merit by cross-validation, which needs no retraining: rows are taken off their cells and put back.

use super::counts::Counts;
use crate::data::{Cells, View, fold_range, stratify};
use crate::learner::{Context, Result};
use crate::numeric::bits::Bits;
use crate::numeric::{Random, first_max, keyed, normalize};
use crate::selection::{Measure, Scores, SubsetMerit, score_neighbouring_cells};
use std::iter::once;
use std::sync::{Mutex, PoisonError};

pub struct Merit {
    data: View,
    targets: Vec<f64>,
    prior: Vec<f64>,
    measure: Measure,
    folds: usize,
    /// With several folds, each evaluation shuffles the rows further, and the final table inherits that order.
    order: Mutex<(Vec<u32>, Random)>,
    /// Under accuracy with unit weights, right answers need only be counted.
    counts_right_answers: bool,
    /// The targets as integers, for counting so.
    classes: Vec<u32>,
}

impl Merit {
    pub fn new(data: View, prior: Vec<f64>, measure: Measure, folds: usize) -> Self {
        let (measure, order) = (measure.resolved(&data), Mutex::new((data.positions(), Random::new(1))));
        let counts_right_answers = measure == Measure::Accuracy && data.has_unit_weights();
        let classes = data.targets().map(|class| class as u32).collect();
        Self { classes, targets: data.targets().collect(), data, prior, measure, folds, order, counts_right_answers }
    }

    /// The rows in the order that the search has left.
    pub fn into_rows(self) -> View {
        self.data.select(&self.order.into_inner().unwrap_or_else(PoisonError::into_inner).0)
    }

    fn leave_one_out(&self, cells: &Cells) -> f64 {
        if !self.counts_right_answers {
            let mut counts = Counts::new(cells, &self.data, self.prior.clone());
            return self.validate(&mut counts, &cells.of_position, (0..self.data.len() as u32).map(once));
        }
        // All rows of one cell and class fare alike.
        let (width, mut counts) = (self.prior.len(), Counts::of_no_rows(cells, &self.data, self.prior.clone()));
        let mut rows = vec![0_u32; cells.count() * width];
        cells
            .of_position
            .iter()
            .zip(&self.classes)
            .for_each(|(&cell, &class)| rows[cell as usize * width + class as usize] += 1);
        let (mut right, mut answer) = (0.0, self.prior.clone());
        for (cell, rows) in rows.chunks_exact(width).enumerate() {
            let present = rows.iter().enumerate().filter(|&(_, &rows)| rows > 0);
            present.clone().for_each(|(class, &rows)| counts.add_to_class(cell, class, rows.into()));
            for (class, &rows) in present {
                counts.add(cell, class as f64, -1.0);
                counts.held_out_answer(cell, &mut answer);
                counts.add(cell, class as f64, 1.0);
                right += if first_max(&answer) == class { rows.into() } else { 0.0 };
            }
        }
        100.0 * right / self.data.len() as f64
    }

    fn cross_validate(&self, mut cells: Cells) -> f64 {
        let (order, random) = &mut *self.order.lock().unwrap_or_else(PoisonError::into_inner);
        let Cells { of_position: cell_of, first_positions } = &mut cells;
        order.iter().rev().for_each(|&at| first_positions[cell_of[at as usize] as usize] = at);
        let (mut counts, cell_of) = (Counts::of_no_rows(&cells, &self.data, self.prior.clone()), &cells.of_position);
        for at in order.iter().map(|&at| at as usize) {
            counts.add_to_cell(cell_of[at] as usize, self.targets[at], self.data.weights()[at]);
        }
        random.shuffle(order);
        if self.data.class().is_nominal() {
            stratify(order, self.folds, |position| self.classes[position as usize]);
        }
        let folds = (0..self.folds).map(|fold| &order[fold_range(order.len(), self.folds, fold)]);
        if !self.counts_right_answers {
            return self.validate(&mut counts, cell_of, folds.map(|fold| fold.iter().copied()));
        }
        let right: usize = folds.map(|fold| self.right_answers(&mut counts, cell_of, fold)).sum();
        100.0 * right as f64 / self.data.len() as f64
    }

    fn right_answers(&self, counts: &mut Counts, cell_of: &[u32], fold: &[u32]) -> usize {
        let rows = fold.iter().map(|&at| (cell_of[at as usize] as usize, self.classes[at as usize]));
        let mut prior = self.prior.clone();
        keyed::add(&mut prior, rows.clone().map(|(_, class)| (class as usize, -1.0)));
        normalize(&mut prior);
        let usual = first_max(&prior) as u32;
        rows.clone().for_each(|(cell, class)| counts.add_to_class(cell, class as usize, -1.0));
        let right = rows.clone().filter(|&(cell, class)| counts.held_out_class(cell).unwrap_or(usual) == class).count();
        rows.for_each(|(cell, class)| counts.add_to_class(cell, class as usize, 1.0));
        right
    }

    /// Takes each fold's positions off in turn, and scores the answers for them.
    #[inline(always)]
    fn score_folds(
        &self,
        counts: &mut Counts,
        cell_of: &[u32],
        folds: impl Iterator<Item = impl Iterator<Item = u32> + Clone>,
        answer: &mut [f64],
    ) -> Scores {
        let (mut scores, weights) = (Scores::new(self.measure, &self.data), self.data.weights());
        for fold in folds {
            let rows = fold.map(|at| at as usize).map(|at| (cell_of[at] as usize, self.targets[at], weights[at]));
            for (cell, target, weight) in rows.clone() {
                counts.add(cell, target, -weight);
            }
            for (cell, target, weight) in rows.clone() {
                counts.held_out_answer(cell, answer);
                scores.add(target, weight, answer);
            }
            for (cell, target, weight) in rows {
                counts.add(cell, target, weight);
            }
        }
        scores
    }

    fn validate(
        &self,
        counts: &mut Counts,
        cell_of: &[u32],
        folds: impl Iterator<Item = impl Iterator<Item = u32> + Clone>,
    ) -> f64 {
        // A width that is known when compiling keeps the answer in registers.
        let scores = match self.prior.len() {
            1 => self.score_folds(counts, cell_of, folds, &mut [0.0]),
            2 => self.score_folds(counts, cell_of, folds, &mut [0.0; 2]),
            3 => self.score_folds(counts, cell_of, folds, &mut [0.0; 3]),
            4 => self.score_folds(counts, cell_of, folds, &mut [0.0; 4]),
            width => self.score_folds(counts, cell_of, folds, &mut vec![0.0; width]),
        };
        match self.measure {
            Measure::Accuracy => scores.percent_correct(),
            Measure::RocArea => {
                let mut shares: Vec<f64> = self.data.class_weights().iter().map(|weight| 1.0 + weight).collect();
                normalize(&mut shares);
                let terms = shares.iter().enumerate().map(|(class, share)| share * scores.value(Some(class)));
                terms.filter(|term| !term.is_nan()).sum()
            }
            _ => -scores.value(None),
        }
    }
}

impl SubsetMerit for Merit {
    fn merit(&self, subset: &Bits, context: &Context) -> Result<f64> {
        context.check()?;
        let cells = Cells::of(self.data.rows(), subset);
        Ok(if self.folds == 1 { self.leave_one_out(&cells) } else { self.cross_validate(cells) })
    }

    fn neighbours(&self, base: &Bits, flips: &[usize], context: &Context) -> Result<Vec<f64>> {
        let rows = self.data.rows();
        if self.folds == 1 {
            return score_neighbouring_cells(rows, base, flips, context, |cells| self.leave_one_out(cells));
        }
        let cells = Cells::of(rows, base);
        let merit = |&flip: &usize| match base.contains(flip) {
            true => self.merit(&base.flipped(flip), context),
            false => context.check().map(|()| self.cross_validate(cells.refined(rows, flip))),
        };
        flips.iter().map(merit).collect()
    }

    fn is_repeatable(&self) -> bool {
        self.folds == 1
    }
}
