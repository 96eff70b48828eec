//! Which edits the log shows exactly.

use trajlint_analysis::facts::{CallFacts, Edit, EditKind};
use trajlint_model::Call;

use super::rewrite::Forward;

/// The edit, if the facts hold all of it. They keep only the gist of what a shell command writes.
pub fn exactly(edit: &Edit, call: &Call, facts: &CallFacts) -> Option<Forward> {
    let (old, new) = (edit.old.decode().into_owned(), edit.new.decode().into_owned());
    let command = facts.command.as_ref().map(|command| command.decode());
    let command = command.as_deref();
    let is_literal = command.is_none_or(|command| is_literal_here_document(command, &new));
    let whole_lines = |text: String| if text.is_empty() || text.ends_with('\n') { text } else { text + "\n" };
    let text = |text: String| if command.is_some() { whole_lines(text) } else { text };
    match &edit.kind {
        _ if call.input.stored().contains("*** Move to: ") => None,
        EditKind::Replace { all } => Some(Forward::Replace { old, new, all: *all }),
        EditKind::Write if is_literal || command?.contains("*** Add File: ") => Some(Forward::Whole(Some(text(new)))),
        EditKind::Append if is_literal => Some(Forward::Append(text(new))),
        EditKind::Insert { after } if command.is_none() => {
            Some(Forward::Lines { range: *after..*after, new: whole_lines(new) })
        }
        EditKind::Lines(lines) => {
            let (first, last) = (*lines.start(), *lines.end());
            let scripts = [format!("{first},{last}d"), format!("{first}d")];
            let only_deletes = |command: &str| {
                let mut words = command.split([' ', '\'', '"']);
                facts.edits().count() == 1 && words.any(|word| scripts.iter().any(|script| script == word))
            };
            let range = first.checked_sub(1).filter(|&start| start <= last)?..last;
            command.is_none_or(only_deletes).then(|| Forward::Lines { range, new: whole_lines(new) })
        }
        EditKind::Pattern if facts.edits().count() == 1 => {
            let words = shlex::split(command?)?;
            let is_basic = words.iter().all(|word| !word.starts_with('-') || word == "-i" || word == "-e");
            let all = words.iter().find_map(|word| literal_substitution(word, &old, &new));
            Some(Forward::Replace {
                all: all.filter(|_| is_basic && words.iter().any(|word| word == "sed"))?,
                old,
                new,
            })
        }
        _ => None,
    }
}

/// If `script` is a `sed` substitution of just `old` by just `new`: whether it replaces every match.
fn literal_substitution(script: &str, old: &str, new: &str) -> Option<bool> {
    let delimiter = script.strip_prefix('s')?.chars().next().filter(|_| !script.contains(['$', '`', '\n']))?;
    let escaped = |text: &str, special: &str| -> String {
        text.chars()
            .flat_map(|c| (c == delimiter || special.contains(c)).then_some('\\').into_iter().chain([c]))
            .collect()
    };
    // People leave a dot or a closing bracket unescaped, since it matches itself.
    let patterns = ["*[^", "*[^.", "*[^]", "*[^.]"].map(|special| escaped(old, special));
    let flags = patterns.iter().find_map(|pattern| {
        script.strip_prefix(&format!("s{delimiter}{pattern}{delimiter}{}{delimiter}", escaped(new, "&")))
    })?;
    matches!(flags, "" | "g").then_some(flags == "g")
}

/// Whether `body` is a here-document of `command` in which the shell expands nothing.
fn is_literal_here_document(command: &str, body: &str) -> bool {
    let Some(before) = command.find(&format!("\n{body}")).map(|at| &command[..at]) else { return false };
    let opening = before.lines().next_back().and_then(|line| line.split_once("<<"));
    opening.is_some_and(|(_, delimiter)| {
        !delimiter.starts_with(['-', '<'])
            && (delimiter.trim_start().starts_with(['\'', '"']) || !body.contains(['$', '`', '\\']))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_shell_and_sed_take_literally_is_exact() {
        assert_eq!(literal_substitution(r"s/x\[0] \* a.b/y * \&/g", "x[0] * a.b", "y * &"), Some(true));
        assert_eq!(literal_substitution("s/a.*b/c/", "a.*b", "c"), None);
        assert_eq!(literal_substitution("s/a/(&)/", "a", "(&)"), None);
        assert_eq!(literal_substitution("s/a/b/;s/c/d/", "a", "b"), None);
        assert!(is_literal_here_document("cat > a <<'E'\n$x\nE", "$x\n"));
        assert!(!is_literal_here_document("cat > a <<E\n$x\nE", "$x\n"));
    }
}
