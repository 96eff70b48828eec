//! Code, output and diffs, line for line. The middle of a long one is folded.

use std::borrow::Cow;
use std::ops::Range;

use trajlint_model::{counted, steers_display, without_escapes};

use super::{Html, html};
use crate::line_diff::{Row, changed_words};
use crate::shapes;
use crate::words::escaped;

/// So many lines stay in sight at each end.
const OUTPUT_EDGE: usize = 8;
const CODE_EDGE: usize = 30;
const LINES_AROUND_QUOTE: usize = 2;
const SHORTEST_FOLD: usize = 6;

struct Line<'a> {
    text: &'a str,
    /// Empty for an ordinary line.
    class: &'static str,
    /// It stands out, and is never folded.
    is_quoted: bool,
    /// What sets it apart from its like on the other side of a diff.
    changed: Range<usize>,
}

/// `text` with nothing that steers a display. A carriage return ends a line, since progress bars are drawn with it.
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers = |character| character != '\n' && character != '\t' && steers_display(character);
    if !text.contains(steers) {
        return text.into();
    }
    without_escapes(&text.replace("\r\n", "\n").replace('\r', "\n")).replace(steers, "\u{fffd}").into()
}

/// The end of a file's name, by which the page's script chooses how to colour it.
pub fn language_of(path: &str) -> &str {
    path.rsplit(['.', '/']).next().unwrap_or_default()
}

pub fn code(text: &str, language: &str) -> Html {
    marked(text, language, &[], CODE_EDGE)
}

/// The lines that hold one of `errors` stand out, and are never folded.
pub fn output(text: &str, language: &str, errors: &[&str]) -> Html {
    marked(text, language, errors, OUTPUT_EDGE)
}

/// `None` unless `text` is JSON that is too dense to read.
pub fn json(text: &str) -> Option<Html> {
    let lines: String = shapes::json_lines(text)?.into_iter().flat_map(|(indent, line)| [indent, line, "\n"]).collect();
    Some(output(&lines, "", &[]))
}

fn marked(text: &str, language: &str, errors: &[&str], edge: usize) -> Html {
    let text = printable(text);
    let lines = text.trim_start_matches('\n').trim_end().lines();
    let lines: Vec<_> = lines.map(|text| Line::new(text, "", errors)).collect();
    folded(&lines, language, edge)
}

/// The lines that hold one of `quotes` stand out, and are never folded.
pub fn diff(rows: &[Row], language: &str, quotes: &[&str]) -> Html {
    let lines: Vec<_> = rows.iter().map(|row| Line::new(row.text, class_of(row.sign), quotes)).collect();
    folded(&with_changed_words(lines), language, CODE_EDGE)
}

impl<'a> Line<'a> {
    fn new(text: &'a str, class: &'static str, quotes: &[&str]) -> Self {
        let is_quoted = quotes.iter().any(|quote| !quote.is_empty() && text.contains(quote));
        Self { text, class: if is_quoted && class.is_empty() { "error" } else { class }, is_quoted, changed: 0..0 }
    }
}

/// A unified diff.
pub fn patch(text: &str, language: &str) -> Html {
    let text = printable(text);
    let lines = text.lines().map(|line| match line.chars().next() {
        _ if line == "@@ @@" => Line::new("⋯", "hunk", &[]),
        Some(' ') if line.starts_with(" ⋯ ") => Line::new(line, "hunk", &[]),
        Some(sign @ ('+' | '-' | ' ')) if !line.starts_with("--- a/") && !line.starts_with("+++ b/") => {
            Line::new(&line[1..], class_of(sign), &[])
        }
        _ => Line::new(line, "hunk", &[]),
    });
    folded(&with_changed_words(lines.collect()), language, usize::MAX)
}

/// Pairs each added line with the likest of the lines that were removed just before it.
fn with_changed_words(mut lines: Vec<Line>) -> Vec<Line> {
    const MOST_COMPARED: usize = 20;
    let mut unpaired: Vec<usize> = Vec::new();
    for at in 0..lines.len() {
        match lines[at].class {
            "removed" if unpaired.len() < MOST_COMPARED => unpaired.push(at),
            "removed" => {}
            "added" => {
                let pair =
                    |(place, &old): (usize, &usize)| Some((place, changed_words(lines[old].text, lines[at].text)?));
                let pairs = unpaired.iter().enumerate().filter_map(pair);
                if let Some((place, [old, new])) = pairs.min_by_key(|(_, [old, new])| old.len() + new.len()) {
                    lines[unpaired.remove(place)].changed = old;
                    lines[at].changed = new;
                }
            }
            _ => unpaired.clear(),
        }
    }
    lines
}

fn class_of(sign: char) -> &'static str {
    match sign {
        '+' => "added",
        '-' => "removed",
        _ => "same",
    }
}

fn folded(lines: &[Line], language: &str, edge: usize) -> Html {
    if lines.is_empty() {
        return html("");
    }
    let is_hidden = |at: usize| {
        let around = &lines[at.saturating_sub(LINES_AROUND_QUOTE)..lines.len().min(at + LINES_AROUND_QUOTE + 1)];
        at >= edge && lines.len() - at > edge && around.iter().all(|line| !line.is_quoted)
    };
    let hidden: Vec<_> = (0..lines.len()).map(is_hidden).collect();
    let mut markup = format!(r#"<div class="listing" data-language="{}">"#, escaped(&language.to_lowercase()));
    let mut rest = lines;
    for stretch in hidden.chunk_by(|a, b| a == b) {
        let block = preformatted(rest.split_off(..stretch.len()).unwrap_or_default());
        if stretch[0] && stretch.len() >= SHORTEST_FOLD {
            let summary = counted(stretch.len(), "more line");
            markup += &format!(r#"<details class="more"><summary>{summary}</summary>{block}</details>"#);
        } else {
            markup += &block;
        }
    }
    html(markup + "</div>")
}

fn preformatted(lines: &[Line]) -> String {
    let mut markup = "<pre>".to_owned();
    // Each parsing drops a line feed that follows the tag, and VS Code parses a panel twice.
    if lines.first().is_some_and(|line| line.text.is_empty()) {
        markup += "<span></span>";
    }
    for Line { text, class, is_quoted, changed } in lines {
        let class = if *is_quoted { &format!("{class} quoted") } else { *class };
        let text = match printable(text) {
            Cow::Borrowed(text) if !changed.is_empty() => {
                let [before, words, after] =
                    [&text[..changed.start], &text[changed.clone()], &text[changed.end..]].map(escaped);
                format!("{before}<mark>{words}</mark>{after}")
            }
            text => escaped(&text),
        };
        markup += &if class.is_empty() { text + "\n" } else { format!("<span class=\"{class}\">{text}\n</span>") };
    }
    markup + "</pre>"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_is_there_and_an_error_is_not_folded() {
        let text: String = (0..100).map(|number| format!("<line {number}>\n")).collect();
        let markup = output(&text, "", &["<line 50>"]).0;
        assert!((0..100).all(|number| markup.contains(&escaped(&format!("<line {number}>\n")))));
        let in_sight: String = markup.split("<details").filter_map(|part| part.rsplit("</details>").next()).collect();
        assert!(in_sight.contains("line 50") && in_sight.contains("line 99") && !in_sight.contains("line 40"));
    }

    #[test]
    fn nothing_steers_the_display() {
        assert_eq!(printable("\u{1b}[31mred\u{1b}[0m\r\n1%\r2%\u{202e}"), "red\n1%\n2%\u{fffd}");
    }
}
