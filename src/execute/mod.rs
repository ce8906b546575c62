//! From tasks to predictions.
