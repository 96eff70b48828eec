//! The editor of OpenHands' first releases, which the model calls from a Python cell.

use trajlint_model::{Call, Span, Text};

use crate::builder::spelled_call;

/// Each function, with its parameters by position.
const SKILLS: &[(&str, &[&str])] = &[
    ("file_editor", &["command", "path"]),
    ("open_file", &["path", "line_number", "context_lines"]),
    ("create_file", &["filename"]),
    ("edit_file_by_replace", &["file_name", "to_replace", "new_content"]),
    ("insert_content_at_line", &["file_name", "line_number", "content"]),
    ("append_file", &["file_name", "content"]),
    ("goto_line", &["line_number"]),
    ("scroll_up", &[]),
    ("scroll_down", &[]),
    ("search_dir", &["search_term", "dir_path"]),
    ("search_file", &["search_term", "file_path"]),
    ("find_file", &["name", "dir_path"]),
];

/// The call that a cell makes, if it is one call of one of these with literal arguments.
pub fn call(cell: &Text, record: Span) -> Option<Call> {
    let code = cell.decode();
    let code = code.trim();
    let code = code.strip_prefix("print(").and_then(|inner| inner.strip_suffix(')')).unwrap_or(code);
    let (tool, list) = code.strip_suffix(')')?.split_once('(')?;
    let mut positions = SKILLS.iter().find(|(name, _)| *name == tool)?.1.iter();
    let mut rest = list.strip_prefix("**{").and_then(|inner| inner.strip_suffix('}')).unwrap_or(list).trim_start();
    let mut args = Vec::new();
    while !rest.is_empty() {
        let first = value(&mut rest)?;
        let (name, given) = match rest.strip_prefix(['=', ':']) {
            Some(after) => {
                rest = after.trim_start();
                (first.into_text(), value(&mut rest)?)
            }
            None => (positions.next()?.to_string(), first),
        };
        match given {
            Value::Literal(text) => args.push((name, text)),
            Value::Name(name) if name == "None" => {}
            Value::Name(_) => return None,
        }
        rest = rest.strip_prefix(',').or(rest.is_empty().then_some(rest))?.trim_start();
    }
    let args = args.iter().map(|(name, text)| (usual_name(tool, name), Text::derived(text, cell.span())));
    Some(spelled_call(tool, args, cell.clone(), record))
}

/// What other editors call the same argument.
fn usual_name<'a>(tool: &str, name: &'a str) -> &'a str {
    match name {
        "file_name" => "path",
        "to_replace" => "old_str",
        "new_content" => "new_str",
        "line_number" if tool.starts_with("insert") => "insert_line",
        _ => name,
    }
}

enum Value {
    Literal(String),
    Name(String),
}

impl Value {
    fn into_text(self) -> String {
        let (Self::Literal(text) | Self::Name(text)) = self;
        text
    }
}

/// Takes a string, a number, a flat list or a name off the front of `code`.
fn value(code: &mut &str) -> Option<Value> {
    let (value, rest) = if let Some(quote) = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|it| code.starts_with(it)) {
        let (text, rest) = string(&code[quote.len()..], quote)?;
        (Value::Literal(text), rest)
    } else {
        let is_word = |it: char| it.is_ascii_alphanumeric() || matches!(it, '_' | '-');
        let length = if code.starts_with('[') {
            code.find(']')? + 1
        } else {
            code.find(|it| !is_word(it)).unwrap_or(code.len())
        };
        let (word, rest) = code.split_at(length);
        let is_name = word.chars().next()?.is_ascii_alphabetic();
        (if is_name { Value::Name(word.into()) } else { Value::Literal(word.into()) }, rest)
    };
    *code = rest.trim_start();
    Some(value)
}

/// The text up to the closing `quote`, and what follows that.
fn string<'a>(code: &'a str, quote: &str) -> Option<(String, &'a str)> {
    let (mut text, mut characters) = (String::new(), code.chars());
    loop {
        if let Some(rest) = characters.as_str().strip_prefix(quote) {
            return Some((text, rest));
        }
        match characters.next()? {
            '\\' => match characters.next()? {
                'n' => text.push('\n'),
                't' => text.push('\t'),
                '\n' => {}
                itself @ ('\\' | '\'' | '"') => text.push(itself),
                other => text.extend(['\\', other]),
            },
            plain => text.push(plain),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_that_does_more_than_one_literal_call_stays_python() {
        for cell in
            ["open_file(name)", "open_file('a')\nopen_file('b')", "open_file('a' + b)", "open_file('a)", "run('a')"]
        {
            assert!(call(&cell.into(), Span::default()).is_none(), "{cell}");
        }
    }
}
