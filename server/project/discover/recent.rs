//! Where Claude Code keeps a project's logs.

use std::path::{Path, PathBuf};

/// The logs of the agents that have worked in `root`, newest first.
pub fn recent(root: &Path) -> Vec<PathBuf> {
    let mut logs = claude_code(root);
    logs.sort_by_cached_key(|path| std::cmp::Reverse(path.metadata().and_then(|it| it.modified()).ok()));
    logs
}

fn agent_home(variable: &str, default: &str) -> PathBuf {
    std::env::var_os(variable).map_or_else(|| std::env::home_dir().unwrap_or_default().join(default), PathBuf::from)
}

fn claude_code(root: &Path) -> Vec<PathBuf> {
    let name = root.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let folder = agent_home("CLAUDE_CONFIG_DIR", ".claude").join("projects").join(name);
    let is_session = |name: &str| name.ends_with(".jsonl") && !name.starts_with("agent-");
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.filter(|entry| entry.file_name().to_str().is_some_and(is_session)).map(|entry| entry.path()).collect()
}
