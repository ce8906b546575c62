//! A table's codes, packed by row, since each read of a scattered row waits for the cache. A *page* is a run of
//! attributes whose codes share one *record* of a few words for each row.

use crate::data::{Column, Table};
use std::convert::Infallible;
use std::sync::Arc;

pub(super) const WORDS: usize = 4;
/// How many codes are looked up in one step.
const BLOCK: usize = 8;

/// One attribute's codes.
pub struct Field {
    pub(super) records: Arc<[[i32; WORDS]]>,
    /// The first attribute of its page.
    pub(super) page: usize,
    pub(super) word: usize,
    pub(super) shift: u32,
    pub(super) mask: i32,
    /// The code of a missing value.
    pub levels: u32,
    pub is_nominal: bool,
    pub has_missing: bool,
}

/// That a table's columns have their codes.
struct Ranked;

impl Ranked {
    /// Threads that arrive together start at different columns, and so share the work.
    fn all_of(table: &Table) -> Self {
        let start = rayon::current_thread_index().unwrap_or(0) * table.columns().len() / rayon::current_num_threads();
        table.columns()[start..].iter().for_each(|column| _ = column.codes());
        Self
    }
}

impl Field {
    /// By attribute.
    pub fn all_of(table: &Table) -> Arc<Vec<Self>> {
        let Ok(_) = table.memo().try_get_by((), || Ok::<_, Infallible>(Ranked::all_of(table)));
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
        let (mut words, mut used, mut places) =
            ([(); WORDS].map(|()| vec![0; table.row_count()]), [0; WORDS], Vec::new());
        for column in &table.columns()[page..] {
            let bits = column.codes().levels.max(1).ilog2() + 1;
            let Some(word) = used.iter().position(|used| used + bits <= u32::BITS) else { break };
            let shift = used[word];
            words[word].iter_mut().zip(&column.codes().of_row).for_each(|(own, code)| *own |= (code << shift) as i32);
            places.push((column, word, shift, (u32::MAX >> (u32::BITS - bits)) as i32));
            used[word] += bits;
        }
        let records: Arc<[_]> = (0..table.row_count()).map(|row| words.each_ref().map(|word| word[row])).collect();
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
