//! Text from a trace that stays in the file's buffer until someone reads it.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use crate::escape::{cut_point, raw_offset, unescape};
use crate::same::all_same;
use crate::{Source, Span};

/// A string of the trace that knows where it stands in its file. Cheap to clone; untrusted.
#[derive(Clone, Default)]
pub struct Text(Repr);

#[derive(Clone, Default)]
enum Repr {
    #[default]
    Empty,
    Escaped(Arc<Source>, Range<usize>),
    Verbatim(Arc<Source>, Range<usize>),
    Derived(Arc<(String, Option<Span>)>),
    Lines(Arc<Vec<Text>>),
}

impl Text {
    /// The inside of a JSON string, without its quotes.
    pub fn escaped(source: &Arc<Source>, range: Range<usize>) -> Self {
        if range.is_empty() { Self::default() } else { Self(Repr::Escaped(source.clone(), range)) }
    }

    /// Bytes of the file as they stand, such as a whole JSON object or a test log.
    pub fn verbatim(source: &Arc<Source>, range: Range<usize>) -> Self {
        if range.is_empty() { Self::default() } else { Self(Repr::Verbatim(source.clone(), range)) }
    }

    /// Text that was computed from the file, such as a value in JSON that was itself inside a string.
    pub fn derived(text: impl Into<String>, origin: Option<Span>) -> Self {
        let text = text.into();
        if text.is_empty() { Self::default() } else { Self(Repr::Derived(Arc::new((text, origin)))) }
    }

    /// The non-empty `parts`, with a line feed between them.
    pub fn lines(parts: impl IntoIterator<Item = Text>) -> Self {
        let mut parts = parts.into_iter().filter(|part| !part.is_empty());
        let Some(first) = parts.next() else { return Self::default() };
        let Some(second) = parts.next() else { return first };
        Self(Repr::Lines(Arc::new([first, second].into_iter().chain(parts).collect())))
    }

    /// Adds `more` on a new line, unless it is empty.
    pub fn push_line(&mut self, more: Text) {
        match &mut self.0 {
            _ if more.is_empty() => {}
            Repr::Lines(parts) => Arc::make_mut(parts).push(more),
            _ => *self = Self::lines([std::mem::take(self), more]),
        }
    }

    pub fn is_empty(&self) -> bool {
        matches!(self.0, Repr::Empty)
    }

