//! From a manifest to tasks.
