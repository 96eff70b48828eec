//! Formatters that are asked only to check: they name files, and some show a diff.

use super::Reader;
use crate::checks::lines::{Cursor, after_any, leading_number};
use crate::checks::place::{Place, is_path};
use crate::checks::{Check, Failure, Position, Report};

pub(super) const READERS: &[Reader] = &[named_file, rustfmt, gofmt_diff, announced_list];

fn unformatted(tool: &'static str, line: &str, position: Position) -> Failure {
    Failure::reported(Check::Format, tool, line, "").at(position)
}

fn named_file(at: Cursor, report: &mut Report) -> Option<usize> {
    const OPENINGS: [(&str, &str); 3] =
        [("[warn] ", "prettier"), ("would reformat ", "black"), ("Would reformat: ", "ruff")];
    let (path, tool) = match at.text.strip_prefix("ERROR: ") {
        Some(rest) => (rest.split_once(" Imports are incorrectly sorted")?.0, "isort"),
        None => OPENINGS.iter().find_map(|(opening, tool)| Some((at.text.strip_prefix(opening)?, *tool)))?,
    };
    is_path(path).then(|| report.error(unformatted(tool, at.text, Position::file(path))))?;
    Some(0)
}

/// `Diff in /a.rs:3:`, once `Diff in /a.rs at line 3:`.
fn rustfmt(at: Cursor, report: &mut Report) -> Option<usize> {
    let rest = at.text.strip_prefix("Diff in ")?.trim_start_matches(r"\\?\");
    let mut position = match rest.split_once(" at line ") {
        Some((path, number)) => Position::at(path, leading_number(number)?),
        None => Place::starting(rest)?.position(),
    };
    let removed = at.following(8).iter().find_map(|line| line.text.strip_prefix('-').filter(|_| line.indent == 0));
    position.source = removed.map(|source| source.trim().to_owned());
    report.error(unformatted("rustfmt", at.text, position));
    Some(0)
}

/// `diff a.go.orig a.go`
fn gofmt_diff(at: Cursor, report: &mut Report) -> Option<usize> {
    let (_, path) = after_any(at.text, &["diff -u ", "diff "])?.split_once(".go.orig ")?;
    report.error(unformatted("gofmt", at.text, Position::file(path)));
    Some(0)
}

/// A sentence that says that files are not formatted, and their names under it.
fn announced_list(at: Cursor, report: &mut Report) -> Option<usize> {
    if !at.text.ends_with(':') || !at.text.contains("format") {
        return None;
    }
    if !["not formatted", "unformatted", "need", "format violations", "not properly"]
        .iter()
        .any(|it| at.text.contains(it))
    {
        return None;
    }
    // `mix format` shows a diff under each name.
    let has_diffs = at.previous().contains("mix format failed");
    let belongs = |text: &str| is_path(without_bullet(text)) || has_diffs && text.contains('|');
    let body = at.until(|line| !belongs(line.text));
    for line in body.iter().filter(|line| is_path(without_bullet(line.text))) {
        let tool = if has_diffs { "mix format" } else { "" };
        report.error(unformatted(tool, at.text, Position::file(without_bullet(line.text))));
    }
    Some(body.len())
}

fn without_bullet(text: &str) -> &str {
    after_any(text, &["* ", "- ", "[ERROR] "]).unwrap_or(text).trim_start()
}
