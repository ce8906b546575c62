//! Splitting a data set, and scoring predictions.

pub mod design;
pub mod splits;
mod unleaking;
