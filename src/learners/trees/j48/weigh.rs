//! Sending the training rows through the final tests. Every sum runs in Weka's order, because the last bits settle
//! ties between classes, and a stack counts the distinct probabilities.

use super::shape::Shape;
use crate::data::{Codes, View};
use crate::learner::descend;
use crate::learners::trees::c45::{self, Row, Tables};
use crate::learners::trees::parts::{self, Case};
use crate::numeric::bits::Bits;
use crate::numeric::tolerant;

/// Which nodes are weighed.
#[derive(Clone, Copy)]
pub enum Extent<'a> {
    All,
    /// Those that may have to answer.
    Answering,
    /// Of those, the marked ones. The parent of a marked node is marked.
    Marked(&'a Bits),
}

/// Sums the weights of the `rough` tables afresh.
pub fn weigh(shape: &Shape, rough: &Tables, data: &View, extent: Extent) -> Tables {
    let classes = vec![0.0; data.class_count()];
    let mut scales = Scales { shape, data, tables: rough.clone(), extent, classes };
    scales.visit(0, &parts::in_order(data));
    scales.tables
}

struct Scales<'a> {
    shape: &'a Shape,
    data: &'a View,
    tables: Tables,
    extent: Extent<'a>,
    /// All zero between uses.
    classes: Vec<f64>,
}

impl Scales<'_> {
    fn visit(&mut self, node: usize, cases: &[Case]) {
        let Some(fork) = self.shape.below(node) else { return self.count(node, cases) };
        let is_light = |branch| self.tables.get(fork.table, Row::Weight, branch) < 2.0 * tolerant::EPSILON;
        if matches!(self.extent, Extent::All) || (0..fork.table.branches).any(is_light) {
            self.count(node, cases);
        }
        let (shares, branches) = c45::share_out(&fork.test, self.data.columns(), cases);
        self.tables.row_mut(fork.table, Row::Share)[..shares.len()].copy_from_slice(&shares);
        for (child, cases) in fork.nodes().zip(branches) {
            if !matches!(self.extent, Extent::Marked(marked) if !marked.contains(child)) {
                descend(|| self.visit(child, &cases));
            }
        }
    }

    /// A node that has or had a test sums the cases that lack its value last.
    fn count(&mut self, node: usize, cases: &[Case]) {
        let mut weight = 0.0;
        let mut add = |case: &Case| {
            self.classes[case.class as usize] += case.weight;
            weight += case.weight;
        };
        match self.shape.weighed_by(node).map(|at| &self.data.columns()[at]).filter(|column| column.has_missing()) {
            Some(column) => {
                let Codes { of_row, levels, .. } = column.codes();
                let is_known = |case: &&Case| of_row[case.row as usize] < *levels;
                cases.iter().filter(is_known).chain(cases.iter().filter(|case| !is_known(case))).for_each(add);
            }
            None => cases.iter().for_each(&mut add),
        }
        let (table, branch) = self.shape.place(node);
        self.tables.row_mut(table, Row::Weight)[branch] = weight;
        for place in 0..self.tables.classes(table).len() {
            let class = self.tables.classes(table)[place] as usize;
            self.tables.row_mut(table, Row::Class(place))[branch] = std::mem::take(&mut self.classes[class]);
        }
    }
}
