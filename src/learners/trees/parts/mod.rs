//! What the tree learners are built from: tests, the cases of a node, and rows as bit masks.

mod bins;
mod cases;
mod test;

pub use bins::Bins;
pub use cases::{Branches, Case, Tally, deal_in_order, grouped_by_class, in_order, runs};
pub use test::{Form, Test, Values};
