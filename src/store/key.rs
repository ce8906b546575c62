//! Hashes that stand for content.

use crate::data::{Column, Dataset, Kind};
use crate::numeric::lanes::vectorized;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key(pub(super) [u8; 16]);

impl Key {
    pub(super) fn parse(text: &str) -> Option<Self> {
        u128::from_str_radix(text, 16).ok().filter(|_| text.len() == 32).map(|number| Self(number.to_be_bytes()))
    }

    /// The first 64 bits.
    pub fn short(self) -> u64 {
        (u128::from_be_bytes(self.0) >> 64) as u64
    }

    /// Covers all that a learner can see of the data.
    pub fn of_dataset(data: &Dataset) -> Self {
        let mut key = KeyBuilder::default();
        key.codes(&[data.table().class_position() as u32]).numbers(data.weights()).column(data.class());
        data.table().columns().iter().fold(&mut key, |key, column| key.column(column)).finish()
    }
}

impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:032x}", u128::from_be_bytes(self.0))
    }
}

/// BLAKE3 is at its quickest on long pieces that start at a multiple of their length. One of these stays in the cache.
const PIECE: usize = 64 << 10;

/// Each part is hashed with its length, so that parts cannot run into one another.
#[derive(Default)]
pub struct KeyBuilder {
    hasher: blake3::Hasher,
    /// What follows the last whole piece.
    pending: Vec<u8>,
}

impl KeyBuilder {
    pub fn bytes(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.encoded(bytes.as_ref(), |&byte| [byte])
    }

    pub fn key(&mut self, key: Key) -> &mut Self {
        self.bytes(key.0)
    }

    pub fn codes(&mut self, codes: &[u32]) -> &mut Self {
        self.encoded(codes, |code| code.to_le_bytes())
    }

    /// Every NaN counts as the same, since processors differ in which one they make.
    pub fn numbers(&mut self, numbers: &[f64]) -> &mut Self {
        self.encoded(numbers, |number| if number.is_nan() { u64::MAX } else { number.to_bits() }.to_le_bytes())
    }

    fn encoded<T, const N: usize>(&mut self, items: &[T], encode: impl Fn(&T) -> [u8; N]) -> &mut Self {
        self.pending.extend(((items.len() * N) as u64).to_le_bytes());
        for items in items.chunks(PIECE / N) {
            vectorized(
                #[inline(always)]
                || self.pending.extend(items.iter().flat_map(&encode)),
            );
            let whole = self.pending.len() / PIECE * PIECE;
            self.hasher.update(self.pending.drain(..whole).as_slice());
        }
        self
    }

    fn column(&mut self, column: &Column) -> &mut Self {
        self.bytes(column.name()).codes(&[column.kind() as u32, column.labels().len() as u32]);
        column.labels().iter().fold(&mut *self, |key, label| key.bytes(label));
        if column.kind() == Kind::Date {
            // Some schemes are seeded by a row's text.
            (0..column.row_count() as u32).fold(&mut *self, |key, row| key.bytes(column.weka_text(row)));
        }
        if column.is_numeric() { self.numbers(column.numbers()) } else { self.codes(&column.codes().of_row) }
    }

    pub fn finish(&self) -> Key {
        let mut key = [0; 16];
        self.hasher.clone().update(&self.pending).finalize_xof().fill(&mut key);
        Key(key)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::Arc;

    #[test]
    fn a_key_is_the_hash_of_its_parts_wherever_pieces_end() {
        let (mut random, mut key, mut whole) = (crate::numeric::Random::new(1), KeyBuilder::default(), Vec::new());
        for length in [0, 3, PIECE - 27, 0, PIECE, 3 * PIECE + 5, 1] {
            let part: Vec<u8> = (0..length).map(|_| random.below(256) as u8).collect();
            whole.extend((length as u64).to_le_bytes().iter().chain(&part));
            assert_eq!(key.bytes(part).finish().0, blake3::hash(&whole).as_bytes()[..16]);
        }
    }

    #[test]
    fn every_part_of_the_data_changes_the_key() {
        let labels = |a: &str, b: &str| [a.to_owned(), b.to_owned()];
        let key = |attribute: Column, class: Column, position: usize, weight: f64| {
            let mut columns = vec![Arc::new(attribute)];
            columns.insert(position, Arc::new(class));
            Key::of_dataset(&Dataset::new(columns, position, Some(vec![1.0, weight])))
        };
        let numbers = |last| Column::numeric("x", vec![1.0, last]);
        let date = |text| Column::date("x", vec![1.0, 2.0], labels("1", text).into());
        let class = || Column::nominal("c", labels("a", "bc"), vec![0, 1]);
        let keys = [
            key(numbers(2.0), class(), 1, 1.0),
            key(numbers(2.0f64.next_up()), class(), 1, 1.0),
            key(numbers(f64::NAN), class(), 1, 1.0),
            key(numbers(2.0), class(), 0, 1.0),
            key(numbers(2.0), class(), 1, 2.0),
            key(Column::numeric("y", vec![1.0, 2.0]), class(), 1, 1.0),
            key(numbers(2.0), Column::nominal("c", labels("ab", "c"), vec![0, 1]), 1, 1.0),
            key(numbers(2.0), Column::nominal("c", labels("a", "bc"), vec![1, 1]), 1, 1.0),
            key(Column::nominal("x", labels("1", "2"), vec![0, 1]), class(), 1, 1.0),
            key(Column::text("x", labels("1", "2"), vec![0, 1]), class(), 1, 1.0),
            key(date("2"), class(), 1, 1.0),
            key(date("02"), class(), 1, 1.0),
        ];
        assert_eq!(keys.iter().collect::<std::collections::HashSet<_>>().len(), keys.len());
        assert_eq!(keys[2], key(numbers(-f64::NAN), class(), 1, 1.0));
        assert_eq!(Key::parse(&keys[0].to_string()), Some(keys[0]));
    }
}
