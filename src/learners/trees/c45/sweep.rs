//! The entropy at each cut, row by row. This beats a histogram where there are many classes and most rows have a value
//! of their own.

use super::marks::{BLOCK, Marks, Present};
use super::planes::Planes;
use super::search::Node;
use crate::data::{Codes, Column};
use crate::numeric::ClassTerms;
use crate::numeric::tolerant::EPSILON;
use fearless_simd::prelude::*;

#[derive(Default)]
pub struct Sweep {
    marks: Marks,
    /// By code, where its rows end in `sorted`. Zeros between uses.
    ends: Vec<u32>,
    /// Each row's class and weight.
    sorted: Vec<(u32, f64)>,
    terms: ClassTerms,
}

impl Sweep {
    #[inline(always)]
    pub fn suits(column: &Column, node: &Node) -> bool {
        ClassTerms::is_quicker(node.runs.len(), column.codes().numbers.len(), node.rows.len())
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
    ) -> Present<'_> {
        let (Self { marks, ends, sorted, terms }, blocks) = (self, codes.levels as usize / BLOCK + 1);
        marks.start(blocks, node.rows.len());
        ends.resize(ends.len().max(codes.levels as usize + 1), 0);
        sorted.resize(sorted.len().max(node.rows.len()), (0, 0.0));
        let (ends, seen) = (&mut ends[..=codes.levels as usize], &mut marks.bytes()[..=codes.levels as usize]);
        for code in node.rows.iter().map(|&row| codes.of_row[row as usize] as usize) {
            (ends[code], seen[code]) = (ends[code] + 1, 1);
        }
        let present = marks.take(simd, 0..blocks, codes, node.rows);
        let known =
            present.values.iter().fold(0, |start, &code| start + std::mem::replace(&mut ends[code as usize], start));
        ends[codes.levels as usize] = known;
        let weights = node.cases.weights();
        let (of_row, class_of) = (&codes.of_row[..weights.len()], &classes.of_row[..weights.len()]);
        for row in node.rows.iter().map(|&row| row as usize) {
            let end = &mut ends[of_row[row] as usize];
            sorted[*end as usize] = (class_of[row], weights[row]);
            *end += 1;
        }
        ends[codes.levels as usize] = 0;

        terms.sweep(simd, sorted[..known as usize].iter().copied(), classes.levels as usize, EPSILON);
        let (totals, own_terms) = planes.summed(present.values.len());
        for ((&code, total), term) in present.values.iter().zip(totals).zip(own_terms) {
            let last = std::mem::take(&mut ends[code as usize]) as usize - 1;
            (*total, *term) = (terms.totals[last], terms.terms[last]);
        }
        present
    }
}
