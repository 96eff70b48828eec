//! In code mode the model writes JavaScript that calls the tools. This finds the calls whose arguments are spelled out.

use std::ops::Range;

use rustc_hash::FxHashMap;
use trajlint_model::{Arg, Call, Text, unescape};

use crate::builder::spelled_call;

/// The calls that `script` makes, never none. One that computes its arguments stays whole.
pub fn calls(script: Call) -> Vec<Call> {
    let code = script.input.decode().into_owned();
    let whole = || spelled_call("exec", [("code", script.input.clone())], script.input.clone(), script.record);
    let calls = find(&script, &code).filter(|calls| !calls.is_empty()).unwrap_or_else(|| vec![whole()]);
    calls.into_iter().map(|call| Call { id: script.id.clone(), ..call }).collect()
}

fn find(script: &Call, code: &str) -> Option<Vec<Call>> {
    let ranges = tokens(code);
    let words: Vec<&str> = ranges.iter().map(|range| &code[range.clone()]).collect();
    let text = |value: &str| Text::derived(value, script.input.span());
    let (mut constants, mut calls, mut at) = (FxHashMap::<&str, Text>::default(), Vec::new(), 0);
    while at < words.len() {
        let string = |word: &str| literal(word).map(|value| text(&value)).or_else(|| constants.get(word).cloned());
        match words[at..] {
            [name, "=", value, ref rest @ ..] if !matches!(rest, ["+" | ".", ..]) => {
                constants.extend(literal(value).map(|value| (name, text(&value))));
            }
            ["tools", ".", tool, "(", value, ")", ..] if value != ")" => {
                calls.push(spelled_call(tool, [], string(value)?, script.record));
            }
            ["tools", ".", tool, "(", "{", ..] => {
                let (start, mut args) = (at + 4, Vec::new());
                at = start;
                while words[at] != "}" && *words.get(at + 1)? != "}" {
                    let (name, is_shorthand) = (words[at + 1], *words.get(at + 2)? != ":");
                    let first = if is_shorthand { at + 1 } else { at + 3 };
                    at = value_end(&words, first)?;
                    let known = string(words[first]).filter(|_| at == first + 1);
                    let is_string = known.is_some();
                    let value = known.unwrap_or_else(|| text(&code[ranges[first].start..ranges[at].start]));
                    let name = literal(name).unwrap_or_else(|| name.to_owned());
                    if !is_string && name == "cmd" {
                        return None;
                    }
                    args.push(Arg { name, value, is_string });
                }
                let end = ranges[if words[at] == "}" { at } else { at + 1 }].end;
                calls.push(Call {
                    args,
                    ..spelled_call(tool, [], text(&code[ranges[start].start..end]), script.record)
                });
            }
            ["tools", ".", tool, "(", ")", ..] => calls.push(spelled_call(tool, [], text("{}"), script.record)),
            ["tools", "." | "[", ..] => return None,
            _ => {}
        }
        at += 1;
    }
    Some(calls)
}

/// The index of the comma or the brace that ends the value at `start`.
fn value_end(words: &[&str], start: usize) -> Option<usize> {
    let mut depth = 0;
    (start..words.len()).find(|&at| {
        let ends = depth == 0 && matches!(words[at], "," | "}");
        depth += i32::from(matches!(words[at], "{" | "[" | "(")) - i32::from(matches!(words[at], "}" | "]" | ")"));
        ends
    })
}

/// Names, string literals and single marks, without comments.
fn tokens(code: &str) -> Vec<Range<usize>> {
    let is_name = |c: char| c.is_alphanumeric() || matches!(c, '_' | '$');
    let (mut tokens, mut at) = (Vec::new(), 0);
    while let Some(first) = code[at..].chars().next() {
        let rest = &code[at..];
        let is_comment = rest.starts_with("//");
        let length = match first {
            '"' | '\'' | '`' => {
                let mut closers = rest.match_indices(first).skip(1).map(|(index, _)| index);
                closers.find(|&index| !crate::json::is_escaped(rest.as_bytes(), index)).map(|index| index + 1)
            }
            _ if is_comment => rest.find('\n'),
            _ if is_name(first) => rest.find(|c| !is_name(c)),
            _ => Some(first.len_utf8()),
        };
        let end = at + length.unwrap_or(rest.len());
        tokens.extend((!is_comment && !first.is_whitespace()).then_some(at..end));
        at = end;
    }
    tokens
}

/// The value of a string literal, unless it is a template with something to fill in.
fn literal(word: &str) -> Option<String> {
    let quote = word.chars().next().filter(|quote| matches!(quote, '"' | '\'' | '`'))?;
    let inside = word[1..].strip_suffix(quote)?;
    let is_filled_in = inside.match_indices("${").any(|(at, _)| !crate::json::is_escaped(inside.as_bytes(), at));
    let plain = |part: &str| unescape(&part.replace("\\'", "'").replace("\\`", "`").replace("\\$", "$")).into_owned();
    (quote != '`' || !is_filled_in).then(|| inside.split("\\\\").map(plain).collect::<Vec<_>>().join("\\"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(code: &str) -> Vec<String> {
        let calls = calls(Call { input: code.into(), ..Call::default() });
        let first = |call: &Call| call.args.first().map_or(&call.input, |arg| &arg.value).decode().into_owned();
        calls.iter().map(|call| format!("{} {}", call.tool, first(call))).collect()
    }

    #[test]
    fn finds_calls_however_their_strings_are_written() {
        let code = r#"// tools.no()
            const patch = `*** it\`s`; const cmd = 'ls \'a\\n\'';
            await tools.apply_patch(patch);
            await Promise.all([tools.exec_command({cmd, a: [1, 2],}), tools.exec_command({"cmd": "tools.x(\"\n"})]);"#;
        assert_eq!(found(code), ["apply_patch *** it`s", r"exec_command ls 'a\n'", "exec_command tools.x(\"\n"]);
    }

    #[test]
    fn a_script_that_computes_its_commands_stays_whole() {
        for code in ["tools.exec_command({cmd: `cat ${f}`})", "tools.exec_command({", "tools.x({a:", "1 + 1"] {
            assert_eq!(found(code), [format!("exec {code}")]);
        }
    }
}
