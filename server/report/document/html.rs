//! One page that needs nothing else: no network, and no script but its own.

use std::io::Write;

use askama::Template;
use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use flate2::Compression;
use flate2::write::GzEncoder;
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};
use sha2::{Digest, Sha256};

use super::{Bar, Block, Document, Table, Tone, Turn};
use crate::flow;
use crate::words::{code_spans, escaped};

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    document: &'a Document,
    script: &'a str,
    script_hash: String,
}

#[derive(Template)]
#[template(path = "body.html", whitespace = "minimize")]
struct Body<'a> {
    document: &'a Document,
    /// A run's page inside a larger report, so its sections take no ids.
    is_inner: bool,
}

impl Document {
    pub fn html(&self) -> String {
        // A checkout may have changed the line ends, and the browser hashes the script with line feeds.
        let script = &[flow::SCRIPT, include_str!("report.js")].concat().replace('\r', "");
        Page { document: self, script, script_hash: BASE64.encode(Sha256::digest(script)) }.to_string()
    }

    fn body(&self) -> Body<'_> {
        Body { document: self, is_inner: false }
    }

    /// The page of a run, compressed: hundreds stay small enough to mail, and the browser parses only the one it opens.
    fn packed(&self) -> String {
        let mut packer = GzEncoder::new(Vec::new(), Compression::new(3));
        let html = Body { document: self, is_inner: true }.to_string();
        BASE64
            .encode(packer.write_all(html.as_bytes()).and_then(|()| packer.finish()).expect("memory takes every write"))
    }
}

const STYLE: &str = include_str!("report.css");

/// A sentence, escaped, with its code marked up.
fn rich(text: &str) -> askama::filters::Safe<String> {
    let parts = code_spans(text).map(|(part, is_code)| match is_code {
        true => format!("<code>{}</code>", escaped(part)),
        false => escaped(part),
    });
    askama::filters::Safe(parts.collect())
}

impl Turn {
    /// Only text and these few elements come through, whatever the Markdown holds.
    fn html(&self) -> String {
        let (mut html, mut in_diff) = (String::new(), false);
        // The turn's title says what the first paragraph does.
        for event in Parser::new(self.markdown.split_once("\n\n").map_or("", |(_, body)| body)) {
            match event {
                Event::Start(tag) => {
                    in_diff = matches!(&tag, Tag::CodeBlock(CodeBlockKind::Fenced(language)) if &**language == "diff");
                    html.extend(element(tag.to_end()).map(|name| format!("<{name}>")));
                }
                Event::End(tag) => html.extend(element(tag).map(|name| format!("</{name}>"))),
                Event::Text(text) if in_diff => html.extend(text.lines().map(diff_line)),
                Event::Code(text) => html += &format!("<code>{}</code>", escaped(&text)),
                Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => html += &escaped(&text),
                _ => html.push('\n'),
            }
        }
        html
    }
}

fn element(tag: TagEnd) -> Option<&'static str> {
    match tag {
        TagEnd::Paragraph => Some("p"),
        TagEnd::CodeBlock => Some("pre"),
        TagEnd::Emphasis => Some("em"),
        _ => None,
    }
}

fn diff_line(line: &str) -> String {
    let tone = match line.as_bytes().first() {
        Some(b'+') => Tone::Good,
        Some(b'-') => Tone::Bad,
        _ => Tone::Plain,
    };
    format!(r#"<span class="{}">{}</span>"#, tone.class(), escaped(line))
}

impl Bar {
    /// From 0 to 100, against the tallest.
    fn height(&self, all: &[Bar]) -> usize {
        100 * self.count / all.iter().map(|bar| bar.count).fold(1, Ord::max)
    }
}

impl Table {
    /// The distinct values of a column.
    fn choices(&self, column: &usize) -> std::collections::BTreeSet<&str> {
        self.rows.iter().map(|row| row[*column].text.as_str()).filter(|text| !text.is_empty()).collect()
    }

    fn column_classes(&self) -> Vec<&'static str> {
        let is_long = |at: usize| self.rows.iter().any(|row| row[at].text.len() > 60);
        (0..self.columns.len())
            .map(|at| {
                if self.is_numeric(at) {
                    "n"
                } else if is_long(at) {
                    "long"
                } else {
                    ""
                }
            })
            .collect()
    }
}

impl Tone {
    fn class(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Good => "good",
            Self::Bad => "bad",
            Self::Warning => "warning",
            Self::Muted => "muted",
            Self::Faint => "faint",
            Self::Serving => "serving",
            Self::Environment => "environment",
            Self::Verifier => "verifier",
            Self::Task => "task",
        }
    }
}
