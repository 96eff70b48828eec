//! The commit that a run started from.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use trajlint_model::Run;

/// They would point Git in the copy back at the user's own repository.
pub const GIT_VARIABLES: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"];

pub struct Commit {
    root: PathBuf,
    pub id: String,
}

impl Commit {
    /// The last one before the run started, or failing that the latest. `None` if `root` is no Git repository with one.
    pub fn before(run: &Run, root: &Path) -> Option<Self> {
        if !root.join(".git").exists() {
            return None;
        }
        let last = |limit: &str| git(root, &["rev-list", "-1", limit, "HEAD"]).ok().filter(|id| !id.is_empty());
        let started = run.steps.first().and_then(|step| step.time);
        let at_start = started.and_then(|milliseconds| last(&format!("--min-age={}", milliseconds / 1000)));
        Some(Self { root: root.to_owned(), id: at_start.or_else(|| last("-1"))?.trim().to_owned() })
    }

    /// `None` for what is no text file, such as a link.
    pub fn text(&self, path: &Path) -> Option<String> {
        let entry = self.entry(path)?;
        let ["100644" | "100755", _, blob] = entry.split_whitespace().take(3).collect::<Vec<_>>()[..] else {
            return None;
        };
        git(&self.root, &["cat-file", "blob", blob]).ok()
    }

    pub fn is_executable(&self, path: &Path) -> bool {
        self.entry(path).is_some_and(|entry| entry.starts_with("100755"))
    }

    /// Its mode, its type and its id, and then its name. Empty if there is none.
    fn entry(&self, path: &Path) -> Option<String> {
        let name = path.to_str()?.replace('\\', "/");
        git(&self.root, &["--literal-pathspecs", "ls-tree", &self.id, "--", &name]).ok()
    }
}

pub fn git(folder: &Path, arguments: &[&str]) -> Result<String> {
    let mut command = Command::new("git");
    GIT_VARIABLES.iter().for_each(|name| _ = command.env_remove(name));
    // In a partial clone, a missing file would be fetched by a command of the repository's choosing.
    command.env("GIT_NO_LAZY_FETCH", "1");
    let output = command.current_dir(folder).args(arguments).output().context("cannot run git")?;
    ensure!(output.status.success(), "git {} failed: {}", arguments[0], String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8(output.stdout)?)
}
