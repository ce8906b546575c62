//! The classes' part of the entropy at every cut of a list of rows. Moving a row changes the term of its class alone.

use super::simd::{self, LANES};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;

/// A row costs as much in a sweep as this many cells of a table.
const CELLS_PER_ROW: usize = 7;

/// Keeps its buffers.
#[derive(Default)]
pub struct ClassTerms {
    /// After each row: the weight so far, and the sum of x·ln x over the classes' weights on both sides. Both have room
    /// for a further vector.
    pub totals: Vec<f64>,
    pub terms: Vec<f64>,
    /// Beside each row, its class's whole weight.
    wholes: Vec<f64>,
    by_class: Vec<f64>,
}

impl ClassTerms {
    /// Whether a sweep of the rows beats a table of each class's weight at each value.
    #[inline(always)]
    pub fn is_quicker(classes: usize, values: usize, rows: usize) -> bool {
        classes > CELLS_PER_ROW && classes * values > CELLS_PER_ROW * rows
    }

    /// `rows` gives each one's class and weight. A weight below `floor` has no term.
    #[inline(always)]
    pub fn sweep<S: Simd>(
        &mut self,
        simd: S,
        rows: impl ExactSizeIterator<Item = (u32, f64)> + Clone,
        classes: usize,
        floor: f64,
    ) {
        if self.totals.len() < rows.len() + LANES {
            for list in [&mut self.totals, &mut self.terms, &mut self.wholes] {
                list.resize(rows.len() + LANES, 0.0);
            }
        }
        self.by_class.clear();
        self.by_class.resize(classes.next_multiple_of(LANES), 0.0);
        let (terms, wholes, by_class) = (&mut self.terms[..], &mut self.wholes[..], &mut self.by_class[..]);
        let mut so_far = 0.0;
        for (((class, weight), total), low) in rows.clone().zip(&mut self.totals).zip(&mut *terms) {
            let own = &mut by_class[class as usize];
            (*own, so_far) = (*own + weight, so_far + weight);
            (*low, *total) = (*own, so_far);
        }
        rows.clone().zip(&mut *wholes).for_each(|((class, _), whole)| *whole = by_class[class as usize]);
        for first in (0..rows.len()).step_by(LANES) {
            let low = simd::load(simd, terms, first);
            let high = simd::load(simd, wholes, first) - low;
            simd::store(simd::x_ln_x(low, floor) + simd::x_ln_x(high, floor), terms, first);
        }
        let mut start = f64x8::splat(simd, 0.0);
        for own in by_class.as_chunks_mut::<LANES>().0 {
            let terms = simd::x_ln_x(f64x8::load_array(simd, *own), floor);
            (*own, start) = (terms.to_array(), start + terms);
        }
        let mut sum = simd::sum(start);
        for ((class, _), term) in rows.zip(terms) {
            sum += *term - std::mem::replace(&mut by_class[class as usize], *term);
            *term = sum;
        }
    }
}
