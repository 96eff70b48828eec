//! Splits text into sentences and clauses, and tells what its writer says from what they pasted.

use std::ops::Range;

/// An opening quotation mark or backtick looks this far for its end.
const LONGEST_ENCLOSED: usize = 200;
/// A line is judged to be pasted by this much of its start.
const JUDGED_BYTES: usize = 100;
/// A shorter line was ended by its writer, not wrapped.
const SHORTEST_WRAPPED: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Prose,
    /// A line of code, of a program's output or of a block quotation.
    Pasted,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sentence {
    pub range: Range<usize>,
    pub kind: Kind,
}

/// The sentences and pasted lines of `text`. What a harness put between its own tags is left out.
pub fn split(text: &str) -> Vec<Sentence> {
    let mut found = Vec::new();
    let mut fenced = false;
    // What follows a shell's prompt is its output, as far as the next empty line.
    let mut in_terminal = false;
    let mut next = 0;
    while next < text.len() {
        let mut end = line_end(text, next);
        let start = end - text[next..end].trim_start().len();
        let line = text[start..end].trim_end();
        in_terminal = !line.is_empty() && (in_terminal || line.starts_with(['❯', '➜']) || line.starts_with("$ "));
        if line.starts_with("```") || line.starts_with("~~~") {
            fenced ^= !line.trim_start_matches('`').contains("```");
        } else if let Some(tag) = harness_tag(line).filter(|_| !fenced) {
            let closing = format!("</{tag}>");
            end = text[start..].find(&closing).map_or(text.len(), |at| start + at + closing.len());
            next = end;
            continue;
        } else if fenced || in_terminal || is_pasted(line) {
            push(&mut found, text, start..end, Kind::Pasted);
        } else {
            end = paragraph_end(text, start, end);
            split_prose(&mut found, text, start + list_marker(line)..end);
        }
        next = end + 1;
    }
    found
}

fn line_end(text: &str, start: usize) -> usize {
    memchr::memchr(b'\n', &text.as_bytes()[start..]).map_or(text.len(), |at| start + at)
}

/// The end of the last line over which the line `start..end` was wrapped.
fn paragraph_end(text: &str, mut start: usize, mut end: usize) -> usize {
    while end < text.len() && end - start >= SHORTEST_WRAPPED {
        let next_end = line_end(text, end + 1);
        let next = text[end + 1..next_end].trim();
        if !next.starts_with(char::is_lowercase) || is_pasted(next) {
            break;
        }
        (start, end) = (end + 1, next_end);
    }
    end
}

/// The name of the tag that opens `line`, if it has two words, as a harness's tags have and HTML's have not.
fn harness_tag(line: &str) -> Option<&str> {
    let inside = line.strip_prefix('<')?;
    let length = inside.find(|c: char| !c.is_ascii_lowercase() && c != '-' && c != '_')?;
    let name = &inside[..length];
    // Some harnesses wrap the user's own words in a tag that says so.
    let is_harness = name.contains(['-', '_']) && !name.starts_with("user") && inside[length..].starts_with(['>', ' ']);
    is_harness.then_some(name)
}

fn is_pasted(line: &str) -> bool {
    const OPENINGS: [&str; 8] = [">", "//", "===", "E  ", "--- ", "+++ ", "@@", "File \""];
    if OPENINGS.iter().any(|opening| line.starts_with(opening))
        || line.ends_with(['{', '}', '\\'])
        || line.ends_with(");")
    {
        return true;
    }
    let head = &line[..line.floor_char_boundary(JUDGED_BYTES)];
    let first = head.split_ascii_whitespace().next().unwrap_or_default();
    let is_label = ["rror:", "xception:", "]:"].iter().any(|end| first.ends_with(end));
    let is_place = first.ends_with(':') && first.bytes().filter(|byte| *byte == b':').count() > 1;
    let is_level =
        matches!(first, "FAIL" | "FAILED" | "PASS" | "ERROR" | "WARN" | "INFO" | "DEBUG" | "panic:" | "fatal:");
    if is_label || is_place || is_level {
        return true;
    }
    // Whoever marks code with backticks is writing prose around it.
    if !head.is_ascii() || head.contains('`') {
        return false;
    }
    let symbols =
        head.bytes().filter(|byte| matches!(byte, b'{' | b'}' | b'[' | b']' | b'=' | b'"' | b'<' | b'$')).count();
    symbols >= 4 && symbols >= head.split_ascii_whitespace().count()
}

