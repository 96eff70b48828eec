//! `--verbose`: trajlint's own log, on standard error.

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

pub fn start() {
    // The libraries' logs can hold whole requests, with their keys.
    let own = Targets::new().with_target("trajlint", Level::DEBUG);
    let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).without_time().with_target(false);
    tracing_subscriber::registry().with(lines).with(own).init();
}
