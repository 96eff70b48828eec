//! Takes here-documents out of a line before it is parsed. They are most of what agents type and hold no syntax, and
//! the grammar accepts only some of the things that may follow one on its line.

use std::ops::Range;

#[derive(Debug)]
pub struct Document {
    /// In the source.
    pub body: Range<usize>,
    /// Its delimiter is quoted, so nothing in it is expanded.
    pub is_quoted: bool,
    /// `<<-` drops the tabs that open each line.
    pub strips_tabs: bool,
    /// Its delimiter comes again.
    pub is_closed: bool,
    /// Where the word that stands for it starts in the shortened line.
    pub(super) mark: usize,
    /// Where its body was in the shortened line.
    pub(super) cut_at: usize,
    /// How much has been cut, with this one.
    pub(super) shift: usize,
}

struct Opening {
    delimiter: String,
    is_quoted: bool,
    strips_tabs: bool,
    length: usize,
}

#[derive(PartialEq)]
enum Inside {
    Quotes,
    Brackets,
    Arithmetic,
}

/// The line with each `<<END` turned into `<____`, and without the bodies.
pub(super) fn cut_out(source: &str) -> (String, Vec<Document>) {
    if !source.contains("<<") {
        return (source.to_owned(), Vec::new());
    }
    let bytes = source.as_bytes();
    let (mut text, mut documents) = (String::new(), Vec::new());
    let (mut nesting, mut waiting) = (Vec::new(), Vec::new());
    let (mut at, mut copied) = (0, 0);
    while at < bytes.len() {
        let rest = &bytes[at..];
        let mut length = 1;
        match rest {
            [b'\\', ..] => length = 2,
            [b'$', b'(', b'(', ..] => {
                nesting.extend([Inside::Arithmetic, Inside::Arithmetic]);
                length = 3;
            }
            [b'$', b'(', ..] => {
                nesting.push(Inside::Brackets);
                length = 2;
            }
            [b'"', ..] if nesting.last() == Some(&Inside::Quotes) => _ = nesting.pop(),
            _ if nesting.last() == Some(&Inside::Quotes) => {}
            [b'"', ..] => nesting.push(Inside::Quotes),
            [b'(', b'(', ..] => nesting.push(Inside::Arithmetic),
            [b'(', ..] if nesting.last() == Some(&Inside::Arithmetic) => nesting.push(Inside::Arithmetic),
            [b'(', ..] => nesting.push(Inside::Brackets),
            [b')', ..] => _ = nesting.pop(),
            [b'\'', inside @ ..] => length = memchr::memchr(b'\'', inside).map_or(rest.len(), |end| end + 2),
            [b'#', ..] if at == 0 || bytes[at - 1].is_ascii_whitespace() => {
                length = memchr::memchr(b'\n', rest).unwrap_or(rest.len());
            }
            [b'<', b'<', b'<', ..] => length = 3,
            [b'<', b'<', ..] if nesting.last() != Some(&Inside::Arithmetic) => {
                if let Some(opening) = opening(&source[at..]) {
                    length = opening.length;
                    text.extend([&source[copied..at], "<", &"_".repeat(length - 1)]);
                    copied = at + length;
                    waiting.push((text.len() - (length - 1), opening));
                }
            }
            [b'\n', ..] if !waiting.is_empty() => {
                text.push_str(&source[copied..=at]);
                copied = at + 1;
                for (mark, opening) in waiting.drain(..) {
                    let (body, next) = body(source, copied, &opening, !nesting.is_empty());
                    documents.push(Document {
                        is_quoted: opening.is_quoted,
                        strips_tabs: opening.strips_tabs,
                        is_closed: body.end < next,
                        body,
                        mark,
                        cut_at: text.len(),
                        shift: next - text.len(),
                    });
                    copied = next;
                }
                length = copied - at;
            }
            _ => {}
        }
        at += length;
    }
    text.push_str(&source[copied..]);
    (text, documents)
}

/// `rest` starts with `<<`.
fn opening(rest: &str) -> Option<Opening> {
    let strips_tabs = rest.starts_with("<<-");
    let word = rest[2 + usize::from(strips_tabs)..].trim_start_matches([' ', '\t']);
    let mut quote = None;
    let end = word.find(|character: char| {
        match quote {
            None if matches!(character, '\'' | '"') => quote = Some(character),
            Some(open) if open == character => quote = None,
            _ => {}
        }
        character == '\n' || quote.is_none() && " \t\r;&|<>()".contains(character)
    });
    let written = &word[..end.unwrap_or(word.len())];
    let delimiter = written.replace(['\'', '"', '\\'], "");
    if delimiter.is_empty() {
        return None;
    }
    let length = rest.len() - word.len() + written.len();
    Some(Opening { is_quoted: delimiter.len() < written.len(), delimiter, strips_tabs, length })
}

/// The body that starts at `start`, and where the command line goes on.
fn body(source: &str, start: usize, opening: &Opening, is_in_brackets: bool) -> (Range<usize>, usize) {
    let mut at = start;
    for line in source[start..].split_inclusive('\n') {
        let unindented = if opening.strips_tabs { line.trim_start_matches('\t') } else { line };
        match unindented.strip_prefix(&opening.delimiter) {
            Some("" | "\n" | "\r\n") => return (start..at, at + line.len()),
            Some(rest) if is_in_brackets && rest.starts_with(')') => return (start..at, at + line.len() - rest.len()),
            _ => at += line.len(),
        }
    }
    (start..at, at)
}
