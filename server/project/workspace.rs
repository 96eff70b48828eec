//! The project's files, as fixes may see them.

use std::path::Path;

use trajlint_fixes::Workspace;

use crate::Project;

impl Workspace for Project {
    fn root(&self) -> &Path {
        &self.root
    }

    fn read(&self, path: &Path) -> Option<String> {
        if crate::links::inside(&self.root, path).is_none() || !path.is_file() {
            return None;
        }
        std::fs::read_to_string(path).ok()
    }
}
