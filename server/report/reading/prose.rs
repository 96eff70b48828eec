//! What a person or a model wrote, rendered as the Markdown that it mostly is. Links, images and HTML stay text.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};

use super::{Html, html, listing};
use crate::words::{escaped, is_emphasis};

pub fn prose(text: &str) -> Html {
    let text = listing::printable(text);
    if text.trim().is_empty() {
        return html("");
    }
    let parser = Parser::new_ext(&text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH);
    // Markdown shows these lines nowhere.
    let mut definitions: Vec<_> = parser.reference_definitions().iter().map(|(_, it)| it.span.clone()).collect();
    definitions.sort_by_key(|span| span.start);

    let mut markup = r#"<div class="prose">"#.to_owned();
    let mut closings = Vec::new();
    let mut events = parser.into_offset_iter();
    while let Some((event, span)) = events.next() {
        match event {
            Event::Start(Tag::CodeBlock(kind)) => {
                let lines = events.by_ref().map_while(|(event, _)| match event {
                    Event::Text(line) => Some(line.into_string()),
                    _ => None,
                });
                markup += &code_block(&kind, &lines.collect::<String>()).0;
            }
            Event::Start(tag) => {
                let (opening, closing) = element(&tag, &text[..span.start], &text[span]);
                markup += &opening;
                closings.push(closing);
            }
            Event::End(_) => markup += &closings.pop().unwrap_or_default(),
            Event::Code(code) => markup += &format!("<code>{}</code>", escaped(&code)),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => markup += &escaped(&text),
            // Code is often pasted with no fence, and Markdown would drop its indentation.
            Event::SoftBreak if closings.len() == 1 => {
                markup.push('\n');
                markup.extend(text[span.end..].chars().take_while(|character| matches!(character, ' ' | '\t')));
            }
            Event::Rule => markup += "<hr>",
            _ => markup.push('\n'),
        }
    }
    markup.extend(definitions.into_iter().map(|span| format!("<p>{}</p>", escaped(&text[span]))));
    html(markup + "</div>")
}

fn code_block(kind: &CodeBlockKind, code: &str) -> Html {
    match kind {
        CodeBlockKind::Fenced(language) if &**language == "diff" => listing::patch(code, ""),
        CodeBlockKind::Fenced(language) => listing::code(code, language),
        CodeBlockKind::Indented => listing::code(code, ""),
    }
}

/// What stands before and after the tag's content. `source` is its Markdown, which follows `before`.
fn element(tag: &Tag, before: &str, source: &str) -> (String, String) {
    let plain = |opening: &str, closing: &str| (escaped(opening), escaped(closing));
    // As in `a*b*c` and `handlers[name](event)`.
    let is_in_code = before.ends_with(|last: char| last.is_ascii_alphanumeric() || last == '_');
    let name = match tag {
        Tag::Emphasis if !is_emphasis(before, source) => return plain(&source[..1], &source[..1]),
        // One tilde is "about", or a home folder.
        Tag::Strikethrough if !source.starts_with("~~") => return plain("~", "~"),
        // Underscores are far more often a part of a name, as in `__init__`.
        Tag::Strong if is_in_code || source.starts_with('_') => return plain(&source[..2], &source[..2]),
        Tag::Link { .. } if source.starts_with('<') => return plain("<", ">"),
        Tag::Link { dest_url, .. } if is_in_code => return plain("[", &format!("]({dest_url})")),
        Tag::Link { dest_url, title, .. } | Tag::Image { dest_url, title, .. } => {
            let target = escaped(format!("{dest_url} {title}").trim_end());
            return (String::new(), format!(" <small>({target})</small>"));
        }
        Tag::List(Some(first)) => return (format!(r#"<ol start="{first}">"#), "</ol>".to_owned()),
        Tag::List(None) => "ul",
        Tag::Item => "li",
        Tag::Paragraph | Tag::HtmlBlock => "p",
        Tag::Heading { .. } => "h4",
        Tag::BlockQuote(_) => "blockquote",
        Tag::Emphasis => "em",
        Tag::Strong => "strong",
        Tag::Strikethrough => "s",
        Tag::Table(_) => "table",
        Tag::TableHead | Tag::TableRow => "tr",
        Tag::TableCell => "td",
        _ => return plain("", ""),
    };
    (format!("<{name}>"), format!("</{name}>"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markdown_is_rendered_and_names_are_left_alone() {
        let markup = prose("# Plan\n\n2. **Mend** __init__\n\n```py\nx = 1\n```\n\n[1]: notes.md\n\nif x:\n\ty").0;
        for part in
            ["<h4>Plan</h4>", r#"<ol start="2"><li><strong>Mend</strong> __init__"#, "x = 1", ":\n\ty", "[1]: notes.md"]
        {
            assert!(markup.contains(part), "{part} is missing from {markup}");
        }
    }

    #[test]
    fn emphasis_and_struck_words_lose_their_marks() {
        let markup = prose("_so_ *very* ~~late~~ ~5~ \"*glob*\"").0;
        assert!(markup.contains("<em>so</em> <em>very</em> <s>late</s> ~5~ ") && markup.contains("*glob*"), "{markup}");
    }

    #[test]
    fn links_images_and_html_stay_text() {
        let markup = prose("[a](b) ![c](d) f[g](h) x*y*z <img src=x>\n\n<script>\n\n```\"><b>\n<b>\n```").0;
        assert!(markup.contains("a <small>(b)</small> c <small>(d)</small> f[g](h) x*y*z"));
        assert!(["<a", "<img", "<script", "<b>"].iter().all(|tag| !markup.contains(tag)), "{markup}");
    }
}
