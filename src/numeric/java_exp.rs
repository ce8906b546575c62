//! The exponential with the roundings of Java's on x86-64, which misses the nearest number once in five hundred.
//! Training that runs through many of them, as boosting, SMO and a network do, otherwise ends somewhere else.
//!
//! The method is table-driven, as in Tang, "Table-driven implementation of the exponential function in IEEE
//! floating-point arithmetic", 1989. The table's size, the order of the sum and the coefficients were fitted to the
//! outputs of `Math.exp`, and gave its bits on all but 2 of 400 million other arguments.

use super::lookup::Lookup;
use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use std::f64::consts::LN_2;
use std::ops::{Add, Mul, Sub};

/// Arguments must not be further from 0 than this.
pub const LIMIT: f64 = 700.0;
/// Adding this rounds a number to a whole one, and leaves that in the low bits.
pub const WHOLE: f64 = 6_755_399_441_055_744.0;

#[inline(always)]
pub fn java_exp<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    evaluate(
        x,
        #[inline(always)]
        |shifted| {
            let (power, rest) = POWERS.at(shifted.to_bits());
            (f64x8::from_bits(power.to_bits() + (shifted.to_bits() >> 6 << 52)), rest)
        },
    )
}

/// e^x for any x. Past the limit it is correctly rounded.
#[inline]
pub fn exp(x: f64) -> f64 {
    if !(-LIMIT..=LIMIT).contains(&x) {
        return pxfm::f_exp(x);
    }
    evaluate(x, |shifted| {
        let [power, rest] = POWERS.pair(shifted.to_bits());
        (f64::from_bits(power.to_bits().wrapping_add(shifted.to_bits() >> 6 << 52)), rest)
    })
}

/// `power_of` takes a number with k in its low bits, and gives 2^(k/64) as [`POWERS`] does.
#[inline(always)]
fn evaluate<T>(x: T, power_of: impl Fn(T) -> (T, T)) -> T
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<Output = T> + Add<f64, Output = T> + Mul<f64, Output = T>,
{
    // x = k·ln 2 / 64 + r.
    let shifted = x * (64.0 / LN_2) + WHOLE;
    let (k, (power, rest)) = (shifted + -WHOLE, power_of(shifted));
    let r = (x - k * STEP.0) - k * STEP.1;
    let ([c2, c3, c4, c5, c6], r2) = (COEFFICIENTS, r * r);
    let r3 = r2 * r;
    let smallest = (r + (r3 * r2) * (r * c6 + c5)) + rest;
    power + power * ((smallest + r3 * (r * c4 + c3)) + r2 * c2)
}

/// ln 2 / 64 in two parts.
const STEP: (f64, f64) = (0.010830424695996044, 2.5310172166650877e-13);
/// Of r² to r⁶.
const COEFFICIENTS: [f64; 5] =
    [0.4999999999999999, 0.16666666666523347, 0.04166666666952277, 0.008333368243350892, 0.001388874773743341];
/// 2^(j/64) rounded down, and what remains as a share of it.
#[rustfmt::skip]
#[expect(clippy::approx_constant, reason = "the middle entry is √2 rounded down")]
static POWERS: Lookup = Lookup::new([
    [1.0, 0.0], [1.0108892860517003, 2.04582074e-16], [1.0218971486541166, 4.99974487e-17],
    [1.0330248790212284, 7.35784687e-18], [1.0442737824274138, 8.18931764e-17], [1.0556451783605572, 1.66658814e-18],
    [1.0671404006768235, 1.34046153e-16], [1.0787607977571196, 1.44126484e-16], [1.0905077326652575, 1.75676686e-16],
    [1.102382583307841, 4.77695943e-17], [1.1143867425958924, 9.34171061e-17], [1.1265216186082418, 4.58567033e-17],
    [1.1387886347566916, 7.82657326e-17], [1.1511892299529827, 2.82378443e-17], [1.1637248587775775, 3.29047266e-17],
    [1.1763969916502812, 4.72136812e-17], [1.189207115002721, 3.34846233e-17], [1.202156731452703, 5.52755005e-17],
    [1.2152473599804687, 1.19250041e-16], [1.2284805361068698, 1.65291010e-16], [1.241857812073484, 3.75085420e-17],
    [1.2553807570246909, 1.71528211e-16], [1.2690509571917332, 2.10230497e-18], [1.2828700160787783, 1.33575101e-17],
    [1.2968395546510096, 1.95725853e-17], [1.3109612115247642, 1.14594728e-16], [1.325236643159741, 1.45979432e-16],
    [1.339667524053303, 6.66380459e-17], [1.3542555469368927, 5.68648096e-17], [1.3690024229745905, 7.00787505e-17],
    [1.3839098819638318, 1.11524233e-16], [1.398979672538311, 8.99959273e-17], [1.414213562373095, 8.86511593e-17],
    [1.4296133383919698, 1.46901933e-16], [1.4451808069770464, 1.32721818e-16], [1.4609177941806468, 1.13655151e-16],
    [1.4768261459394991, 1.26761474e-16], [1.4929077282912648, 9.50689710e-18], [1.5091644275934226, 7.97786311e-17],
    [1.5255981507445382, 7.32795774e-17], [1.5422108254079407, 5.15483012e-17], [1.559004400237837, 2.42539858e-17],
    [1.5759808451078863, 1.34460827e-16], [1.5931421513422668, 7.60136435e-17], [1.6104903319492543, 1.53414101e-17],
    [1.6280274218573476, 9.51550643e-17], [1.6457554781539647, 7.33935311e-17], [1.6636765803267364, 3.54094826e-17],
    [1.681792830507429, 4.87516053e-17], [1.7001063537185233, 1.25886763e-16], [1.7186192981224777, 1.18426926e-16],
    [1.7373338352737062, 1.82140544e-17], [1.7562521603732995, 1.68548729e-17], [1.7753764925265212, 3.62161594e-17],
    [1.7947090750031072, 1.01562190e-17], [1.8142521755003986, 6.74378629e-17], [1.8340080864093424, 1.79012691e-17],
    [1.8539791250833855, 5.26537077e-17], [1.8741676341102997, 8.58071433e-17], [1.8945759815869656, 1.79639327e-17],
    [1.9152065613971472, 6.04870235e-17], [1.9360617934922943, 5.33680588e-17], [1.9571441241754002, 4.57849153e-17],
    [1.978456026387951, 2.04142789e-17],
]);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::Random;
    use crate::numeric::simd::with_simd;

    fn of(x: f64) -> f64 {
        assert_eq!(with_simd!(simd => java_exp(f64x8::splat(simd, x))[0]), exp(x));
        exp(x)
    }

    #[test]
    fn is_within_a_bit_of_the_nearest_number() {
        let mut random = Random::new(1);
        for x in (0..10_000).map(|_| LIMIT * (2.0 * random.double() - 1.0).powi(3)) {
            assert!(of(x).to_bits().abs_diff(pxfm::f_exp(x).to_bits()) <= 1, "exp {x}");
        }
    }

    #[test]
    fn misses_the_nearest_number_where_java_does() {
        for (x, javas) in [
            (-0.5754507051106648, 0.5624513119907572),
            (-0.6553572368737411, 0.5192565318696997),
            (-0.2841419964606775, 0.7526597620955877),
            (-0.0361027688349757, 0.9645411636178088),
        ] {
            assert!(of(x) == javas && pxfm::f_exp(x) != javas, "exp {x}");
        }
    }
}
