//! Tail probabilities and quantiles.

use super::settled;
use crate::numeric::exp;
use statrs::function::beta::checked_beta_reg;
use statrs::function::gamma::checked_gamma_ur;
use std::f64::consts::{SQRT_2, TAU};

fn beta(a: f64, b: f64, x: f64) -> f64 {
    checked_beta_reg(a, b, x).unwrap_or(f64::NAN)
}

fn t_tails(t: f64, df: f64) -> f64 {
    // Near t = 0 the usual argument rounds to 1, and loses t.
    if t.abs() < 1.0 { 1.0 - beta(0.5, df / 2.0, t * t / (df + t * t)) } else { beta(df / 2.0, 0.5, df / (df + t * t)) }
}

/// The probability that Student's T is further from 0 than `t`.
pub fn t_two_sided(t: f64, df: f64) -> f64 {
    settled(t_tails(t, df))
}

/// The probability that Student's T is above `t`.
pub fn t_above(t: f64, df: f64) -> f64 {
    settled(if t > 0.0 { t_tails(t, df) / 2.0 } else { 1.0 - t_tails(t, df) / 2.0 })
}

/// The t whose two-sided probability is `alpha`.
pub fn t_quantile(alpha: f64, df: f64) -> f64 {
    falls_to(alpha, |t| t_tails(t, df))
}

pub fn chi_squared_above(x: f64, df: f64) -> f64 {
    if x <= 0.0 { 1.0 } else { settled(checked_gamma_ur(df / 2.0, x / 2.0).unwrap_or(f64::NAN)) }
}

pub fn f_above(f: f64, df_top: f64, df_bottom: f64) -> f64 {
    settled(beta(df_bottom / 2.0, df_top / 2.0, df_bottom / (df_bottom + df_top * f)))
}

pub fn normal_above(z: f64) -> f64 {
    libm::erfc(z / SQRT_2) / 2.0
}

/// The probability of at most `heads` in `tosses` of a fair coin.
pub fn fair_coin_at_most(heads: usize, tosses: usize) -> f64 {
    if heads >= tosses { 1.0 } else { settled(beta((tosses - heads) as f64, heads as f64 + 1.0, 0.5)) }
}

/// The range of `count` standard normal values that is exceeded with probability `alpha`.
pub fn range_quantile(alpha: f64, count: usize) -> f64 {
    // The trapezoid rule converges geometrically on so smooth an integrand.
    const STEP: f64 = 0.1;
    let power = |base: f64| (1..count).fold(1.0, |product, _| product * base);
    falls_to(alpha, |range| {
        let lowest_at = |z: f64| exp(-z * z / 2.0) * power(normal_above(z) - normal_above(z + range));
        1.0 - count as f64 * STEP / TAU.sqrt() * (-90..=90).map(|step| lowest_at(f64::from(step) * STEP)).sum::<f64>()
    })
}

/// Where a falling function of x ≥ 0 reaches `level`.
fn falls_to(level: f64, function: impl Fn(f64) -> f64) -> f64 {
    let (mut low, mut high) = (0.0, 1.0);
    while function(high) > level && high < 1e100 {
        (low, high) = (high, high * 2.0);
    }
    for _ in 0..48 {
        let middle = f64::midpoint(low, high);
        *(if function(middle) > level { &mut low } else { &mut high }) = middle;
    }
    settled(high)
}
