//! Finding logs: in a folder, and among those that agents keep for a project.

mod opening;
mod parts;
mod recent;
mod trials;

use std::path::{Path, PathBuf};

pub(crate) use opening::opening_field;
pub use recent::{last_run, of_every_project, recent};
use tracing::debug;
pub use trials::{LostLog, ReadLog, lost_logs};

/// Agents save logs under these endings. Whether such a file is one, only its content tells.
const ENDINGS: &[&str] = &["jsonl", "json", "ndjson", "traj", "eval", "txt", "log", "gz", "zst"];

/// The files under `folder` that may be logs, sorted, with each run once.
pub fn traces(folder: &Path) -> Vec<PathBuf> {
    let mut paths = candidates(folder, Links::Ignored);
    paths.retain(|path| {
        let may_be_log = !opening::is_packed(path) || opening::may_hold_records(path);
        if !may_be_log {
            debug!("{path:?} is passed over: unpacked, it does not start with a record");
        }
        may_be_log
    });
    parts::remove(&mut paths);
    paths
}

/// The files that may be the log of the trial whose verifier wrote `output`.
pub fn judged_by(output: &Path) -> Vec<PathBuf> {
    let layouts: [(&str, &[&str]); 2] =
        [("verifier/test-stdout.txt", &["agent"]), ("panes/post-test.txt", &["agent-logs", "sessions"])];
    let Some((_, folders)) = layouts.iter().find(|(ending, _)| output.ends_with(ending)) else { return Vec::new() };
    let Some(trial) = output.ancestors().nth(2) else { return Vec::new() };
    folders.iter().flat_map(|folder| traces(&trial.join(folder))).collect()
}

/// What a walk does with links to folders.
#[derive(PartialEq)]
enum Links {
    /// A folder of runs may be a stranger's, with a link to anywhere.
    Ignored,
    Followed,
}

fn candidates(folder: &Path, links: Links) -> Vec<PathBuf> {
    let is_skipped = |path: &Path| {
        if parts::holds_parts(path) {
            debug!("{path:?} is passed over: its files belong to a run beside it");
            return true;
        }
        [".git", ".trajlint", "node_modules"].iter().any(|name| path.ends_with(name))
    };
    // Results are usually ignored by Git and agents' folders hidden, so the usual filters would skip just what is wanted.
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.follow_links(links == Links::Followed);
    walk.standard_filters(false).sort_by_file_path(Path::cmp).filter_entry(move |entry| !is_skipped(entry.path()));
    let files = walk.build().flatten().map(ignore::DirEntry::into_path);
    files.filter(|path| path.is_file() && has_a_logs_ending(path)).collect()
}

fn has_a_logs_ending(path: &Path) -> bool {
    let is_known = path.extension().is_some_and(|ending| ENDINGS.iter().any(|known| ending == *known));
    if !is_known {
        debug!("{path:?} is passed over: in a folder, only files that end in one of {ENDINGS:?} are tried");
    }
    is_known
}
