//! Sums of products of every two columns, each from the first row to the last.

use super::simd::{LANES, has_wide_registers, load, with_simd};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;

/// Columns in bands, and each band row by row.
pub struct Bands(Vec<Vec<[f64; LANES]>>);

impl Bands {
    pub fn new<C: Iterator<Item = f64>>(rows: usize, columns: impl ExactSizeIterator<Item = C>) -> Self {
        let mut bands = vec![vec![[0.0; LANES]; rows]; columns.len().div_ceil(LANES)];
        for (at, column) in columns.enumerate() {
            bands[at / LANES].iter_mut().zip(column).for_each(|(cells, value)| cells[at % LANES] = value);
        }
        Self(bands)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// One band's rows of the matrix of sums. They are filled in from the diagonal on.
    pub fn products(&self, band: usize) -> Vec<Vec<f64>> {
        let mut products = vec![vec![0.0; band * LANES]; LANES];
        for other in &self.0[band..] {
            let (own, mut tile) = (&self.0[band], [[0.0; LANES]; LANES]);
            with_simd!(simd => if has_wide_registers(simd) {
                sum_tile::<_, LANES>(simd, (own, 0), other, &mut tile);
            } else {
                // There are registers for half of a tile.
                sum_tile::<_, { LANES / 2 }>(simd, (own, 0), other, &mut tile);
                sum_tile::<_, { LANES / 2 }>(simd, (own, LANES / 2), other, &mut tile);
            });
            products.iter_mut().zip(tile).for_each(|(row, sums)| row.extend(sums));
        }
        products
    }
}

/// Writes `N` rows of the tile, for the left band's columns from the `first`.
#[inline(always)]
fn sum_tile<S: Simd, const N: usize>(
    simd: S,
    (left, first): (&[[f64; LANES]], usize),
    right: &[[f64; LANES]],
    tile: &mut [[f64; LANES]; LANES],
) {
    let mut sums = [f64x8::splat(simd, 0.0); N];
    for (left, right) in left.iter().zip(right) {
        for (sums, &factor) in sums.iter_mut().zip(&left[first..]) {
            *sums += load(simd, right, 0) * factor;
        }
    }
    tile[first..][..N].copy_from_slice(&sums.map(f64x8::to_array));
}
