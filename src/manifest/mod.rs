//! Parsing and validating a manifest.
