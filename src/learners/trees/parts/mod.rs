//! What the tree learners are built from: tests, the cases of a node, and rows as bit masks.

mod bins;
mod cases;
mod test;

pub use bins::Bins;
pub use cases::{Case, deal_in_order, in_order};
pub use test::{Form, Question, Test, Values};
