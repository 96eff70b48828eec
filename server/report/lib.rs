//! Views of an analysis: terminal, JSON, SARIF, transcript, pages and the flow picture.

#![cfg_attr(not(test), deny(clippy::disallowed_methods))]

mod arguments;
pub mod blame;
pub mod comparison;
pub mod cost;
pub mod document;
pub mod flow;
pub mod guard;
mod interludes;
mod line_diff;
pub mod listing;
pub mod output;
pub mod pages;
pub mod past;
mod reading;
pub mod record;
pub mod sessions;
mod shapes;
pub mod survey;
pub mod sweeps;
mod todos;
pub mod transcript;
mod words;

pub use arguments::arguments;
pub use words::chance;
pub use words::counted;
