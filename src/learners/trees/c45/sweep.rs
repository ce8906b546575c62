//! The entropy at each cut, row by row. Moving a row changes the term of its class alone, so this beats a histogram
//! where there are many classes and most rows have a value of their own.

use super::marks::{BLOCK, Marks};
use super::planes::Planes;
use super::search::{Node, phi};
use crate::data::{Codes, Column};
use crate::numeric::simd::{self, LANES};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;

/// A row costs as much in a sweep as this many cells of a histogram.
const CELLS_PER_ROW: usize = 7;

#[derive(Default)]
pub struct Sweep {
    marks: Marks,
    /// By code, where its rows end in `sorted`. Zeros between uses.
    ends: Vec<u32>,
    sorted: Vec<Step>,
    /// Beside each step: its class's weight up to it, which becomes that class's term, and that class's whole weight.
    lows: Vec<f64>,
    wholes: Vec<f64>,
    by_class: Vec<f64>,
}

#[derive(Clone, Copy, Default)]
struct Step {
    /// The row's own, and later that of all rows up to it.
    weight: f64,
    class: u32,
}

impl Sweep {
    #[inline(always)]
    pub fn suits(column: &Column, node: &Node) -> bool {
        let (classes, rows) = (node.runs.len(), node.rows.len());
        classes > CELLS_PER_ROW && classes * column.codes().numbers.len() > CELLS_PER_ROW * rows
    }

    /// Fills the planes for a numeric attribute, and returns its codes at the node. `classes` are those of all rows.
    #[inline(always)]
    pub fn run<S: Simd>(
        &mut self,
        simd: S,
        codes: &Codes,
        classes: &Codes,
        node: &Node,
        planes: &mut Planes,
    ) -> &[u32] {
        let Self { marks, ends, sorted, lows, wholes, by_class } = self;
        let (blocks, room) = (codes.levels as usize / BLOCK + 1, node.rows.len() + LANES);
        marks.start(blocks, node.rows.len());
        if ends.len() <= codes.levels as usize || sorted.len() < room {
            ends.resize(ends.len().max(codes.levels as usize + 1), 0);
            sorted.resize(sorted.len().max(room), Step::default());
            lows.resize(sorted.len(), 0.0);
            wholes.resize(sorted.len(), 0.0);
        }
        let (ends, seen) = (&mut ends[..=codes.levels as usize], &mut marks.bytes()[..=codes.levels as usize]);
        for code in node.rows.iter().map(|&row| codes.of_row[row as usize] as usize) {
            (ends[code], seen[code]) = (ends[code] + 1, 1);
        }
        let (present, known) = (
            marks.take(simd, 0..blocks, &codes.of_row, node.rows),
            node.rows.len() - ends[codes.levels as usize] as usize,
        );
        present.iter().fold(0, |start, &code| start + std::mem::replace(&mut ends[code as usize], start));
        let weights = node.cases.weights();
        let (of_row, class_of) = (&codes.of_row[..weights.len()], &classes.of_row[..weights.len()]);
        for row in node.rows.iter().map(|&row| row as usize) {
            let end = &mut ends[of_row[row] as usize];
            sorted[*end as usize] = Step { weight: weights[row], class: class_of[row] };
            *end += 1;
        }
        ends[codes.levels as usize] = 0;

        by_class.clear();
        by_class.resize((classes.levels as usize).next_multiple_of(LANES), 0.0);
        sum_terms(simd, &mut sorted[..known], (lows, wholes), by_class);
        let values = present.strip_suffix(&[codes.levels]).unwrap_or(present);
        let (totals, terms) = planes.summed(values.len());
        for ((&code, total), term) in values.iter().zip(totals).zip(terms) {
            let last = std::mem::take(&mut ends[code as usize]) as usize - 1;
            (*total, *term) = (sorted[last].weight, lows[last]);
        }
        present
    }
}

/// Leaves in `lows` the sum, over the classes and both sides, of φ after each step.
#[inline(always)]
fn sum_terms<S: Simd>(simd: S, steps: &mut [Step], (lows, wholes): (&mut [f64], &mut [f64]), by_class: &mut [f64]) {
    let mut total = 0.0;
    for (step, low) in steps.iter_mut().zip(&mut *lows) {
        let own = &mut by_class[step.class as usize];
        (*own, total) = (*own + step.weight, total + step.weight);
        (*low, step.weight) = (*own, total);
    }
    steps.iter().zip(&mut *wholes).for_each(|(step, whole)| *whole = by_class[step.class as usize]);
    for first in (0..steps.len()).step_by(LANES) {
        let low = simd::load(simd, lows, first);
        simd::store(phi(low) + phi(simd::load(simd, wholes, first) - low), lows, first);
    }
    let mut start = f64x8::splat(simd, 0.0);
    for own in by_class.as_chunks_mut::<LANES>().0 {
        let terms = phi(f64x8::load_array(simd, *own));
        (*own, start) = (terms.to_array(), start + terms);
    }
    let mut sum = simd::sum(start);
    for (step, term) in steps.iter().zip(lows) {
        sum += *term - std::mem::replace(&mut by_class[step.class as usize], *term);
        *term = sum;
    }
}
