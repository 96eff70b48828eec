//! What the reports say, for one run and for many.

mod advice;
mod comparison;
mod evidence;
mod many;
mod one;
mod plain;
mod sweeps;
mod tables;

use crate::document::SIGNATURE;
pub use many::{RunPages, many};
pub use one::{Log, excerpt, file_name, is_file_name, one};
pub use sweeps::sweeps;

/// A model's words about a report's figures.
pub struct Narrative {
    pub model: String,
    pub paragraphs: Vec<String>,
}

fn footer(is_redacted: bool) -> String {
    let secrets = match is_redacted {
        true => "Keys, tokens and passwords that it recognised are redacted.",
        false => "Secrets are not redacted.",
    };
    format!("{SIGNATURE} {}. {secrets}", env!("CARGO_PKG_VERSION"))
}
