//! Where the agents that save their logs as text keep a project's logs.

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::opening::{field_within, opening_field};
use super::{Links, candidates};
use crate::Project;
use crate::load::list;

/// A session can open with this many records that name no folder.
const MOST_BOOKKEEPING: usize = 2000;

/// The logs of the agents that have worked in `root` or below it, newest first.
pub fn recent(root: &Path) -> Vec<PathBuf> {
    let (root, projects) = (&Root::new(root), folder("CLAUDE_CONFIG_DIR", ".claude").join("projects"));
    let mut logs = [claude_code(&projects, root), codex(root), gemini(root), copilot(root), pi(root)].concat();
    logs.sort_by_cached_key(|path| std::cmp::Reverse(path.metadata().and_then(|it| it.modified()).ok()));
    logs
}

/// The user's agent logs, newest first.
pub fn of_every_project() -> Vec<PathBuf> {
    // Every path starts with the empty one.
    recent(Path::new(""))
}

/// The newest of the project's logs in which an agent took a step of its own.
pub fn last_run(project: &Project) -> Option<PathBuf> {
    let has_run = |log: &PathBuf| match project.load_in_parts(log).next() {
        Some(Ok(trace)) => trace.runs.iter().any(|run| run.has_run()),
        // Passing over a log that cannot be read would pass an older run off as the last.
        Some(Err(error)) => !error.is_no_trace(),
        None => false,
    };
    recent(&project.root).into_iter().find(has_run)
}

/// A project's folder as it was named, and with links followed. An agent may have recorded either.
struct Root(Vec<String>);

impl Root {
    fn new(root: &Path) -> Self {
        Self([root.to_string_lossy().into_owned()].into_iter().chain(real(root)).collect())
    }

    fn holds(&self, cwd: Option<String>) -> bool {
        let Some(cwd) = cwd else { return false };
        let holds = |cwd: &str| self.0.iter().any(|root| comparable(cwd).starts_with(comparable(root)));
        holds(cwd.trim())
            || Path::new(cwd.trim()).has_root() && real(Path::new(cwd.trim())).is_some_and(|it| holds(&it))
    }
}

fn real(path: &Path) -> Option<String> {
    Some(crate::links::real(path).ok()?.to_string_lossy().into_owned())
}

/// Case means nothing in a path on Windows, where Gemini CLI writes it in lower case.
fn comparable(path: &str) -> PathBuf {
    let is_of_windows = path.get(1..2) == Some(":") || path.starts_with(r"\\");
    if is_of_windows { path.to_lowercase().replace('\\', "/").into() } else { path.into() }
}

fn folder(variable: &str, in_home: &str) -> PathBuf {
    let stated = std::env::var_os(variable).filter(|value| !value.is_empty());
    stated.map_or_else(|| std::env::home_dir().unwrap_or_default().join(in_home), PathBuf::from)
}

fn name(path: &Path) -> std::borrow::Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

/// A folder is named after its path, with a dash for each other UTF-16 unit, so `app/web` and `app-web` look alike. A
/// long name is cut, and ends in a hash. `CLAUDE_CODE_PROJECT_DIR_NAME` gives it any name instead.
fn claude_code(projects: &Path, root: &Root) -> Vec<PathBuf> {
    const LONGEST_NAME: usize = 200;
    let dashed = |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    let own: Vec<String> = root.0.iter().map(|root| root.encode_utf16().map(dashed).collect()).collect();
    let mut logs = Vec::new();
    for project in list(projects) {
        let folder = name(&project).to_lowercase();
        let is_of_a_path = folder.starts_with('-') || folder.get(1..3) == Some("--");
        let may_be_ours = own.iter().any(|own| folder.starts_with(&own[..own.len().min(LONGEST_NAME)].to_lowercase()));
        if is_of_a_path && !may_be_ours {
            continue;
        }
        let is_ours = own.iter().any(|own| name(&project) == *own);
        let is_session = |log: &PathBuf| name(log).ends_with(".jsonl") && !name(log).starts_with("agent-");
        let sessions = list(&project).into_iter().filter(is_session);
        logs.extend(sessions.filter(|log| is_ours || root.holds(field_within(log, "cwd", MOST_BOOKKEEPING))));
    }
    logs
}

