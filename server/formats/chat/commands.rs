//! SWE-agent's editor commands. They are written like shell commands, but they are its tools.

use trajlint_model::{Call, Span, Text};

use crate::builder::{shell_call, spelled_call};

/// Each tool, with the names of its arguments by position.
const TOOLS: &[(&str, &[&str])] = &[
    ("str_replace_editor", &["command", "path"]),
    ("str_replace_based_edit_tool", &["command", "path"]),
    ("open", &["path", "line_number"]),
    ("create", &["filename"]),
    ("edit", &["search", "replace", "replace_all"]),
    ("insert", &["text", "insert_line"]),
    ("goto", &["line_number"]),
    ("scroll_up", &[]),
    ("scroll_down", &[]),
    ("search_dir", &["search_term", "dir"]),
    ("search_file", &["search_term", "file"]),
    ("find_file", &["file_name", "dir"]),
    ("filemap", &["file_path"]),
    ("submit", &[]),
];

/// The call that `action` makes: of one of the tools, or else of the shell.
pub fn call(action: &Text, record: Span) -> Call {
    let line = action.decode();
    let action = action
        .slice(line.len() - line.trim_start().len()..line.trim_end().len().max(line.len() - line.trim_start().len()));
    let line = line.trim();
    let name = line.split_whitespace().next().unwrap_or_default();
    let known = TOOLS.iter().find(|(tool, _)| *tool == name);
    let call = known.and_then(|(_, names)| {
        edit_by_lines(&action, line, record).or_else(|| tool_call(&action, line, names, record))
    });
    call.unwrap_or_else(|| shell_call(action, record))
}

/// `edit 12:14`, the new lines, and `end_of_edit`.
fn edit_by_lines(action: &Text, line: &str, record: Span) -> Option<Call> {
    let (first, body) = line.strip_prefix("edit ")?.split_once('\n')?;
    let (start, end) = first.split_whitespace().next()?.split_once(':')?;
    start.parse::<usize>().and(end.parse::<usize>()).ok()?;
    let at = line.len() - body.len();
    let length = body.rfind("end_of_edit").or(body.rfind('\n').filter(|_| first.contains("<<"))).unwrap_or(body.len());
    let args = [("start_line", start.into()), ("end_line", end.into()), ("new_text", action.slice(at..at + length))];
    Some(spelled_call("edit", args, action.clone(), record))
}

fn tool_call(action: &Text, line: &str, names: &[&str], record: Span) -> Option<Call> {
    let words = shlex::split(line)?;
    let (tool, mut rest) = words.split_first()?;
    // One variant of `edit` rewrites the lines on display.
    let names = if tool == "edit" && rest.len() == 1 { &["text"] } else { names };
    let is_flag = |word: &str| {
        word.strip_prefix("--").is_some_and(|name| name.bytes().all(|it| it.is_ascii_lowercase() || it == b'_'))
    };
    let (mut names, mut args) = (names.iter().copied(), Vec::<(&str, String)>::new());
    while let [word, later @ ..] = rest {
        rest = later;
        match (names.next(), later) {
            (Some("replace_all"), _) => args.push(("replace_all", word.to_lowercase())),
            (Some(name), _) => args.push((name, word.clone())),
            (None, [start, end, later @ ..]) if word == "--view_range" => {
                args.push(("view_range", format!("[{start}, {end}]")));
                rest = later;
            }
            (None, [value, later @ ..]) if is_flag(word) => {
                args.push((&word[2..], value.clone()));
                rest = later;
            }
            (None, []) if is_flag(word) => {}
            // It goes on as a shell command.
            (None, _) => return None,
        }
    }
    let args = args.into_iter().map(|(name, value)| (name, Text::derived(value, action.span())));
    let input = if words.len() == 1 { Text::default() } else { action.clone() };
    Some(spelled_call(tool, args, input, record))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(action: &str) -> String {
        let call = call(&action.into(), Span::default());
        call.args.iter().fold(call.tool.clone(), |text, arg| format!("{text} {}={:?}", arg.name, arg.value))
    }

    #[test]
    fn editor_commands_become_calls_of_their_tools() {
        assert_eq!(
            read("edit 3:4\n  x = 'a\nend_of_edit\n"),
            r#"edit start_line="3" end_line="4" new_text="  x = 'a\n""#
        );
        assert_eq!(read("edit 'x = 1'"), r#"edit text="x = 1""#);
        assert_eq!(read("edit '--a' '' True"), r#"edit search="--a" replace="" replace_all="true""#);
        assert_eq!(
            read(r#"str_replace_editor str_replace a.py  --old_str '# it'"'"'s' --new_str '--b'"#),
            r##"str_replace_editor command="str_replace" path="a.py" old_str="# it's" new_str="--b""##
        );
        assert_eq!(
            read("str_replace_editor view a --view_range 1 9"),
            r#"str_replace_editor command="view" path="a" view_range="[1, 9]""#
        );
    }

    #[test]
    fn anything_else_is_for_the_shell() {
        assert_eq!(read(" ls\n"), r#"bash command="ls""#);
        assert_eq!(read("create a.py && ls"), r#"bash command="create a.py && ls""#);
    }
}
