//! What the tree learners are built from: tests, the cases of a node, and counting in place of sorting.

mod bins;
mod cases;
mod histogram;
mod planes;
mod test;

pub use bins::Bins;
pub use cases::{Branches, Case, Tally, deal_in_order, grouped_by_class, in_order, runs};
pub use histogram::{Counter, Histogram};
pub use planes::Planes;
pub use test::{Form, Test, Values};
