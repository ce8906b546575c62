//! Immutable columns, and views of them. Folds, bags and boosting rounds are views: no one copies the data.
//!
//! A [`Table`] holds the attributes and a [`Dataset`] adds the class and weights. [`Rows`] picks rows of a table,
//! and is all that a model sees when it predicts, so no test label can reach it. A [`View`] adds class and weights
//! to such rows, for training.

mod bundles;
mod cells;
mod column;
mod dataset;
mod groups;
mod memo;
mod partition;
mod points;
mod row_hash;
mod span;
mod table;
mod view;

pub use bundles::{Bundle, Bundles};
pub use cells::Cells;
pub use column::{Codes, Column, Kind};
pub use dataset::Dataset;
pub use groups::Groups;
pub use memo::Memo;
pub use partition::{InnerFold, cut_fold, fold_range, stratify};
pub use points::write_points;
pub use span::Span;
pub use table::{Rows, Table};
pub use view::View;
