//! The project's files, as fixes may see them.

use std::path::Path;

use trajlint_fixes::Workspace;

use crate::Project;

impl Workspace for Project {
    fn root(&self) -> &Path {
        &self.root
    }

    fn read(&self, path: &Path) -> Option<String> {
        let path = path.canonicalize().ok()?;
        let is_inside = path.starts_with(self.root.canonicalize().ok()?) && path.is_file();
        is_inside.then(|| std::fs::read_to_string(path).ok())?
    }
}
