//! Splitting a data set, and scoring predictions.

mod confusion;
mod curves;
pub mod design;
mod metric;
pub mod splits;
mod totals;
mod unleaking;

pub use confusion::{Counts, Score, Undefined};
pub use curves::{Curves, Sweep};
pub use metric::Metric;
pub use totals::{Target, TestFold, Totals, default_positive};

#[cfg(test)]
mod tests;
