//! The TOML file that describes an experiment, checked as far as is possible without its data.

mod analysis;
mod classifiers;
mod document;
mod evaluation;
mod grid;
mod problem;
mod source;

pub use analysis::metric;
pub use classifiers::{Classifier, Program};
pub use document::{ClassifierEntry, DatasetEntry, Manifest, OneOrMany};
pub use evaluation::Procedure;
pub use problem::{Invalid, Place, Problem, did_you_mean};
pub use source::{Source, read_text};

#[cfg(test)]
mod tests;
