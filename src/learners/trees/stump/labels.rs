//! The exact moments of each label's rows. Where many nominal attributes tie, as they do for a class that is rare or
//! easy, one pass serves a dozen of them: each lane of a vector keeps its own sum in Weka's order.

use super::criterion::SquaredError;
use crate::data::{Rows, Table};
use crate::learners::trees::parts::Bins;
use crate::numeric::masks::add_finite_where;
use crate::numeric::simd::{self, LANES};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use std::ops::Range;

/// With more labels than this, a bin for each does not pay.
const MOST_LABELS: u32 = 48;
/// The most vectors of bins in one pass.
const TOGETHER: usize = 4;

/// A bin for each code that occurs, of each attribute with few labels.
pub struct LabelBins {
    bins: Bins<TOGETHER>,
    /// By attribute: its bins, and the code of each.
    places: Vec<(Range<usize>, Vec<u32>)>,
}

impl LabelBins {
    pub fn new(table: &Table) -> Self {
        let (mut bins, mut places) = (Bins::new(table.row_count()), Vec::new());
        let mut count = 0;
        for column in table.columns() {
            let codes = if column.is_nominal() && column.codes().levels <= MOST_LABELS {
                0..column.codes().levels + 1
            } else {
                0..0
            };
            let codes: Vec<u32> = codes.filter(|&code| !column.groups().get(code as usize).is_empty()).collect();
            // An attribute that lies within one vector needs a pass over only that.
            if count % LANES + codes.len() > codes.len().next_multiple_of(LANES) {
                count = count.next_multiple_of(LANES);
            }
            codes.iter().zip(count..).for_each(|(&code, bin)| bins.set(bin, column.groups().get(code as usize)));
            places.push((count..count + codes.len(), codes.clone()));
            count += codes.len();
        }
        Self { bins, places }
    }
}

/// The moments of some consecutive vectors of bins.
#[derive(Default)]
pub struct BinMoments {
    vectors: Range<usize>,
    moments: [[[f64; LANES]; 3]; TOGETHER],
}

impl BinMoments {
    /// Forgets the sums, as the order of the rows has changed.
    pub fn clear(&mut self) {
        self.vectors = 0..0;
    }

    /// Writes each code's moments for the first of `attributes`. The others will be asked for next, with the same
    /// order. Returns false if the attribute has no bins, or a sum is not finite.
    pub fn fill(
        &mut self,
        bins: &LabelBins,
        pass: &Pass,
        mut attributes: impl Iterator<Item = usize> + Clone,
        sums: &mut [f64],
    ) -> bool {
        let upcoming = attributes.clone().map(|attribute| &bins.places[attribute].0).filter(|bins| !bins.is_empty());
        let Some((own, codes)) = attributes.next().map(|attribute| &bins.places[attribute]) else { return false };
        for (bin, &code) in own.clone().zip(codes) {
            if !self.vectors.contains(&(bin / LANES)) {
                // A narrow CPU has registers for half as many.
                let together =
                    if simd::with_simd!(simd => simd::has_wide_registers(simd)) { TOGETHER } else { TOGETHER / 2 };
                let page_end = (bin + 1).next_multiple_of(TOGETHER * LANES);
                let block_end = page_end.min((bin / LANES + together) * LANES);
                let last = upcoming
                    .clone()
                    .take_while(|bins| bins.start < block_end)
                    .last()
                    .map_or(bin, |bins| bins.end.min(block_end) - 1);
                self.sum(&bins.bins.pages()[bin / (TOGETHER * LANES)], bin / LANES..last / LANES + 1, pass);
            }
            let moments = self.moments[bin / LANES - self.vectors.start].each_ref().map(|lanes| lanes[bin % LANES]);
            if !moments.iter().all(|moment| moment.is_finite()) {
                sums.fill(0.0);
                return false;
            }
            sums[code as usize * 3..][..3].copy_from_slice(&moments);
        }
        !codes.is_empty()
    }

    fn sum(&mut self, masks: &[[u8; TOGETHER]], vectors: Range<usize>, pass: &Pass) {
        let first = vectors.start % TOGETHER;
        match vectors.len() {
            1 => self.sum_vectors::<1>(masks, first, pass),
            2 => self.sum_vectors::<2>(masks, first, pass),
            _ => self.sum_vectors::<TOGETHER>(masks, first, pass),
        }
        self.vectors = vectors;
    }

    fn sum_vectors<const N: usize>(&mut self, masks: &[[u8; TOGETHER]], first: usize, pass: &Pass) {
        let (ids, masks_of) = (pass.rows.ids(), |&row: &u32| &masks[row as usize]);
        let sums: [_; N] = simd::with_simd!(simd => match pass.order {
            Some(order) => {
                let masks = order.iter().map(|&at| masks_of(&ids[at as usize]));
                sum_terms(simd, first, masks.zip(pass.criterion.terms(order)))
            }
            None => sum_terms(simd, first, ids.iter().map(masks_of).zip(pass.criterion.all_terms())),
        });
        self.moments[..N].copy_from_slice(&sums);
    }
}

#[inline(always)]
fn sum_terms<'a, S: Simd, const N: usize>(
    simd: S,
    first: usize,
    terms: impl Iterator<Item = (&'a [u8; TOGETHER], [f64; 3])>,
) -> [[[f64; LANES]; 3]; N] {
    let mut sums = [[f64x8::splat(simd, 0.0); 3]; N];
    for (masks, terms) in terms {
        for (vector, sums) in (first..).zip(&mut sums) {
            for (sum, term) in sums.iter_mut().zip(terms) {
                add_finite_where(sum, masks[vector % TOGETHER], term);
            }
        }
    }
    sums.map(|sums| sums.map(f64x8::to_array))
}

/// What is summed, and in which order of positions.
pub struct Pass<'a> {
    pub rows: &'a Rows,
    pub criterion: &'a SquaredError<'a>,
    /// `None` for the training order.
    pub order: Option<&'a [u32]>,
}
