//! What the raw bytes of a log show without being parsed, so that a search can pass over most logs.

use memchr::{memchr, memmem, memrchr};
use trajlint_model::{FileId, Source};

use crate::json::Document;
use crate::readers::{CLAUDE_CODE_SESSION, CODEX_ROLLOUT};

/// A format that has a record on each line. People keep gigabytes of these two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    ClaudeCode,
    Codex,
}

impl Layout {
    /// `opening` is the first lines of a log.
    pub fn of(opening: &[u8]) -> Option<Self> {
        const MOST_LINES: usize = 64;
        for line in opening.split(|&byte| byte == b'\n').take(MOST_LINES) {
            let source = Source::new(FileId::MAIN, "", String::from_utf8_lossy(line).into_owned());
            let record = Document::parse(&source, 0..source.text().len())?;
            if (CLAUDE_CODE_SESSION.recognises)(record.root()) {
                return Some(Self::ClaudeCode);
            }
            if (CODEX_ROLLOUT.recognises)(record.root()) {
                return Some(Self::Codex);
            }
        }
        None
    }

    /// Whether these lines may start a subagent whose log only parsing can find.
    pub fn may_lead_elsewhere(self, lines: &[u8]) -> bool {
        self == Self::Codex && memmem::find(lines, b"\"spawn_agent\"").is_some()
    }

    /// Those of `lines` that may hold a call that writes to a file.
    pub fn writing_calls(self, lines: &[u8]) -> Vec<&[u8]> {
        let mark = match self {
            Self::ClaudeCode => "\"tool_use\"",
            Self::Codex => "_call\"",
        };
        let (mut calls, mut taken) = (Vec::new(), 0);
        for at in memmem::find_iter(lines, mark) {
            if at < taken || lines[..at].ends_with(b"\"stop_reason\":") || opens_a_reading_call(&lines[at..]) {
                continue;
            }
            let line = line_around(lines, at);
            taken = line.end;
            calls.push(&lines[line]);
        }
        calls
    }
}

/// Claude Code writes a call's type, its id and then its tool's name.
fn opens_a_reading_call(block: &[u8]) -> bool {
    let Some(id) = block.strip_prefix(br#""tool_use","id":""#) else { return false };
    let Some(name) = memchr(b'"', id).and_then(|end| id[end..].strip_prefix(br#"","name":""#)) else { return false };
    [b"Read\"", b"Grep\"", b"Glob\""].iter().any(|tool| name.starts_with(*tool))
}

pub fn line_around(lines: &[u8], at: usize) -> std::ops::Range<usize> {
    let start = memrchr(b'\n', &lines[..at]).map_or(0, |feed| feed + 1);
    start..memchr(b'\n', &lines[at..]).map_or(lines.len(), |feed| at + feed)
}

/// The longest part of `text` that every writer of JSON leaves unescaped.
pub fn never_escaped(text: &str) -> &str {
    let may_be_escaped = |c: char| !c.is_ascii() || c.is_ascii_control() || "\"\\/<>&'".contains(c);
    text.split(may_be_escaped).max_by_key(|part| part.len()).unwrap_or_default()
}

/// For each line of the strings in `record`, the raw record up to that line's end.
pub fn line_ends(record: &[u8]) -> impl Iterator<Item = &[u8]> {
    memmem::find_iter(record, br"\n").map(|end| {
        // A string inside a string doubles the backslash.
        let line = record[..end].strip_suffix(br"\").unwrap_or(&record[..end]);
        line.strip_suffix(br"\r").unwrap_or(line)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_calls_that_may_write_are_kept() {
        let lines = [
            r#"{"content":[{"type":"tool_use","id":"1","name":"Read","input":{}}],"stop_reason":"tool_use"}"#,
            r#"{"content":[{"tool_use_id":"1","type":"tool_result"}]}"#,
            r#"{"content":[{"type":"tool_use","id":"2","name":"Read"},{"type":"tool_use","id":"3","name":"Edit"}]}"#,
            r#"{"content": [{"name": "Bash", "type": "tool_use"}, {"name": "Bash", "type": "tool_use"}]}"#,
        ];
        assert_eq!(
            Layout::ClaudeCode.writing_calls(lines.join("\n").as_bytes()),
            [lines[2], lines[3]].map(str::as_bytes)
        );
    }

    #[test]
    fn a_record_over_several_lines_has_no_layout() {
        let record = serde_json::json!({"uuid": "1", "parentUuid": null, "sessionId": "s"});
        assert_eq!(Layout::of(format!("{{}}\n{record}\n").as_bytes()), Some(Layout::ClaudeCode));
        assert_eq!(Layout::of(format!("{record:#}\n").as_bytes()), None);
    }
}
