//! Which codes occur at a node, listed in ascending order without a sort.

use crate::data::Codes;
use crate::numeric::{bits, masks};
use fearless_simd::prelude::*;
use fearless_simd::u8x64;
use std::ops::Range;

/// Codes are marked in blocks of this many.
pub const BLOCK: usize = 64;

/// Several attributes can each have a range of blocks. Nothing is marked between uses.
#[derive(Default)]
pub struct Marks {
    /// Bytes, unlike bits, need no read to set.
    seen: Vec<[u8; BLOCK]>,
    /// Marks for the blocks that have any, used where the cases are too few to be worth reading every block.
    seen_blocks: Vec<u8>,
    is_sparse: bool,
    present: Vec<u32>,
}

/// The codes that occur at a node.
#[derive(Clone, Copy)]
pub struct Present<'a> {
    /// In ascending order, without that of a missing value.
    pub values: &'a [u32],
    pub has_missing: bool,
}

impl Marks {
    /// Makes room for this many blocks, which will get this many marks.
    #[inline]
    pub fn start(&mut self, blocks: usize, marks: usize) {
        self.is_sparse = blocks > marks;
        if self.seen.len() < blocks {
            self.seen.resize(blocks, [0; BLOCK]);
            self.seen_blocks.resize(blocks + BLOCK, 0);
            self.present.resize((blocks + 1) * BLOCK, 0);
        }
    }

    /// A byte for each code, to be set to 1 if it occurs.
    #[inline(always)]
    pub fn bytes(&mut self) -> &mut [u8] {
        self.seen.as_flattened_mut()
    }

    /// Lists the codes that these rows have marked from the first of `blocks` on, and clears their marks.
    #[inline(always)]
    pub fn take<S: Simd>(&mut self, simd: S, blocks: Range<usize>, codes: &Codes, rows: &[u32]) -> Present<'_> {
        let (Range { start, end }, mut count) = (blocks, 0);
        if self.is_sparse {
            rows.iter().for_each(|&row| self.seen_blocks[start + codes.of_row[row as usize] as usize / BLOCK] = 1);
        }
        for first in (start..end).step_by(BLOCK) {
            let mut blocks = u64::MAX >> (BLOCK - BLOCK.min(end - first));
            if self.is_sparse {
                blocks &= u8x64::from_slice(simd, &self.seen_blocks[first..first + BLOCK]).simd_ne(0).to_bitmask();
            }
            for block in bits::ones(blocks).map(|bit| first + bit) {
                let codes = u8x64::load_array(simd, std::mem::replace(&mut self.seen[block], [0; BLOCK]))
                    .simd_ne(0)
                    .to_bitmask();
                self.seen_blocks[block] = 0;
                count += masks::list(simd, codes, ((block - start) * BLOCK) as u32, &mut self.present[count..]);
            }
        }
        let has_missing = self.present[..count].last() == Some(&codes.levels);
        Present { values: &self.present[..count - usize::from(has_missing)], has_missing }
    }
}
