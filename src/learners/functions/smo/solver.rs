//! Modification 1 of Keerthi, Shevade, Bhattacharyya and Murthy, "Improvements to Platt's SMO algorithm for SVM
//! classifier design", 2001. It stops near the optimum, at a point that depends on its path, so the path is Weka's.

use super::examples::Examples;
use super::free_rows::FreeRows;
use super::gram::Gram;
use super::output::Output;
use super::row_set::RowSet;
use crate::data::View;
use crate::learner::{Context, LearnError, Result};
use crate::learners::functions::kernel::Kernel;
use crate::learners::functions::linear::Linear;
use crate::learners::functions::matrix::{BLOCK, Lanes, dense, dots};
use crate::numeric::simd::with_simd;
use fearless_simd::Simd;

#[derive(Clone, Copy)]
pub struct Settings {
    pub cost: f64,
    pub tolerance: f64,
    pub epsilon: f64,
    pub kernel: Kernel,
}

pub fn solve(
    settings: Settings,
    data: &View,
    examples: &Examples,
    is_second: &[bool],
    context: &Context,
) -> Result<Output> {
    let last = |class: bool| is_second.iter().rposition(|&is_second| is_second == class);
    let (Some(up), Some(low)) = (last(true), last(false)) else {
        return Ok(Output::Linear(Linear::constant(if is_second.contains(&true) { 1.0 } else { -1.0 })));
    };
    let mut multipliers = Vec::with_capacity(examples.len());
    with_simd!(simd => for (row, (&is_second, weight)) in is_second.iter().zip(data.weights()).enumerate() {
        let (sign, squares) = (if is_second { 1.0 } else { -1.0 }, examples.squares(row));
        let own_kernel = settings.kernel.of(simd, squares, [squares; 2]);
        multipliers.push(Multiplier { alpha: 0.0, limit: settings.cost * weight, sign, error: -sign, own_kernel });
    });
    if multipliers.iter().any(|multiplier| !multiplier.own_kernel.is_finite()) {
        return Err(LearnError::failed("the kernel's values are not finite"));
    }
    let sum = if settings.kernel == Kernel::LINEAR {
        Sum::Weights(vec![0.0; examples.width()])
    } else {
        Sum::Support { rows: Box::new(RowSet::new(examples)), by_age: Vec::new(), factors: Vec::new() }
    };
    let (gram, free) = (Gram::new(settings.kernel, examples), FreeRows::new(examples));
    let (up, low, fresh) = ((up, -1.0), (low, 1.0), Fresh { block: None, outputs: [0.0; BLOCK], calm: 0 });
    with_simd!(simd => Solver { simd, settings, examples, gram, multipliers, free, sum, fresh, up, low }.run(context))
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

    /// The values that it can take while `partner` makes up for the change, unless there is only one.
    #[inline(always)]
    fn range_with(&self, partner: Self) -> Option<(f64, f64)> {
        let (least, most) = if partner.sign == self.sign {
            (partner.alpha + self.alpha - partner.limit, partner.alpha + self.alpha)
        } else {
            (self.alpha - partner.alpha, partner.limit + self.alpha - partner.alpha)
        };
        Some((least.max(0.0), most.min(self.limit))).filter(|(least, most)| least < most)
    }
}

/// What a row's output is computed from.
enum Sum<'a> {
    Weights(Vec<f64>),
    /// `by_age` has the rows, oldest first, and `factors` has their signed multipliers.
    Support {
        rows: Box<RowSet<'a>>,
        by_age: Vec<u32>,
        factors: Vec<f64>,
    },
}

/// One block's outputs, until the next step.
struct Fresh {
    block: Option<usize>,
    outputs: Lanes,
    /// The outputs wanted since the last step.
    calm: usize,
}

/// A block of kernel sums costs about as much as this many single ones.
const WORTH_A_BLOCK: usize = 4;

