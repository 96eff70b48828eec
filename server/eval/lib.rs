//! Measuring accuracy on labelled runs, and training the ranker.
//!
//! Labels are read here and nowhere else: a run is loaded and analysed exactly as `check` would, then compared.

mod baselines;
mod example;
mod experiment;
mod labels;
mod published;
mod table;
mod tally;
mod train;

pub use baselines::Baseline;
pub use example::{Example, load};
pub use experiment::{Method, predict};
pub use table::{misses, table};
pub use tally::Tally;
pub use train::{families, train};
