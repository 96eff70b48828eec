//! The Markdown that agents and people write, as styles in place of its marks.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Parser, Tag};

use super::{Style, tables};
use crate::words::is_emphasis;

/// A part of a text that is not shown as plain words.
#[derive(Clone, Debug)]
pub(super) struct Mark {
    pub range: Range<usize>,
    /// `None` hides it.
    pub style: Option<Style>,
    /// Our own filling before it, which aligns a table.
    pub padding: String,
}

/// In order, and apart from each other. What may be code rather than markup is left alone, as are links.
pub(super) fn marks(text: &str) -> Vec<Mark> {
    let mut marks: Vec<Mark> = Vec::new();
    // For each element that is open, the style of its words and its closing mark.
    let mut open: Vec<(Option<Style>, Range<usize>)> = Vec::new();
    for (event, range) in Parser::new(text).into_offset_iter() {
        let outer = open.last().and_then(|(style, _)| *style);
        match event {
            Event::Start(tag) => match markup(&tag, text, &range) {
                Some((opening, closing, style)) => {
                    let words = range.start + opening..range.end - closing;
                    add(&mut marks, range.start..words.start, None);
                    if style == Style::Code {
                        add(&mut marks, words.clone(), Some(style));
                    }
                    open.push((Some(style), words.end..range.end));
                }
                None => open.push((outer, 0..0)),
            },
            Event::End(_) => add(&mut marks, open.pop().unwrap_or_default().1, None),
            Event::Code(_) => add(&mut marks, range, Some(Style::Code)),
            Event::Text(_) if outer.is_some() => add(&mut marks, range, outer),
            _ => {}
        }
    }
    marks.extend(tables::padding(text, &marks));
    marks.sort_by_key(|mark| mark.range.start);
    marks
}

/// What lies within an earlier mark, as the lines of a code block do, adds nothing.
fn add(marks: &mut Vec<Mark>, range: Range<usize>, style: Option<Style>) {
    match marks.last_mut() {
        _ if range.is_empty() => {}
        Some(last) if range.start < last.range.end => {}
        Some(last) if range.start == last.range.end && last.style == style => last.range.end = range.end,
        _ => marks.push(Mark { range, style, padding: String::new() }),
    }
}

/// The lengths of an element's opening and closing marks, and the style that stands for them.
fn markup(tag: &Tag, text: &str, range: &Range<usize>) -> Option<(usize, usize, Style)> {
    let (before, source) = (&text[..range.start], &text[range.clone()]);
    match tag {
        Tag::Strong if is_bold(before, source) => Some((2, 2, Style::Strong)),
        Tag::Emphasis if is_emphasis(before, source) => Some((1, 1, Style::Emphasis)),
        // With text right below it, one `#` is as often a comment in pasted code.
        Tag::Heading { level: HeadingLevel::H1, .. } if !text[range.end..].starts_with(['\n', '\r']) => None,
        Tag::Heading { .. } if source.starts_with('#') => {
            let title = source.trim_start_matches('#').strip_prefix(' ')?.trim_start_matches(' ');
            Some((source.len() - title.len(), 0, Style::Strong))
        }
        // Words after a fence are more than the name of a language.
        Tag::CodeBlock(CodeBlockKind::Fenced(info)) if !info.contains(' ') => {
            let (first, rest) = source.split_once('\n')?;
            let last = rest.rsplit('\n').next().unwrap_or_default();
            let is_closed = last.trim_start().starts_with(['`', '~']) && last.trim_matches([' ', '`', '~']).is_empty();
            Some((first.len(), if is_closed { last.len() } else { 0 }, Style::Code))
        }
        _ => None,
    }
}

/// Unlike `__init__`, `2**3**4` and `src/**/a/**`.
fn is_bold(before: &str, source: &str) -> bool {
    let is_in_a_word = before.ends_with(|last: char| last.is_ascii_alphanumeric() || matches!(last, '/' | ')' | '_'));
    source.starts_with("**") && !source.starts_with("**/") && !is_in_a_word
}

/// Those of `marks` that reach into `range`.
pub(super) fn within<'a>(marks: &'a [Mark], range: &Range<usize>) -> &'a [Mark] {
    let rest = &marks[marks.partition_point(|mark| mark.range.end <= range.start)..];
    &rest[..rest.partition_point(|mark| mark.range.start < range.end)]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str) -> String {
        let hidden = marks(text).into_iter().rev().filter(|mark| mark.style.is_none());
        let mut text = text.to_owned();
        hidden.for_each(|mark| text.replace_range(mark.range, ""));
        text
    }

    #[test]
    fn markup_goes_and_code_stays() {
        assert_eq!(shown("### **Done**"), "Done");
        assert_eq!(shown("## 1. **Pool** first"), "1. Pool first");
        assert_eq!(shown("- **Fixed** `a ** b`\n```py\n## x **y**\n```"), "- Fixed `a ** b`\n\n## x **y**\n");
        assert_eq!(shown("I *don't*, _ever_: **a *b* c**, *d **e***, ***f***"), "I don't, ever: a b c, d e, f");
        for code in [
            "a*b*c",
            "find -name \"*pool*\"",
            "rm *.o*",
            "_a_b_",
            "__init__.py",
            "2**3**4",
            "src/**/a/**/b",
            "f(**a, **b)",
            "x = 1\n# why",
            "#if\n---",
            "```so it goes\na\n```",
            "[a](command:b)",
        ] {
            assert_eq!(shown(code), code);
        }
    }
}
