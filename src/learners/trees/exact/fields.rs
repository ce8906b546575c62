//! A table's codes, packed by row. Reading scattered rows waits for the cache, so one read serves many attributes.

use super::lanes::{Buffer, LANES};
use crate::data::{Column, Table};
use fearless_simd::prelude::*;
use fearless_simd::{i32x4, i32x8, i32x16};
use std::sync::Arc;

const WORDS: usize = 4;
/// How many codes are looked up in one step.
const BLOCK: usize = 8;

/// One attribute's codes.
pub struct Field {
    /// A record for each row, which neighbouring attributes share.
    records: Arc<[[i32; WORDS]]>,
    /// The first of those attributes.
    page: usize,
    word: usize,
    shift: u32,
    mask: i32,
    /// The code of a missing value.
    pub levels: u32,
    pub is_nominal: bool,
    pub has_missing: bool,
}

impl Field {
    pub fn all_of(table: &Table) -> Arc<Vec<Self>> {
        table.memo().get(|| {
            let mut fields = Vec::new();
            while fields.len() < table.columns().len() {
                fields.extend(Self::page(table, fields.len()));
            }
            fields
        })
    }

    /// As many attributes from `page` on as fit in a record.
    fn page(table: &Table, page: usize) -> Vec<Self> {
        let (mut records, mut used, mut places) = (vec![[0; WORDS]; table.row_count()], [0; WORDS], Vec::new());
        for column in &table.columns()[page..] {
            let greatest = column.codes().levels.saturating_sub(u32::from(!column.has_missing()));
            let bits = greatest.max(1).ilog2() + 1;
            let Some(word) = used.iter().position(|used| used + bits <= u32::BITS) else { break };
            let shift = used[word];
            records.iter_mut().zip(&column.codes().of_row).for_each(|(own, code)| own[word] |= (code << shift) as i32);
            places.push((column, word, shift, (u32::MAX >> (u32::BITS - bits)) as i32));
            used[word] += bits;
        }
        let records: Arc<[_]> = records.into();
        let field = |(column, word, shift, mask): (&Arc<Column>, _, _, _)| {
            let (levels, is_nominal, has_missing) = (column.codes().levels, column.is_nominal(), column.has_missing());
            Self { records: records.clone(), page, word, shift, mask, levels, is_nominal, has_missing }
        };
        places.into_iter().map(field).collect()
    }

    pub fn row_count(&self) -> usize {
        self.records.len()
    }

    /// From a row to its code. It holds all that it needs, so that a loop can keep that in registers.
    #[inline(always)]
    pub fn coder(&self) -> impl Fn(u32) -> u32 + Copy {
        let (records, word, shift, mask) = (&self.records[..], self.word % WORDS, self.shift, self.mask);
        move |row| (records[row as usize][word] >> shift & mask) as u32
    }

    /// Writes the codes of the first `len` rows. It is not inlined, so that it is not compiled to gather instructions,
    /// which are slower than single loads.
    #[inline(never)]
    pub fn look_up(&self, rows: &[u32], len: usize, codes: &mut [i32]) {
        // Whole blocks run into the slack, whose rows are stale, but leave fewer lengths to mispredict.
        let Some(last) = self.records.len().checked_sub(1) else { return };
        let code_of = self.coder();
        let codes = codes[..len.next_multiple_of(BLOCK)].as_chunks_mut::<BLOCK>().0;
        for (codes, rows) in codes.iter_mut().zip(rows.as_chunks::<BLOCK>().0) {
            for (code, &row) in codes.iter_mut().zip(rows) {
                *code = code_of((row as usize).min(last) as u32) as i32;
            }
        }
    }
}

/// Reads several attributes' codes of some rows.
#[derive(Default)]
pub struct Reader {
    /// For each page that was read, and each vector of rows, the words of their records.
    words: Vec<Words>,
    /// For each page, the last reading that took it, and where its words are.
    taken: Vec<(u64, usize)>,
    readings: u64,
}

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Words([[i32; LANES]; WORDS]);

impl Reader {
    /// Appends each attribute's codes for the first `len` rows, in whole vectors. Slack must follow the rows.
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
        let (vectors, mut end) = (len.div_ceil(LANES), 0);
        let rows = &rows.as_chunks::<LANES>().0[..vectors];
        self.readings += 1;
        self.taken.resize(self.taken.len().max(fields.len()), (0, 0));
        for field in attributes.iter().map(|&attribute| &fields[attribute as usize]) {
            if self.taken[field.page].0 != self.readings {
                self.taken[field.page] = (self.readings, end);
                self.words.resize(self.words.len().max(end + vectors), Words::default());
                for (words, rows) in self.words[end..].iter_mut().zip(rows) {
                    turn(simd, &field.records, rows, words);
                }
                end += vectors;
            }
        }
        let start = codes.make_room(vectors * LANES * attributes.len());
        codes.used += vectors * LANES * attributes.len();
        let all = codes.items[start..].as_chunks_mut().0.chunks_mut(vectors.max(1));
        for (field, codes) in attributes.iter().map(|&attribute| &fields[attribute as usize]).zip(all) {
            for (words, codes) in self.words[self.taken[field.page].1..].iter().zip(codes) {
                (i32x16::load_array_ref(simd, &words.0[field.word % WORDS]) >> field.shift & field.mask)
                    .store_array(codes);
            }
        }
    }
}

/// Takes the records of some rows, which may be stale, and puts the rows in the lanes.
#[inline(always)]
fn turn<S: Simd>(simd: S, records: &[[i32; WORDS]], rows: &[u32; LANES], words: &mut Words) {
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
