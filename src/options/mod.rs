//! Weka option strings.
//!
//! A component (a scheme, filter, search, ...) declares each option once, in the function that reads it from
//! [`Options`]. Parsing, the canonical string, the cache key and the reference page all come from that function.

mod described;
mod error;
mod reader;
mod registry;
mod value;
mod words;

pub use described::Described;
pub use error::{OptionError, nearest};
pub use reader::{Declared, Options};
pub use registry::{Component, Configured, Entry, Registry};
pub use value::{Between, Value};
pub use words::join as join_words;
