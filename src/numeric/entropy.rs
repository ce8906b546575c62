//! Entropies in bits, summed in Weka's order: schemes compare them exactly, so the last bit picks among ties.
//!
//! A table is a slice of rows (branches), each of `classes` cells.

use super::{ln, tolerant};
use std::f64::consts::LN_2;
use std::sync::LazyLock;

const TABULATED: u32 = 1 << 16;
static WHOLE: LazyLock<Vec<f64>> =
    LazyLock::new(|| (0..TABULATED).map(|n| if n == 0 { 0.0 } else { f64::from(n) * ln(f64::from(n)) }).collect());

/// x·ln x, and 0 unless x is positive. Small whole numbers are read from a table with the same bits.
#[inline]
pub fn x_ln_x(x: f64) -> f64 {
    let whole = x as u32;
    if whole < TABULATED && f64::from(whole) == x {
        WHOLE[whole as usize]
    } else if x > 0.0 {
        x * ln(x)
    } else {
        0.0
    }
}

fn bits_per_row(nats: f64, total: f64) -> f64 {
    if tolerant::eq(total, 0.0) { 0.0 } else { nats / (total * LN_2) }
}

/// The entropy of a vector of counts.
pub fn entropy(counts: impl IntoIterator<Item = f64>) -> f64 {
    let (nats, total) = counts.into_iter().fold((0.0, 0.0), |(nats, total), n| (nats - x_ln_x(n), total + n));
    bits_per_row(nats + x_ln_x(total), total)
}

/// The entropy of a table's column totals: of the class, before the split.
pub fn class_entropy(table: &[f64], classes: usize) -> f64 {
    entropy((0..classes).map(|class| table[class..].iter().step_by(classes).fold(0.0, |total, n| total + n)))
}

/// The entropy of the class once the branch is known.
pub fn conditional_entropy(table: &[f64], classes: usize) -> f64 {
    let (mut nats, mut total) = (0.0, 0.0);
    for branch in table.chunks_exact(classes) {
        let mut weight = 0.0;
        for &cell in branch {
            nats += x_ln_x(cell);
            weight += cell;
        }
        nats -= x_ln_x(weight);
        total += weight;
    }
    bits_per_row(-nats, total)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outlook_has_the_gain_in_quinlans_weather_example() {
        let table = [2.0, 3.0, 4.0, 0.0, 3.0, 2.0];
        assert!((class_entropy(&table, 2) - 0.940).abs() < 5e-4);
        assert!((conditional_entropy(&table, 2) - 0.694).abs() < 5e-4);
    }
}
