//! Where the agents that save their logs as text keep a project's logs.

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::opening_field;
use crate::load::list;

/// The logs of the agents that have worked in `root` or below it, newest first.
pub fn recent(root: &Path) -> Vec<PathBuf> {
    let projects = folder("CLAUDE_CONFIG_DIR", ".claude").join("projects");
    let mut logs = [claude_code(&projects, root), codex(root), gemini(root), copilot(root), pi(root)].concat();
    logs.sort_by_cached_key(|path| std::cmp::Reverse(path.metadata().and_then(|it| it.modified()).ok()));
    logs
}

fn folder(variable: &str, in_home: &str) -> PathBuf {
    let stated = std::env::var_os(variable).filter(|value| !value.is_empty());
    stated.map_or_else(|| std::env::home_dir().unwrap_or_default().join(in_home), PathBuf::from)
}

fn name(path: &Path) -> std::borrow::Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

fn is_in(root: &Path, cwd: Option<String>) -> bool {
    cwd.is_some_and(|cwd| Path::new(cwd.trim()).starts_with(root))
}

/// A folder is named after its path, with dashes for all else, so `app/web` and `app-web` look alike. A long name is
/// cut, and ends in a hash.
fn claude_code(projects: &Path, root: &Path) -> Vec<PathBuf> {
    const LONGEST_NAME: usize = 200;
    let own = root.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let start = &own[..own.len().min(LONGEST_NAME)];
    let mut logs = Vec::new();
    for project in list(projects).iter().filter(|it| name(it).starts_with(start)) {
        let sessions =
            list(project).into_iter().filter(|log| name(log).ends_with(".jsonl") && !name(log).starts_with("agent-"));
        logs.extend(sessions.filter(|log| name(project) == own || is_in(root, opening_field(log, "cwd"))));
    }
    logs
}

fn codex(root: &Path) -> Vec<PathBuf> {
    let mut logs = super::candidates(&folder("CODEX_HOME", ".codex").join("sessions"));
    logs.retain(|log| {
        is_in(root, opening_field(log, "payload.cwd")) && opening_field(log, "payload.source.subagent").is_none()
    });
    logs
}

/// A project's folder says whose it is; in older releases it is named after the hash of that path.
fn gemini(root: &Path) -> Vec<PathBuf> {
    let hash: String =
        Sha256::digest(root.to_string_lossy().as_bytes()).iter().map(|byte| format!("{byte:02x}")).collect();
    let is_ours = |project: &PathBuf| {
        name(project) == hash || is_in(root, std::fs::read_to_string(project.join(".project_root")).ok())
    };
    let projects = list(&folder("GEMINI_CLI_HOME", "").join(".gemini").join("tmp")).into_iter().filter(is_ours);
    projects.flat_map(|project| list(&project.join("chats"))).filter(|log| name(log).starts_with("session-")).collect()
}

fn copilot(root: &Path) -> Vec<PathBuf> {
    let sessions = list(&folder("COPILOT_HOME", ".copilot").join("session-state"));
    let logs = sessions.iter().map(|session| session.join("events.jsonl"));
    logs.filter(|log| is_in(root, opening_field(log, "data.context.cwd"))).collect()
}

fn pi(root: &Path) -> Vec<PathBuf> {
    let usual = folder("PI_CODING_AGENT_DIR", ".pi/agent").join("sessions");
    let stated = std::env::var_os("PI_CODING_AGENT_SESSION_DIR").filter(|value| !value.is_empty());
    let mut logs = super::candidates(&stated.map_or(usual, PathBuf::from));
    logs.retain(|log| is_in(root, opening_field(log, "cwd")));
    logs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_path_is_found_under_its_cut_name() {
        let (projects, root) = (tempfile::tempdir().unwrap(), format!("/{}", "a".repeat(220)));
        let log = projects.path().join(format!("-{}-x1y2z3/s1.jsonl", "a".repeat(199)));
        std::fs::create_dir(log.parent().unwrap()).unwrap();
        std::fs::write(&log, format!(r#"{{"cwd":"{root}"}}"#)).unwrap();
        assert_eq!(claude_code(projects.path(), Path::new(&root)), [log]);
        assert!(claude_code(projects.path(), Path::new(&format!("{root}b"))).is_empty());
    }
}
