//! A fitted change of attributes, which any rows can pass through.

use crate::data::{Column, Kind, Rows, Table, View};
use crate::learner::{Context, Model, Predictions, Result};
use std::sync::Arc;

/// Makes one attribute's replacements, for every row of its column.
pub type Derived = Box<dyn Fn(&Arc<Column>) -> Vec<Arc<Column>> + Send + Sync>;

/// Fits an attribute filter that has no options and cannot fail.
pub type Fit = fn(&View) -> Transform;

/// A sequence of steps from table to table. The default changes nothing. Cloning is cheap.
#[derive(Clone, Default)]
pub struct Transform {
    steps: Vec<Step>,
}

#[derive(Clone)]
struct Step {
    map: Arc<dyn Fn(&Table) -> Table + Send + Sync>,
    /// Whether the step computes values, and does not just pick columns.
    computes: bool,
    /// Whether it may change a table.
    concerns: fn(&Table) -> bool,
}

impl Step {
    /// A training fold goes through with its whole table, so that untouched columns keep their ranks. A few rows
    /// are copied out first.
    fn wants_copy_of(&self, rows: &Rows) -> bool {
        self.computes && rows.len() < rows.table().row_count() / 2
    }

    fn apply(&self, rows: &Rows) -> Rows {
        if !self.wants_copy_of(rows) {
            return Rows::new(Arc::new((self.map)(rows.table())), rows.ids().to_vec());
        }
        let columns = rows.columns().iter().map(|column| Arc::new(column.gather(rows.ids()))).collect();
        let copy = Table::new(columns, rows.len()).with_class_position(rows.table().class_position());
        Rows::all(Arc::new((self.map)(&copy)))
    }
}

impl Transform {
    /// Computes a new table from the old one, row for row.
    pub fn computing(map: impl Fn(&Table) -> Table + Send + Sync + 'static) -> Self {
        Self::computing_if(|_| true, map)
    }

    /// The same for the tables that it `concerns`. Others pass as they are, and keep their memos.
    pub fn computing_if(concerns: fn(&Table) -> bool, map: impl Fn(&Table) -> Table + Send + Sync + 'static) -> Self {
        Self { steps: vec![Step { map: Arc::new(map), computes: true, concerns }] }
    }

    /// Replaces attributes in place. `None` keeps one as it is.
    pub fn replacing(replacements: impl IntoIterator<Item = Option<Derived>>) -> Self {
        let replacements: Vec<_> = replacements.into_iter().collect();
        if replacements.iter().all(Option::is_none) {
            return Self::default();
        }
        Self::computing(move |table| {
            let (mut columns, mut class_position) = (Vec::new(), 0);
            for (attribute, (column, derive)) in table.columns().iter().zip(&replacements).enumerate() {
                columns.extend(derive.as_ref().map_or_else(|| vec![column.clone()], |derive| derive(column)));
                if attribute < table.class_position() {
                    class_position = columns.len();
                }
            }
            Table::new(columns, table.row_count()).with_class_position(class_position)
        })
    }

    /// Keeps these attributes in this order, with the class after `class_position` of them.
    pub fn keeping(attributes: Vec<usize>, class_position: usize) -> Self {
        let map = move |table: &Table| {
            let columns = attributes.iter().map(|&attribute| table.columns()[attribute].clone()).collect();
            Table::new(columns, table.row_count()).with_class_position(class_position)
        };
        Self { steps: vec![Step { map: Arc::new(map), computes: false, concerns: |_| true }] }
    }

    /// Keeps these attributes, which ascend, and leaves the class where it is among them.
    pub fn retaining(table: &Table, kept: impl Iterator<Item = usize>) -> Self {
        let kept: Vec<usize> = kept.collect();
        if kept.len() == table.columns().len() {
            return Self::default();
        }
        let class_position = kept.partition_point(|&attribute| attribute < table.class_position());
        Self::keeping(kept, class_position)
    }

    pub fn apply(&self, rows: &Rows) -> Rows {
        self.steps
            .iter()
            .fold(rows.clone(), |rows, step| if (step.concerns)(rows.table()) { step.apply(&rows) } else { rows })
    }

    /// Transforms the attributes, and keeps class and weights.
    pub fn apply_to_view(&self, data: &View) -> View {
        self.steps.iter().fold(data.clone(), |data, step| {
            // A few training rows are copied all the same, which spares the learner ranking a long table.
            let is_copied = step.wants_copy_of(data.rows());
            if !is_copied && !(step.concerns)(data.rows().table()) {
                return data;
            }
            let class = if is_copied { Arc::new(data.class().gather(data.ids())) } else { data.class().clone() };
            data.relocated(step.apply(data.rows()), class)
        })
    }

    /// A model that takes untransformed rows, from one that was trained on transformed rows.
    pub fn before(self, model: Arc<dyn Model>) -> Arc<dyn Model> {
        Arc::new(Transformed { transform: self, model })
    }
}

struct Transformed {
    transform: Transform,
    model: Arc<dyn Model>,
}

impl Model for Transformed {
    fn predict(&self, rows: &Rows, context: &Context) -> Result<Predictions> {
        self.model.predict(&self.transform.apply(rows), context)
    }

    fn describe(&self) -> Option<String> {
        self.model.describe()
    }
}

/// Filtered training rows, and the way to bring other rows into the same form.
#[derive(Clone)]
pub struct Filtered {
    pub data: View,
    pub transform: Transform,
}

impl Filtered {
    /// Training rows with unchanged attributes.
    pub fn rows(data: View) -> Self {
        Self { data, transform: Transform::default() }
    }

    pub fn by(data: &View, transform: Transform) -> Self {
        Self { data: transform.apply_to_view(data), transform }
    }

    /// Fits attribute filters in turn, each on the output of the one before.
    pub fn through(data: &View, filters: &[Fit]) -> Self {
        filters.iter().fold(Self::rows(data.clone()), |so_far, filter| {
            let next = Self::by(&so_far.data, filter(&so_far.data));
            so_far.followed_by(next)
        })
    }

    /// `next` must have been fitted on this output.
    #[must_use]
    pub fn followed_by(mut self, next: Self) -> Self {
        self.transform.steps.extend(next.transform.steps);
        Self { data: next.data, ..self }
    }
}

/// Replaces each number of a column.
pub(super) fn map_numbers(column: &Arc<Column>, map: impl Fn(f64) -> f64) -> Vec<Arc<Column>> {
    let mapped = match column.kind() {
        Kind::Numeric => Column::computed(column.name(), column.numbers(), map),
        _ => with_values(column, column.numbers().iter().map(|&number| map(number)).collect()),
    };
    vec![Arc::new(mapped.derived_from(column))]
}

/// A numeric, date or nominal column like this one, with other values as [`Column::value`] gives them.
pub(super) fn with_values(column: &Column, values: Vec<f64>) -> Column {
    match column.kind() {
        Kind::Numeric => Column::numeric(column.name(), values),
        Kind::Date => {
            let written = values.iter().map(f64::to_string).collect();
            Column::date(column.name(), values, written)
        }
        Kind::Nominal | Kind::Text => {
            let code = |value: f64| if value.is_nan() { u32::MAX } else { value as u32 };
            Column::nominal(column.name(), column.labels(), values.into_iter().map(code).collect())
        }
    }
}
