//! Reading back what `check --output-format jsonl` wrote.

use serde::Deserialize;

use super::{Record, SCHEMA};

const BOM: char = '\u{feff}';

/// Whether a file that starts with `head` holds records and not a log.
pub fn is_saved(head: &str) -> bool {
    let head: String =
        head.trim_start_matches(BOM).chars().filter(|character| !character.is_whitespace()).take(32).collect();
    let version = head.strip_prefix(r#"{"schema":"#);
    version.is_some_and(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(r#","file":"#))
}

/// Each line's record, or what is wrong with the line.
pub fn read_saved(text: &str) -> impl Iterator<Item = Result<Record, String>> {
    let lines = text.trim_start_matches(BOM).lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
    lines.map(|(line, number)| read(line).map_err(|problem| format!("line {number} {problem}")))
}

fn read(line: &str) -> Result<Record, String> {
    #[derive(Deserialize)]
    struct Version {
        schema: u32,
    }

    let unreadable = |error| format!("is no result of `trajlint check`: {error}");
    match serde_json::from_str::<Version>(line).map_err(unreadable)?.schema {
        SCHEMA => serde_json::from_str(line).map_err(unreadable),
        other => Err(format!("has schema {other}, but this version of trajlint reads schema {SCHEMA}")),
    }
}
