//! A finished J48 tree.

use super::grow::{Grown, NO_HOME};
use super::rough;
use super::shape::Shape;
use super::walk::{BATCH, Piece, Walker};
use super::weigh::{self, Extent};
use crate::data::{Rows, View};
use crate::learner::{Context, Decision, Model, Predictions, Result, descend};
use crate::learners::trees::c45::{self, Row, Tables};
use crate::learners::trees::outline::{self, Outline};
use crate::learners::trees::parts::Values;
use crate::numeric::bits::Bits;
use crate::numeric::{simd, tolerant};
use std::sync::{Arc, OnceLock};

pub struct Tree {
    grown: Grown,
    /// By node, the class that clearly leads there, if one does.
    winners: Vec<u32>,
    /// The tables with Weka's sums. Boosting asks only for classes, and can often do without.
    exact: OnceLock<Tables>,
    growing: View,
    laplace: bool,
}

impl Tree {
    pub fn new(mut grown: Grown, exact: Option<Tables>, growing: &View, laplace: bool) -> Self {
        let winners = simd::with_simd!(simd => {
            for fork in &grown.shape.forks {
                grown.tables.set_shares(simd, fork.table);
            }
            rough::winners(simd, &grown.shape, &grown.tables)
        });
        let exact = exact.map_or_else(OnceLock::new, OnceLock::from);
        Self { grown, winners, exact, growing: growing.detached(), laplace }
    }

    fn rough(&self) -> Weighed<'_> {
        Weighed { shape: &self.grown.shape, tables: &self.grown.tables, data: &self.growing }
    }

    fn exact(&self) -> Weighed<'_> {
        if self.grown.is_exact {
            return self.rough();
        }
        let weigh = || weigh::weigh(&self.grown.shape, &self.grown.tables, &self.growing, Extent::Answering);
        Weighed { tables: self.exact.get_or_init(weigh), ..self.rough() }
    }

    /// Each row's class where it clearly leads, and [`Decision::NONE`] elsewhere.
    fn clear_classes(&self, rows: &Rows, values: &Values) -> Vec<u32> {
        // Boosting asks about the training rows, most of which are known to end at one leaf.
        let homes = if Arc::ptr_eq(rows.table(), self.growing.rows().table()) { &self.grown.homes[..] } else { &[] };
        let (winners, mut homeless, mut count) = (&self.winners[..], vec![0; rows.len()], 0);
        let mut classes = vec![0; rows.len()];
        for ((class, &row), place) in classes.iter_mut().zip(rows.ids()).zip(0..) {
            let home = *homes.get(row as usize).unwrap_or(&NO_HOME);
            (*class, homeless[count]) = (winners[(home as usize).min(winners.len() - 1)], place);
            count += usize::from(home == NO_HOME);
        }
        if count > 0 {
            let (tree, mut walker) = ((self.rough(), winners, self.laplace), Walker::new(&self.grown.shape, values));
            for places in homeless[..count].chunks(BATCH) {
                let pieces = places.iter().map(|&place| Piece::whole(rows, place)).collect();
                simd::with_simd!(simd => rough::lead(simd, tree, &mut walker, pieces, &mut classes));
            }
        }
        classes
    }

    /// The tables with Weka's sums wherever these rows go, unless all are at hand.
    fn weigh_for(&self, values: &Values, rows: impl Iterator<Item = u32>) -> Option<Tables> {
        if self.grown.is_exact || self.exact.get().is_some() {
            return None;
        }
        let (shape, mut marked) = (&self.grown.shape, Bits::new(self.grown.shape.node_count()));
        let mut ahead: Vec<(usize, u32)> = rows.map(|row| (0, row)).collect();
        while let Some((node, row)) = ahead.pop() {
            marked.insert(node);
            let Some(fork) = shape.below(node) else { continue };
            match fork.test.branch(values, row) {
                Some(branch) => ahead.push((fork.first + branch, row)),
                None => ahead.extend(fork.nodes().map(|child| (child, row))),
            }
        }
        Some(weigh::weigh(shape, &self.grown.tables, &self.growing, Extent::Marked(&marked)))
    }
}

impl Model for Tree {
    fn predict(&self, rows: &Rows, _: &Context) -> Result<Predictions> {
        let (tree, values) = (self.exact(), Values::of(rows));
        let mut predictions = Predictions::zeros(rows.len(), self.growing.class_count());
        let mut pieces: Vec<Piece> = (0..rows.len() as u32).map(|place| Piece::whole(rows, place)).collect();
        let mut walker = Walker::new(tree.shape, &values);
        pieces.chunks_mut(BATCH).for_each(|pieces| walker.advance(pieces));
        for (piece, answer) in pieces.iter().zip(predictions.rows_mut()) {
            tree.add_answer(piece.node as usize, 1.0, (&values, piece.row), self.laplace, answer);
        }
        Ok(predictions)
    }