fn codex(root: &Root) -> Vec<PathBuf> {
    let home = folder("CODEX_HOME", ".codex");
    let mut logs =
        ["sessions", "archived_sessions"].map(|store| candidates(&home.join(store), Links::Followed)).concat();
    logs.retain(|log| {
        root.holds(opening_field(log, "payload.cwd")) && field_within(log, "payload.source.subagent", 1).is_none()
    });
    logs
}

/// A project's folder says whose it is; in older releases it is named after the hash of that path.
fn gemini(root: &Root) -> Vec<PathBuf> {
    let hash = |root: &String| String::from_iter(Sha256::digest(root).iter().map(|byte| format!("{byte:02x}")));
    let hashes: Vec<_> = root.0.iter().map(hash).collect();
    let is_ours = |project: &PathBuf| {
        hashes.iter().any(|hash| name(project) == *hash)
            || root.holds(std::fs::read_to_string(project.join(".project_root")).ok())
    };
    let projects = list(&folder("GEMINI_CLI_HOME", "").join(".gemini").join("tmp")).into_iter().filter(is_ours);
    projects.flat_map(|project| list(&project.join("chats"))).filter(|log| name(log).starts_with("session-")).collect()
}

fn copilot(root: &Root) -> Vec<PathBuf> {
    let sessions = list(&folder("COPILOT_HOME", ".copilot").join("session-state"));
    let logs = sessions.iter().map(|session| session.join("events.jsonl"));
    logs.filter(|log| root.holds(opening_field(log, "data.context.cwd"))).collect()
}

fn pi(root: &Root) -> Vec<PathBuf> {
    let usual = folder("PI_CODING_AGENT_DIR", ".pi/agent").join("sessions");
    let stated = std::env::var_os("PI_CODING_AGENT_SESSION_DIR").filter(|value| !value.is_empty());
    let mut logs = candidates(&stated.map_or(usual, PathBuf::from), Links::Followed);
    logs.retain(|log| root.holds(opening_field(log, "cwd")));
    logs
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether the project at `root` finds a session that was filed under `folder` and that opens with `opening`.
    fn finds(root: &Path, folder: &str, opening: &str, cwd: &Path) -> bool {
        let projects = tempfile::tempdir().unwrap();
        std::fs::create_dir(projects.path().join(folder)).unwrap();
        let text = format!("{opening}\n{}", serde_json::json!({ "cwd": cwd }));
        std::fs::write(projects.path().join(folder).join("s1.jsonl"), text).unwrap();
        !claude_code(projects.path(), &Root::new(root)).is_empty()
    }

    #[test]
    fn a_long_path_is_found_under_its_cut_name() {
        let (root, folder) = (PathBuf::from(format!("/{}", "a".repeat(220))), format!("-{}-x1y2z3", "a".repeat(199)));
        assert!(finds(&root, &folder, "", &root));
        assert!(!finds(&root.with_added_extension("b"), &folder, "", &root));
    }

    #[test]
    fn an_emoji_a_chosen_name_and_a_huge_first_prompt() {
        let root = Path::new("/a🌊b");
        assert!(finds(root, "-a--b", "", root));
        assert!(finds(root, "chosen", "", root) && !finds(root, "chosen", "", Path::new("/other")));
        let prompt = format!(r#"{{"content":"{}"}}"#, "x".repeat(2 << 20));
        assert!(finds(root, "-a--b-web", &prompt, &root.join("web")));
    }

    #[test]
    fn case_counts_only_outside_windows() {
        assert!(Root::new(Path::new(r"C:\Work\Tide")).holds(Some(r"c:\work\tide\web".into())));
        assert!(!Root::new(Path::new("/Work/Tide")).holds(Some("/work/tide".into())));
    }

    #[cfg(unix)]
    #[test]
    fn a_project_is_the_same_through_a_link() {
        let folder = tempfile::tempdir().unwrap();
        let (real, link) = (folder.path().join("real"), folder.path().join("link"));
        std::fs::create_dir(&real).unwrap();
        std::os::unix::fs::symlink(&real, &link).unwrap();
        let dashed = real.canonicalize().unwrap().to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        assert!(finds(&link, &dashed, "", &real));
        assert!(Root::new(&real).holds(link.to_str().map(str::to_owned)));
    }
}
