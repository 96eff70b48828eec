//! From a run to its facts, findings and diagnosis.
