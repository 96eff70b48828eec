//! What the steps in question did to the files, in all.

use std::path::Path;

use trajlint_analysis::workspace::Body;
use trajlint_fixes::{NoFiles, Past, unified_diff};

use super::Inspector;
use super::render::{clip, share_out};

const MOST_SHOWN: usize = 16;

impl Inspector<'_> {
    /// In about `limit` bytes; nothing if the log shows no change.
    pub(super) fn net_diff(&self, limit: usize) -> String {
        let is_whole_run = self.scope.steps.len() == self.steps.len();
        let mut changes = if is_whole_run { self.analysis.handed_in() } else { Vec::new() };
        if changes.is_empty() {
            changes = self.changed_files();
        }
        if changes.is_empty() {
            return String::new();
        }
        let unshown = changes.len().saturating_sub(MOST_SHOWN);
        let changes: Vec<_> = changes.iter().take(MOST_SHOWN).map(|change| self.remark(change)).collect();
        let each = share_out(changes.iter().map(String::len), limit);
        let mut diff: String = changes.iter().map(|change| format!("{}\n", clip(change.trim_end(), each))).collect();
        if unshown > 0 {
            diff += &format!("[… {unshown} more changes …]");
        }
        format!("What the agent changed in all, as far as the log shows:\n{}", self.tagged("diff", &diff, usize::MAX))
    }

    fn changed_files(&self) -> Vec<String> {
        let mut files = Past { analysis: self.analysis, workspace: &NoFiles }.diff(self.scope.steps.clone()).files;
        // A new file stands whole in the step that wrote it.
        files.sort_by_key(|file| file.before == Body::Absent);
        let diffs = files.iter().map(|file| {
            let name = &self.analysis.facts().files[file.file].name;
            unified_diff(Path::new(name), self.text_of(&file.before).as_deref(), self.text_of(&file.after).as_deref())
        });
        diffs.filter(|diff| !diff.is_empty()).collect()
    }

    /// Redacted before it is compared, since a diff cuts a secret off from its name.
    fn text_of(&self, body: &Body) -> Option<String> {
        let text = match body {
            Body::Absent => return None,
            Body::Whole(text) => text.clone(),
            Body::Parts { lines, .. } => {
                lines.iter().map(|line| format!("{}\n", line.as_deref().unwrap_or("[… not shown …]"))).collect()
            }
        };
        Some(self.redactor.redact(&text).into_owned())
    }
}
