//! The standard normal distribution function, by the rational approximations of Moshier's Cephes library.

use super::simd;
use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use std::f64::consts::FRAC_1_SQRT_2;

/// Each stretch of arguments has its own formula, which is worked out only if some lane needs it.
#[inline(always)]
pub fn cdf<S: Simd>(z: f64x8<S>) -> f64x8<S> {
    let (zero, x) = (f64x8::splat(z.token(), 0.0), z * FRAC_1_SQRT_2);
    let (size, square) = (x.abs(), x * x);
    // Above 9, the upper tail is less than half the last bit of 1.
    let (is_near, is_beyond) = (size.simd_lt(1.0), z.simd_gt(9.0) | square.simd_gt(709.782712893384));
    let (mut erf, mut erfc) = (zero, zero);
    if is_near.any_true() {
        erf = size * polynomial(square, &NEAR.0) / polynomial(square, &NEAR.1);
    }
    if !(is_near | is_beyond).all_true() {
        let (mut above, mut below) = (polynomial(size, &MIDDLE.0), polynomial(size, &MIDDLE.1));
        let is_far = size.simd_ge(8.0) & !is_beyond;
        if is_far.any_true() {
            above = is_far.select(polynomial(size, &FAR.0), above);
            below = is_far.select(polynomial(size, &FAR.1), below);
        }
        erfc = is_beyond.select(zero, simd::exp(is_beyond.select(zero, -square)) * above / below);
    }
    let tail = is_near.select(-erf + 1.0, erfc) * 0.5;
    size.simd_lt(FRAC_1_SQRT_2).select(erf.copysign(x) * 0.5 + 0.5, x.simd_gt(0.0).select(-tail + 1.0, tail))
}

#[inline(always)]
fn polynomial<S: Simd>(x: f64x8<S>, coefficients: &[f64]) -> f64x8<S> {
    super::horner(x, f64x8::splat(x.token(), coefficients[0]), &coefficients[1..])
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
    use super::*;
    use crate::numeric::simd::with_simd;

    #[test]
    fn agrees_with_scipy_in_every_stretch() {
        for (z, expected) in [
            (0.5, 0.6914624612740131),
            (-1.2, 0.11506967022170822),
            (3.0, 0.9986501019683699),
            (-12.0, 1.776482112077653e-33),
        ] {
            let ours = with_simd!(simd => cdf(f64x8::splat(simd, z))[0]);
            assert!((ours / expected - 1.0).abs() < 1e-13, "{z}");
        }
    }
}