    fn decide(&self, rows: &Rows, _: &Context) -> Result<Vec<Decision>> {
        let values = Values::of(rows);
        let classes = self.clear_classes(rows, &values);
        let mut decisions: Vec<_> = classes.iter().map(|&label| Decision { most_probable: label, label }).collect();
        if classes.iter().fold(true, |all, &class| all & (class != Decision::NONE)) {
            return Ok(decisions);
        }
        let unclear = Bits::matching(&classes, |&class| class == Decision::NONE);
        let tables = self.weigh_for(&values, unclear.iter().map(|place| rows.ids()[place]));
        let tree = tables.as_ref().map_or_else(|| self.exact(), |tables| Weighed { tables, ..self.rough() });
        for place in unclear.iter() {
            let answer = |laplace| {
                let mut answer = vec![0.0; self.growing.class_count()];
                tree.add_answer(0, 1.0, (&values, rows.ids()[place]), laplace, &mut answer);
                answer
            };
            let (plain, smoothed) = (answer(false), self.laplace.then(|| answer(true)));
            decisions[place] = c45::decide(smoothed.as_ref().unwrap_or(&plain), &plain);
        }
        Ok(decisions)
    }

    fn describe(&self) -> Option<String> {
        Some(outline::write(&self.exact()))
    }
}

/// A row of some table.
type Query<'a> = (&'a Values<'a>, u32);

/// A tree with one set of weights.
#[derive(Clone, Copy)]
pub struct Weighed<'a> {
    pub shape: &'a Shape,
    pub tables: &'a Tables,
    /// Any rows with the training attributes and class.
    pub data: &'a View,
}

impl Weighed<'_> {
    fn get(&self, node: usize, row: Row) -> f64 {
        let (table, branch) = self.shape.place(node);
        self.tables.get(table, row, branch)
    }

    pub fn classes(&self, node: usize) -> Vec<f64> {
        let (table, branch) = self.shape.place(node);
        self.tables.dense_weights(table, branch, self.data.class_count())
    }

    #[inline]
    pub fn is_empty(&self, node: usize) -> bool {
        self.shape.below(node).is_none() && tolerant::eq(self.get(node, Row::Weight), 0.0)
    }

    /// Adds the row's probabilities below `node`.
    fn add_answer(&self, mut node: usize, scale: f64, query: Query, laplace: bool, answer: &mut [f64]) {
        while let Some(fork) = self.shape.below(node) {
            let Some(branch) = fork.test.branch(query.0, query.1) else {
                // The branches are summed on their own first, as in Weka.
                let mut sum = vec![0.0; answer.len()];
                for child in fork.nodes().filter(|&child| !self.is_empty(child)) {
                    descend(|| self.add_answer(child, self.get(child, Row::Share) * scale, query, laplace, &mut sum));
                }
                return answer.iter_mut().zip(sum).for_each(|(probability, sum)| *probability += sum);
            };
            node = fork.first + branch;
        }
        self.add_leaf(node, scale, laplace, answer);
    }

    /// Adds a leaf's probabilities, or its parent's if it is empty.
    pub fn add_leaf(&self, leaf: usize, scale: f64, laplace: bool, answer: &mut [f64]) {
        let node = if self.is_empty(leaf) { self.shape.above(leaf).node } else { leaf };
        let ((table, branch), weight) = (self.shape.place(node), self.get(node, Row::Weight));
        if laplace {
            let total = weight + answer.len() as f64;
            answer.iter_mut().zip(self.classes(node)).for_each(|(p, class)| *p += scale * ((class + 1.0) / total));
        } else if !tolerant::eq(weight, 0.0) {
            self.tables.class_weights(table, branch).for_each(|(class, own)| answer[class] += scale * (own / weight));
        }
    }
}

impl Outline for Weighed<'_> {
    fn branches(&self, node: usize) -> Vec<(String, usize)> {
        let Some(fork) = self.shape.below(node) else { return Vec::new() };
        fork.nodes().map(|child| (fork.test.describe(self.data.columns(), child - fork.first), child)).collect()
    }

    fn leaf(&self, node: usize, parent: usize) -> String {
        let majority = c45::majority(&self.classes(if self.is_empty(node) { parent } else { node }));
        outline::class_leaf(self.data.class(), majority, &self.classes(node))
    }
}
