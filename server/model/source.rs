//! The files behind a trace, and places in them.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

/// An index into [`crate::Trace::sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FileId(pub u32);

impl FileId {
    /// The file that the user opened. Subagent logs and verdict files get later ids.
    pub const MAIN: Self = Self(0);
}

/// A range of bytes in the text of one [`Source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Span {
    pub file: FileId,
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(file: FileId, range: Range<usize>) -> Self {
        Self { file, start: range.start, end: range.end }
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }

    /// The end counts as inside, because a cursor can rest after the last character of a line.
    pub fn touches(self, file: FileId, offset: usize) -> bool {
        self.file == file && (self.start..=self.end).contains(&offset)
    }
}

/// A place as people count it: lines and columns (in characters) from 1, the byte offset from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    pub line: usize,
    pub column: usize,
    pub offset: usize,
}

/// The text of one file, held once; everything else points into it.
pub struct Source {
    id: FileId,
    path: PathBuf,
    text: String,
    line_starts: OnceLock<Vec<usize>>,
}

impl Source {
    pub fn new(id: FileId, path: impl Into<PathBuf>, text: String) -> Arc<Self> {
        Arc::new(Self { id, path: path.into(), text, line_starts: OnceLock::new() })
    }

    pub fn id(&self) -> FileId {
        self.id
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.id, range)
    }

    pub fn location(&self, offset: usize) -> Location {
        let starts = self.line_starts.get_or_init(|| {
            std::iter::once(0).chain(memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at + 1)).collect()
        });
        let offset = self.text.floor_char_boundary(offset);
        let line = starts.partition_point(|&start| start <= offset);
        Location {
            line,
            column: self.text[starts[line - 1]..offset].trim_start_matches('\u{feff}').chars().count() + 1,
            offset,
        }
    }
}

impl std::fmt::Debug for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Source({}, {} bytes)", self.path.display(), self.text.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters_and_only_line_feeds_end_lines() {
        let source = Source::new(FileId::MAIN, "", "a\r\né\u{2028}x".into());
        assert_eq!(source.location(8), Location { line: 2, column: 3, offset: 8 });
    }
}
