//! Numbering rows so that equal ones share a number.

use crate::data::Table;
use crate::numeric::Random;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// Gives rows with equal attribute values one number.
pub fn duplicates(table: &Table) -> Vec<u32> {
    let rows = table.row_count() as u32;
    equal_rows(table, |_| 0..rows)
}

/// The duplicates that chance alone makes: those left when each column has its values in another order.
pub fn chance_duplicates(table: &Table) -> Vec<u32> {
    // Rotating the file's own order would keep the copies in a file that repeats itself.
    let mut order: Vec<_> = (0..table.row_count() as u32).collect();
    Random::new(1).shuffle(&mut order);
    equal_rows(table, |position| {
        let (front, back) = order.split_at(position % order.len().max(1));
        back.iter().chain(front).copied()
    })
}

/// `order` gives the rows from which the column at a position takes its values.
fn equal_rows<R: Iterator<Item = u32>>(table: &Table, order: impl Fn(usize) -> R) -> Vec<u32> {
    let mut hashes = vec![0u64; table.row_count()];
    for (position, column) in table.columns().iter().enumerate() {
        let rows = hashes.iter_mut().zip(order(position));
        if column.is_numeric() {
            let numbers = column.numbers();
            let bits = |number: f64| if number.is_nan() { u64::MAX } else { (number + 0.0).to_bits() };
            rows.for_each(|(hash, row)| mix(hash, bits(numbers[row as usize])));
        } else {
            let codes = &column.codes().of_row[..];
            rows.for_each(|(hash, row)| mix(hash, codes[row as usize].into()));
        }
    }
    renumbered(&hashes)
}

fn mix(hash: &mut u64, bits: u64) {
    let product = u128::from(*hash ^ bits ^ 0x243F_6A88_85A3_08D3) * 0x9E37_79B9_7F4A_7C15;
    *hash = product as u64 ^ (product >> 64) as u64;
}

/// Numbers the distinct keys from 0, in order of first appearance.
pub fn renumbered<T: Copy + Eq + std::hash::Hash>(keys: &[T]) -> Vec<u32> {
    let mut numbers = FxHashMap::with_capacity_and_hasher(keys.len(), FxBuildHasher);
    let number = |&key: &T| {
        let next = numbers.len() as u32;
        *numbers.entry(key).or_insert(next)
    };
    keys.iter().map(number).collect()
}
