//! Classifiers on several data sets (Demšar 2006).

use super::distributions::{chi_squared_above, f_above, normal_above, range_quantile};

use crate::numeric::pow;

/// Values this close, for their size, differ only by the rounding of their sums.
const TIE: f64 = 1e-10;

/// Rank 1 is the smallest value, and ties share their mean.
pub fn ranks(values: &[f64]) -> Vec<f64> {
    let mut sorted: Vec<(f64, usize)> = values.iter().copied().zip(0..).collect();
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut ranks, mut before) = (vec![0.0; values.len()], 0);
    for tied in sorted.chunk_by(|a, b| b.0 - a.0 <= TIE * a.0.abs()) {
        tied.iter().for_each(|&(_, at)| ranks[at] = before as f64 + (tied.len() + 1) as f64 / 2.0);
        before += tied.len();
    }
    ranks
}

/// Friedman's test with the correction for ties, and Iman and Davenport's F.
#[derive(Clone, Copy, Debug)]
pub struct Friedman {
    pub chi_squared: f64,
    pub chi_squared_p: f64,
    pub f: f64,
    pub f_df: [f64; 2],
    pub f_p: f64,
    /// The exact probability of the most extreme outcome: every data set gives the same order.
    pub smallest_p: f64,
    /// The exact probability of these very ranks, for some naming of the classifiers, is at least this. The F
    /// approximation can fall below it, and is 0 when all data sets agree.
    pub p_floor: f64,
}

impl Friedman {
    /// Takes each data set's ranks. Needs two data sets and two classifiers.
    pub fn new(ranks: &[Vec<f64>]) -> Option<Self> {
        let classifiers = ranks.get(1).map(Vec::len).filter(|&count| count > 1)?;
        let (n, k) = (ranks.len() as f64, classifiers as f64);
        let (middle, square) = ((k + 1.0) / 2.0, |x: f64| x * x);
        let between: f64 = (0..classifiers).map(|at| square(ranks.iter().map(|set| set[at] - middle).sum())).sum();
        let total: f64 = ranks.iter().flatten().map(|rank| square(rank - middle)).sum();
        let chi_squared = if total == 0.0 { 0.0 } else { (k - 1.0) * between / total };
        let f = (n - 1.0) * chi_squared / (n * (k - 1.0) - chi_squared).max(0.0);
        let f_df = [k - 1.0, (k - 1.0) * (n - 1.0)];
        let orders: f64 = (1..=classifiers).map(|factor| factor as f64).product();
        let mut ways: Vec<f64> = ranks.iter().map(|set| arrangements(set)).collect();
        ways.sort_by(f64::total_cmp);
        ways.pop();
        Some(Self {
            chi_squared,
            chi_squared_p: chi_squared_above(chi_squared, k - 1.0),
            f,
            f_df,
            f_p: f_above(f, f_df[0], f_df[1]),
            smallest_p: pow(orders, 1.0 - n),
            p_floor: 1.0 / ways.iter().product::<f64>(),
        })
    }
}

/// The number of different ways to deal out these ranks.
fn arrangements(ranks: &[f64]) -> f64 {
    let equals_so_far = |at: usize| ranks[..=at].iter().filter(|&&rank| rank == ranks[at]).count();
    (0..ranks.len()).map(|at| (at + 1) as f64 / equals_so_far(at) as f64).product()
}

/// Nemenyi's test: mean ranks further apart than this differ.
pub fn critical_difference(classifiers: usize, datasets: usize, alpha: f64) -> f64 {
    range_quantile(alpha, classifiers) * ((classifiers * (classifiers + 1)) as f64 / (12 * datasets) as f64).sqrt()
}

/// The two-sided signed-rank test. Differences of 0 are left out.
#[derive(Clone, Copy, Debug)]
pub struct Wilcoxon {
    /// The rank sums of the positive and of the negative differences.
    pub sums: [f64; 2],
    pub p: f64,
}

impl Wilcoxon {
    pub fn new(differences: &[f64]) -> Self {
        let nonzero: Vec<f64> = differences.iter().copied().filter(|&difference| difference != 0.0).collect();
        let ranks = ranks(&nonzero.iter().map(|difference| difference.abs()).collect::<Vec<_>>());
        let sum_where = |sign: f64| {
            ranks.iter().zip(&nonzero).filter(|(_, d)| d.signum() == sign).fold(0.0, |sum, (rank, _)| sum + rank)
        };
        let sums = [sum_where(1.0), sum_where(-1.0)];
        let (smaller, n) = (sums[0].min(sums[1]), differences.len());
        let squares: f64 = ranks.iter().map(|rank| rank * rank).sum();
        let is_untied = squares == (n * (n + 1) * (2 * n + 1) / 6) as f64;
        // These are SciPy's bounds, so that a reader can check the figure there.
        let tail = if n <= 13 || (n <= 50 && is_untied) || nonzero.is_empty() {
            exact_tail(&ranks, smaller)
        } else {
            normal_above((f64::midpoint(sums[0], sums[1]) - smaller) / (squares / 4.0).sqrt())
        };
        Self { sums, p: (2.0 * tail).min(1.0) }
    }

    /// The p of the most extreme outcome: all differences have one sign.
    pub fn smallest_p(datasets: usize) -> f64 {
        pow(2.0, 1.0 - datasets as f64).min(1.0)
    }
}

/// The share of all ways to sign the ranks whose positive sum is at most `limit`.
fn exact_tail(ranks: &[f64], limit: f64) -> f64 {
    // Tied ranks end in a half, so sums are counted in halves.
    let mut shares = vec![0.0; (2.0 * limit) as usize + 1];
    shares[0] = 1.0;
    for rank in ranks {
        for sum in (0..shares.len()).rev() {
            let with_rank = sum.checked_sub((2.0 * rank) as usize).map_or(0.0, |rest| shares[rest]);
            shares[sum] = f64::midpoint(shares[sum], with_rank);
        }
    }
    shares.iter().sum()
}
