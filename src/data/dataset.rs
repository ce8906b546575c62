//! A whole data set, ready for an experiment.

use super::{Column, Rows, Table, View};
use std::sync::Arc;

/// Attributes, a class and a weight for each row. Cloning is cheap.
#[derive(Clone)]
pub struct Dataset {
    table: Arc<Table>,
    class: Arc<Column>,
    weights: Arc<[f64]>,
    is_weighted: bool,
}

impl Dataset {
    /// Takes the columns in file order, the class among them. Without `weights` every row weighs 1.
    ///
    /// # Panics
    /// If there is no column at `class_position`.
    pub fn new(mut columns: Vec<Arc<Column>>, class_position: usize, weights: Option<Vec<f64>>) -> Self {
        let class = columns.remove(class_position);
        let table = Arc::new(Table::new(columns, class.row_count()).with_class_position(class_position));
        let is_weighted = weights.is_some();
        let weights = weights.map_or_else(|| std::iter::repeat_n(1.0, class.row_count()).collect(), Arc::from);
        Self { table, class, weights, is_weighted }
    }

    pub fn table(&self) -> &Arc<Table> {
        &self.table
    }

    pub fn class(&self) -> &Arc<Column> {
        &self.class
    }

    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// One row's weight, which usually needs no look at memory.
    #[inline]
    pub fn weight(&self, row: u32) -> f64 {
        if self.is_weighted { self.weights[row as usize] } else { 1.0 }
    }

    pub fn row_count(&self) -> usize {
        self.table.row_count()
    }

    /// These rows, to train on.
    pub fn view(&self, ids: Vec<u32>) -> View {
        let weights: Arc<[f64]> = ids.iter().map(|&row| self.weight(row)).collect();
        View::new(self.rows(ids), self.class.clone(), weights)
    }

    /// Every row in file order, to train on.
    pub fn view_all(&self) -> View {
        View::new(Rows::all(self.table.clone()), self.class.clone(), self.weights.clone())
    }

    /// These rows without their class, to predict.
    pub fn rows(&self, ids: Vec<u32>) -> Rows {
        Rows::new(self.table.clone(), ids)
    }
}
