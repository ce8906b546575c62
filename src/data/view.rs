//! Weighted rows with a class: what a learner trains on.

use super::row_hash::row_hash;
use super::{Column, Memo, Rows};
use crate::numeric::{self, Random, WeightedSampler, lanes};
use std::sync::Arc;

/// Training data: [`Rows`], a class column indexed by row, and weights indexed by position. Cloning is cheap.
#[derive(Clone)]
pub struct View {
    rows: Rows,
    class: Arc<Column>,
    weights: Arc<[f64]>,
    memo: Arc<Memo>,
}

impl View {
    pub(crate) fn new(rows: Rows, class: Arc<Column>, weights: impl Into<Arc<[f64]>>) -> Self {
        let weights = weights.into();
        debug_assert!(weights.len() == rows.len() && class.row_count() == rows.table().row_count());
        Self { rows, class, weights, memo: Arc::default() }
    }

    /// The rows without their class.
    pub fn rows(&self) -> &Rows {
        &self.rows
    }

    /// The row at each position.
    pub fn ids(&self) -> &[u32] {
        self.rows.ids()
    }

    /// The attributes, without the class.
    pub fn columns(&self) -> &[Arc<Column>] {
        self.rows.columns()
    }

    /// The class of every row of the table. A learner reads it at [`View::ids`] only.
    pub fn class(&self) -> &Arc<Column> {
        &self.class
    }

    /// The number of declared classes; 0 for a numeric class.
    pub fn class_count(&self) -> usize {
        self.class.labels().len()
    }

    /// How many numbers a prediction has: one for each class, or one for a numeric class.
    pub(crate) fn prediction_width(&self) -> usize {
        self.class_count().max(1)
    }

    /// The weight at each position.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// The number of positions.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// What depends on exactly these rows, class and weights, such as a model that two members of a stack both need.
    pub(crate) fn memo(&self) -> &Memo {
        &self.memo
    }

    /// The nominal class at each position; `class_count()` where it is missing.
    pub fn classes(&self) -> impl ExactSizeIterator<Item = usize> + Clone + '_ {
        let codes = &self.class.codes().of_row;
        self.ids().iter().map(|&row| codes[row as usize] as usize)
    }

    /// The class at each position as a number; NaN where it is missing.
    pub fn targets(&self) -> impl ExactSizeIterator<Item = f64> + Clone + '_ {
        self.ids().iter().map(|&row| self.class.value(row))
    }

    /// The weight of each nominal class, summed in row order.
    pub fn class_weights(&self) -> Vec<f64> {
        let mut totals = vec![0.0; self.class_count() + 1];
        self.classes().zip(self.weights()).for_each(|(class, weight)| totals[class] += weight);
        totals.pop();
        totals
    }

    pub(crate) fn total_weight(&self) -> f64 {
        numeric::sum(&self.weights)
    }

    pub(crate) fn has_unit_weights(&self) -> bool {
        self.all_weights(|weight| weight == 1.0)
    }

    pub(crate) fn has_uniform_weights(&self) -> bool {
        self.all_weights(|weight| weight == self.weights[0])
    }

    /// Whether all weights are whole, so that sums of them are exact in any order.
    pub(crate) fn has_whole_weights(&self) -> bool {
        self.all_weights(|weight| (weight == weight.round_ties_even()) & (0.0..=u32::MAX.into()).contains(&weight))
    }

    #[inline(always)]
    fn all_weights(&self, test: impl Fn(f64) -> bool) -> bool {
        lanes::vectorized(
            #[inline(always)]
            || {
                for weights in self.weights.chunks(256) {
                    if !weights.iter().fold(true, |all, &weight| all & test(weight)) {
                        return false;
                    }
                }
                true
            },
        )
    }

    /// The weight that each row of the table has here, if all weights are whole and their sum is small enough. They
    /// can then be counted in the table's order, and in integers.
    pub(crate) fn counts_by_row(&self) -> Option<Vec<u32>> {
        (self.has_whole_weights() && self.total_weight() <= f64::from(u32::MAX)).then(|| {
            let mut by_row = vec![0; self.class.row_count()];
            self.ids().iter().zip(self.weights()).for_each(|(&row, &weight)| by_row[row as usize] += weight as u32);
            by_row
        })
    }

    /// Every position, in order: a start for [`View::select`].
    pub(crate) fn positions(&self) -> Vec<u32> {
        (0..self.len() as u32).collect()
    }

    /// The rows at these positions, with their weights.
    #[must_use]
    pub(crate) fn select(&self, positions: &[u32]) -> Self {
        let weights: Arc<[f64]> = positions.iter().map(|&at| self.weights[at as usize]).collect();
        Self::new(self.rows.select(positions), self.class.clone(), weights)
    }

    #[must_use]
    pub(crate) fn with_weights(&self, weights: impl Into<Arc<[f64]>>) -> Self {
        Self::new(self.rows.clone(), self.class.clone(), weights)
    }

    /// A copy with an empty memo. A model that is kept in this view's memo must hold this, or neither is ever freed.
    #[must_use]
    pub(crate) fn detached(&self) -> Self {
        self.with_weights(self.weights.clone())
    }

    /// The same rows and weights with another target, which has a value for each row of the table.
    #[must_use]
    pub(crate) fn with_class(&self, class: Arc<Column>) -> Self {
        Self::new(self.rows.clone(), class, self.weights.clone())
    }

    /// The same weights for these rows' counterparts in another table.
    #[must_use]
    pub(crate) fn relocated(&self, rows: Rows, class: Arc<Column>) -> Self {
        Self::new(rows, class, self.weights.clone())
    }

    /// The same rows with only these attributes, in this order, and the class last.
    #[must_use]
    pub(crate) fn project(&self, attributes: &[usize]) -> Self {
        Self::new(self.rows.project(attributes), self.class.clone(), self.weights.clone())
    }

    /// The rows that have a class.
    #[must_use]
    pub fn labelled(&self) -> Self {
        if !self.class.has_missing() {
            return self.clone();
        }
        let mut positions = self.positions();
        positions.retain(|&at| !self.class.is_missing(self.ids()[at as usize]));
        if positions.len() == self.len() { self.clone() } else { self.select(&positions) }
    }

    #[must_use]
    pub(crate) fn shuffled(&self, random: &mut Random) -> Self {
        let mut positions = self.positions();
        random.shuffle(&mut positions);
        self.select(&positions)
    }

    /// `count` positions drawn by weight, with replacement; `None` if the rows weigh nothing.
    pub(crate) fn draw(&self, count: usize, random: &mut Random) -> Option<Vec<u32>> {
        let sampler = self.memo.get(|| WeightedSampler::new(&self.weights));
        sampler.as_ref().as_ref().map(|sampler| (0..count).map(|_| sampler.draw(random)).collect())
    }

    /// As many rows as there are, drawn by weight, each of weight 1. Rows that weigh nothing give no rows.
    #[must_use]
    pub(crate) fn resampled(&self, random: &mut Random) -> Self {
        let drawn = self.draw(self.len(), random).unwrap_or_default();
        Self::new(self.rows.select(&drawn), self.class.clone(), vec![1.0; drawn.len()])
    }

    /// Weka's data-seeded generator: its seed is `seed` plus the hash of one row's text.
    pub(crate) fn data_seeded(&self, seed: i64) -> Random {
        if self.is_empty() {
            return Random::new(seed);
        }
        let row = self.ids()[Random::new(seed).below(self.len())];
        Random::new(i64::from(row_hash(self.rows.table(), &self.class, row)).wrapping_add(seed))
    }
}
