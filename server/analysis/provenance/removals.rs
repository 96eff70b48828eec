//! The edit that removed a definition which is later missed.

use trajlint_model::{CallId, Run};

use super::Excerpt;
use crate::facts::{EditKind, Facts, FileKey};
use crate::phrases::{find_word, words};

/// How many steps back the edit may lie.
const REACH: usize = 30;

pub struct Removal {
    pub call: CallId,
    pub file: FileKey,
    /// Such as `def close`.
    pub definition: String,
}

/// `error` is what the call `failed` printed.
pub fn find(run: &Run, facts: &Facts, failed: CallId, error: &str) -> Option<Removal> {
    const ABSENT: &[&str] =
        &["no attribute", "not defined", "cannot import", "cannot find", "not a function", "undefined"];
    ABSENT.iter().find(|words| error.contains(**words))?;
    let earlier = facts.edits_in(failed.step.0.saturating_sub(REACH)..failed.step.0 + 1).rev();
    earlier.filter(|(call, edit)| *call <= failed && edit.applied && facts.is_source_edit(edit)).find_map(
        |(call, edit)| {
            let removed = match &edit.kind {
                EditKind::Lines(lines) => {
                    Excerpt::before(run, facts, call, edit.file)?.lines(lines).collect::<Vec<_>>().join("\n").into()
                }
                _ => edit.old.decode(),
            };
            let mut named = removed.lines().filter_map(definition).filter(|(_, name)| find_word(error, name).is_some());
            let (definition, _) = named.find(|(whole, _)| !edit.new.decode().contains(whole))?;
            Some(Removal { call, file: edit.file, definition: definition.to_owned() })
        },
    )
}

/// `def close` and `close`, for a line that opens a function or a class.
fn definition(line: &str) -> Option<(&str, &str)> {
    let line = line.trim_start();
    let mut parts = line.split(' ').skip_while(|word| matches!(*word, "pub" | "async" | "export" | "static"));
    parts.next().filter(|word| matches!(*word, "def" | "class" | "fn" | "function" | "func" | "struct"))?;
    let name = words(parts.next()?).next()?;
    Some((&line[..name.as_ptr().addr() - line.as_ptr().addr() + name.len()], name))
}
