//! Several numeric targets on the same rows, as one round of LogitBoost has them.

use super::{Context, Model, Result};
use crate::data::{Column, Rows, View};
use crate::numeric::simd::LANES;
use std::sync::Arc;

/// Lists of one number for each position, each padded to whole vectors.
#[derive(Clone)]
pub struct Planes {
    count: usize,
    len: usize,
    values: Vec<f64>,
}

impl Planes {
    pub fn zeros(count: usize, len: usize) -> Self {
        Self { count, len, values: vec![0.0; count * len.next_multiple_of(LANES)] }
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.count
    }

    /// The vectors in one plane.
    #[inline(always)]
    pub fn blocks(&self) -> usize {
        self.len.div_ceil(LANES)
    }

    #[inline(always)]
    pub fn get(&self, plane: usize) -> &[f64] {
        &self.values[plane * self.blocks() * LANES..][..self.len]
    }

    #[inline(always)]
    pub fn get_mut(&mut self, plane: usize) -> &mut [f64] {
        let start = plane * self.blocks() * LANES;
        &mut self.values[start..][..self.len]
    }

    /// All planes, one after the other.
    #[inline(always)]
    pub fn vectors(&self) -> &[[f64; LANES]] {
        self.values.as_chunks().0
    }

    #[inline(always)]
    pub fn vectors_mut(&mut self) -> &mut [[f64; LANES]] {
        self.values.as_chunks_mut().0
    }
}

/// A plane of targets and one of weights for each response. The padding weighs nothing.
pub struct Responses {
    pub targets: Planes,
    pub weights: Planes,
}

impl Responses {
    /// The numeric class of rows that all have one.
    pub fn of(data: &View) -> Self {
        let (mut targets, mut weights) = (Planes::zeros(1, data.len()), Planes::zeros(1, data.len()));
        targets.get_mut(0).iter_mut().zip(data.targets()).for_each(|(to, target)| *to = target);
        weights.get_mut(0).copy_from_slice(data.weights());
        Self { targets, weights }
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.targets.count()
    }

    #[inline(always)]
    pub fn get(&self, response: usize) -> Response<'_> {
        Response { targets: self.targets.get(response), weights: self.weights.get(response) }
    }
}

/// A numeric target and a weight for each position of some rows. Repeats of a row have the same target.
#[derive(Clone, Copy)]
pub struct Response<'a> {
    pub targets: &'a [f64],
    pub weights: &'a [f64],
}

impl Response<'_> {
    pub fn view(&self, rows: &Rows) -> View {
        let mut by_row = vec![0.0; rows.table().row_count()];
        rows.ids().iter().zip(self.targets).for_each(|(&row, &target)| by_row[row as usize] = target);
        View::new(rows.clone(), Arc::new(Column::numeric("response", by_row)), self.weights)
    }
}

/// Learns [`Responses`] on one list of rows, round after round. Predicting never changes its models.
pub trait Fitter: Send {
    fn fit_each(&mut self, responses: &Responses, context: &Context) -> Result<Box<dyn Models>>;
}

/// A model for each of some [`Responses`].
pub trait Models: Send + Sync {
    /// Writes each model's numbers into its plane.
    fn predict(&self, rows: &Rows, numbers: &mut Planes, context: &Context) -> Result<()>;

    /// The models one by one.
    fn each(&self) -> Vec<Arc<dyn Model>>;
}

impl Models for Vec<Arc<dyn Model>> {
    fn predict(&self, rows: &Rows, numbers: &mut Planes, context: &Context) -> Result<()> {
        for (plane, model) in self.iter().enumerate() {
            numbers.get_mut(plane).copy_from_slice(model.predict(rows, context)?.values());
        }
        Ok(())
    }

    fn each(&self) -> Vec<Arc<dyn Model>> {
        self.clone()
    }
}
