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
    const ABSENT: &[&str] = &[
        "no attribute",
        "not defined",
        "cannot import",
        "cannot find",
        "not a function",
        "undefined",
        "no exported member",
        "does not exist on type",
        "no method named",
        "unresolved import",
        "undeclared",
        "not declared",
        "implicit declaration",
    ];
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

/// `def close` and `close`, for a line that opens a function, a method, a type or a constant.
fn definition(line: &str) -> Option<(&str, &str)> {
    const KEYWORDS: &[&str] =
        &["def", "class", "fn", "function", "func", "struct", "enum", "interface", "trait", "const"];
    let line = line.trim();
    let is_modifier =
        |word: &&str| matches!(*word, "pub" | "pub(crate)" | "public" | "async" | "export" | "default" | "static");
    let mut parts = line.split(' ').skip_while(is_modifier);
    let name = if let Some(method) = line.strip_prefix("func (") {
        words(method.split_once(')')?.1).next()?
    } else if is_signature(line) {
        words(line.split_once('(')?.0).last()?
    } else {
        parts.next().filter(|word| KEYWORDS.contains(word))?;
        words(parts.next()?).next()?
    };
    Some((&line[..name.as_ptr().addr() - line.as_ptr().addr() + name.len()], name))
}

/// C, Java and JavaScript's classes open a function with no keyword.
fn is_signature(line: &str) -> bool {
    let Some((start, rest)) = line.split_once('(') else { return false };
    let is_statement = words(start)
        .any(|word| matches!(word, "if" | "for" | "while" | "switch" | "catch" | "match" | "return" | "new"));
    rest.ends_with('{')
        && rest.contains(')')
        && !is_statement
        && !start.contains(['=', '.', '/'])
        && !start.ends_with(['>', ']'])
        && start != "pub"
        && !rest.contains("=>")
        && !rest.contains("function")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn definitions_are_known_in_each_language() {
        for (line, whole) in [
            ("    def close(self):", "def close"),
            ("pub(crate) fn close(&self) {", "pub(crate) fn close"),
            ("pub const fn close() {", "pub const fn close"),
            ("func (p *Pool) close() error {", "func (p *Pool) close"),
            ("export const close = (n) => {", "export const close"),
            ("  async close(force) {", "async close"),
            ("public static int close(int n) {", "public static int close"),
            ("struct pool *close(void) {", "struct pool *close"),
        ] {
            assert_eq!(definition(line), Some((whole, "close")));
        }
        for line in ["close(pool);", "if (close(pool)) {", "close(pool, () => {", "pool.close({"] {
            assert_eq!(definition(line), None, "{line}");
        }
    }
}
