//! Modification 1 of Keerthi, Shevade, Bhattacharyya and Murthy, "Improvements to Platt's SMO algorithm for SVM
//! classifier design", 2001. It stops near the optimum, at a point that depends on its path, so the path is Weka's.

use super::Output;
use super::free_rows::{FreeRows, RowSet};
use crate::data::View;
use crate::learner::{Context, LearnError, Result};
use crate::learners::functions::kernel::Kernel;
use crate::learners::functions::linear::Linear;
use crate::learners::functions::matrix::{BLOCK, Lanes, Matrix, Panel, dots};
use crate::numeric::lanes::{add_scaled, vectorized};

#[derive(Clone, Copy)]
pub struct Settings {
    pub cost: f64,
    pub tolerance: f64,
    pub epsilon: f64,
    pub kernel: Kernel,
}

pub fn solve(settings: Settings, data: &View, is_second: &[bool], context: &Context) -> Result<Output> {
    let last = |class: bool| is_second.iter().rposition(|&is_second| is_second == class);
    let (Some(up), Some(low)) = (last(true), last(false)) else {
        return Ok(Output::Linear(Linear::constant(if is_second.contains(&true) { 1.0 } else { -1.0 })));
    };
    let (matrix, width) = (Matrix::of(data.rows()), data.columns().len());
    let multiplier = |(row, (&is_second, weight)): (usize, (&bool, &f64))| {
        let sign = if is_second { 1.0 } else { -1.0 };
        let own_kernel = settings.kernel.of(matrix.row(row), matrix.row(row));
        Multiplier { alpha: 0.0, limit: settings.cost * weight, sign, error: -sign, own_kernel }
    };
    let multipliers: Vec<Multiplier> = is_second.iter().zip(data.weights()).enumerate().map(multiplier).collect();
    if multipliers.iter().any(|multiplier| !multiplier.own_kernel.is_finite()) {
        return Err(LearnError::failed("the kernel's values are not finite"));
    }
    let sum = if settings.kernel == Kernel::LINEAR {
        Sum::Weights { weights: vec![0.0; width], panel: Panel::of(data.rows()), fresh: None }
    } else {
        Sum::Support { rows: RowSet::new(data.len(), width), by_age: Vec::new(), kernels: Vec::new() }
    };
    let free = FreeRows::new(settings.kernel, data.len(), width);
    let mut solver = Solver { settings, matrix, multipliers, free, sum, up: (up, -1.0), low: (low, 1.0) };
    vectorized(
        #[inline(always)]
        || solver.run(context),
    )?;
    Ok(solver.into_output())
}

#[derive(Clone, Copy)]
struct Multiplier {
    alpha: f64,
    limit: f64,
    sign: f64,
    /// The output without threshold, less the sign, when last computed. [`FreeRows`] keeps it current for its own.
    error: f64,
    own_kernel: f64,
}

impl Multiplier {
    #[inline(always)]
    fn is_free(&self) -> bool {
        self.alpha > 0.0 && self.alpha < self.limit
    }

    /// For a multiplier at a bound: whether its row limits the threshold from above.
    #[inline(always)]
    fn is_up(&self) -> bool {
        (self.sign > 0.0) == (self.alpha == 0.0)
    }
}

/// What a row's output is computed from.
enum Sum {
    /// `fresh` has one block's outputs, until the weights change.
    Weights {
        weights: Vec<f64>,
        panel: Panel,
        fresh: Option<Box<(usize, Lanes)>>,
    },
    Support {
        rows: RowSet,
        by_age: Vec<usize>,
        kernels: Vec<f64>,
    },
}

struct Solver {
    settings: Settings,
    matrix: Matrix,
    multipliers: Vec<Multiplier>,
    free: FreeRows,
    sum: Sum,
    /// The rows that hold the paper's b_up and b_low, with those values.
    up: (usize, f64),
    low: (usize, f64),
}

impl Solver {
    /// Sweeps all rows, then the free ones until they are settled, and so on until a full sweep changes nothing.
    #[inline(always)]
    fn run(&mut self, context: &Context) -> Result<()> {
        let mut sweeps_all = true;
        loop {
            let (mut has_stepped, mut from) = (false, 0);
            while let Some(row) = if sweeps_all {
                Some(from).filter(|&row| row < self.multipliers.len())
            } else {
                self.free.first_from(from)
            } {
                context.check()?;
                has_stepped |= self.visit(row);
                from = row + 1;
                if !sweeps_all && self.up.1 > self.low.1 - 2.0 * self.settings.tolerance {
                    has_stepped = false;
                    break;
                }
            }
            if sweeps_all && !has_stepped {
                return Ok(());
            }
            sweeps_all = !has_stepped;
        }
    }

    /// Steps if the row violates the conditions of optimality.
    #[inline(always)]
    fn visit(&mut self, row: usize) -> bool {
        let (is_free, is_up) = (self.multipliers[row].is_free(), self.multipliers[row].is_up());
        if !is_free {
            let error = self.output(row) - self.multipliers[row].sign;
            self.multipliers[row].error = error;
            self.offer_as_extreme(row);
        }
        let error = self.current(row).error;
        let below_low = if is_free || is_up { self.low.1 - error } else { 0.0 };
        let above_up = if is_free || !is_up { error - self.up.1 } else { 0.0 };
        let partner = if below_low > above_up { self.low.0 } else { self.up.0 };
        below_low.max(above_up) > 2.0 * self.settings.tolerance && self.step(partner, row)
    }

    #[inline(always)]
    fn current(&self, row: usize) -> Multiplier {
        let multiplier = self.multipliers[row];
        Multiplier { error: self.free.error(row).unwrap_or(multiplier.error), ..multiplier }
    }

