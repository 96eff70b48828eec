//! The language server. `docs/protocol.md` lists what it adds to LSP.
//!
//! [`logs`] keeps one immutable [`snapshot`] of each log up to date. A request reads it through a [`view`], which is
//! the raw file or a transcript, so each feature is written once for both. Only [`positions`] knows position encodings.

mod backend;
mod capabilities;
mod commands;
mod cursor;
mod editor;
mod editor_models;
mod logs;
mod options;
mod positions;
mod progress;
mod protocol;
mod requests;
mod server;
mod snapshot;
mod transport;
mod uri;
mod view;

use std::process::ExitCode;

/// Serves on stdin and stdout until the client says `exit` or goes away.
pub fn serve() -> std::io::Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let was_shut_down = runtime.block_on(transport::serve());
    // An analysis may still be running, and nobody wants its result.
    runtime.shutdown_background();
    Ok(if was_shut_down { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
