//! A whole data set, ready for an experiment.

use super::{Column, Rows, Table, View};
use std::sync::Arc;

/// Attributes, a class and a weight for each row. Cloning is cheap.
#[derive(Clone)]
pub struct Dataset {
    table: Arc<Table>,
    class: Arc<Column>,
    weights: Arc<[f64]>,
}

impl Dataset {
    /// Takes the columns in file order, the class among them. Without `weights` every row weighs 1.
    ///
    /// # Panics
    /// If there is no column at `class_position`.
    pub fn new(mut columns: Vec<Arc<Column>>, class_position: usize, weights: Option<Vec<f64>>) -> Self {
        let class = columns.remove(class_position);
        let table = Arc::new(Table::new(columns, class.row_count()).with_class_position(class_position));
        let weights = weights.unwrap_or_else(|| vec![1.0; class.row_count()]).into();
        Self { table, class, weights }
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

    pub fn row_count(&self) -> usize {
        self.table.row_count()
    }

    /// These rows, to train on.
    pub fn view(&self, ids: Vec<u32>) -> View {
        let weights: Vec<f64> = ids.iter().map(|&row| self.weights[row as usize]).collect();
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
