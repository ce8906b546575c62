//! The fold cache.
