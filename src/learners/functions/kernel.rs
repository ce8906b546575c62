//! Kernels, computed from dot products for a block of rows at a time.

use crate::numeric::java_exp::{LIMIT, java_exp};
use crate::numeric::pow;
use crate::numeric::simd::{LANES, load, store};
use crate::options::{Component, Entry, Options};
use fearless_simd::prelude::*;
use std::sync::Arc;

pub static POLYNOMIAL: Entry<Kernel> = Entry {
    class: "weka.classifiers.functions.supportVector.PolyKernel",
    summary: "A power of the dot product.",
    revision: 1,
    configure: |options| {
        Arc::new(Kernel::Polynomial {
            exponent: options.number("-E", 1.0, .., "exponent"),
            adds_one: options.switch("-L", "adds 1 to the dot product, which brings in the lower powers"),
        })
    },
};

pub static RADIAL: Entry<Kernel> = Entry {
    class: "weka.classifiers.functions.supportVector.RBFKernel",
    summary: "A Gaussian of the distance.",
    revision: 3,
    configure: |options| Arc::new(Kernel::Radial { gamma: options.number("-G", 0.01, 0.0.., "gamma") }),
};

#[derive(Clone, Copy, PartialEq)]
pub enum Kernel {
    Polynomial { exponent: f64, adds_one: bool },
    Radial { gamma: f64 },
}

impl Component for Kernel {
    const NOUN: &'static str = "kernel";

    fn common_options(options: &mut Options) {
        options.inert_number("-C", "size of Weka's cache");
        options.inert_debug_info();
    }
}

impl Kernel {
    pub const LINEAR: Self = Self::Polynomial { exponent: 1.0, adds_one: false };

    /// Turns the dot products of pairs of rows into kernel values. `squares` are the first and the second rows' with
    /// themselves.
    #[inline(always)]
    pub fn apply<S: Simd, const N: usize>(self, simd: S, mut dots: [f64; N], squares: [&[f64; N]; 2]) -> [f64; N] {
        let gamma = match self {
            Self::Polynomial { exponent, adds_one } => return powers(dots, adds_one, exponent),
            Self::Radial { gamma } => gamma,
        };
        for at in (0..N).step_by(LANES) {
            let distances = (load(simd, &dots, at) * -2.0 + load(simd, squares[0], at)) + load(simd, squares[1], at);
            store(java_exp((distances * -gamma).max(-LIMIT).min(1.0)), &mut dots, at);
        }
        dots
    }

    /// The same for two rows.
    #[inline(always)]
    pub fn of<S: Simd>(self, simd: S, dot: f64, squares: [f64; 2]) -> f64 {
        match self {
            Self::Polynomial { exponent, adds_one } => powers([dot], adds_one, exponent)[0],
            Self::Radial { .. } => self.apply(simd, [dot; LANES], [&[squares[0]; LANES], &[squares[1]; LANES]])[0],
        }
    }
}

/// The polynomial kernel of some dot products.
#[inline(always)]
pub fn powers<const N: usize>(mut bases: [f64; N], adds_one: bool, exponent: f64) -> [f64; N] {
    for base in &mut bases {
        *base += if adds_one { 1.0 } else { 0.0 };
    }
    if exponent == 1.0 {
        return bases;
    }
    if exponent.fract() != 0.0 || !(2.0..=16.0).contains(&exponent) {
        return bases.map(|base| pow(base, exponent));
    }
    // Carrying each product's rounding error rounds the power as `pow` would, at a fraction of its cost.
    let (mut powers, mut errors) = (bases, [0.0; N]);
    for _ in 1..exponent as u32 {
        for lane in 0..N {
            errors[lane] = errors[lane] * bases[lane] + product_error(powers[lane], bases[lane]);
            powers[lane] *= bases[lane];
        }
    }
    for lane in 0..N {
        powers[lane] += if errors[lane].is_finite() { errors[lane] } else { 0.0 };
    }
    powers
}

/// What rounding takes from `a * b`, by Dekker's splitting (1971).
#[inline(always)]
fn product_error(a: f64, b: f64) -> f64 {
    const SPLITTER: f64 = ((1 << 27) + 1) as f64;
    let (a_high, b_high) = (a * SPLITTER - (a * SPLITTER - a), b * SPLITTER - (b * SPLITTER - b));
    let (a_low, b_low) = (a - a_high, b - b_high);
    (a_high * b_high - a * b) + a_high * b_low + a_low * b_high + a_low * b_low
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_powers_are_correctly_rounded() {
        for base in (-500..500).map(|step| f64::from(step) * 0.0137) {
            for exponent in [2.0, 3.0, 7.0] {
                assert_eq!(powers([base], false, exponent), [pow(base, exponent)]);
            }
        }
    }
}
