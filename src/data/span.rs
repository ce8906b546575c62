//! The range of a column at a fold's rows.

use super::{Column, Rows};
use crate::numeric::simd::{LANES, load_or, with_simd};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;

/// The least and greatest known value; infinite, and the wrong way round, if there is none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub least: f64,
    pub greatest: f64,
}

impl Span {
    pub const BLOCK: usize = 128;
    const NONE: Self = Self { least: f64::INFINITY, greatest: f64::NEG_INFINITY };

    pub fn of(column: &Column, rows: &Rows) -> Self {
        if !(column.is_numeric() && rows.are_many()) {
            return rows.ids().iter().map(|&row| column.value(row)).fold(Self::NONE, Self::with);
        }
        let blocks = column.numbers().chunks(Self::BLOCK).zip(rows.members().chunks(Self::BLOCK));
        // Few blocks reach beyond all that came before, and the others need not be read.
        blocks.zip(column.block_ranges()).fold(Self::NONE, |span, ((numbers, members), block)| {
            if block.least >= span.least && block.greatest <= span.greatest {
                return span;
            }
            numbers.iter().zip(members).filter(|(_, is_member)| **is_member).map(|(&x, _)| x).fold(span, Self::with)
        })
    }

    pub(super) fn of_blocks(numbers: &[f64]) -> Vec<Self> {
        let mut spans = Vec::with_capacity(numbers.len().div_ceil(Self::BLOCK));
        with_simd!(simd => for block in numbers.chunks(Self::BLOCK) {
            let (mut least, mut greatest) = (f64x8::splat(simd, f64::INFINITY), f64x8::splat(simd, f64::NEG_INFINITY));
            for at in (0..block.len()).step_by(LANES) {
                let values = load_or(f64x8::splat(simd, f64::NAN), block, at);
                least = values.simd_lt(least).select(values, least);
                greatest = values.simd_gt(greatest).select(values, greatest);
            }
            spans.push(Self { least: least.reduce_min(), greatest: greatest.reduce_max() });
        });
        spans
    }

    /// A NaN changes nothing.
    fn with(self, value: f64) -> Self {
        Self {
            least: if value < self.least { value } else { self.least },
            greatest: if value > self.greatest { value } else { self.greatest },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Table;
    use crate::numeric::Random;
    use std::sync::Arc;

    #[test]
    fn only_the_given_rows_count() {
        let mut random = Random::new(1);
        for count in (1..1000).step_by(7) {
            let mut number = |_| if random.below(5) == 0 { f64::NAN } else { random.double() - 0.5 };
            let column = Arc::new(Column::numeric("x", (0..count).map(&mut number).collect()));
            let ids: Vec<u32> = (0..count as u32).filter(|_| random.below(2) == 0).collect();
            let values = || ids.iter().map(|&row| column.value(row));
            let (least, greatest) =
                (values().fold(f64::INFINITY, f64::min), values().fold(f64::NEG_INFINITY, f64::max));
            let rows = Rows::new(Arc::new(Table::new(vec![column.clone()], count)), ids.clone());
            assert_eq!(Span::of(&column, &rows), Span { least, greatest });
        }
    }
}
