//! Weighted means, and variances by West's running update (1979), in Weka's order of operations.

use super::simd::{LANES, load_across, with_simd};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;

#[derive(Clone, Copy)]
pub struct Moments {
    /// 0 if there are no values.
    pub mean: f64,
    /// Of a sample; NaN unless the weights sum to more than 1.
    pub deviation: f64,
}

impl Moments {
    /// Each update waits for a division, so this many columns are taken side by side.
    pub const AT_ONCE: usize = LANES;

    /// Of each column's known values, given by position.
    pub fn of(columns: &[impl AsRef<[f64]>], weights: &[f64]) -> Vec<Self> {
        let mut moments = Vec::new();
        for group in columns.chunks(Self::AT_ONCE) {
            let columns = std::array::from_fn(|lane| group[lane.min(group.len() - 1)].as_ref());
            moments.extend(&with_simd!(simd => side_by_side(simd, columns, weights))[..group.len()]);
        }
        moments
    }
}

#[inline(always)]
fn side_by_side<S: Simd>(simd: S, columns: [&[f64]; LANES], weights: &[f64]) -> [Moments; LANES] {
    let zero = f64x8::splat(simd, 0.0);
    let (mut sum, mut total, mut mean, mut squares) = (zero, zero, zero, zero);
    for (block, weights) in weights.chunks(LANES).enumerate() {
        let mut tile = [[0.0; LANES]; LANES];
        for (cells, column) in tile.iter_mut().zip(columns) {
            match &column[block * LANES..] {
                rest if let Some(whole) = rest.first_chunk() => *cells = *whole,
                rest => cells[..rest.len()].copy_from_slice(rest),
            }
        }
        for (&value, &weight) in load_across(simd, &tile, 1, 0).iter().zip(weights) {
            if weight == 0.0 {
                continue;
            }
            let (is_known, is_first) = (value.simd_eq(value), total.simd_eq(0.0));
            let step = (value - mean) * weight;
            sum = is_known.select(sum + value * weight, sum);
            total = is_known.select(total + weight, total);
            let (goes_on, restart) = (is_known & !is_first, is_known.select(value, mean));
            mean = goes_on.select(mean + step / total, restart);
            squares = goes_on.select(squares + step * (value - mean), squares);
        }
    }
    std::array::from_fn(|lane| {
        let variance = if total[lane] <= 1.0 { f64::NAN } else { squares[lane] / (total[lane] - 1.0) };
        Moments {
            mean: if total[lane] > 0.0 { sum[lane] / total[lane] } else { 0.0 },
            deviation: if variance < 0.0 { 0.0 } else { variance.sqrt() },
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::Random;

    #[test]
    fn moments_are_those_of_the_textbook() {
        let mut random = Random::new(1);
        for rows in 20..40 {
            let weights: Vec<f64> = (0..rows).map(|_| random.below(4) as f64 * 0.7).collect();
            let mut number = |_| if random.below(6) == 0 { f64::NAN } else { random.double() };
            let columns: Vec<Vec<f64>> = (0..rows - 19).map(|_| (0..rows).map(&mut number).collect()).collect();
            let all = Moments::of(&columns, &weights);
            assert_eq!(all.len(), columns.len());
            for (column, moments) in columns.iter().zip(all) {
                let known = || column.iter().zip(&weights).filter(|(value, _)| !value.is_nan());
                let total: f64 = known().map(|(_, weight)| weight).sum();
                let mean = known().map(|(value, weight)| weight * value).sum::<f64>() / total;
                let squares: f64 = known().map(|(value, weight)| weight * (value - mean) * (value - mean)).sum();
                assert_eq!(moments.mean, mean);
                assert!((moments.deviation - (squares / (total - 1.0)).sqrt()).abs() < 1e-13);
            }
        }
    }
}