    #[inline(always)]
    fn offer_as_extreme(&mut self, bound_row: usize) {
        let multiplier = self.multipliers[bound_row];
        if multiplier.is_up() && multiplier.error < self.up.1 {
            self.up = (bound_row, multiplier.error);
        } else if !multiplier.is_up() && multiplier.error > self.low.1 {
            self.low = (bound_row, multiplier.error);
        }
    }

    #[inline(always)]
    fn output(&mut self, row: usize) -> f64 {
        match &mut self.sum {
            Sum::Weights { weights, panel, fresh } => {
                if fresh.as_ref().is_none_or(|fresh| fresh.0 != row / BLOCK) {
                    *fresh = Some(Box::new((row / BLOCK, dots(panel.block(row / BLOCK), weights))));
                }
                fresh.as_ref().map_or(0.0, |fresh| fresh.1[row % BLOCK])
            }
            Sum::Support { rows, by_age, kernels } => {
                rows.kernels(self.settings.kernel, self.matrix.row(row), kernels);
                by_age.iter().rev().fold(0.0, |sum, &vector| {
                    let Multiplier { alpha, sign, .. } = self.multipliers[vector];
                    sum + sign * alpha * rows.slot(vector).map_or(0.0, |slot| kernels[slot])
                })
            }
        }
    }

    /// Optimises two multipliers together. Returns whether they changed.
    #[inline(always)]
    fn step(&mut self, first: usize, second: usize) -> bool {
        let (p, q) = (self.current(first), self.current(second));
        let shared = match self.free.kernel_of(first, second) {
            Some(kernel) => kernel,
            None => self.settings.kernel.of(self.matrix.row(first), self.matrix.row(second)),
        };
        let Some(q_alpha) = self.best_alpha(p, q, shared).filter(|_| first != second) else { return false };
        let p_alpha = (p.alpha + p.sign * q.sign * (q.alpha - q_alpha)).clamp(0.0, p.limit);
        let (p_change, q_change) = (p.sign * (p_alpha - p.alpha), q.sign * (q_alpha - q.alpha));

        self.assign(first, p_alpha, p_change, p.error);
        self.assign(second, q_alpha, q_change, q.error);
        self.multipliers[first].error = p.error + (p_change * p.own_kernel + q_change * shared);
        self.multipliers[second].error = q.error + (p_change * shared + q_change * q.own_kernel);
        self.free.shift_errors([(first, p_change), (second, q_change)], &self.matrix);

        (self.up, self.low) = self.free.extremes().unwrap_or(((first, f64::MAX), (first, f64::MIN)));
        for row in [first, second] {
            if !self.multipliers[row].is_free() {
                self.offer_as_extreme(row);
            }
        }
        true
    }

    /// The best value of `q`'s multiplier, unless it would hardly move.
    #[inline(always)]
    fn best_alpha(&self, p: Multiplier, q: Multiplier, shared: f64) -> Option<f64> {
        let (least, most) = if p.sign == q.sign {
            (p.alpha + q.alpha - p.limit, p.alpha + q.alpha)
        } else {
            (q.alpha - p.alpha, p.limit + q.alpha - p.alpha)
        };
        let (least, most, epsilon) = (least.max(0.0), most.min(q.limit), self.settings.epsilon);
        let (slope, curvature) = (q.sign * (p.error - q.error), 2.0 * shared - p.own_kernel - q.own_kernel);
        let gain = |alpha: f64| (alpha - q.alpha) * (slope + 0.5 * curvature * (alpha - q.alpha));
        let alpha = match curvature < 0.0 {
            _ if least >= most => return None,
            true => (q.alpha - slope / curvature).clamp(least, most),
            false if gain(least) > gain(most) + epsilon => least,
            false if gain(least) < gain(most) - epsilon => most,
            false => q.alpha,
        };
        ((alpha - q.alpha).abs() >= epsilon * (alpha + q.alpha + epsilon)).then_some(alpha)
    }

    #[inline(always)]
    fn assign(&mut self, row: usize, alpha: f64, change: f64, error: f64) {
        let (before, values) = (self.multipliers[row], self.matrix.row(row));
        self.multipliers[row].alpha = alpha;
        match (before.is_free(), self.multipliers[row].is_free()) {
            (false, true) => self.free.insert(row, values, error),
            (true, false) => self.free.remove(row),
            _ => {}
        }
        match &mut self.sum {
            Sum::Weights { weights, fresh, .. } => {
                add_scaled(weights, change, values);
                *fresh = None;
            }
            Sum::Support { rows, by_age, .. } if before.alpha == 0.0 && alpha > 0.0 => {
                rows.insert(row, values);
                by_age.push(row);
            }
            Sum::Support { rows, by_age, .. } if before.alpha > 0.0 && alpha == 0.0 => {
                rows.remove(row);
                by_age.retain(|&other| other != row);
            }
            Sum::Support { .. } => {}
        }
    }

    fn into_output(self) -> Output {
        let threshold = (self.low.1 + self.up.1) / 2.0;
        match self.sum {
            Sum::Weights { weights, .. } => Output::Linear(Linear::dense(weights, -threshold)),
            Sum::Support { by_age, .. } => {
                let vector = |&row: &usize| {
                    (self.multipliers[row].sign * self.multipliers[row].alpha, self.matrix.row(row).to_vec())
                };
                Output::Expansion {
                    kernel: self.settings.kernel,
                    support: by_age.iter().rev().map(vector).collect(),
                    threshold,
                }
            }
        }
    }
}
