//! The logarithm of the gamma function, with the coefficients and steps of Moshier's Cephes library. Scores that
//! tie on paper are told apart by its rounding.

use super::{ln, polynomial};

const NUMERATOR: [f64; 6] = [
    -1378.2515256912086,
    -38801.631513463784,
    -331612.9927388712,
    -1162370.974927623,
    -1721737.0082083966,
    -853555.6642457654,
];
const DENOMINATOR: [f64; 7] = [
    1.0,
    -351.81570143652345,
    -17064.210665188115,
    -220528.59055385445,
    -1139334.4436798252,
    -2532523.0717758294,
    -2018891.4143353277,
];
const STIRLING: [f64; 5] =
    [0.0008116141674705085, -0.0005950619042843014, 0.0007936503404577169, -0.002777777777300997, 0.08333333333333319];
const STIRLING_FAR: [f64; 3] = [0.0007936507936507937, -0.002777777777777778, 0.08333333333333333];
const HALF_LN_TAU: f64 = 0.9189385332046728;

/// ln Γ(x) for positive x.
pub fn ln_gamma(mut x: f64) -> f64 {
    if x >= 13.0 {
        let series = polynomial(1.0 / (x * x), if x < 1000.0 { &STIRLING } else { &STIRLING_FAR });
        return (x - 0.5) * ln(x) - x + HALF_LN_TAU + series / x;
    }
    let mut factor = 1.0;
    while x >= 3.0 {
        x -= 1.0;
        factor *= x;
    }
    while x < 2.0 {
        factor /= x;
        x += 1.0;
    }
    let y = x - 2.0;
    ln(factor) + y * polynomial(y, &NUMERATOR) / polynomial(y, &DENOMINATOR)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_factorials_and_the_root_of_pi() {
        for n in [1, 2, 5, 12, 13, 170, 2000] {
            let ln_factorial: f64 = (1..n).map(|k| f64::from(k).ln()).sum();
            assert!((ln_gamma(f64::from(n)) - ln_factorial).abs() <= 1e-13 * ln_factorial);
        }
        assert!((ln_gamma(0.5) - std::f64::consts::PI.sqrt().ln()).abs() < 1e-15);
    }
}
