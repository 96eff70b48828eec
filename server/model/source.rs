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

/// How a text that is not the whole of its file lies in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    pub start: Location,
    pub runs_before: usize,
    /// Where in the text bytes of the file were left out, and how many. No line break was among them.
    pub gaps: Vec<(usize, usize)>,
}

impl Default for Part {
    fn default() -> Self {
        Self { start: Location { line: 1, column: 1, offset: 0 }, runs_before: 0, gaps: Vec::new() }
    }
}

/// The text of one file, held once; everything else points into it.
pub struct Source {
    id: FileId,
    path: PathBuf,
    text: String,
    part: Part,
    /// What its spans count from. Only a tail has more than 0.
    base: usize,
    lines: OnceLock<Lines>,
}

impl Source {
    pub fn new(id: FileId, path: impl Into<PathBuf>, text: String) -> Arc<Self> {
        Arc::new(Self { id, path: path.into(), text, part: Part::default(), base: 0, lines: OnceLock::new() })
    }

    /// Some of the main file.
    pub fn part(path: impl Into<PathBuf>, text: String, part: Part) -> Arc<Self> {
        Arc::new(Self { id: FileId::MAIN, path: path.into(), text, part, base: 0, lines: OnceLock::new() })
    }

    /// `range` of this file as the file `id` of a trace, at the same lines and columns, without a copy of the rest.
    pub fn excerpt(&self, id: FileId, range: Range<usize>) -> Arc<Self> {
        let start = self.location(range.start);
        let margin = "\n".repeat(start.line - 1) + &" ".repeat(start.column - 1);
        let part = Part { gaps: vec![(0, start.offset.saturating_sub(margin.len()))], ..Part::default() };
        Arc::new(Self {
            id,
            path: self.path.clone(),
            text: margin + &self.text[range],
            part,
            base: 0,
            lines: OnceLock::new(),
        })
    }

    /// A copy of the text from `start` on, for texts to point into. Its spans are those of the whole.
    pub fn tail(&self, start: usize) -> Arc<Self> {
        let (path, text) = (self.path.clone(), self.text[start..].to_owned());
        Arc::new(Self { id: self.id, path, text, part: Part::default(), base: start, lines: OnceLock::new() })
    }

    pub(crate) fn runs_before(&self) -> usize {
        self.part.runs_before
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
        Span::new(self.id, self.base + range.start..self.base + range.end)
    }

    /// The reverse of [`Self::span`].
    pub(crate) fn range(&self, span: Span) -> Range<usize> {
        span.start - self.base..span.end - self.base
    }

    /// Where `offset` of the text stands in the file.
    pub fn location(&self, offset: usize) -> Location {
        let offset = self.text.floor_char_boundary(offset);
        let (line, column) = self.lines.get_or_init(|| Lines::new(&self.text)).place(&self.text, offset);
        let Part { start, gaps, .. } = &self.part;
        let left_out: usize = gaps.iter().take_while(|(at, _)| *at < offset).map(|(_, size)| size).sum();
        let column = column + if line == 0 { start.column } else { 1 };
        Location { line: start.line + line, column, offset: start.offset + offset + left_out }
    }
}

/// The line and column, from 0, at every so many bytes. A whole file can be one line, so line starts would not do.
struct Lines(Vec<(usize, usize)>);

impl Lines {
    const STRIDE: usize = 4096;

    fn new(text: &str) -> Self {
        let mut marks = vec![(0, 0)];
        text.as_bytes().chunks(Self::STRIDE).for_each(|chunk| marks.push(Self::advance(marks[marks.len() - 1], chunk)));
        Self(marks)
    }

    fn place(&self, text: &str, offset: usize) -> (usize, usize) {
        let mark = offset / Self::STRIDE;
        let (line, column) = Self::advance(self.0[mark], &text.as_bytes()[mark * Self::STRIDE..offset]);
        (line, column.saturating_sub(usize::from(line == 0 && text.starts_with('\u{feff}'))))
    }

    fn advance((line, column): (usize, usize), bytes: &[u8]) -> (usize, usize) {
        let characters = |bytes: &[u8]| bytes.iter().map(|&byte| u16::from(byte & 0xC0 != 0x80)).sum::<u16>() as usize;
        match memchr::memrchr(b'\n', bytes) {
            Some(last) => (line + memchr::memchr_iter(b'\n', bytes).count(), characters(&bytes[last + 1..])),
            None => (line, column + characters(bytes)),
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
    fn an_excerpt_keeps_its_place() {
        let whole = Source::new(FileId::MAIN, "", "first\né: second".into());
        let excerpt = whole.excerpt(FileId(1), 10..16);
        assert_eq!(excerpt.location(excerpt.text().find("cond").unwrap()), whole.location(12));
    }

    #[test]
    fn columns_count_characters_and_only_line_feeds_end_lines() {
        let source = Source::new(FileId::MAIN, "", "a\r\né\u{2028}x".into());
        assert_eq!(source.location(8), Location { line: 2, column: 3, offset: 8 });
    }
}
