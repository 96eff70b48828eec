//! The project's files, as fixes may see them.

use std::path::Path;
use std::process::Command;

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

    fn is_committed_with_crlf(&self, path: &Path) -> bool {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return false };
        // `cat-file` runs no hook and no filter, and with this variable fetches nothing.
        let mut git = Command::new("git");
        git.current_dir(folder).env("GIT_NO_LAZY_FETCH", "1");
        let output = git.args(["cat-file", "blob", &format!("HEAD:./{}", name.to_string_lossy())]).output();
        output.is_ok_and(|output| output.stdout.windows(2).any(|pair| pair == b"\r\n"))
    }
}
