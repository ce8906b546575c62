//! The short numbers between a line's commas, all read at once. One by one, each would wait for the end of the last.

use crate::formats::numbers;
use crate::numeric::bits::ones;
use crate::numeric::simd::{LANES, has_wide_registers, with_simd};
use fearless_simd::prelude::*;
use fearless_simd::u8x64;

/// The bytes that are searched for commas in one step.
const STEP: usize = 64;
/// After a row in which few cells were of use, this many are left to the scanner.
const PAUSE: usize = 100;

pub struct ShortCells {
    width: usize,
    /// Narrower vectors gain nothing.
    has_wide_registers: bool,
    /// The line, and zeros enough to read whole steps and words.
    padded: Vec<u8>,
    /// The cells that were read, those that were of use, and the rows to go until the next is read.
    count: usize,
    taken: usize,
    pause: usize,
    /// By cell: the bytes from its start to the line's end, its first eight, and its number or NaN.
    rests: Vec<u64>,
    words: Vec<u64>,
    numbers: Vec<f64>,
}

impl ShortCells {
    /// For rows of this many cells.
    pub fn new(width: usize) -> Self {
        let room = width + STEP + LANES;
        let (rests, words, numbers) = (vec![0; room], vec![0; room], vec![0.0; room]);
        let has_wide_registers = with_simd!(simd => has_wide_registers(simd));
        Self { width, has_wide_registers, padded: Vec::new(), count: 0, taken: 0, pause: 0, rests, words, numbers }
    }

    #[inline(always)]
    pub fn start_row(&mut self, line: &[u8]) {
        let (count, taken) = (std::mem::take(&mut self.count), std::mem::take(&mut self.taken));
        self.pause = if count > 0 && taken < LANES.max(count / 2) { PAUSE } else { self.pause.saturating_sub(1) };
        if self.pause == 0 && self.has_wide_registers {
            self.read(line);
        }
    }

    fn read(&mut self, line: &[u8]) {
        self.padded.clear();
        self.padded.extend_from_slice(line);
        self.padded.extend_from_slice(&[0; STEP]);
        let (padded, rests, words) = (&self.padded[..], &mut self.rests[..], &mut self.words[..]);
        let (mut count, mut start) = (0, 0);
        with_simd!(simd => {
            for (step, bytes) in padded.as_chunks::<STEP>().0.iter().enumerate() {
                if count >= self.width {
                    break;
                }
                for comma in ones(u8x64::load_array_ref(simd, bytes).simd_eq(b',').to_bitmask()) {
                    rests[count] = (line.len() - start) as u64;
                    words[count] = padded[start..].first_chunk().map_or(0, |&word| u64::from_le_bytes(word));
                    (count, start) = (count + 1, step * STEP + comma + 1);
                }
            }
            rests[count] = (line.len() - start) as u64;
            let whole = count.next_multiple_of(LANES);
            let cells = words[..whole].iter().zip(&rests[..whole]).zip(&rests[1..=whole]);
            for (number, ((&word, rest), next)) in self.numbers[..whole].iter_mut().zip(cells) {
                *number = numbers::short(word, rest.wrapping_sub(next + 1));
            }
        });
        self.count = count;
    }

    /// The numbers from a cell on, if it has one and starts `rest` bytes before the line's end. It may not, since a
    /// comma can be quoted or left out.
    #[inline(always)]
    pub fn numbers_from(&self, at: usize, rest: usize) -> Option<&[f64]> {
        (at < self.count && self.rests[at] == rest as u64 && !self.numbers[at].is_nan())
            .then(|| &self.numbers[at..self.count])
    }

    /// Notes that some cells were of use, and returns their bytes, commas included.
    #[inline(always)]
    pub fn take(&mut self, at: usize, cells: usize) -> usize {
        self.taken += cells;
        (self.rests[at] - self.rests[at + cells]) as usize
    }
}
