//! Reading several attributes' codes of some rows, with one visit to each record.

use super::fields::{Field, WORDS};
use super::lanes::{Buffer, LANES};
use fearless_simd::prelude::*;
use fearless_simd::{i32x4, i32x8, i32x16};

/// The words of this many vectors of rows stay in the nearest cache.
const BATCH: usize = 16;

#[derive(Default)]
pub struct Reader {
    /// For each page that was read, and each vector of rows, the words of their records.
    words: Vec<Words>,
    /// For each page, the last batch that took it, and where its words are.
    taken: Vec<(u64, usize)>,
    batches: u64,
}

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Words([[i32; LANES]; WORDS]);

impl Reader {
    /// Where the codes of the attribute that was read in this turn start.
    #[inline(always)]
    pub fn start(turn: usize, len: usize) -> usize {
        turn * len.next_multiple_of(LANES)
    }

    /// Replaces `codes` by each attribute's for the first `len` rows, in whole vectors. Slack must follow the rows.
    #[inline(always)]
    pub fn read<S: Simd>(
        &mut self,
        simd: S,
        fields: &[Field],
        attributes: &[u32],
        rows: &[u32],
        len: usize,
        codes: &mut Buffer<i32>,
    ) {
        let (vectors, fields_asked) = (len.div_ceil(LANES), || attributes.iter().map(|&at| &fields[at as usize]));
        self.taken.resize(self.taken.len().max(fields.len()), (0, 0));
        self.words.resize(self.words.len().max(attributes.len() * vectors.min(BATCH)), Words::default());
        codes.used = 0;
        codes.make_room(Self::start(attributes.len(), len));
        codes.used = Self::start(attributes.len(), len);
        let codes = codes.items.as_chunks_mut().0;
        for (batch, rows) in rows.as_chunks().0[..vectors].chunks(BATCH).enumerate() {
            let mut end = 0;
            self.batches += 1;
            for field in fields_asked() {
                if self.taken[field.page].0 != self.batches {
                    self.taken[field.page] = (self.batches, end);
                    for (words, rows) in self.words[end..].iter_mut().zip(rows) {
                        transpose(simd, &field.records, rows, words);
                    }
                    end += rows.len();
                }
            }
            for (turn, field) in fields_asked().enumerate() {
                let words = &self.words[self.taken[field.page].1..][..rows.len()];
                for (words, codes) in words.iter().zip(&mut codes[turn * vectors + batch * BATCH..]) {
                    let word = i32x16::load_array_ref(simd, &words.0[field.word % WORDS]);
                    (word >> field.shift & field.mask).store_array(codes);
                }
            }
        }
    }
}

/// Takes the records of some rows, which may be stale, and puts the rows in the lanes.
#[inline(always)]
fn transpose<S: Simd>(simd: S, records: &[[i32; WORDS]], rows: &[u32; LANES], words: &mut Words) {
    let Some(last) = records.len().checked_sub(1) else { return };
    let mut quarters = [i32x16::splat(simd, 0); 4];
    for (quarter, rows) in quarters.iter_mut().zip(rows.as_chunks::<4>().0) {
        let mut own = [i32x4::splat(simd, 0); 4];
        for (own, &row) in own.iter_mut().zip(rows) {
            *own = i32x4::load_array_ref(simd, &records[(row as usize).min(last)]);
        }
        *quarter = i32x8::combine(own[0].combine(own[1]), own[2].combine(own[3]));
    }
    let (low, high) = (quarters[0].deinterleave(quarters[1]), quarters[2].deinterleave(quarters[3]));
    let (even, odd) = (low.0.deinterleave(high.0), low.1.deinterleave(high.1));
    words.0 = [even.0.to_array(), odd.0.to_array(), even.1.to_array(), odd.1.to_array()];
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::{Column, Table};
    use crate::numeric::Random;
    use crate::numeric::simd::with_simd;
    use std::sync::Arc;

    #[test]
    fn codes_come_back_as_they_went_in() {
        let (mut random, mut reader, mut read) = (Random::new(1), Reader::default(), Buffer::default());
        for _ in 0..100 {
            let row_count = 1 + random.below(700);
            let mut column = |_| {
                // The code of a missing value may need one bit more than the labels.
                let levels = (1 << random.below(13)) - random.below(2);
                let codes: Vec<u32> = (0..row_count).map(|_| random.below(2 * levels + 1).min(levels) as u32).collect();
                (Arc::new(Column::nominal("label", vec![String::new(); levels], codes.clone())), codes)
            };
            let (columns, expected): (Vec<_>, Vec<_>) = (0..50).map(&mut column).unzip();
            let (fields, len) = (Field::all_of(&Table::new(columns, row_count)), 1 + random.below(600));
            let mut rows: Vec<u32> = (0..len).map(|_| random.below(row_count) as u32).collect();
            rows.extend([u32::MAX; LANES]);
            let attributes: Vec<u32> = (0..1 + random.below(16)).map(|_| random.below(50) as u32).collect();
            with_simd!(simd => reader.read(simd, &fields, &attributes, &rows, len, &mut read));
            for (&attribute, read) in attributes.iter().zip(read.items.chunks(len.next_multiple_of(LANES))) {
                let (attribute, mut alone) = (attribute as usize, vec![0; len + LANES]);
                let expected: Vec<i32> =
                    rows[..len].iter().map(|&row| expected[attribute][row as usize] as i32).collect();
                fields[attribute].look_up(&rows, len, &mut alone);
                assert!(read[..len] == expected && alone[..len] == expected);
            }
        }
    }
}
