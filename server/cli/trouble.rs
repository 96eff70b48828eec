//! How an error is reported.

use std::io::{self, Write};

/// The exit status for a file that cannot be read, bad settings and any other error.
pub const TROUBLE: u8 = 2;

/// Errors can quote a trace or a file's name, so control characters are dropped.
pub fn report_error(error: &anyhow::Error) {
    let message = format!("{error:#}").replace(|c: char| trajlint_model::steers_display(c) && c != '\n', "");
    _ = writeln!(io::stderr(), "error: {message}");
}