/// The length of the bullet, number or heading mark that opens `line`.
fn list_marker(line: &str) -> usize {
    let after_digits = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let after = after_digits.trim_start_matches(['-', '*', '+', '•', '#', '.', ')']);
    if after.len() < after_digits.len() && after.starts_with(' ') { line.len() - after.len() } else { 0 }
}

fn split_prose(found: &mut Vec<Sentence>, text: &str, range: Range<usize>) {
    let text = &text[..range.end];
    let bytes = text.as_bytes();
    let (mut start, mut at) = (range.start, range.start);
    // Besides ASCII marks, the first bytes of «, of curly quotation marks, and of Chinese and Japanese marks.
    let may_matter = |byte: &u8| matches!(byte, b'.' | b'!' | b'?' | b'`' | b'"' | 0xc2 | 0xe2 | 0xe3 | 0xef);
    while let Some(skipped) = bytes[at..].iter().position(may_matter) {
        at += skipped;
        let (before, rest) = text.split_at(at);
        if let Some(length) = enclosed(rest) {
            at += length;
            continue;
        }
        let mark = rest.chars().next().unwrap_or_default();
        at += mark.len_utf8();
        let ends = match mark {
            '。' | '！' | '？' => true,
            '.' | '!' | '?' => {
                at += if bytes[at..].starts_with(b"**") { 2 } else { 0 };
                bytes.get(at).is_some_and(u8::is_ascii_whitespace) && !ends_in_abbreviation(before)
            }
            _ => false,
        };
        if ends {
            push(found, text, start..at, Kind::Prose);
            start = at;
        }
    }
    push(found, text, start..range.end, Kind::Prose);
}

/// As in "e.g" and "z.B".
fn ends_in_abbreviation(text: &str) -> bool {
    matches!(text.as_bytes(), [.., b' ' | b'(', _, b'.', last] if last.is_ascii_alphabetic())
}

fn push(found: &mut Vec<Sentence>, text: &str, range: Range<usize>, kind: Kind) {
    let from_start = text[range.clone()].trim_start();
    let start = range.end - from_start.len();
    if from_start.contains(char::is_alphabetic) {
        found.push(Sentence { range: start..start + from_start.trim_end().len(), kind });
    }
}

/// The length of the quotation or inline code that opens `text`, with its marks.
pub(crate) fn enclosed(text: &str) -> Option<usize> {
    let opening = text.chars().next()?;
    let closing = match opening {
        '`' | '"' => opening,
        '“' => '”',
        '„' => '“',
        '«' => '»',
        '「' => '」',
        _ => return None,
    };
    let inside = &text[opening.len_utf8()..text.floor_char_boundary(LONGEST_ENCLOSED)];
    Some(opening.len_utf8() + inside.find(closing)? + closing.len_utf8())
}

/// The parts of a sentence that can each have a mood of their own, as in "commit it, but don't push".
pub fn clauses(sentence: &str) -> Vec<&str> {
    // "And" alone is no boundary: in "don't commit and push", the second verb is forbidden too.
    const CONJUNCTIONS: [&str; 16] = [
        " but ",
        " and do ",
        " and don",
        " and never ",
        " without ",
        " aber ",
        " ohne ",
        " mais ",
        " sans ",
        " et ne ",
        " pero ",
        " sin ",
        " y no ",
        " - ",
        " — ",
        "但",
    ];
    let mut clauses = Vec::new();
    let (mut start, mut at) = (0, 0);
    while let Some(character) = sentence[at..].chars().next() {
        let rest = &sentence[at..];
        let is_mark = matches!(character, ',' | ';' | '，' | '；' | '、') || rest.starts_with("..");
        if is_mark || (matches!(character, ' ' | '但') && CONJUNCTIONS.iter().any(|word| rest.starts_with(word))) {
            clauses.push(&sentence[start..at]);
            start = if is_mark { at + character.len_utf8() } else { at };
        }
        at += enclosed(rest).unwrap_or(character.len_utf8());
    }
    clauses.push(&sentence[start..]);
    clauses.retain(|clause| clause.contains(char::is_alphabetic));
    clauses
}
