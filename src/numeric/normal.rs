//! The standard normal distribution function, by the rational approximations of Moshier's Cephes library.

use super::{exp, polynomial};
use std::f64::consts::FRAC_1_SQRT_2;

pub fn cdf(z: f64) -> f64 {
    // Here the upper tail is less than half the last bit of 1.
    if z > 9.0 {
        return 1.0;
    }
    let x = z * FRAC_1_SQRT_2;
    if x.abs() < FRAC_1_SQRT_2 {
        return 0.5 + 0.5 * erf(x);
    }
    let tail = 0.5 * erfc(x.abs());
    if x > 0.0 { 1.0 - tail } else { tail }
}

fn erf(x: f64) -> f64 {
    x * polynomial(x * x, &NEAR.0) / polynomial(x * x, &NEAR.1)
}

fn erfc(x: f64) -> f64 {
    if x < 1.0 {
        1.0 - erf(x)
    } else if x * x > 709.782712893384 {
        0.0
    } else if x < 8.0 {
        exp(-x * x) * polynomial(x, &MIDDLE.0) / polynomial(x, &MIDDLE.1)
    } else {
        exp(-x * x) * polynomial(x, &FAR.0) / polynomial(x, &FAR.1)
    }
}

#[rustfmt::skip]
const NEAR: ([f64; 5], [f64; 6]) = (
    [9.604973739870516, 90.02601972038427, 2232.005345946843, 7003.325141128051, 55592.30130103949],
    [1.0, 33.56171416475031, 521.3579497801527, 4594.323829709801, 22629.000061389095, 49267.39426086359],
);
#[rustfmt::skip]
const MIDDLE: ([f64; 9], [f64; 9]) = (
    [2.461969814735305e-10, 0.5641895648310689, 7.463210564422699, 48.63719709856814, 196.5208329560771,
     526.4451949954773, 934.5285271719576, 1027.5518868951572, 557.5353353693994],
    [1.0, 13.228195115474499, 86.70721408859897, 354.9377788878199, 975.7085017432055, 1823.9091668790973,
     2246.3376081871097, 1656.6630919416134, 557.5353408177277],
);
#[rustfmt::skip]
const FAR: ([f64; 6], [f64; 7]) = (
    [0.5641895835477551, 1.275366707599781, 5.019050422511805, 6.160210979930536, 7.4097426995044895,
     2.9788666537210022],
    [1.0, 2.2605286322011726, 9.396035249380015, 12.048953980809666, 17.08144507475659, 9.608968090632859,
     3.369076451000815],
);

#[cfg(test)]
mod tests {
    #[test]
    fn agrees_with_scipy_in_every_stretch() {
        for (z, expected) in [
            (0.5, 0.6914624612740131),
            (-1.2, 0.11506967022170822),
            (3.0, 0.9986501019683699),
            (-12.0, 1.776482112077653e-33),
        ] {
            assert!((super::cdf(z) / expected - 1.0).abs() < 1e-13, "{z}");
        }
    }
}
