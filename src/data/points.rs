//! Columns turned into rows, for schemes that visit a row at a time.

use super::Rows;
use crate::numeric::simd::{LANES, load_across, with_simd};
use fearless_simd::prelude::*;

/// So many rows at a time keep the columns' reads long, and the lines that are being written in the cache.
const BLOCK: usize = 1024;

/// Writes each row's values of these attributes at the start of its `stride` cells, with `missing` where it has none.
pub fn write_points(rows: &Rows, attributes: &[usize], missing: f64, stride: usize, cells: &mut [f64]) {
    let vectors = rows.len().min(BLOCK).div_ceil(LANES);
    let mut planes = vec![[0.0; LANES]; LANES * vectors];
    for (block, ids) in rows.ids().chunks(BLOCK).enumerate() {
        for (band, attributes) in attributes.chunks(LANES).enumerate() {
            for (plane, &attribute) in planes.chunks_exact_mut(vectors).zip(attributes) {
                let values = rows.columns()[attribute].values(ids);
                plane.as_flattened_mut()[..ids.len()].copy_from_slice(&values);
            }
            let cells = &mut cells[block * BLOCK * stride + band * LANES..];
            with_simd!(simd => for (at, ids) in ids.chunks(LANES).enumerate() {
                for (lane, values) in load_across(simd, &planes, vectors, at).into_iter().enumerate().take(ids.len()) {
                    let values = values.simd_eq(values).select(values, SimdBase::splat(simd, missing));
                    let cells = &mut cells[(at * LANES + lane) * stride..];
                    match attributes.len() {
                        LANES => values.store_slice(&mut cells[..LANES]),
                        count => cells[..count].copy_from_slice(&values.as_slice()[..count]),
                    }
                }
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::{Column, Table};
    use crate::numeric::Random;
    use std::sync::Arc;

    #[test]
    fn each_cell_has_its_rows_value_and_the_padding_stays() {
        let mut random = Random::new(1);
        for (count, width) in [(0, 3), (1, 1), (7, 8), (9, 0), (64, 17), (BLOCK + 1, 9), (2 * BLOCK + 13, 24)] {
            let mut column = |at: usize| {
                let codes: Vec<u32> = (0..50).map(|_| random.below(4) as u32).collect();
                let number = |&code: &u32| [0.5, -2.0, at as f64, f64::NAN][code as usize];
                Arc::new(match at % 3 {
                    0 => Column::nominal("n", ["a", "b", "c"].map(String::from), codes),
                    _ => Column::numeric("x", codes.iter().map(number).collect()),
                })
            };
            let table = Arc::new(Table::new((0..30).map(&mut column).collect(), 50));
            let rows = Rows::new(table, (0..count).map(|_| random.below(50) as u32).collect());
            let (attributes, stride): (Vec<usize>, _) = ((0..width).map(|_| random.below(30)).collect(), width + 1);
            let mut cells = vec![99.0; count * stride];
            write_points(&rows, &attributes, -7.0, stride, &mut cells);
            for (&row, cells) in rows.ids().iter().zip(cells.chunks(stride)) {
                let values = attributes.iter().map(|&attribute| rows.columns()[attribute].value(row));
                let expected: Vec<f64> = values.map(|x| if x.is_nan() { -7.0 } else { x }).chain([99.0]).collect();
                assert_eq!(cells, expected);
            }
        }
    }
}