struct Solver<'a, S> {
    simd: S,
    settings: Settings,
    gram: Gram<'a>,
    examples: &'a Examples<'a>,
    multipliers: Vec<Multiplier>,
    free: FreeRows<'a>,
    sum: Sum<'a>,
    fresh: Fresh,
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
        let (fresh, block) = (&mut self.fresh, row / BLOCK);
        fresh.calm += 1;
        match &self.sum {
            Sum::Weights(weights) => {
                if fresh.block != Some(block) {
                    let Some(panel) = self.examples.panel_for(row, fresh.calm) else {
                        return self.examples.weighed(row, weights);
                    };
                    (fresh.block, fresh.outputs) = (Some(block), dots(self.simd, panel.block(block), dense(weights)));
                }
                fresh.outputs[row % BLOCK]
            }
            Sum::Support { rows, by_age, factors } => {
                let newest_first = || by_age.iter().map(|&other| other as usize).zip(factors.iter().copied()).rev();
                if fresh.calm > WORTH_A_BLOCK && fresh.block.replace(block) != Some(block) {
                    fresh.outputs = self.gram.known_sums(block, newest_first());
                }
                if fresh.block == Some(block) && !fresh.outputs[row % BLOCK].is_nan() {
                    return fresh.outputs[row % BLOCK];
                }
                let kernels = self.gram.by_row(self.simd, row, rows);
                newest_first().fold(0.0, |sum, (other, factor)| sum + factor * kernels[other])
            }
        }
    }

    /// Optimises two multipliers together. Returns whether they changed.
    #[inline(always)]
    fn step(&mut self, first: usize, second: usize) -> bool {
        let (p, q) = (self.current(first), self.current(second));
        let Some(range) = q.range_with(p).filter(|_| first != second) else { return false };
        let shared = match self.free.kernel_of(first, second) {
            Some(shared) => shared,
            None => self.gram.of_pair(self.simd, first, second),
        };
        let Some(q_alpha) = self.best_alpha(p, q, range, shared) else { return false };
        let p_alpha = (p.alpha + p.sign * q.sign * (q.alpha - q_alpha)).clamp(0.0, p.limit);
        let (p_change, q_change) = (p.sign * (p_alpha - p.alpha), q.sign * (q_alpha - q.alpha));

        for (row, alpha, change, error) in [(first, p_alpha, p_change, p.error), (second, q_alpha, q_change, q.error)] {
            self.assign(row, alpha, change, error);
        }
        (self.fresh.block, self.fresh.calm) = (None, 0);
        self.multipliers[first].error = p.error + (p_change * p.own_kernel + q_change * shared);
        self.multipliers[second].error = q.error + (p_change * shared + q_change * q.own_kernel);
        self.free.shift_errors(self.simd, &mut self.gram, [(first, p_change), (second, q_change)]);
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

    /// The best value of `q`'s multiplier, unless it would hardly move.
    #[inline(always)]
    fn best_alpha(&self, p: Multiplier, q: Multiplier, (least, most): (f64, f64), shared: f64) -> Option<f64> {
        let epsilon = self.settings.epsilon;
        let (slope, curvature) = (q.sign * (p.error - q.error), 2.0 * shared - p.own_kernel - q.own_kernel);
        let gain = |alpha: f64| (alpha - q.alpha) * (slope + 0.5 * curvature * (alpha - q.alpha));
        let alpha = match curvature < 0.0 {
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
            self.free.insert(self.simd, &mut self.gram, row, error);
        }
        match &mut self.sum {
            Sum::Weights(weights) => self.examples.add_to(weights, change, row),
            Sum::Support { rows, by_age, factors } => {
                let age = rows.slot(row).and_then(|_| position_of(row as u32, by_age));
                match age {
                    Some(age) if alpha > 0.0 => factors[age] = before.sign * alpha,
                    Some(age) => {
                        rows.remove(row);
                        by_age.remove(age);
                        factors.remove(age);
                    }
                    None if alpha > 0.0 => {
                        rows.insert(row);
                        by_age.push(row as u32);
                        factors.push(before.sign * alpha);
                    }
                    None => {}
                }
            }
        }
    }

    fn into_output(self) -> Output {
        let threshold = (self.low.1 + self.up.1) / 2.0;
        match self.sum {
            Sum::Weights(weights) => Output::Linear(Linear::dense(weights, -threshold)),
            Sum::Support { by_age, factors, .. } => {
                let support = by_age.into_iter().map(|row| row as usize).zip(factors).rev().collect();
                Output::Expansion { support, threshold }
            }
        }
    }
}

/// Searches from the end, a chunk at a time so that the comparisons run side by side.
#[inline(always)]
fn position_of(row: u32, rows: &[u32]) -> Option<usize> {
    let has_row = |chunk: &[u32]| chunk.iter().fold(false, |found, &other| found | (other == row));
    let (start, chunks) = rows.as_rchunks::<64>();
    let from = chunks.iter().rposition(|chunk| has_row(chunk)).map_or(0, |chunk| start.len() + 64 * chunk);
    rows[from..].iter().position(|&other| other == row).map(|at| from + at)
}
