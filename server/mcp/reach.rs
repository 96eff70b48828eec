//! Which logs the server may read: the project's files, the project's agent logs, and the folders that were named.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use trajlint_project::{discover, links};

pub struct Reach {
    /// The project's.
    pub root: PathBuf,
    /// With links resolved; the project's comes first.
    folders: Vec<PathBuf>,
}

impl Reach {
    pub fn new(root: &Path, named: &[PathBuf]) -> Result<Self> {
        let resolve =
            |folder: &PathBuf| links::real(folder).with_context(|| format!("cannot open {}", folder.display()));
        let root = root.to_owned();
        Ok(Self { folders: [&root].into_iter().chain(named).map(resolve).collect::<Result<_>>()?, root })
    }

    /// The files that may be logs: the agent logs, newest first, and then each folder's.
    pub fn candidates(&self) -> impl Iterator<Item = PathBuf> {
        self.logs_with(&self.folders)
    }

    /// The same without the project's own folder, whose data files would all have to be read.
    pub fn sessions(&self) -> impl Iterator<Item = PathBuf> {
        self.logs_with(&self.folders[1..])
    }

    fn logs_with(&self, folders: &[PathBuf]) -> impl Iterator<Item = PathBuf> {
        let in_folders = folders.iter().rev().flat_map(|folder| discover::traces(folder));
        let in_folders = in_folders.filter(|path| self.is_in_a_folder(path));
        let mut seen = std::collections::HashSet::new();
        discover::recent(&self.root).into_iter().chain(in_folders).filter(move |path| seen.insert(path.clone()))
    }

    /// The file that `path`, which may be relative to the project, leads to.
    pub fn resolve(&self, path: &Path) -> Result<PathBuf> {
        let is_agent_log = |path: &PathBuf| {
            discover::recent(&self.root).iter().any(|log| links::real(log).is_ok_and(|log| log == *path))
        };
        let resolved = links::real(&self.root.join(path)).ok();
        let allowed = resolved.filter(|path| path.is_file() && (self.is_in_a_folder(path) || is_agent_log(path)));
        // One message for both cases, so that it does not tell which files exist elsewhere.
        allowed.with_context(|| {
            format!("{} is no file in this project, its agent logs or a folder given to `trajlint mcp`", path.display())
        })
    }

    /// As short as [`Reach::resolve`] takes it.
    pub fn shorten<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.folders[0]).unwrap_or(path)
    }

    fn is_in_a_folder(&self, path: &Path) -> bool {
        self.folders.iter().any(|folder| links::inside(folder, path).is_some())
    }
}
