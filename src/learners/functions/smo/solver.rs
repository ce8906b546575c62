//! Modification 1 of Keerthi, Shevade, Bhattacharyya and Murthy, "Improvements to Platt's SMO algorithm for SVM
//! classifier design", 2001. It stops near the optimum, at a point that depends on its path, so the path is Weka's.

use super::Output;
use super::free_rows::{FreeRows, RowSet};
use crate::data::View;
use crate::learner::{Context, LearnError, Result};
use crate::learners::functions::kernel::Kernel;
use crate::learners::functions::linear::Linear;
use crate::learners::functions::matrix::{BLOCK, Panel, Sparse, dense, dots};
use crate::numeric::simd::with_simd;
use fearless_simd::Simd;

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
    let (panel, width) = (Panel::of(data.rows()), data.columns().len());
    let vectors: Vec<Sparse> = (0..panel.len()).map(|row| panel.row(row)).collect();
    let multiplier = |(row, (&is_second, weight)): (usize, (&bool, &f64))| {
        let sign = if is_second { 1.0 } else { -1.0 };
        let squares = vectors[row].squares;
        let own_kernel = with_simd!(simd => settings.kernel.of(simd, squares, [squares; 2]));
        Multiplier { alpha: 0.0, limit: settings.cost * weight, sign, error: -sign, own_kernel }
    };
    let multipliers: Vec<Multiplier> = is_second.iter().zip(data.weights()).enumerate().map(multiplier).collect();
    if multipliers.iter().any(|multiplier| !multiplier.own_kernel.is_finite()) {
        return Err(LearnError::failed("the kernel's values are not finite"));
    }
    let sum = if settings.kernel == Kernel::LINEAR {
        Sum::Weights { weights: vec![0.0; width], panel, fresh_block: None, fresh: vec![0.0; BLOCK] }
    } else {
        Sum::Support {
            rows: RowSet::new(&vectors, width),
            by_age: Vec::new(),
            factors: Vec::new(),
            kernels: Vec::new(),
        }
    };
    let free = FreeRows::new(settings.kernel, &vectors, width);
    let (up, low, scratch) = ((up, -1.0), (low, 1.0), vec![0.0; width]);
    with_simd!(simd => Solver { simd, settings, vectors: &vectors, multipliers, free, sum, up, low, scratch }.run(context))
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
enum Sum<'a> {
    /// `fresh` has one block's outputs, until the weights change.
    Weights { weights: Vec<f64>, panel: Panel, fresh_block: Option<usize>, fresh: Vec<f64> },
    /// `by_age` has the slots of `rows`, oldest first, and `factors` has each slot's signed multiplier.
    Support { rows: RowSet<'a>, by_age: Vec<u32>, factors: Vec<f64>, kernels: Vec<f64> },
}

struct Solver<'a, S> {
    simd: S,
    settings: Settings,
    vectors: &'a [Sparse],
    multipliers: Vec<Multiplier>,
    free: FreeRows<'a>,
    sum: Sum<'a>,
    /// One zero for each column.
    scratch: Vec<f64>,
    /// The rows that hold the paper's b_up and b_low, with those values.
    up: (usize, f64),
    low: (usize, f64),
}

impl<S: Simd> Solver<'_, S> {
    /// Sweeps all rows, then the free ones until they are settled, and so on until a full sweep changes nothing.
    #[inline(always)]
    fn run(mut self, context: &Context) -> Result<Output> {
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
                return Ok(self.into_output());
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
            Sum::Weights { weights, panel, fresh_block, fresh } => {
                if fresh_block.replace(row / BLOCK) != Some(row / BLOCK) {
                    fresh.copy_from_slice(&dots(self.simd, panel.block(row / BLOCK), dense(weights)));
                }
                fresh[row % BLOCK]
            }
            Sum::Support { rows, by_age, factors, kernels } => {
                rows.kernels(self.simd, self.settings.kernel, row, kernels);
                by_age.iter().rev().fold(0.0, |sum, &slot| sum + factors[slot as usize] * kernels[slot as usize])
            }
        }
    }

    /// Optimises two multipliers together. Returns whether they changed.
    #[inline(always)]
    fn step(&mut self, first: usize, second: usize) -> bool {
        let (p, q) = (self.current(first), self.current(second));
        let shared = self.kernel_of(first, second);
        let Some(q_alpha) = self.best_alpha(p, q, shared).filter(|_| first != second) else { return false };
        let p_alpha = (p.alpha + p.sign * q.sign * (q.alpha - q_alpha)).clamp(0.0, p.limit);
        let (p_change, q_change) = (p.sign * (p_alpha - p.alpha), q.sign * (q_alpha - q.alpha));

        self.assign(first, p_alpha, p_change, p.error);
        self.assign(second, q_alpha, q_change, q.error);
        self.multipliers[first].error = p.error + (p_change * p.own_kernel + q_change * shared);
        self.multipliers[second].error = q.error + (p_change * shared + q_change * q.own_kernel);
        self.free.shift_errors(self.simd, [(first, p_change), (second, q_change)]);
        for row in [first, second].into_iter().filter(|&row| !self.multipliers[row].is_free()) {
            self.free.remove(row);
        }

        [self.up, self.low] = self.free.extremes(self.simd).unwrap_or([(first, f64::MAX), (first, f64::MIN)]);
        for row in [first, second] {
            if !self.multipliers[row].is_free() {
                self.offer_as_extreme(row);
            }
        }
        true
    }

    #[inline(always)]
    fn kernel_of(&mut self, first: usize, second: usize) -> f64 {
        if let Some(kernel) = self.free.kernel_of(first, second) {
            return kernel;
        }
        let (a, b) = (&self.vectors[first], &self.vectors[second]);
        a.add_to(&mut self.scratch, 1.0);
        let dot = b.terms().fold(0.0, |sum, (column, value)| sum + self.scratch[column] * value);
        a.add_to(&mut self.scratch, -1.0);
        self.settings.kernel.of(self.simd, dot, [a.squares, b.squares])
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
        let before = self.multipliers[row];
        self.multipliers[row].alpha = alpha;
        if self.multipliers[row].is_free() && !before.is_free() {
            self.free.insert(self.simd, row, error);
        }
        match &mut self.sum {
            Sum::Weights { weights, fresh_block, .. } => {
                self.vectors[row].add_to(weights, change);
                *fresh_block = None;
            }
            Sum::Support { rows, by_age, factors, .. } => match rows.slot(row) {
                Some(slot) if alpha > 0.0 => factors[slot] = before.sign * alpha,
                Some(slot) => {
                    rows.remove(row);
                    factors.swap_remove(slot);
                    let (slot, moved) = (slot as u32, factors.len() as u32);
                    by_age.iter().position(|&other| other == slot).map(|age| by_age.remove(age));
                    by_age.iter_mut().for_each(|other| *other = if *other == moved { slot } else { *other });
                }
                None if alpha > 0.0 => {
                    rows.insert(row);
                    by_age.push(factors.len() as u32);
                    factors.push(before.sign * alpha);
                }
                None => {}
            },
        }
    }

    fn into_output(self) -> Output {
        let threshold = (self.low.1 + self.up.1) / 2.0;
        match self.sum {
            Sum::Weights { weights, .. } => Output::Linear(Linear::dense(weights, -threshold)),
            Sum::Support { rows, by_age, factors, .. } => {
                let vector = |&slot: &u32| (factors[slot as usize], rows.vector(slot as usize).clone());
                Output::Expansion {
                    kernel: self.settings.kernel,
                    support: by_age.iter().rev().map(vector).collect(),
                    threshold,
                }
            }
        }
    }
}
