//! What some steps did to the files, in all.

use std::ops::Range;

use trajlint_analysis::workspace::{Body, FileDiff};
use trajlint_fixes::{NoFiles, Past};
use trajlint_model::one_line;

use super::listing::{self, language_of};
use super::{Html, Reading};
use crate::past;
use crate::words::sentence;

pub struct ChangedFile {
    pub name: String,
    pub note: String,
    pub added: usize,
    pub removed: usize,
    pub diff: Html,
}

impl Reading {
    /// The files that the steps with these indices changed, and what that may lack.
    pub(super) fn changes(&self, steps: Range<usize>) -> (Vec<ChangedFile>, Option<String>) {
        let diff = Past { analysis: &self.analysis, workspace: &NoFiles }.diff(steps);
        let caveat = past::caveat(&diff).map(|caveat| sentence(&caveat));
        (diff.files.iter().map(|file| self.changed_file(file)).collect(), caveat)
    }

    fn changed_file(&self, diff: &FileDiff) -> ChangedFile {
        let name = one_line(&self.analysis.facts().files[diff.file].name, usize::MAX);
        let patch = past::file_patch(&self.analysis, diff);
        let hunks = patch.find("\n@@").map_or("", |at| &patch[at + 1..]);
        let count = |sign| hunks.lines().filter(|line| line.starts_with(sign)).count();
        let note = match (diff.doubt, &diff.before, &diff.after) {
            (Some(doubt), ..) => format!("not exact: {}", past::doubt(doubt)),
            (_, Body::Absent, _) => "new".to_owned(),
            (_, _, Body::Absent) => "deleted".to_owned(),
            _ => String::new(),
        };
        ChangedFile {
            note,
            added: count('+'),
            removed: count('-'),
            diff: listing::patch(hunks, language_of(&name)),
            name,
        }
    }
}
