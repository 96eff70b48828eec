//! Views of an analysis: terminal, JSON, SARIF, transcript, pages and the flow picture.

pub mod comparison;
pub mod flow;
pub mod output;
pub mod record;
pub mod transcript;
#[allow(dead_code)]
mod words;

pub use words::chance;
pub use words::counted;
