//! Which logs the server may read: the project's files, the project's agent logs, and the folders that were named.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use trajlint_model::Trace;
use trajlint_project::{Project, discover};

pub struct Reach {
    pub project: Project,
    /// With links resolved; the project's comes first.
    folders: Vec<PathBuf>,
}

impl Reach {
    pub fn new(project: Project, named: &[PathBuf]) -> Result<Self> {
        let resolve =
            |folder: &PathBuf| folder.canonicalize().with_context(|| format!("cannot open {}", folder.display()));
        Ok(Self { folders: [&project.root].into_iter().chain(named).map(resolve).collect::<Result<_>>()?, project })
    }

    /// The files that may be logs: the agent logs, newest first, and then each folder's.
    pub fn candidates(&self) -> impl Iterator<Item = PathBuf> {
        let in_folders = self.folders.iter().rev().flat_map(|folder| discover::traces(folder));
        let in_folders = in_folders.filter(|path| path.canonicalize().is_ok_and(|path| self.is_in_a_folder(&path)));
        let mut seen = std::collections::HashSet::new();
        discover::recent(&self.project.root).into_iter().chain(in_folders).filter(move |path| seen.insert(path.clone()))
    }

    /// `path` may be relative to the project.
    pub fn load(&self, path: &Path) -> Result<Trace> {
        let is_agent_log = |path: &PathBuf| {
            discover::recent(&self.project.root).iter().any(|log| log.canonicalize().is_ok_and(|log| log == *path))
        };
        let resolved = self.project.root.join(path).canonicalize().ok();
        let allowed = resolved.filter(|path| path.is_file() && (self.is_in_a_folder(path) || is_agent_log(path)));
        // One message for both cases, so that it does not tell which files exist elsewhere.
        let allowed = allowed.with_context(|| {
            format!("{} is no file in this project, its agent logs or a folder given to `trajlint mcp`", path.display())
        })?;
        self.project.load(&allowed).with_context(|| path.display().to_string())
    }

    /// As short as [`Reach::load`] takes it.
    pub fn shorten<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.folders[0]).unwrap_or(path)
    }

    fn is_in_a_folder(&self, resolved: &Path) -> bool {
        self.folders.iter().any(|folder| resolved.starts_with(folder))
    }
}
