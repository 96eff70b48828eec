//! Bytes to runs and back, one module per format.
