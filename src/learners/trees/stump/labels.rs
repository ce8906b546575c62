//! The exact moments of each label's rows. Where many nominal attributes tie, as they do for a class that is rare or
//! easy, one pass serves a dozen of them: each lane of a vector keeps its own sum in Weka's order.

use super::criterion::SquaredError;
use crate::data::{Rows, Table};
use crate::learners::trees::parts::Bins;
use crate::numeric::simd::{self, LANES};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use std::ops::Range;

/// A bin for each code that occurs, of each attribute with few labels.
pub struct LabelBins {
    bins: Bins,
    /// By attribute: its bins, and the code of each.
    places: Vec<(Range<usize>, Vec<u32>)>,
}

impl LabelBins {
    pub fn new(table: &Table) -> Self {
        let (mut bins, mut places) = (Bins::default(), Vec::new());
        for column in table.columns() {
            let codes = if Bins::suit(column) { 0..column.codes().levels + 1 } else { 0..0 };
            let codes: Vec<u32> = codes.filter(|&code| !column.groups().get(code as usize).is_empty()).collect();
            let first = bins.count();
            codes.iter().for_each(|&code| _ = bins.add(column, column.groups().get(code as usize)));
            places.push((first..bins.count(), codes));
        }
        Self { bins, places }
    }
}

/// The moments of some consecutive vectors of bins.
#[derive(Default)]
pub struct BinMoments {
    vectors: Range<usize>,
    moments: [[[f64; LANES]; 3]; Bins::VECTORS],
}

impl BinMoments {
    /// Forgets the sums, as the order of the rows has changed.
    pub fn clear(&mut self) {
        self.vectors = 0..0;
    }

    /// Writes each code's moments for the first of `attributes`. The others will be asked for next, with the same
    /// order. Returns false if the attribute has no bins.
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
                let block_end = (bin / Bins::BLOCK + 1) * Bins::BLOCK;
                let last = upcoming
                    .clone()
                    .take_while(|bins| bins.start < block_end)
                    .last()
                    .map_or(bin, |bins| bins.end.min(block_end) - 1);
                self.sum(bins.bins.block(bin / Bins::BLOCK), bin / LANES..last / LANES + 1, pass);
            }
            let moments = self.moments[bin / LANES - self.vectors.start].map(|lanes| lanes[bin % LANES]);
            sums[code as usize * 3..][..3].copy_from_slice(&moments);
        }
        !codes.is_empty()
    }

    fn sum(&mut self, masks: &[[u8; Bins::VECTORS]], vectors: Range<usize>, pass: &Pass) {
        let first = vectors.start % Bins::VECTORS;
        simd::with_simd!(simd => match vectors.len() {
            1 => self.sum_vectors::<_, 1>(simd, masks, first, pass),
            2 => self.sum_vectors::<_, 2>(simd, masks, first, pass),
            3 => self.sum_vectors::<_, 3>(simd, masks, first, pass),
            _ => self.sum_vectors::<_, 4>(simd, masks, first, pass),
        });
        self.vectors = vectors;
    }

    #[inline(always)]
    fn sum_vectors<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        masks: &[[u8; Bins::VECTORS]],
        first: usize,
        pass: &Pass,
    ) {
        let (ids, first, mut sums) = (pass.rows.ids(), first.min(Bins::VECTORS - N), [[f64x8::splat(simd, 0.0); 3]; N]);
        for (&at, terms) in pass.order.iter().zip(pass.criterion.terms(pass.order)) {
            for (sums, &mask) in sums.iter_mut().zip(&masks[ids[at as usize] as usize][first..first + N]) {
                for (sums, term) in sums.iter_mut().zip(terms) {
                    Bins::sum_into(sums, mask, term);
                }
            }
        }
        for (moments, sums) in self.moments.iter_mut().zip(sums) {
            *moments = [sums[0].to_array(), sums[1].to_array(), sums[2].to_array()];
        }
    }
}

/// What is summed, and in which order of positions.
pub struct Pass<'a> {
    pub rows: &'a Rows,
    pub criterion: &'a SquaredError<'a>,
    pub order: &'a [u32],
}
