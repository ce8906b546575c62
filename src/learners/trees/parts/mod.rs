//! What the tree learners are built from: tests, the cases of a node, and rows as bit masks.

mod bins;
mod cases;
mod test;

pub use bins::Bins;
pub use cases::{Branches, Case, Tally, deal_in_order, grouped_by_class, in_order, merged_by_class, runs};
pub use test::{Form, Test, Values};
