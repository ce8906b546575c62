//! What trained machines say of rows. A training row supports many machines, and its kernel values serve them all.

use crate::learner::{Context, Result};
use crate::learners::functions::kernel::Kernel;
use crate::learners::functions::linear::Linear;
use crate::learners::functions::matrix::{BLOCK, Lanes, Panel, Sparse, dots, squares};
use crate::numeric::bits::Bits;
use crate::numeric::lanes::add_scaled;
use crate::numeric::simd::with_simd;
use fearless_simd::Simd;

/// Positive for the second class of a pair.
pub enum Output {
    Linear(Linear),
    /// `support` has the positions of the support vectors, each with its signed multiplier.
    Expansion {
        support: Vec<(usize, f64)>,
        threshold: f64,
    },
}

impl Output {
    /// From positions among a pair's rows to `positions` among all.
    pub fn renumber(&mut self, positions: &[u32]) {
        if let Self::Expansion { support, .. } = self {
            support.iter_mut().for_each(|(position, _)| *position = positions[*position] as usize);
        }
    }

    fn support(&self) -> &[(usize, f64)] {
        if let Self::Expansion { support, .. } = self { support } else { &[] }
    }

    /// `kernels` has the block's values with the support vectors, at their `slots`.
    #[inline(always)]
    fn of_block<S: Simd>(&self, simd: S, block: &[Lanes], kernels: &[Lanes], slots: &[u32]) -> Lanes {
        match self {
            Self::Linear(linear) => dots(simd, block, linear.terms.iter().copied()).map(|sum| sum + linear.intercept),
            Self::Expansion { support, threshold } => {
                let mut sums = [0.0; BLOCK];
                for &(position, multiplier) in support {
                    add_scaled(&mut sums, multiplier, &kernels[slots[position] as usize]);
                }
                sums.map(|sum| sum - threshold)
            }
        }
    }
}

/// The training rows that expansions refer to.
pub struct Basis {
    pub kernel: Kernel,
    pub vectors: Vec<Sparse>,
}

impl Basis {
    /// Each output's value for each row.
    pub fn values(&self, outputs: &[&Output], rows: &Panel, context: &Context) -> Result<Vec<Vec<f64>>> {
        let positions = outputs.iter().flat_map(|output| output.support()).map(|&(position, _)| position);
        let (used, mut slots) = (Bits::of(self.vectors.len(), positions).to_vec(), vec![0; self.vectors.len()]);
        used.iter().zip(0..).for_each(|(&position, slot)| slots[position] = slot);
        let blocks = context.map(rows.block_count(), |block| {
            let (block, mut kernels, mut values) = (rows.block(block), Vec::with_capacity(used.len()), Vec::new());
            let squares = squares(block);
            with_simd!(simd => {
                for vector in used.iter().map(|&position| &self.vectors[position]) {
                    let dots = dots(simd, block, vector.terms());
                    kernels.push(self.kernel.apply(simd, dots, [&squares, &[vector.squares; BLOCK]]));
                }
                for output in outputs {
                    values.push(output.of_block(simd, block, &kernels, &slots));
                }
            });
            Ok(values)
        })?;
        Ok((0..outputs.len())
            .map(|at| blocks.iter().flat_map(|values| values[at]).take(rows.len()).collect())
            .collect())
    }
}
