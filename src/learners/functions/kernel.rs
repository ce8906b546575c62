//! Kernels, computed from dot products for a block of rows at a time.

use super::matrix::{BLOCK, Lanes, dots};
use crate::numeric::{lanes, pow};
use crate::options::{Component, Entry, Options};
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
    revision: 1,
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
        options.inert_switch("-output-debug-info", "Weka's debugging output");
    }
}

impl Kernel {
    pub const LINEAR: Self = Self::Polynomial { exponent: 1.0, adds_one: false };

    /// The kernel of one row with each row of a block.
    #[inline(always)]
    pub fn with_block(self, row: &[f64], block: &[Lanes]) -> Lanes {
        match self {
            Self::Polynomial { exponent, adds_one } => powers(dots(block, row), adds_one, exponent),
            Self::Radial { gamma } => {
                let mut sums = [0.0; BLOCK];
                for (column, value) in block.iter().zip(row) {
                    for lane in 0..BLOCK {
                        sums[lane] += (column[lane] - value) * (column[lane] - value);
                    }
                }
                for sum in &mut sums {
                    *sum = lanes::exp(-gamma * *sum);
                }
                sums
            }
        }
    }

    /// The kernel of two rows, with the bits that [`Kernel::with_block`] gives.
    #[inline(always)]
    pub fn of(self, a: &[f64], b: &[f64]) -> f64 {
        let pairs = a.iter().zip(b);
        match self {
            Self::Polynomial { exponent, adds_one } => {
                powers([pairs.fold(0.0, |sum, (a, b)| sum + a * b)], adds_one, exponent)[0]
            }
            Self::Radial { gamma } => lanes::exp(-gamma * pairs.fold(0.0, |sum, (a, b)| sum + (a - b) * (a - b))),
        }
    }
}

#[inline(always)]
fn powers<const N: usize>(mut bases: [f64; N], adds_one: bool, exponent: f64) -> [f64; N] {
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
