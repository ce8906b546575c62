//! From predictions to verdicts.
