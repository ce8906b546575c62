//! The files of Weka's Experimenter.

mod results;
mod setup;

pub use results::ResultTable;
pub use setup::{Resampling, Setup};