    /// Whether it is the same part of the same buffer, which takes no reading of either.
    pub fn is_same(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Repr::Empty, Repr::Empty) => true,
            (Repr::Escaped(source, range), Repr::Escaped(its_source, its_range))
            | (Repr::Verbatim(source, range), Repr::Verbatim(its_source, its_range)) => {
                Arc::ptr_eq(source, its_source) && range == its_range
            }
            (Repr::Derived(this), Repr::Derived(that)) => Arc::ptr_eq(this, that) || this == that,
            (Repr::Lines(these), Repr::Lines(those)) => all_same(these, those, Self::is_same),
            _ => false,
        }
    }

    /// The length as stored, which is no less than the decoded length and costs nothing to get.
    pub fn size(&self) -> usize {
        match &self.0 {
            Repr::Empty => 0,
            Repr::Escaped(_, range) | Repr::Verbatim(_, range) => range.len(),
            Repr::Derived(derived) => derived.0.len(),
            Repr::Lines(parts) => parts.iter().map(|part| part.size() + 1).sum::<usize>() - 1,
        }
    }

    pub fn decode(&self) -> Cow<'_, str> {
        match &self.0 {
            Repr::Escaped(source, range) => unescape(&source.text()[range.clone()]),
            Repr::Lines(parts) => parts.iter().map(Self::decode).collect::<Vec<_>>().join("\n").into(),
            _ => self.stored(),
        }
    }

    /// The text as stored, escapes and all. Enough to search for a plain word without decoding.
    pub fn stored(&self) -> Cow<'_, str> {
        match &self.0 {
            Repr::Empty => "".into(),
            Repr::Escaped(source, range) | Repr::Verbatim(source, range) => source.text()[range.clone()].into(),
            Repr::Derived(derived) => derived.0.as_str().into(),
            Repr::Lines(parts) => parts.iter().map(Self::stored).collect::<Vec<_>>().join("\n").into(),
        }
    }

    /// Decodes only the first `size` stored bytes, or a few more to end on a whole character.
    pub fn head(&self, size: usize) -> Cow<'_, str> {
        self.window(|_| 0..size)
    }

    /// Decodes only the last `size` stored bytes.
    pub fn tail(&self, size: usize) -> Cow<'_, str> {
        self.window(|length| length.saturating_sub(size)..length)
    }

    /// Decodes all of the text, about `size` stored bytes at a time and `overlap` more.
    pub fn windows(&self, size: usize, overlap: usize) -> impl Iterator<Item = Cow<'_, str>> {
        let parts = match &self.0 {
            Repr::Lines(parts) if self.size() > size => parts.as_slice(),
            _ => std::slice::from_ref(self),
        };
        parts.iter().flat_map(move |part| {
            // Joined text is decoded whole for any window of it.
            let size = if let Repr::Lines(_) = part.0 { part.size().max(1) } else { size };
            (0..part.size()).step_by(size).map(move |start| part.window(|_| start..start + size + overlap))
        })
    }

    fn window(&self, of_length: impl Fn(usize) -> Range<usize>) -> Cow<'_, str> {
        if let Repr::Escaped(source, range) = &self.0 {
            let (raw, window) = (&source.text()[range.clone()], of_length(range.len()));
            return unescape(&raw[cut_point(raw, window.start)..cut_point(raw, window.end)]);
        }
        let text = self.decode();
        let window = of_length(text.len());
        let window = text.ceil_char_boundary(window.start)..text.ceil_char_boundary(window.end);
        match text {
            Cow::Borrowed(text) => text[window].into(),
            Cow::Owned(text) => text[window].to_owned().into(),
        }
    }

    /// The part at `range` of the decoded text.
    pub fn slice(&self, range: Range<usize>) -> Self {
        match (&self.0, self.locate(range.clone())) {
            (Repr::Escaped(source, _), Some(span)) => Self::escaped(source, source.range(span)),
            (Repr::Verbatim(source, _), Some(span)) => Self::verbatim(source, source.range(span)),
            (_, origin) => Self::derived(self.decode().get(range).unwrap_or_default(), origin),
        }
    }

    /// For cutting many parts out of a long text, which [`Self::slice`] would scan from its start each time.
    pub fn slicer(&self) -> Slicer {
        Slicer {
            rest: if let Repr::Lines(_) = self.0 { Self::derived(self.decode(), self.span()) } else { self.clone() },
            at: 0,
        }
    }

    /// Without its first `start` decoded bytes, and without `suffix` if it ends so. Decodes nothing in between.
    pub fn strip(&self, start: usize, suffix: &str) -> Self {
        if let Repr::Escaped(source, range) = &self.0 {
            let raw = &source.text()[range.clone()];
            let start = raw_offset(raw, start);
            let kept = raw[start..]
                .strip_suffix(suffix)
                .or_else(|| raw[start..].strip_suffix(&suffix.replace('/', "\\/")))
                .unwrap_or(&raw[start..]);
            return Self::escaped(source, range.start + start..range.start + start + kept.len());
        }
        let text = self.decode();
        self.slice(start..text.strip_suffix(suffix).unwrap_or(&text).len().max(start))
    }

    /// Where the text stands in its file; for joined text, its first part.
    pub fn span(&self) -> Option<Span> {
        match &self.0 {
            Repr::Empty => None,
            Repr::Escaped(source, range) | Repr::Verbatim(source, range) => Some(source.span(range.clone())),
            Repr::Derived(derived) => derived.1,
            Repr::Lines(parts) => parts.iter().find_map(Self::span),
        }
    }

    /// Where `range` of the decoded text stands in the file. Derived text answers with its whole origin.
    pub fn locate(&self, range: Range<usize>) -> Option<Span> {
        match &self.0 {
            Repr::Escaped(source, whole) => {
                let start = whole.start + raw_offset(&source.text()[whole.clone()], range.start);
                Some(source.span(start..start + raw_offset(&source.text()[start..whole.end], range.len())))
            }
            Repr::Verbatim(source, whole) => {
                let place = |offset: usize| source.text().floor_char_boundary((whole.start + offset).min(whole.end));
                Some(source.span(place(range.start)..place(range.end)))
            }
            Repr::Lines(parts) => {
                let mut start = range.start;
                for part in parts.iter() {
                    match start.checked_sub(part.decode().len() + 1) {
                        Some(later) => start = later,
                        None => return part.locate(start..start + range.len()),
                    }
                }
                None
            }
            Repr::Empty | Repr::Derived(_) => self.span(),
        }
    }

    /// Where `quote` first stands in the file, if this text holds it.
    pub fn find(&self, quote: &str) -> Option<Span> {
        let start = memchr::memmem::find(self.decode().as_bytes(), quote.as_bytes())?;
        self.locate(start..start + quote.len())
    }
}

