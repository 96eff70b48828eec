//! Turning a rule off in the project's settings, leaving the rest of the file as it was written.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use toml_edit::DocumentMut;
use trajlint_analysis::rules;

use super::FILE_NAME;
use crate::Project;
use crate::write::{self, Access};

impl Project {
    /// Returns the path of the settings.
    pub fn silence(&self, rule: &str) -> Result<PathBuf> {
        ensure!(rules::rule(rule).is_some(), "there is no rule {rule:?}");
        let path = self.root.join(FILE_NAME);
        // Only what reads as our settings is changed, wherever a link may lead.
        super::Config::load(&self.root)?;
        let text = if path.exists() { std::fs::read_to_string(&path)? } else { String::new() };
        let mut settings: DocumentMut = text.parse()?;
        settings.entry("rules").or_insert_with(toml_edit::table)[rule] = toml_edit::value("off");
        write::replace(&path, write::with_line_ends_of(&text, settings.to_string()).as_bytes(), Access::Shared)
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_line_ends_stay() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(FILE_NAME), "# Ours\r\n[rules]\r\n").unwrap();
        let path = Project::with_defaults(folder.path()).silence("loop").unwrap();
        assert_eq!(std::fs::read_to_string(path).unwrap(), "# Ours\r\n[rules]\r\nloop = \"off\"\r\n");
    }
}
