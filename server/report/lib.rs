//! Views of an analysis: terminal, JSON, SARIF, transcript, pages and the flow picture.

mod arguments;
pub mod comparison;
pub mod document;
pub mod flow;
pub mod guard;
pub mod listing;
pub mod output;
pub mod pages;
pub mod record;
pub mod survey;
pub mod transcript;
mod words;

pub use arguments::arguments;
pub use words::chance;
pub use words::counted;
