//! The TOML file that describes an experiment, checked as far as is possible without its data.

mod classifiers;
mod document;
mod evaluation;
mod grid;
mod problem;
mod source;

pub use classifiers::{Classifier, Program};
pub use document::{ClassifierEntry, DatasetEntry, Manifest, OneOrMany, Subsample};
pub use evaluation::Procedure;
pub use problem::{Invalid, Place, Problem, did_you_mean};
pub use source::Source;
