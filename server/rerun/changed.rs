//! The files that a run changed, as they now lie in a checkout.

use std::collections::BTreeMap;
use std::fs::Permissions;
use std::ops::RangeBounds;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use trajlint_analysis::Analysis;
use trajlint_analysis::facts::Status;
use trajlint_fixes::{Content, Rewind};
use trajlint_model::StepId;

use crate::commit::Commit;
use crate::paths::{PathMap, writable};
use crate::restore::{has_unseen_effects, read};

pub struct ChangedFile<'a> {
    /// From the checkout's root, as are all paths here.
    pub path: PathBuf,
    pub history: Rewind<'a>,
    /// The steps that changed it, in order.
    pub steps: Vec<StepId>,
    pub current: Content,
    /// In the last commit before the run first changed it.
    pub committed: Content,
    /// For when it has to be made anew.
    pub mode: Mode,
}

#[derive(Clone)]
pub enum Mode {
    Plain,
    Executable,
    Exact(Permissions),
}

#[derive(Default)]
pub struct ChangedFiles<'a> {
    pub files: Vec<ChangedFile<'a>>,
    /// Those that cannot be taken back to any step, each with the reason as a clause.
    pub unusable: Vec<(PathBuf, &'static str)>,
    /// The names of those that lie outside the checkout, or hold an agent's or Git's settings.
    pub outside: Vec<String>,
}

impl<'a> ChangedFile<'a> {
    /// `start` is the commit that the run started from.
    pub fn new(root: &Path, path: PathBuf, history: Rewind<'a>, current: Content, start: Option<&Commit>) -> Self {
        let commit = start.map(|start| start.last_before(history.analysis.run(), history.first));
        let committed = commit.as_ref().and_then(|commit| commit.text(&path));
        let mode = Mode::of(root, &path, commit.as_ref());
        Self { steps: history.steps(), path, history, current, committed, mode }
    }
}

impl<'a> ChangedFiles<'a> {
    /// Those of `histories` that one of `steps` changed.
    pub fn among(
        histories: Vec<Rewind<'a>>,
        steps: impl RangeBounds<StepId>,
        root: &Path,
        commit: Option<&Commit>,
        paths: &PathMap,
    ) -> Self {
        let is_wanted = |history: &Rewind| history.steps().iter().any(|step| steps.contains(step));
        let (mut found, mut by_path) = (Self::default(), BTreeMap::<_, Vec<_>>::new());
        for history in histories {
            let file = &history.analysis.facts().files[history.file];
            let named = paths.relative(&file.path);
            match named.as_ref().and_then(|path| writable(root, path)) {
                Some(path) => {
                    let is_link = named.is_some_and(|named| root.join(named).is_symlink());
                    by_path.entry(path).or_default().push((history, is_link));
                }
                None if is_wanted(&history) => found.outside.push(file.name.clone()),
                None => {}
            }
        }
        for (path, mut names) in by_path {
            if !names.iter().any(|(history, _)| is_wanted(history)) {
                continue;
            }
            let (history, is_link) = names.remove(0);
            // What a deletion or a new file did to the name is not what it would do to the link's target.
            let only_edits = history.is_only_edited();
            match read(&root.join(&path)) {
                Err(_) => found.unusable.push((path, "it is not a text file")),
                Ok(_) if !names.is_empty() => found.unusable.push((path, "the run changed it under two names")),
                Ok(_) if is_link && !only_edits => found.unusable.push((path, "the run knew a link to it as a file")),
                Ok(current) => found.files.push(ChangedFile::new(root, path, history, current, commit)),
            }
        }
        found
    }
}

impl Mode {
    pub fn of(root: &Path, path: &Path, commit: Option<&Commit>) -> Self {
        match root.join(path).metadata() {
            Ok(metadata) => Self::Exact(metadata.permissions()),
            Err(_) if commit.is_some_and(|commit| commit.is_executable(path)) => Self::Executable,
            Err(_) => Self::Plain,
        }
    }

    pub fn give_to(&self, file: &Path) -> std::io::Result<()> {
        match self {
            Self::Exact(permissions) => std::fs::set_permissions(file, permissions.clone()),
            #[cfg(unix)]
            Self::Executable => {
                use std::os::unix::fs::PermissionsExt;
                // Whoever may read it may run it.
                let mode = file.metadata()?.permissions().mode();
                std::fs::set_permissions(file, Permissions::from_mode(mode | (mode & 0o444) >> 2))
            }
            _ => Ok(()),
        }
    }
}

/// Those of `steps` whose commands may have changed files in ways that the log does not show.
pub fn unseen_effects(analysis: &Analysis, steps: impl RangeBounds<StepId>) -> Vec<StepId> {
    let mut found = Vec::new();
    for (id, call) in analysis.facts().calls().filter(|(id, _)| steps.contains(&id.step)) {
        if matches!(call.status, Status::Ok | Status::Failed) && call.command.is_some() && has_unseen_effects(call) {
            found.push(id.step);
        }
    }
    found
}

/// The places under `root` of the files or folders that the user has named.
pub fn named_by_user(root: &Path, paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let place = |path: &PathBuf| {
        let place = trajlint_project::links::inside(root, &std::path::absolute(path)?);
        place.with_context(|| format!("{} is not in {}", path.display(), root.display()))
    };
    paths.iter().map(place).collect()
}

pub fn is_under(places: &[PathBuf], file: &Path) -> bool {
    places.iter().any(|place| file.starts_with(place))
}
