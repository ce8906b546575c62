//! A finished J48 tree.

use super::grow::{Grown, NO_HOME};
use super::shape::Shape;
use super::weigh;
use crate::data::{Rows, View};
use crate::learner::{Context, Decision, Model, Predictions, Result, descend};
use crate::learners::trees::c45::{self, Row, Tables};
use crate::learners::trees::outline::{self, Outline};
use crate::learners::trees::parts::Values;
use crate::numeric::{first_max, simd, tolerant};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use std::sync::{Arc, OnceLock};

/// A class that leads by this much probability is chosen however the sums are rounded.
const CLEAR_LEAD: f64 = 2.0 * tolerant::EPSILON;

pub struct Tree {
    grown: Grown,
    /// By node, the class that has clearly more than half its weight, if one does.
    winners: Vec<u32>,
    /// The tables with Weka's sums. Boosting asks only for classes, and can often do without.
    exact: OnceLock<Tables>,
    growing: View,
    laplace: bool,
}

impl Tree {
    pub fn new(mut grown: Grown, exact: Option<Tables>, growing: &View, laplace: bool) -> Self {
        let (tables, mut winners) = (&mut grown.tables, Vec::with_capacity(grown.shape.node_count()));
        simd::with_simd!(simd => for fork in &grown.shape.forks {
            tables.set_shares(simd, fork.table);
            for first in fork.table.vectors() {
                let bar = tables.load(simd, fork.table, Row::Weight, first) * (0.5 + CLEAR_LEAD) + CLEAR_LEAD;
                let mut winner = f64x8::splat(simd, -1.0);
                for (place, &class) in tables.classes(fork.table).iter().enumerate() {
                    let wins = tables.load(simd, fork.table, Row::Class(place), first).simd_gt(bar);
                    winner = wins.select(f64x8::splat(simd, class.into()), winner);
                }
                winners.extend(winner.to_int::<fearless_simd::i64x8<_>>().to_array().map(|class| class as u32));
            }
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
        let weigh = || weigh::weigh(&self.grown.shape, &self.grown.tables, &self.growing, false);
        Weighed { tables: self.exact.get_or_init(weigh), ..self.rough() }
    }

    /// The decision for a row that is not known to end at a leaf with a winner.
    fn decide_by_walking(&self, query: Query, plain: &mut [f64]) -> Decision {
        let (rough, winner) = (self.rough(), |node: usize| self.winners[node]);
        let node = rough.walk(0, query).0;
        if self.grown.shape.below(node).is_none() && winner(node) != Decision::NONE {
            return Decision::agreed(Some(winner(node) as usize));
        }
        rough.answer(node, query, false, plain);
        let leader = first_max(plain);
        if !self.laplace && plain.iter().filter(|&&probability| probability > plain[leader] - CLEAR_LEAD).count() == 1 {
            return Decision::agreed(Some(leader));
        }
        let mut smoothed = plain.to_vec();
        self.exact().answer(node, query, false, plain);
        self.exact().answer(node, query, self.laplace, &mut smoothed);
        c45::decide(&smoothed, plain)
    }
}

impl Model for Tree {
    fn predict(&self, rows: &Rows, _: &Context) -> Result<Predictions> {
        let (tree, values) = (self.exact(), Values::of(rows));
        let mut predictions = Predictions::zeros(rows.len(), self.growing.class_count());
        for (&row, answer) in rows.ids().iter().zip(predictions.rows_mut()) {
            tree.answer(0, (&values, row), self.laplace, answer);
        }
        Ok(predictions)
    }

    fn decide(&self, rows: &Rows, _: &Context) -> Result<Vec<Decision>> {
        let (values, mut scratch) = (Values::of(rows), vec![0.0; self.growing.class_count()]);
        // Boosting asks about the training rows, most of which are known to end at one leaf.
        let homes = if Arc::ptr_eq(rows.table(), self.growing.rows().table()) { &self.grown.homes[..] } else { &[] };
        let decide = |&row: &u32| match self.winners.get(*homes.get(row as usize).unwrap_or(&NO_HOME) as usize) {
            Some(&class) if class != Decision::NONE => Decision { most_probable: class, label: class },
            _ => self.decide_by_walking((&values, row), &mut scratch),
        };
        Ok(rows.ids().iter().map(decide).collect())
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

    pub fn is_empty(&self, node: usize) -> bool {
        self.shape.below(node).is_none() && tolerant::eq(self.get(node, Row::Weight), 0.0)
    }

    /// Follows a row's values down to a leaf, the parent of an empty leaf, or a test whose value it lacks. Also
    /// returns whether it is the last.
    fn walk(&self, mut node: usize, (values, row): Query) -> (usize, bool) {
        let mut parent = node;
        while let Some(fork) = self.shape.below(node) {
            let Some(branch) = fork.test.branch(values, row) else { return (node, true) };
            (parent, node) = (node, fork.first + branch);
        }
        (if self.is_empty(node) { parent } else { node }, false)
    }

    /// Writes the row's probabilities below `node`.
    fn answer(&self, node: usize, query: Query, laplace: bool, answer: &mut [f64]) {
        answer.fill(0.0);
        self.add_answer(node, 1.0, query, laplace, answer);
    }

    fn add_answer(&self, node: usize, scale: f64, query: Query, laplace: bool, answer: &mut [f64]) {
        let (node, is_missing) = self.walk(node, query);
        if let Some(fork) = self.shape.below(node).filter(|_| is_missing) {
            // The branches are summed on their own first, as in Weka.
            let mut sum = vec![0.0; answer.len()];
            for child in fork.nodes().filter(|&child| !self.is_empty(child)) {
                descend(|| self.add_answer(child, self.get(child, Row::Share) * scale, query, laplace, &mut sum));
            }
            return answer.iter_mut().zip(sum).for_each(|(probability, sum)| *probability += sum);
        }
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
