//! Splits a file into its records however it is framed, and finds the way on after damage.

use std::ops::Range;
use std::sync::Arc;

use memchr::{memchr, memmem};
use trajlint_model::{Damage, DamageKind, Source, one_line};

use super::Document;
use super::scan::{self, DEPTH_LIMIT, Fault, Token, skip_space};

/// The top-level values of a file: lines, one document, or the items of an array.
pub struct Records {
    source: Arc<Source>,
    at: usize,
    /// Where the last whole record ended.
    last_end: Option<usize>,
    is_in_list: bool,
    lists: usize,
    tokens: Vec<Token>,
    /// What has been skipped so far.
    pub damage: Vec<Damage>,
}

impl Records {
    pub fn new(source: &Arc<Source>) -> Self {
        let (tokens, damage) = (Vec::new(), Vec::new());
        Self { source: source.clone(), at: 0, last_end: None, is_in_list: false, lists: 0, tokens, damage }
    }

    /// How many bytes have yet to be scanned.
    pub fn left(&self) -> usize {
        self.source.text().len() - self.at
    }

    /// Moves the scan to the value that is returned, and leaves this one at the end.
    pub fn split_off(&mut self) -> Self {
        let ended = Self { at: self.source.text().len(), ..Self::new(&self.source) };
        std::mem::replace(self, ended)
    }

    fn record(&mut self, text: &str) -> Option<Document> {
        let start = self.at;
        self.tokens.clear();
        let end = match scan::value(text.as_bytes(), start, &mut self.tokens) {
            Ok(end) => end,
            Err(fault) => return self.recover(text, fault),
        };
        if !self.is_in_list && self.last_end.is_some_and(|last| text[last..start].bytes().all(|byte| byte == b' ')) {
            self.report(DamageKind::JoinedRecords, start..end, "two records share a line; both were read".into());
        }
        (self.at, self.last_end) = (end, Some(end));
        Some(self.document())
    }

    fn document(&mut self) -> Document {
        // A small record is copied, to fit; a large one takes the buffer along.
        let tokens = if self.tokens.len() < 4096 { self.tokens.clone() } else { std::mem::take(&mut self.tokens) };
        Document { list: self.lists, ..Document::new(&self.source, tokens) }
    }

    /// Moves on to the next whole record. A file's only record is given as far as it goes.
    fn recover(&mut self, text: &str, fault: Fault) -> Option<Document> {
        let start = self.at;
        let spliced = record_at_end(text, start + 1..line_end(text, start)).filter(|&found| {
            // A record cut just after one of its own members also ends in a whole object.
            let first_key = |at: usize| text[at..].split('"').nth(1);
            !text[..found].trim_end().ends_with([':', ',', '[']) || first_key(found) == first_key(start)
        });
        let resume = spliced.filter(|_| !self.is_in_list).or_else(|| next_record(text, start));
        self.at = resume.unwrap_or(text.len());
        let end = text[..self.at].trim_end().len();
        let is_only = self.last_end.is_none() && resume.is_none();
        let (kind, problem) = match fault {
            Fault::TooDeep => {
                (DamageKind::BrokenRecord, format!("a record nests deeper than the limit of {DEPTH_LIMIT}"))
            }
            Fault::At(at) if at >= end && resume.is_none() => {
                (DamageKind::CutEnd, "the file stops inside a record".into())
            }
            Fault::At(_) => (DamageKind::BrokenRecord, "a record breaks off or is malformed".into()),
        };
        let part = (is_only && fault != Fault::TooDeep).then(|| {
            scan::close_cut(text.as_bytes(), &mut self.tokens);
            Document { is_cut: true, ..self.document() }
        });
        let lost = part.as_ref().map_or(start, |part| part.root().span().end).min(end)..end;
        self.report(kind, lost.clone(), format!("{problem}; {} bytes were skipped", lost.len()));
        self.is_in_list &= resume.is_some();
        part
    }

