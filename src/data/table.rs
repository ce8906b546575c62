//! Attributes without the class, and lists of their rows.

use super::{Column, Kind, Memo};
use crate::numeric::cache;
use std::sync::{Arc, OnceLock};

/// The attribute columns of a data set, without its class.
pub struct Table {
    columns: Vec<Arc<Column>>,
    row_count: usize,
    class_position: usize,
    dates_and_texts: Vec<Arc<Column>>,
    has_labels: bool,
    has_missing: bool,
    memo: Memo,
}

impl Table {
    /// A table whose class, in Weka's numbering of attributes, comes last.
    pub fn new(columns: Vec<Arc<Column>>, row_count: usize) -> Self {
        debug_assert!(columns.iter().all(|column| column.row_count() == row_count));
        // Each fit asks for these, and a wide table is slow to go through.
        let (mut dates_and_texts, mut has_labels, mut has_missing) = (Vec::new(), false, false);
        for column in &columns {
            if matches!(column.kind(), Kind::Date | Kind::Text) {
                dates_and_texts.push(column.clone());
            }
            has_labels |= column.is_nominal();
            has_missing |= column.has_missing();
        }
        let (class_position, memo) = (columns.len(), Memo::default());
        Self { columns, row_count, class_position, dates_and_texts, has_labels, has_missing, memo }
    }

    /// Puts the class after this many attributes.
    #[must_use]
    pub fn with_class_position(self, class_position: usize) -> Self {
        Self { class_position, ..self }
    }

    pub fn columns(&self) -> &[Arc<Column>] {
        &self.columns
    }

    /// The columns that not every scheme takes.
    pub(crate) fn dates_and_texts(&self) -> &[Arc<Column>] {
        &self.dates_and_texts
    }

    /// Whether any attribute is nominal.
    pub(crate) fn has_labels(&self) -> bool {
        self.has_labels
    }

    pub(crate) fn has_missing(&self) -> bool {
        self.has_missing
    }

    /// Whether no attribute is nominal and no value is missing.
    pub(crate) fn is_complete_numbers(&self) -> bool {
        !(self.has_labels || self.has_missing)
    }

    pub fn row_count(&self) -> usize {
        self.row_count
    }

    /// How many attributes come before the class in the file. Weka's attribute ranges count the class too.
    pub fn class_position(&self) -> usize {
        self.class_position
    }

    /// Indexes of the whole table, shared by all folds. They may speed a fit but never change it.
    pub fn memo(&self) -> &Memo {
        &self.memo
    }
}

/// An ordered list of a table's rows, repeats allowed. A *row* is a number in the table; a *position* is a place
/// in this list. Cloning is cheap.
#[derive(Clone)]
pub struct Rows {
    shared: Arc<SharedRows>,
}

struct SharedRows {
    table: Arc<Table>,
    ids: Vec<u32>,
    values: OnceLock<Vec<OnceLock<Vec<f64>>>>,
    members: OnceLock<Vec<bool>>,
    memo: Memo,
}

impl Rows {
    pub(crate) fn new(table: Arc<Table>, ids: Vec<u32>) -> Self {
        Self {
            shared: Arc::new(SharedRows {
                table,
                ids,
                values: OnceLock::new(),
                members: OnceLock::new(),
                memo: Memo::default(),
            }),
        }
    }

    /// Every row of a table, in order.
    pub(crate) fn all(table: Arc<Table>) -> Self {
        let ids = (0..table.row_count as u32).collect();
        Self::new(table, ids)
    }

    pub(crate) fn table(&self) -> &Arc<Table> {
        &self.shared.table
    }

    /// The attributes.
    pub fn columns(&self) -> &[Arc<Column>] {
        &self.shared.table.columns
    }

    /// The row at each position.
    pub fn ids(&self) -> &[u32] {
        &self.shared.ids
    }

    /// The number of positions.
    pub fn len(&self) -> usize {
        self.shared.ids.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.shared.ids.is_empty()
    }

    /// An attribute's [`Column::value`] at each position, kept for those who ask again.
    pub fn values(&self, attribute: usize) -> &[f64] {
        let all = self.shared.values.get_or_init(|| vec![OnceLock::new(); self.columns().len()]);
        all[attribute].get_or_init(|| self.columns()[attribute].values(self.ids()))
    }

    /// By row of the table, whether it is among these.
    pub(crate) fn members(&self) -> &[bool] {
        self.shared.members.get_or_init(|| {
            let mut members = vec![false; self.table().row_count()];
            self.ids().iter().for_each(|&row| members[row as usize] = true);
            members
        })
    }

    /// By row of the table, how often it is among these.
    pub(crate) fn copies(&self) -> Vec<u32> {
        let mut copies = vec![0; self.table().row_count()];
        self.ids().iter().for_each(|&row| copies[row as usize] += 1);
        copies
    }

    /// Whether these are so much of the table that a pass over all of it, in order, beats scattered reads.
    pub(crate) fn are_many(&self) -> bool {
        self.len() > self.table().row_count() / 4
    }

    /// Brings a list that goes by table row into the cache, ahead of reads at these rows.
    pub(crate) fn prefetch<T: Copy>(&self, by_row: &[T]) {
        if self.are_many() {
            cache::warm(by_row);
        }
    }

    /// The entries of a list that goes by table row, by position.
    pub(crate) fn read<'a, T: Copy>(&'a self, by_row: &'a [T]) -> impl Iterator<Item = T> + 'a {
        self.prefetch(by_row);
        self.ids().iter().map(|&row| by_row[row as usize])
    }

    /// What depends on these rows but on no class or weight, such as sorted orders. Boosting rounds share it.
    pub(crate) fn memo(&self) -> &Memo {
        &self.shared.memo
    }

    /// The rows at these positions.
    #[must_use]
    pub(crate) fn select(&self, positions: &[u32]) -> Self {
        let ids = self.ids();
        Self::new(self.table().clone(), positions.iter().map(|&at| ids[at as usize]).collect())
    }

    /// The same rows with only these attributes, in this order, and the class last.
    #[must_use]
    pub(crate) fn project(&self, attributes: &[usize]) -> Self {
        let columns = attributes.iter().map(|&attribute| self.columns()[attribute].clone()).collect();
        Self::new(Arc::new(Table::new(columns, self.table().row_count)), self.ids().to_vec())
    }
}
