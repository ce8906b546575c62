//! A table's merit by cross-validation, which needs no retraining: rows are taken off their cells and put back.

use super::counts::Counts;
use crate::data::{View, cut_fold, stratify};
use crate::learner::{Context, Result};
use crate::numeric::bits::Bits;
use crate::numeric::{Random, first_max, normalize};
use crate::selection::{Cells, Measure, Scores, SubsetMerit};
use std::sync::{Mutex, PoisonError};

pub struct Merit {
    data: View,
    targets: Vec<f64>,
    prior: Vec<f64>,
    measure: Measure,
    folds: usize,
    /// With several folds, each evaluation shuffles the rows further, and the final table inherits that order.
    order: Mutex<(Vec<u32>, Random)>,
    /// Under leave-one-out accuracy with unit weights, all rows of one cell and class fare alike.
    counts_by_cell: bool,
    /// The targets as integers, for counting so.
    classes: Vec<u32>,
}

impl Merit {
    pub fn new(data: View, prior: Vec<f64>, measure: Measure, folds: usize) -> Self {
        let (measure, order) = (measure.resolved(&data), Mutex::new((data.positions(), Random::new(1))));
        let counts_by_cell = measure == Measure::Accuracy && data.has_unit_weights();
        let classes = data.targets().map(|class| class as u32).collect();
        Self { classes, targets: data.targets().collect(), data, prior, measure, folds, order, counts_by_cell }
    }

    /// The rows in the order that the search has left.
    pub fn into_rows(self) -> View {
        self.data.select(&self.order.into_inner().unwrap_or_else(PoisonError::into_inner).0)
    }

    fn leave_one_out(&self, cells: &Cells) -> f64 {
        if !self.counts_by_cell {
            let mut counts = Counts::new(cells, &self.data, self.prior.clone());
            return self.validate(&mut counts, &cells.of_position, self.data.positions().chunks(1));
        }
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
            present.clone().for_each(|(class, &rows)| counts.add_to_cell(cell, class as f64, rows.into()));
            for (class, &rows) in present {
                counts.add(cell, class as f64, -1.0);
                counts.held_out_answer(cell, &mut answer);
                counts.add(cell, class as f64, 1.0);
                right += if first_max(&answer) == class { rows.into() } else { 0.0 };
            }
        }
        100.0 * right / self.data.len() as f64
    }

    fn cross_validate(&self, subset: &Bits) -> f64 {
        let (order, random) = &mut *self.order.lock().unwrap_or_else(PoisonError::into_inner);
        let ordered = self.data.select(order);
        let cells = Cells::of(ordered.rows(), subset);
        let mut cell_of = vec![0; order.len()];
        order.iter().zip(&cells.of_position).for_each(|(&position, &cell)| cell_of[position as usize] = cell);
        random.shuffle(order);
        if self.data.class().is_nominal() {
            stratify(order, self.folds, |position| self.targets[position as usize] as u32);
        }
        let folds: Vec<Vec<u32>> = (0..self.folds).map(|fold| cut_fold(order, self.folds, fold).1).collect();
        self.validate(&mut Counts::new(&cells, &ordered, self.prior.clone()), &cell_of, folds.iter().map(Vec::as_slice))
    }

    fn validate<'a>(&self, counts: &mut Counts, cell_of: &[u32], folds: impl Iterator<Item = &'a [u32]>) -> f64 {
        let (mut scores, mut answer) = (Scores::new(self.measure, &self.data), self.prior.clone());
        for fold in folds {
            let rows = fold
                .iter()
                .map(|&at| at as usize)
                .map(|at| (cell_of[at] as usize, self.targets[at], self.data.weights()[at]));
            rows.clone().for_each(|(cell, target, weight)| counts.add(cell, target, -weight));
            for (cell, target, weight) in rows.clone() {
                counts.held_out_answer(cell, &mut answer);
                scores.add(target, weight, &answer);
            }
            rows.for_each(|(cell, target, weight)| counts.add(cell, target, weight));
        }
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
        Ok(if self.folds == 1 {
            self.leave_one_out(&Cells::of(self.data.rows(), subset))
        } else {
            self.cross_validate(subset)
        })
    }

    fn neighbours(&self, base: &Bits, flips: &[usize], context: &Context) -> Result<Vec<f64>> {
        if self.folds > 1 {
            return flips.iter().map(|&flip| self.merit(&base.flipped(flip), context)).collect();
        }
        Cells::score_neighbours(self.data.rows(), base, flips, context, |cells| self.leave_one_out(cells))
    }

    fn is_repeatable(&self) -> bool {
        self.folds == 1
    }
}
