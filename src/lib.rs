//! tenfold compares classifiers by repeated cross-validation, with Weka's predictions fold for fold.
//!
//! Most people want the `tenfold` program. The library lets a classifier written in Rust take part in its
//! experiments:
//!
//! 1. Implement [`Learner`], which fits a [`View`] of training rows, and [`Model`], which predicts [`Rows`].
//! 2. Name it and read its [`Options`] in an [`Entry`].
//! 3. Add that to a [`Registry`] and call [`run_with`], which is the whole command line.
//!
//! ```no_run
#![doc = include_str!("../examples/nearest_mean.rs")]
//! ```

#![warn(missing_docs)]
#![forbid(unsafe_code)]

// A module uses only those in the groups above it.
mod numeric;

mod data;
mod options;
mod stats;

mod formats;
mod learner;

mod evaluation;
mod filters;

mod learners;
mod selection;

mod analysis;
mod store;

mod manifest;

mod plan;

mod execute;
mod report;

mod cli;

pub use cli::run_with;
pub use data::{Column, Rows, View};
pub use learner::{Capabilities, Context, LearnError, Learner, Model, Predictions};
pub use options::{Entry, Options, Registry};
