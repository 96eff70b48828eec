//! A fix as changes to files.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use trajlint_model::Source;

use crate::{replaced, unified_diff};

#[derive(Clone, Debug)]
pub struct Plan {
    /// The first is the file to show the user afterwards.
    pub changes: Vec<Change>,
    /// What to tell the user once the changes are made, such as how to resume. Plain text.
    pub note: String,
}

#[derive(Clone, Debug)]
pub enum Change {
    /// A new file, which must not replace one. Only those who can read the `original` that its text comes from may read it.
    Create { path: PathBuf, text: String, original: Option<PathBuf> },
    /// Holds only while the file's text is still that of `source`.
    Edit { source: Arc<Source>, replacements: Vec<Replacement> },
}

/// In a list, replacements are in order and do not overlap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replacement {
    /// Bytes of the text as it was before any replacement.
    pub range: Range<usize>,
    pub text: String,
}

impl Replacement {
    /// The stretch in which `old` and `new` differ, in whole pieces that each end with a character that `ends_piece`.
    pub(crate) fn between(old: &str, new: &str, ends_piece: fn(char) -> bool) -> Self {
        fn shared<'a>(old: impl Iterator<Item = &'a str>, new: impl Iterator<Item = &'a str>) -> usize {
            old.zip(new).take_while(|(old, new)| old == new).map(|(piece, _)| piece.len()).sum()
        }
        let start = shared(old.split_inclusive(ends_piece), new.split_inclusive(ends_piece));
        let end =
            shared(old[start..].split_inclusive(ends_piece).rev(), new[start..].split_inclusive(ends_piece).rev());
        Self { range: start..old.len() - end, text: new[start..new.len() - end].to_owned() }
    }
}

impl Plan {
    /// All its changes as a unified diff.
    pub fn diff(&self) -> String {
        self.changes.iter().map(Change::diff).collect()
    }
}

impl Change {
    pub fn path(&self) -> &Path {
        match self {
            Self::Create { path, .. } => path,
            Self::Edit { source, .. } => source.path(),
        }
    }

    fn diff(&self) -> String {
        let old = match self {
            Self::Create { .. } => None,
            Self::Edit { source, .. } => Some(source.text()),
        };
        unified_diff(self.path(), old, Some(&self.new_text()))
    }

    /// The file's whole text after the change.
    pub fn new_text(&self) -> String {
        match self {
            Self::Create { text, .. } => text.clone(),
            Self::Edit { source, replacements } => replaced(source.text(), replacements),
        }
    }
}
