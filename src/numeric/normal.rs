//! The standard normal distribution function, by the rational approximations of Moshier's Cephes library.

use super::java_exp::java_exp;
use super::{polynomial_at_each, simd};
use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask64x8};
use std::f64::consts::FRAC_1_SQRT_2;

/// Each stretch of arguments has its own formula, which is worked out only if some lane needs it. The steps of one
/// vector wait for each other, so several vectors take them together.
#[inline(always)]
pub fn cdf<S: Simd, const N: usize>(z: [f64x8<S>; N]) -> [f64x8<S>; N] {
    let simd = z[0].token();
    let (zero, one) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 1.0));
    let (mut size, mut square) = (z, z);
    let (mut any_is_near, mut all_are_near, mut any_is_far) =
        (mask64x8::splat(simd, false), mask64x8::splat(simd, true), mask64x8::splat(simd, false));
    for at in 0..N {
        size[at] = (z[at] * FRAC_1_SQRT_2).abs();
        square[at] = size[at] * size[at];
        any_is_near |= size[at].simd_lt(1.0);
        all_are_near &= size[at].simd_lt(1.0);
        any_is_far |= size[at].simd_ge(8.0);
    }
    // The quotient is the error function where the argument is near, and elsewhere its complement.
    let (mut above, mut below) = ([zero; N], [one; N]);
    if !all_are_near.all_true() {
        (above, below) = (polynomial_at_each(size, &MIDDLE.0), polynomial_at_each(size, &MIDDLE.1));
        let mut power = square;
        if any_is_far.any_true() {
            let far = (polynomial_at_each(size, &FAR.0), polynomial_at_each(size, &FAR.1));
            for at in 0..N {
                // Above 9, the upper tail is less than half the last bit of 1.
                let (is_far, is_beyond) =
                    (size[at].simd_ge(8.0), z[at].simd_gt(9.0) | square[at].simd_gt(709.782712893384));
                above[at] = is_beyond.select(zero, is_far.select(far.0[at], above[at]));
                below[at] = is_beyond.select(one, is_far.select(far.1[at], below[at]));
                power[at] = simd::exp(is_beyond.select(zero, -square[at]));
            }
        } else {
            for at in 0..N {
                power[at] = java_exp(-square[at]);
            }
        }
        for at in 0..N {
            above[at] *= power[at];
        }
    }
    if any_is_near.any_true() {
        let near = (polynomial_at_each(square, &NEAR.0), polynomial_at_each(square, &NEAR.1));
        for at in 0..N {
            above[at] = size[at].simd_lt(1.0).select(size[at] * near.0[at], above[at]);
            below[at] = size[at].simd_lt(1.0).select(near.1[at], below[at]);
        }
    }
    let mut shares = z;
    for at in 0..N {
        let quotient = above[at] / below[at];
        let tail = size[at].simd_lt(1.0).select(one - quotient, quotient) * 0.5;
        let outer = z[at].simd_gt(0.0).select(one - tail, tail);
        shares[at] = size[at].simd_lt(FRAC_1_SQRT_2).select(quotient.copysign(z[at]) * 0.5 + 0.5, outer);
    }
    shares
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
            let ours = with_simd!(simd => cdf([f64x8::splat(simd, z)])[0][0]);
            assert!((ours / expected - 1.0).abs() < 1e-13, "{z}");
        }
    }
}