/// Cuts parts out of a [`Text`], from left to right.
pub struct Slicer {
    rest: Text,
    /// Where `rest` starts in the decoded text.
    at: usize,
}

impl Slicer {
    /// `range` starts no earlier than the last one did.
    pub fn slice(&mut self, range: Range<usize>) -> Text {
        if let Repr::Escaped(..) = self.rest.0 {
            (self.rest, self.at) = (self.rest.strip(range.start - self.at, ""), range.start);
        }
        self.rest.slice(range.start - self.at..range.end - self.at)
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self::derived(text, None)
    }
}

impl std::fmt::Debug for Text {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.decode().fmt(f)
    }
}

/// Whether it can move a terminal's cursor, break a line or reorder one. Tabs and line feeds are among them.
pub fn steers_display(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// "1 test", "3 tests".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `text` without a terminal's escape sequences. One that is never closed ends with its line.
pub fn without_escapes(text: &str) -> Cow<'_, str> {
    if !text.contains('\u{1b}') {
        return text.into();
    }
    let lines = text.split('\n').map(|line| anstream::adapter::strip_str(line).to_string());
    lines.collect::<Vec<_>>().join("\n").into()
}

/// `text` for use inside a sentence: escape sequences dropped, white space and control characters collapsed, cut to `limit` characters with `…`.
pub fn one_line(text: &str, limit: usize) -> String {
    let text = without_escapes(text);
    let words = text.split(|c: char| c.is_whitespace() || steers_display(c)).filter(|word| !word.is_empty());
    let mut characters = words.flat_map(|word| std::iter::once(' ').chain(word.chars())).skip(1);
    let mut line: String = characters.by_ref().take(limit).collect();
    if characters.next().is_some() {
        line.pop();
        line.push('…');
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::FileId;

    fn escaped(raw: &str) -> Text {
        Text::escaped(&Source::new(FileId::MAIN, "", format!("\"{raw}\"")), 1..raw.len() + 1)
    }

    #[test]
    fn a_quote_is_found_through_escapes() {
        let text = Text::lines(["first".into(), escaped(r#"a\nb \"c\" d"#)]);
        assert_eq!(text.decode(), "first\na\nb \"c\" d");
        assert_eq!(text.find("\"c\"").map(Span::range), Some(6..11));
    }

    #[test]
    fn windows_and_slices_never_split_an_escape() {
        let text = escaped(r"ab\u00e9cd");
        assert_eq!((&*text.head(4), &*text.tail(4)), ("abé", "cd"));
        assert_eq!(text.slice(2..5).decode(), "éc");
    }

    #[test]
    fn windows_cover_every_part() {
        let text = Text::lines([escaped(r"ab\ncdef"), "gh".into()]);
        assert_eq!(Vec::from_iter(text.windows(4, 1)), ["ab\nc", "cdef", "gh"]);
    }

    #[test]
    fn one_line_collapses_and_cuts() {
        assert_eq!(one_line(" a\n\tb\u{1b} ", 9), "a b");
        assert_eq!(one_line("\u{1b}[33mred\u{1b}[0m \u{1b}]8;;url\u{1b}\\link \u{1b}]open\nmore", 20), "red link more");
        assert_eq!(one_line("abc def", 5), "abc …");
    }
}
