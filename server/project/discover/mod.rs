//! Finding logs: in a folder, and among those that agents keep for a project.

mod recent;

use std::path::{Path, PathBuf};

pub use recent::recent;

/// Agents save logs under these endings. Whether such a file is one, only its content tells.
const ENDINGS: &[&str] = &["jsonl", "json", "ndjson", "traj", "txt", "log", "gz", "zst"];

/// The files under `folder` that may be logs, sorted, with each run once.
pub fn traces(folder: &Path) -> Vec<PathBuf> {
    // Results are usually ignored by Git and agents' folders hidden, so the usual filters would skip just what is wanted.
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false).sort_by_file_path(Path::cmp).filter_entry(|entry| !is_skipped_folder(entry.path()));
    let files = walk.build().flatten().map(ignore::DirEntry::into_path);
    let may_be_log =
        |path: &PathBuf| path.extension().is_some_and(|ending| ENDINGS.iter().any(|known| ending == *known));
    files.filter(may_be_log).filter(|path| path.is_file() && !is_part_of_another(path)).collect()
}

fn is_skipped_folder(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let of_a_session = || path.parent().is_some_and(|session| session.with_added_extension("jsonl").is_file());
    matches!(name, ".git" | "node_modules") || matches!(name, "subagents" | "tool-results") && of_a_session()
}

/// A Harbor trial saves its run as ATIF and in the agent's own formats too.
fn is_part_of_another(path: &Path) -> bool {
    let Some(logs) = path.ancestors().skip(1).take(6).find(|folder| folder.ends_with("agent")) else { return false };
    let is_trial = logs.with_file_name("result.json").is_file() || logs.with_file_name("verifier").is_dir();
    // The agent's own stream comes first: ATIF is converted from it, and drops some of it.
    let mut preferred = ["claude-code.txt", "trajectory.json", "codex.txt"].iter().map(|name| logs.join(name));
    is_trial && preferred.find(|log| log.metadata().is_ok_and(|it| it.len() > 0)).is_some_and(|log| log != path)
}
