//! From code back to the logs: blame, files as they stood, net diffs, search and the list of runs.

mod blame;
mod corpus;
mod lsp;
mod mcp;
mod past;
mod search;

use std::path::PathBuf;

use crate::fixing::session::Session;
use crate::support::Sandbox;

/// Leaves the session where Claude Code keeps the project's logs.
pub fn save(sandbox: &Sandbox, name: &str, session: &Session) -> PathBuf {
    let folder = sandbox.project().to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    sandbox.write(sandbox.home().join(".claude/projects").join(folder).join(name), session.text())
}

/// The session as if it had been held on this day.
pub fn on_day(mut session: Session, day: &str) -> Session {
    for record in &mut session.records {
        record["timestamp"] =
            record["timestamp"].as_str().unwrap().replace("2026-01-01T00", &format!("{day}T12")).into();
    }
    session
}
