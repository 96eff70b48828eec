//! Calls and outputs that read better in another shape than they came in: dense JSON, diffs, repeated arguments.

use trajlint_model::Call;

/// JSON with no longer line than this reads well enough as it is.
const LONGEST_READABLE: usize = 300;
const INDENTATION: &str = "                                ";

/// Dense JSON as lines, each with its indentation. They are slices of `text`, and only white space and the `\n` in
/// strings lie between them, so that numbers and keys stay as they were printed.
pub fn json_lines(text: &str) -> Option<Vec<(&'static str, &str)>> {
    if !text.trim_start().starts_with(['{', '[']) || text.lines().all(|line| line.len() <= LONGEST_READABLE) {
        return None;
    }
    serde_json::from_str::<serde::de::IgnoredAny>(text).ok()?;
    let indentation = |depth: usize| &INDENTATION[..INDENTATION.len().min(2 * depth)];
    let mut lines = Vec::new();
    let (mut start, mut depth, mut line_depth, mut is_in_string) = (0, 0, 0, false);
    let mut bytes = text.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' => {
                let (_, escaped) = bytes.next()?;
                if escaped == b'n' {
                    lines.push((indentation(line_depth), from_first_word(&text[start..at], line_depth <= depth)));
                    (start, line_depth) = (at + 2, depth + 1);
                }
            }
            _ if is_in_string => {}
            b'{' | b'[' | b',' => {
                lines.push((indentation(line_depth), from_first_word(&text[start..=at], line_depth <= depth)));
                depth += usize::from(byte != b',');
                (start, line_depth) = (at + 1, depth);
            }
            b'}' | b']' => {
                let line = from_first_word(&text[start..at], line_depth <= depth).trim_end();
                if !line.is_empty() {
                    lines.push((indentation(line_depth), line));
                }
                depth -= 1;
                (start, line_depth) = (at, depth);
            }
            _ => {}
        }
    }
    lines.push(("", text[start..].trim_end()));
    Some(lines)
}

/// A line that goes on with a string keeps its own indentation.
fn from_first_word(line: &str, starts_outside_a_string: bool) -> &str {
    if starts_outside_a_string { line.trim_start() } else { line }
}

/// As `git diff`, `git show` and `diff -u` print one, or the part of one from a hunk on.
pub fn is_diff(output: &str) -> bool {
    if output.starts_with("diff --git ") || output.starts_with("@@ -") {
        return true;
    }
    (output.starts_with("commit ") || output.starts_with("--- ")) && output.contains("\n@@ -")
}

/// For a call that has no arguments, and says so.
pub fn is_empty_input(call: &Call) -> bool {
    call.args.is_empty() && call.input.size() <= 2 && matches!(&*call.input.decode(), "" | "{}")
}

/// Words that stand for the argument at `index`, if it is long and an earlier one has the same value.
pub fn repetition(call: &Call, index: usize) -> Option<String> {
    const SHORTEST: usize = 100;
    const MOST_COMPARED: usize = 16;
    let value = &call.args[index].value;
    if value.size() < SHORTEST {
        return None;
    }
    let mut earlier = call.args[..index].iter().take(MOST_COMPARED);
    let same = earlier.find(|arg| arg.value.size() == value.size() && arg.value.decode() == value.decode())?;
    Some(format!("the same as {}", trajlint_model::one_line(&same.name, 60)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dense_json_is_laid_out_and_nothing_else_is() {
        let long = "é".repeat(200);
        let json = format!(r#"{{"id": 1.50, "body":"a, {{\"b\"\\n\n\n  {long}","files":[{{"n":1}}]}}"#);
        let lines: Vec<_> = json_lines(&json).unwrap().iter().map(|(indent, line)| format!("{indent}{line}")).collect();
        let expected = format!(
            "{{\n  \"id\": 1.50,\n  \"body\":\"a, {{\\\"b\\\"\\\\n\n    \n      {long}\",\n  \"files\":[\n    {{\n      \"n\":1\n    }}\n  ]\n}}"
        );
        assert_eq!(lines.join("\n"), expected);
        assert_eq!(json_lines(r#"{"a":1}"#), None);
        assert_eq!(json_lines(&format!("[INFO] {long}]]")), None);
    }
}
