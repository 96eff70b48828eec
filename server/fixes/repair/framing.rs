//! Damage between records.

use trajlint_model::Span;

use super::{Damaged, replacement};
use crate::Replacement;

pub fn remove_stray_text(log: &Damaged) -> Vec<Replacement> {
    log.spans.iter().map(|&span| removal(log.text, span)).collect()
}

/// Inside a document, all that follows a fault counts as broken, and removing it would lose good steps.
pub fn remove_broken_records(log: &Damaged) -> Vec<Replacement> {
    let is_one_line = |span: &&Span| !log.text[span.range()].contains('\n');
    log.spans
        .iter()
        .filter(|_| has_a_record_per_line(log))
        .filter(is_one_line)
        .map(|&span| removal(log.text, span))
        .collect()
}

pub fn close_end(log: &Damaged) -> Vec<Replacement> {
    if has_a_record_per_line(log) {
        return remove_broken_records(log);
    }
    let close = |span: &Span| {
        let kept = log.text[..span.start].trim_end().trim_end_matches(',');
        Replacement { range: kept.len()..log.text.len(), text: closers(kept) + "\n" }
    };
    log.spans.iter().map(close).collect()
}

pub fn split_lines(log: &Damaged) -> Vec<Replacement> {
    log.spans.iter().map(|&span| replacement(Span { end: span.start, ..span }, line_end(log.text))).collect()
}

fn has_a_record_per_line(log: &Damaged) -> bool {
    log.records.iter().all(|record| record.list() == 0 && !record.is_cut())
}

pub fn line_end(text: &str) -> &'static str {
    if text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r')) { "\r\n" } else { "\n" }
}

/// Removes `span`, and its line if nothing else is on it.
pub fn removal(text: &str, span: Span) -> Replacement {
    let starts_line = span.start == 0 || text[..span.start].ends_with('\n');
    let end = ["\n", "\r\n"].into_iter().find(|end| starts_line && text[span.end..].starts_with(end));
    replacement(Span { end: span.end + end.map_or(0, str::len), ..span }, "")
}

/// The brackets that `json` leaves open, innermost first.
fn closers(json: &str) -> String {
    let (mut open, mut is_in_string, mut bytes) = (Vec::new(), false, json.bytes());
    while let Some(byte) = bytes.next() {
        match (byte, is_in_string) {
            (b'\\', true) => _ = bytes.next(),
            (b'"', _) => is_in_string = !is_in_string,
            (b'{', false) => open.push('}'),
            (b'[', false) => open.push(']'),
            (b'}' | b']', false) => _ = open.pop(),
            _ => {}
        }
    }
    open.into_iter().rev().collect()
}
