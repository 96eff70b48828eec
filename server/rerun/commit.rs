//! What Git had when a run started, and at its steps.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use trajlint_model::{Run, StepId};

/// They would point Git in the copy back at the user's own repository.
pub const GIT_VARIABLES: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"];

#[derive(Clone)]
pub struct Commit {
    root: PathBuf,
    pub id: String,
}

/// A file, a link or a submodule of a commit.
pub struct Entry {
    pub path: PathBuf,
    mode: String,
    object: String,
}

impl Entry {
    pub fn is_executable(&self) -> bool {
        self.mode == "100755"
    }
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

    /// The last one before `step`, where this one is from before the run.
    pub fn last_before(&self, run: &Run, step: StepId) -> Self {
        let time = run.steps.get(step.0).filter(|_| step.0 > 0).and_then(|step| step.time);
        // A commit of the step's own second may be the step's.
        let limit = time.map(|milliseconds| format!("--min-age={}", milliseconds / 1000 - 1));
        let since_this = format!("{}..HEAD", self.id);
        let found = limit.and_then(|limit| git(&self.root, &["rev-list", "-1", &limit, &since_this, "--"]).ok());
        match found.filter(|id| !id.is_empty()) {
            Some(id) => Self { root: self.root.clone(), id: id.trim().to_owned() },
            None => self.clone(),
        }
    }

    pub fn head(&self) -> Self {
        Self { root: self.root.clone(), id: "HEAD".to_owned() }
    }

    /// The first step after the file was committed as this commit has it.
    pub fn first_step_with(&self, path: &Path, run: &Run) -> StepId {
        let arguments = ["--literal-pathspecs", "rev-list", "-1", "--timestamp", &self.id, "--", &name_of(path)];
        let line = git(&self.root, &arguments).unwrap_or_default();
        let seconds = line.split(' ').next().and_then(|seconds| seconds.parse::<i64>().ok()).unwrap_or_default();
        let later = run.steps.iter().position(|step| step.time.is_some_and(|time| time / 1000 > seconds));
        StepId(later.unwrap_or(run.steps.len()))
    }

    /// As [`Self::bytes`], and `None` for what is no UTF-8.
    pub fn text(&self, path: &Path) -> Option<String> {
        String::from_utf8(self.bytes(&self.entry(path)?)?).ok()
    }

    /// As a checkout would write them. `None` for a link, a submodule, and a file that needs a filter program.
    pub fn bytes(&self, entry: &Entry) -> Option<Vec<u8>> {
        let name = name_of(&entry.path);
        let filter = git(&self.root, &["check-attr", "-z", "filter", "--", &name]).ok()?;
        let has_no_filter = filter.ends_with("\0unspecified\0") || filter.ends_with("\0unset\0");
        if !entry.mode.starts_with("100") || !has_no_filter {
            return None;
        }
        output_of_git(&self.root, &["cat-file", "--filters", &format!("--path={name}"), &entry.object]).ok()
    }

    /// Why an entry with no [`Self::bytes`] stops a rewind, as a clause that follows its name.
    pub fn way_back(&self, path: &Path) -> String {
        let name = name_of(path);
        let name = shlex::try_quote(&name).unwrap_or_default();
        format!(
            "has to be brought back by Git; in the project's root, run: git restore --source={:.12} -- {name}",
            self.id
        )
    }

    pub fn has(&self, path: &Path) -> bool {
        self.entry(path).is_some()
    }

    pub fn is_executable(&self, path: &Path) -> bool {
        self.entry(path).is_some_and(|entry| entry.is_executable())
    }

    fn entry(&self, path: &Path) -> Option<Entry> {
        self.entries(path).into_iter().find(|entry| entry.path == path)
    }

    /// The one at `path`, or all that are under it.
    pub fn entries(&self, path: &Path) -> Vec<Entry> {
        let listing = git(&self.root, &["--literal-pathspecs", "ls-tree", "-rz", &self.id, "--", &name_of(path)]);
        let entry = |line: &str| {
            let (about, name) = line.split_once('\t')?;
            let [mode, _, object] = about.split(' ').collect::<Vec<_>>()[..] else { return None };
            Some(Entry { path: name.into(), mode: mode.to_owned(), object: object.to_owned() })
        };
        listing.unwrap_or_default().split_terminator('\0').filter_map(entry).collect()
    }
}

fn name_of(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/")
}

pub fn git(folder: &Path, arguments: &[&str]) -> Result<String> {
    Ok(String::from_utf8(output_of_git(folder, arguments)?)?)
}

fn output_of_git(folder: &Path, arguments: &[&str]) -> Result<Vec<u8>> {
    let mut command = Command::new("git");
    GIT_VARIABLES.iter().for_each(|name| _ = command.env_remove(name));
    // In a partial clone, a missing file would be fetched by a command of the repository's choosing. Reading the
    // index can start one too.
    command.env("GIT_NO_LAZY_FETCH", "1").args(["-c", "core.fsmonitor="]);
    let output = command.current_dir(folder).args(arguments).output().context("cannot run git")?;
    ensure!(output.status.success(), "git {} failed: {}", arguments[0], String::from_utf8_lossy(&output.stderr).trim());
    Ok(output.stdout)
}
