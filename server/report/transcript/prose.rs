//! The Markdown that agents and people write, as styles in place of its marks.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Parser, Tag};

use super::Style;

/// A part of a text that is not shown as plain words.
#[derive(Clone, Debug)]
pub(super) struct Mark {
    pub range: Range<usize>,
    /// `None` hides it.
    pub style: Option<Style>,
}

/// In order, and apart from each other. What may be code rather than markup is left alone, as are links.
pub(super) fn marks(text: &str) -> Vec<Mark> {
    let mut marks: Vec<Mark> = Vec::new();
    for (event, range) in Parser::new(text).into_offset_iter() {
        let source = &text[range.clone()];
        let is_inside_another = marks.last().is_some_and(|last| range.start < last.range.end);
        let (opening, closing, style) = match event {
            _ if is_inside_another => continue,
            Event::Code(_) => (0, 0, Style::Code),
            Event::Start(Tag::Strong) if is_bold(&text[..range.start], source) => (2, 2, Style::Strong),
            // With text right below it, one `#` is as often a comment in pasted code.
            Event::Start(Tag::Heading { level: HeadingLevel::H1, .. })
                if !text[range.end..].starts_with(['\n', '\r']) =>
            {
                continue;
            }
            Event::Start(Tag::Heading { .. })
                if source.starts_with('#') && source.trim_start_matches('#').starts_with(' ') =>
            {
                let title = source.trim_start_matches('#').trim_start_matches(' ');
                let words = title.trim_end();
                let is_bold = words.len() > 4 && words.starts_with("**") && words.ends_with("**");
                let stars = if is_bold && words.matches("**").count() == 2 { 2 } else { 0 };
                if stars == 0 && words.contains("**") {
                    marks.push(Mark { range: range.start..range.end - title.len(), style: None });
                    continue;
                }
                (source.len() - title.len() + stars, title.len() - words.len() + stars, Style::Strong)
            }
            // Words after a fence are more than the name of a language.
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) if !info.contains(' ') => {
                let Some((first, rest)) = source.split_once('\n') else { continue };
                let last = rest.rsplit('\n').next().unwrap_or_default();
                let is_closed =
                    last.trim_start().starts_with(['`', '~']) && last.trim_matches([' ', '`', '~']).is_empty();
                (first.len(), if is_closed { last.len() } else { 0 }, Style::Code)
            }
            _ => continue,
        };
        let (start, end) = (range.start + opening, range.end - closing);
        let parts = [(range.start..start, None), (start..end, Some(style)), (end..range.end, None)];
        marks.extend(
            parts.into_iter().filter(|(range, _)| !range.is_empty()).map(|(range, style)| Mark { range, style }),
        );
    }
    marks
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
        for code in [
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
