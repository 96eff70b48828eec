//! One page that needs nothing else: no network, and no script but its own.

use std::collections::BTreeSet;
use std::io::Write;

use askama::Template;
use askama::filters::Safe;
use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use flate2::Compression;
use flate2::write::GzEncoder;
use sha2::{Digest, Sha256};

use super::{Bar, Block, Citation, Document, Passage, RowKeys, Section, Table, Tone};
use crate::flow;
use crate::words::{capitalised, code_spans, escaped, url_encoded};

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    document: &'a Document,
    /// Empty where the host adds its own, and its own policy.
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

/// A run's page inside a larger report, compressed: the report stays small, and the browser parses only the one it opens.
#[derive(Clone)]
pub struct Packed(String);

impl Document {
    pub fn html(&self) -> String {
        // A checkout may have changed the line ends, and the browser hashes the script with line feeds.
        let script = &[flow::SCRIPT, include_str!("colours.js"), include_str!("run.js"), include_str!("report.js")]
            .concat()
            .replace('\r', "");
        Page { document: self, script, script_hash: BASE64.encode(Sha256::digest(script)) }.to_string()
    }

    /// For an editor's panel, which adds the scripts that it wants.
    pub fn html_without_script(&self) -> String {
        Page { document: self, script: "", script_hash: String::new() }.to_string()
    }

    fn body(&self) -> Body<'_> {
        Body { document: self, is_inner: false }
    }

    pub fn packed(&self) -> Packed {
        let mut packer = GzEncoder::new(Vec::new(), Compression::new(3));
        let html = Body { document: self, is_inner: true }.to_string();
        let bytes = packer.write_all(html.as_bytes()).and_then(|()| packer.finish()).expect("memory takes every write");
        Packed(BASE64.encode(bytes))
    }

    /// The sections, in groups that stand one under the other.
    fn columns(&self) -> impl Iterator<Item = &[Section]> {
        self.sections.chunk_by(|_, next| next.is_under)
    }
}

const STYLE: &str = concat!(include_str!("report.css"), include_str!("run.css"));

impl Body<'_> {
    fn rich(&self, text: &str) -> Safe<String> {
        if self.document.has_steps { linked(text) } else { rich(text) }
    }
}

/// A sentence, escaped, with its code marked up.
fn rich(text: &str) -> Safe<String> {
    marked_up(text, escaped)
}

/// The same, with a link on each step that it names.
pub(crate) fn linked(text: &str) -> Safe<String> {
    marked_up(text, with_step_links)
}

fn marked_up(text: &str, prose: fn(&str) -> String) -> Safe<String> {
    let parts = code_spans(text).map(|(part, is_code)| match is_code {
        true => format!("<code>{}</code>", escaped(part)),
        false => prose(part),
    });
    Safe(parts.collect())
}

fn with_step_links(text: &str) -> String {
    const WORD: &str = "step ";
    let (mut html, mut done) = (String::new(), 0);
    for (start, _) in text.to_ascii_lowercase().match_indices(WORD) {
        let rest = &text[start + WORD.len()..];
        let number = &rest[..rest.bytes().take_while(u8::is_ascii_digit).count()];
        if number.is_empty() {
            continue;
        }
        let end = start + WORD.len() + number.len();
        html += &format!(r##"{}<a href="#step-{number}">{}</a>"##, escaped(&text[done..start]), &text[start..end]);
        done = end;
    }
    html + &escaped(&text[done..])
}

impl Citation {
    fn href(&self) -> String {
        let step = self.step.map(|step| format!("&step={step}")).unwrap_or_default();
        format!("#run={}{step}", url_encoded(&self.address))
    }
}

impl Bar {
    /// From 0 to 100, against the tallest.
    fn height(&self, all: &[Bar]) -> usize {
        100 * self.count / all.iter().map(|bar| bar.count).fold(1, Ord::max)
    }
}

impl Table {
    fn keys_of(&self, row: &usize) -> Option<&RowKeys> {
        self.keys.get(*row)
    }

    /// Each filter that has something to choose from, with its values.
    fn filters(&self) -> Vec<(&'static str, BTreeSet<&str>)> {
        let names = self.keys.first().into_iter().flat_map(|keys| &keys.filters).map(|(name, _)| *name);
        let values = |at: usize| self.keys.iter().map(|keys| keys.filters[at].1.as_str()).collect::<BTreeSet<_>>();
        let mut filters: Vec<_> = names.enumerate().map(|(at, name)| (name, values(at))).collect();
        filters.retain(|(_, values)| values.len() > 1);
        filters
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
    pub(crate) fn class(self) -> &'static str {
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
