//! The arithmetic that Weka's results depend on: its generator, comparisons, sorts and sums.
//!
//! Every such quirk lives here. Results must be the same bits on any CPU, so use [`ln`], [`exp`] and [`pow`]
//! in place of the platform's, and never `mul_add` outside a screen that is confirmed exactly.

pub mod bits;
pub mod cache;
pub mod cephes;
mod class_terms;
pub mod entropy;
pub mod java_exp;
pub mod keyed;
pub mod lanes;
pub mod logs;
mod lookup;
pub mod masks;
mod moments;
pub mod normal;
pub mod products;
mod random;
mod ranks;
mod resample;
pub mod simd;
pub mod sort;
pub mod text;
pub mod tolerant;
mod total;

use std::ops::{Add, Mul};

pub use class_terms::ClassTerms;
pub use java_exp::exp;
pub use moments::Moments;
pub use random::Random;
pub use ranks::{ranks, thinned};
pub use resample::WeightedSampler;
pub use total::{sum, sum_onto};

/// The correctly rounded natural logarithm, which Java's nearly always is.
#[inline]
pub fn ln(x: f64) -> f64 {
    pxfm::f_log(x)
}

/// The base-2 logarithm as Weka forms it: a quotient, rounded twice.
#[inline]
pub fn log2(x: f64) -> f64 {
    ln(x) / std::f64::consts::LN_2
}

/// The correctly rounded power.
#[inline]
pub fn pow(base: f64, exponent: f64) -> f64 {
    pxfm::f_pow(base, exponent)
}

/// The position of the first largest value; 0 if there is none.
#[inline]
pub fn first_max<T: PartialOrd + Copy>(values: &[T]) -> usize {
    let greater = |best: (usize, T), own: (usize, T)| std::hint::select_unpredictable(own.1 > best.1, own, best);
    values.iter().copied().enumerate().reduce(greater).map_or(0, |(at, _)| at)
}

/// Divides by the sum. Returns false, and changes nothing, if the sum is 0 or NaN.
#[inline]
pub fn normalize(values: &mut [f64]) -> bool {
    let total = sum(values);
    let usable = total != 0.0 && !total.is_nan();
    if usable {
        values.iter_mut().for_each(|value| *value /= total);
    }
    usable
}

/// Turns logarithms into probabilities. Returns false if they cannot be normalised.
pub fn softmax(values: &mut [f64]) -> bool {
    let largest = values[first_max(values)];
    values.iter_mut().for_each(|value| *value = exp(*value - largest));
    normalize(values)
}

/// A polynomial by Horner's rule, highest coefficient first.
#[inline]
pub fn polynomial(x: f64, coefficients: &[f64]) -> f64 {
    polynomial_at_each([x], coefficients)[0]
}

/// The same at several numbers or vectors, whose steps need not wait for each other. It is of degree 1 or more.
#[inline(always)]
pub fn polynomial_at_each<T, const N: usize>(x: [T; N], coefficients: &[f64]) -> [T; N]
where
    T: Copy + Mul<Output = T> + Mul<f64, Output = T> + Add<f64, Output = T>,
{
    let mut values = x;
    for value in &mut values {
        *value = *value * coefficients[0] + coefficients[1];
    }
    for &coefficient in &coefficients[2..] {
        for at in 0..N {
            values[at] = values[at] * x[at] + coefficient;
        }
    }
    values
}

pub fn are_zeros_and_ones(values: &[f64]) -> bool {
    values.chunks(32).all(|values| values.iter().fold(true, |all, &value| all & ((value == 0.0) | (value == 1.0))))
}
