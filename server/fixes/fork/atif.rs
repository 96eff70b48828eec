//! Forks in ATIF.

use std::path::Path;

use super::quoted;

pub fn note(path: &Path) -> String {
    format!(
        "Harbor can hand it to Claude Code or Codex: harbor run -p TASK --agent AGENT --load-trajectory {}",
        quoted(path)
    )
}
