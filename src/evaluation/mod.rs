//! Splitting a data set, and scoring predictions.

pub mod splits;
