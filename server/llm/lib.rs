//! Investigating a run with a language model.
