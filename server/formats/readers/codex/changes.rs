//! The files that a patch changed, from the event that tells how it ended.

use trajlint_model::{FileChange, Text, unescape};

use crate::json::{Node, is_escaped};

pub fn read(event: Node) -> Vec<FileChange> {
    let has_failed =
        event.get("success").raw() == "false" || matches!(event.get("status").word(), "failed" | "declined");
    if has_failed {
        return Vec::new();
    }
    let changes = event.get("changes");
    let change = |(path, change): (&str, Node)| {
        // Early releases name the kind by the only key.
        let (kind, change) = match change.members().next() {
            Some((kind, inner)) if inner.is_object() => (kind, inner),
            _ => (change.get("type").word(), change),
        };
        let content = change.get("content");
        FileChange {
            path: Text::derived(unescape(path), Some(changes.span())),
            before: (kind == "delete" && content.is_string()).then(|| content.text()),
            created: kind == "add",
            lines: first_changed_lines(change.get("unified_diff").word()),
            growth: None,
            // A patched file always ends in a line feed, so the mark is about the earlier text.
            ends_last_line: change.get("unified_diff").word().contains(r"\n\\ No newline at end of file"),
            user_modified: false,
        }
    };
    changes.members().map(change).collect()
}

/// `diff` is still escaped.
fn first_changed_lines(diff: &str) -> Vec<usize> {
    const MOST_CONTEXT: usize = 3;
    let opens_line = |at: usize| at == 0 || diff[..at].ends_with("\\n") && !is_escaped(diff.as_bytes(), at - 2);
    let headers = memchr::memmem::find_iter(diff.as_bytes(), "@@ -").filter(|&at| opens_line(at));
    let start = |at: usize| diff[at + 4..].split([',', ' ']).next()?.parse::<u32>().ok().map(|line| line as usize);
    let unchanged =
        |at: usize| diff[at..].split("\\n").skip(1).take(MOST_CONTEXT).take_while(|it| it.starts_with(' ')).count();
    headers.filter_map(|at| Some(start(at)?.max(1) + unchanged(at))).collect()
}
