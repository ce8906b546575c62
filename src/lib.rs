//! tenfold compares classifiers by repeated cross-validation, with Weka's predictions fold for fold.

// A module uses only those of the layers above it.
pub mod numeric;

pub mod data;
pub mod options;
pub mod stats;

pub mod formats;
pub mod learner;

pub mod evaluation;
pub mod filters;

pub mod learners;
pub mod selection;

pub mod manifest;
pub mod store;

pub mod analysis;
pub mod execute;
pub mod plan;

pub mod cli;
pub mod report;
