//! Between byte offsets and the editor's lines and columns. No other module knows how columns are counted.

use std::borrow::Cow;
use std::ops::Range;

use lsp_types::{Position, PositionEncodingKind};
use ropey::Rope;

pub const BYTE_ORDER_MARK: char = '\u{feff}';

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Encoding {
    is_utf8: bool,
    /// LSP says that a lone carriage return ends a line, but not in Neovim.
    only_line_feeds_end_lines: bool,
}

impl Encoding {
    pub fn negotiate(offered: &[&str], client: &str) -> Self {
        Self { is_utf8: offered.contains(&"utf-8"), only_line_feeds_end_lines: client == "Neovim" }
    }

    pub fn kind(self) -> PositionEncodingKind {
        if self.is_utf8 { PositionEncodingKind::UTF8 } else { PositionEncodingKind::UTF16 }
    }

    /// `text` with the same length, and with line breaks only where the editor sees them.
    fn as_seen(self, text: &str) -> Cow<'_, str> {
        let mut seen = Cow::Borrowed(text);
        if self.only_line_feeds_end_lines {
            for at in memchr::memchr_iter(b'\r', text.as_bytes()).filter(|at| !text[at + 1..].starts_with('\n')) {
                seen.to_mut().replace_range(at..=at, " ");
            }
        }
        seen
    }
}

/// A text as the editor addresses it. Cheap to clone. Places that do not exist are moved to the nearest that does.
#[derive(Clone)]
pub struct Positions {
    rope: Rope,
    encoding: Encoding,
    /// The bytes before the rope, which the editor does not show.
    hidden: usize,
}

impl Positions {
    pub fn new(text: &str, encoding: Encoding) -> Self {
        Self { rope: Rope::from_str(&encoding.as_seen(text)), encoding, hidden: 0 }
    }

    /// Also returns what [`Self::text`] would, without the copy.
    pub fn with_text(text: String, encoding: Encoding) -> (Self, String) {
        let text = if let Cow::Owned(seen) = encoding.as_seen(&text) { seen } else { text };
        (Self { rope: Rope::from_str(&text), encoding, hidden: 0 }, text)
    }

    /// For text from the disk. Editors take a byte order mark off as they load it.
    pub fn of_file(text: &str, encoding: Encoding) -> Self {
        let shown = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
        Self { hidden: text.len() - shown.len(), ..Self::new(shown, encoding) }
    }

    pub fn text(&self) -> String {
        String::from(&self.rope)
    }

    pub fn size(&self) -> usize {
        self.rope.len_bytes()
    }

    pub fn last_line(&self) -> u32 {
        self.rope.len_lines() as u32 - 1
    }

    /// Returns whether the edit only added to the end.
    pub fn edit(&mut self, range: lsp_types::Range, text: &str) -> bool {
        let (start, end) = (self.character(range.start), self.character(range.end));
        let is_append = start.min(end) == self.rope.len_chars();
        self.rope.remove(start.min(end)..start.max(end));
        self.rope.insert(start.min(end), &self.encoding.as_seen(text));
        is_append
    }

    pub fn offset(&self, position: Position) -> usize {
        self.hidden + self.rope.char_to_byte(self.character(position))
    }

    pub fn offsets(&self, range: lsp_types::Range) -> Range<usize> {
        self.offset(range.start)..self.offset(range.end)
    }

    pub fn position(&self, offset: usize) -> Position {
        let character = self.rope.byte_to_char(offset.saturating_sub(self.hidden).min(self.rope.len_bytes()));
        let line = self.rope.char_to_line(character);
        let column = self.units_before(character) - self.units_before(self.rope.line_to_char(line));
        Position::new(line as u32, column as u32)
    }

    pub fn range(&self, offsets: Range<usize>) -> lsp_types::Range {
        lsp_types::Range::new(self.position(offsets.start), self.position(offsets.end))
    }

    fn units_before(&self, character: usize) -> usize {
        if self.encoding.is_utf8 { self.rope.char_to_byte(character) } else { self.rope.char_to_utf16_cu(character) }
    }

    fn character(&self, position: Position) -> usize {
        let Some(line) = self.rope.get_line(position.line as usize) else { return self.rope.len_chars() };
        let start = self.rope.line_to_char(position.line as usize);
        let line_break = line.chars_at(line.len_chars()).reversed().take_while(|c| matches!(c, '\n' | '\r')).count();
        let end = self.units_before(start + line.len_chars() - line_break);
        let unit = end.min(self.units_before(start).saturating_add(position.character as usize));
        if self.encoding.is_utf8 { self.rope.byte_to_char(unit) } else { self.rope.utf16_cu_to_char(unit) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn positions(text: &str, offered: &str, client: &str) -> Positions {
        Positions::new(text, Encoding::negotiate(&[offered], client))
    }

    #[test]
    fn lines_end_only_where_the_editor_ends_them() {
        let text = "a\u{2028}\u{2029}\u{85}\u{b}\u{c}\nb\r\nc\rd";
        assert_eq!(positions(text, "utf-16", "").last_line(), 3);
        assert_eq!(positions(text, "utf-16", "Neovim").last_line(), 2);
    }

    #[test]
    fn columns_count_the_agreed_unit() {
        for (encoding, column) in [("utf-8", 6), ("utf-16", 3)] {
            let positions = positions("\né😀x\r\n", encoding, "");
            assert_eq!(positions.position(7), Position::new(1, column));
            assert_eq!(positions.offset(Position::new(1, column)), 7);
            assert_eq!(positions.offset(Position::new(1, column - 1)), 3, "inside a character");
            assert_eq!(positions.offset(Position::new(1, 99)), 8, "past the line");
            assert_eq!(positions.offset(Position::new(99, 0)), 10, "past the text");
        }
    }
}