    fn skip_stray_line(&mut self, text: &str) {
        let line = self.at..line_end(text, self.at);
        self.at = record_at_end(text, line.clone()).filter(|&found| found > line.start).unwrap_or(line.end);
        let end = line.start + text[line.start..self.at].trim_ascii_end().len();
        match self.damage.last_mut() {
            Some(last)
                if last.kind == DamageKind::StrayText && text[last.span.end..line.start].trim_ascii().is_empty() =>
            {
                last.span.end = end;
            }
            _ => {
                let message = match one_line(&text[line.start..end], 60) {
                    shown if shown.is_empty() => "control bytes between records were skipped".to_owned(),
                    shown => format!("text that is no JSON was skipped: `{shown}`"),
                };
                self.report(DamageKind::StrayText, line.start..end, message);
            }
        }
        // An agent skips the whole line when it resumes, and so the record that follows on it.
        if let Some(damage) = self.damage.last_mut() {
            damage.is_harmless &= self.at == line.end;
        }
    }

    fn report(&mut self, kind: DamageKind, range: Range<usize>, message: String) {
        self.damage.push(Damage::new(kind, self.source.span(range), message));
    }
}

impl Iterator for Records {
    type Item = Document;

    fn next(&mut self) -> Option<Document> {
        let source = self.source.clone();
        let (text, bytes) = (source.text(), source.text().as_bytes());
        loop {
            self.at = skip_space(bytes, self.at);
            let following = |at: usize| bytes.get(skip_space(bytes, at + 1));
            match bytes.get(self.at) {
                None => {
                    if std::mem::take(&mut self.is_in_list) {
                        let message = "the file stops before its list is closed; every record was read";
                        self.report(DamageKind::CutEnd, text.len()..text.len(), message.into());
                    }
                    return None;
                }
                Some(b',') if self.is_in_list => self.at += 1,
                Some(b']') if self.is_in_list => (self.at, self.is_in_list) = (self.at + 1, false),
                Some(b'[') if !self.is_in_list && matches!(following(self.at), Some(b'{' | b'[' | b']')) => {
                    (self.at, self.is_in_list, self.lists) = (self.at + 1, true, self.lists + 1);
                }
                Some(&opener @ (b'{' | b'[')) if opener == b'{' || self.is_in_list => {
                    if let Some(document) = self.record(text) {
                        return Some(document);
                    }
                }
                // Files that were joined keep their byte order marks.
                _ if text[self.at..].starts_with('\u{feff}') => self.at += '\u{feff}'.len_utf8(),
                _ => self.skip_stray_line(text),
            }
        }
    }
}

fn line_end(text: &str, at: usize) -> usize {
    memchr(b'\n', &text.as_bytes()[at..]).map_or(text.len(), |length| at + length)
}

/// The next line that opens an object, indented as the record at `start` is.
fn next_record(text: &str, start: usize) -> Option<usize> {
    let before = text[..start].trim_end_matches([' ', '\t']);
    let indent = if before.ends_with('\n') { &text[before.len()..start] } else { "" };
    let opening = format!("\n{indent}{{");
    memmem::find(&text.as_bytes()[start..], opening.as_bytes()).map(|found| start + found + opening.len() - 1)
}

/// Where the whole object starts that `line` ends with, found by matching braces from the right.
fn record_at_end(text: &str, line: Range<usize>) -> Option<usize> {
    let bytes = text.as_bytes()[..line.end].trim_ascii_end();
    if bytes.last() != Some(&b'}') {
        return None;
    }
    let (mut depth, mut is_in_string) = (0, false);
    let start = (line.start..bytes.len()).rev().find(|&at| {
        match bytes[at] {
            b'"' if !scan::is_escaped(bytes, at) => is_in_string = !is_in_string,
            b'}' if !is_in_string => depth += 1,
            b'{' if !is_in_string => depth -= 1,
            _ => {}
        }
        depth == 0
    })?;
    (scan::value(bytes, start, &mut Vec::new()) == Ok(bytes.len())).then_some(start)
}
