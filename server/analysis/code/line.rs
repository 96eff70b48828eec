//! What a single line defines, in any language, without a parser.

use crate::phrases::is_word_byte;

/// No definition opens with a longer line.
const LONGEST: usize = 400;

#[rustfmt::skip]
const MODIFIERS: &[&str] = &[
    "pub", "public", "private", "protected", "internal", "export", "default", "static", "async", "abstract", "final",
    "sealed", "override", "virtual", "partial", "readonly", "declare", "unsafe", "extern", "inline", "typedef", "data",
    "open", "suspend", "constexpr",
];

/// Words that open a statement, where a type might otherwise stand.
#[rustfmt::skip]
const STATEMENTS: &[&str] = &[
    "if", "else", "elif", "elsif", "for", "foreach", "while", "switch", "case", "catch", "match", "when", "return", "new",
    "throw", "raise", "await", "yield", "assert", "import", "from", "use", "using", "package", "goto", "defer", "go",
    "delete", "del", "try", "do", "with", "lock", "not", "break", "continue", "select", "function", "func", "impl",
    "synchronized", "unless", "until", "require", "include", "alias", "except", "finally", "global", "puts", "echo",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Opening<'a> {
    Function(&'a str),
    Type(&'a str),
    /// A constant, a variable or a field.
    Value(&'a str),
    /// With its title.
    Test(&'a str),
}

/// The function, method, type, constant or field that `line` opens. A line does not show what it is inside, so a local
/// `const` counts too.
pub fn defined_on(line: &str) -> Option<&str> {
    match opening(line.trim())? {
        Opening::Function(name) | Opening::Type(name) | Opening::Value(name) => Some(name),
        Opening::Test(_) => None,
    }
}

/// The function or method that `line` opens.
pub fn function_on(line: &str) -> Option<&str> {
    match opening(line.trim())? {
        Opening::Function(name) | Opening::Test(name) => Some(name),
        _ => None,
    }
}

/// The class or other type that `line` opens.
pub fn type_on(line: &str) -> Option<&str> {
    match opening(line.trim())? {
        Opening::Type(name) => Some(name),
        _ => None,
    }
}

pub fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    ["//", "/*", "* ", "-- ", "<!--"].iter().any(|mark| line.starts_with(mark))
        || (line.starts_with('#') && !line.starts_with("#[") && !line.starts_with("#!") && !line.starts_with("#pragma"))
}

/// `line` is trimmed.
pub(super) fn opening(line: &str) -> Option<Opening<'_>> {
    if line.len() > LONGEST {
        return None;
    }
    if let Some(definition) = line.strip_prefix("#define ") {
        return name_at(definition).map(Opening::Value);
    }
    if let Some(title) = test_title(line) {
        return Some(Opening::Test(title));
    }
    let bare = without_modifiers(line);
    let first = name_at(bare)?;
    let has_modifier = bare.len() < line.len();
    let rest = &bare[first.len()..];
    if rest.starts_with([' ', '*', '!'])
        && let Some(opening) = after_keyword(first, rest.trim_start_matches([' ', '*', '!']))
    {
        return Some(opening);
    }
    if STATEMENTS.contains(&first) && !(first == "delete" && rest.starts_with('(')) {
        return None;
    }
    signature(bare, has_modifier)
        .map(Opening::Function)
        .or_else(|| value(bare, first, has_modifier).map(Opening::Value))
}

/// `title` without its quotes, if `callee` is a function that declares a test or a group of tests.
pub(super) fn test_block<'a>(callee: &str, title: &'a str) -> Option<&'a str> {
    const DECLARERS: [&str; 11] =
        ["it", "test", "describe", "context", "specify", "scenario", "suite", "xit", "xtest", "xdescribe", "property"];
    let callee = callee.strip_prefix("RSpec.").or(callee.strip_prefix("Deno.")).unwrap_or(callee);
    if callee != "t.Run" && !DECLARERS.contains(&name_at(callee)?) {
        return None;
    }
    let quote = title.chars().next().filter(|first| matches!(first, '"' | '\'' | '`'))?;
    let inside = &title[1..];
    let (end, _) = inside.match_indices(quote).find(|(at, _)| !inside[..*at].ends_with('\\'))?;
    Some(&inside[..end])
}

fn test_title(line: &str) -> Option<&str> {
    let (callee, arguments) = line.split_once(['(', ' '])?;
    match callee {
        // GoogleTest and Catch2.
        "TEST" | "TEST_F" | "TEST_P" => name_at(arguments.split_once(',')?.1.trim_start()),
        "TEST_CASE" => test_block("test", arguments),
        _ => test_block(callee, arguments),
    }
}

/// The identifier that `text` starts with.
fn name_at(text: &str) -> Option<&str> {
    let name = &text[..text.bytes().take_while(|&byte| is_word_byte(byte) || byte == b'$' || byte > 127).count()];
    name.starts_with(|first: char| !first.is_ascii_digit()).then_some(name)
}

fn without_modifiers(mut line: &str) -> &str {
    while let Some((word, rest)) = line.split_once(' ') {
        let is_modifier = MODIFIERS.contains(&word) || word.starts_with("pub(") || word == "\"C\"";
        if !is_modifier || name_at(rest).is_none() && !rest.starts_with('"') {
            break;
        }
        line = rest;
    }
    line
}

fn after_keyword<'a>(keyword: &str, rest: &'a str) -> Option<Opening<'a>> {
    match keyword {
        "func" if rest.starts_with('(') => {
            let method = rest.split_once(") ")?.1;
            name_at(method).filter(|name| method[name.len()..].starts_with('(')).map(Opening::Function)
        }
        "def" | "defp" | "defmacro" | "defmacrop" | "defguard" | "defdelegate" | "fn" | "fun" | "func" | "function"
        | "macro_rules" => {
            let rest = rest.strip_prefix("self.").unwrap_or(rest);
            let name = name_at(rest)?;
            // In Ruby and Elixir a name can end in a mark.
            let has_mark = keyword.starts_with("def") && rest[name.len()..].starts_with(['?', '!']);
            Some(Opening::Function(&rest[..name.len() + usize::from(has_mark)]))
        }
        "defmodule" | "defprotocol" => name_at(rest.split(' ').next()?.rsplit('.').next()?).map(Opening::Type),
        "class" | "struct" | "enum" | "union" | "interface" | "trait" | "type" | "record" | "module" | "mod" => {
            let rest = rest.strip_prefix("class ").unwrap_or(rest);
            let name = name_at(rest)?;
            // In C, `struct pool *open(void)` only uses the type.
            let next = rest[name.len()..].trim_start();
            let is_use =
                matches!(keyword, "struct" | "enum" | "union") && (next.starts_with('*') || name_at(next).is_some());
            if is_use { None } else { Some(Opening::Type(name)) }
        }
        "const" | "let" | "var" | "val" => {
            let rest = rest.strip_prefix("mut ").unwrap_or(rest);
            let name = name_at(rest)?;
            let next = &rest[name.len()..];
            if matches!(name, "fn" | "enum") {
                return after_keyword(name, next.trim_start());
            }
            let is_function =
                next.contains("= (") && next.contains("=>") || next.contains("= function") || next.contains("= async");
            if is_function {
                return Some(Opening::Function(name));
            }
            // In `const int LIMIT = 3;` the first name is a type.
            let is_type = next.ends_with(';') && name_at(next.trim_start_matches([' ', '*'])).is_some();
            if is_type || next.starts_with('(') { None } else { Some(Opening::Value(name)) }
        }
        _ => None,
    }
}

/// The last of the words in `text`, if all of it could be types and a name, and whether a type comes before it.
fn declared_name(text: &str) -> Option<(&str, bool)> {
    let is_allowed = |byte: u8| is_word_byte(byte) || b" *&<>[],?:.~".contains(&byte);
    let text = text.trim_end();
    let name = name_at(text.rsplit([' ', '*', '&', ':', '~']).next()?)?;
    let before = text.strip_suffix(name)?;
    let has_list = before.contains(',') && !before.contains('<');
    let has_operator =
        [": ", " < ", " > ", "<<", " >>", "&&", " * ", " & ", " ? "].iter().any(|it| before.contains(it));
    if !before.bytes().all(is_allowed) || has_list || has_operator {
        return None;
    }
    Some((name, before.contains(' ')))
}

/// C, Java, C# and JavaScript's classes open a function with no keyword.
fn signature(line: &str, has_modifier: bool) -> Option<&str> {
    let (start, parameters) = line.split_once('(')?;
    // As in `close<T>(`.
    let start = if start.ends_with('>') { start.rsplit_once('<')?.0 } else { start };
    let (name, has_type) = declared_name(start)?;
    let takes_callback = parameters.contains("function") || parameters.contains("func(") || line.ends_with("=> {");
    let opens_body = line.ends_with('{') && parameters.contains(')') && !takes_callback;
    // Without a body, only a modifier or typed parameters tell a declaration from a call.
    let first_parameter = parameters.split([',', ')']).next()?;
    let has_parameters = first_parameter == "void" || declared_name(first_parameter).is_some_and(|(_, typed)| typed);
    let is_prototype = has_type && (has_parameters || parameters == ")");
    (has_modifier || opens_body || is_prototype).then_some(name)
}

/// A constant in capitals, or a field in the style of C, TypeScript and Rust, or Go.
fn value<'a>(line: &'a str, first: &'a str, has_modifier: bool) -> Option<&'a str> {
    let rest = &line[first.len()..];
    let is_capitals = first.len() > 1 && !first.contains(char::is_lowercase);
    if (is_capitals || has_modifier) && (rest.trim_start().starts_with("= ") || rest.starts_with(": ")) {
        return Some(first);
    }
    if let Some(kind) = rest.strip_prefix(": ").or(rest.strip_prefix("?: ")) {
        return (kind.ends_with(';') || is_type(kind.split(" = ").next()?.trim_end_matches(','))).then_some(first);
    }
    if line.ends_with([';', '}']) {
        let (name, has_type) = declared_name(line.split(['=', ';', '{']).next()?)?;
        return (has_type && (has_modifier || !line.contains('='))).then_some(name);
    }
    let kind = rest.strip_prefix([' ', '\t'])?.split(['`', '/']).next()?.trim();
    is_type(kind).then_some(first)
}

/// Whether `text` looks like a type, and not like a value or prose.
fn is_type(text: &str) -> bool {
    const BUILT_IN: [&str; 13] =
        ["string", "str", "bool", "int", "uint", "usize", "u", "i", "f", "float", "byte", "error", "map"];
    let Some(name) = name_at(text.trim_start_matches(['*', '&', '[', ']'])) else { return false };
    let is_generic = text.ends_with(['>', ']']);
    if text.contains(['(', '{', '"', '=']) || text.contains("::") && !is_generic || text.contains(' ') && !is_generic {
        return false;
    }
    let is_capitalised = |word: &str| word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase);
    let is_named = is_capitalised(text.rsplit('.').next().unwrap_or(name).trim_start_matches(['*', '&', '[', ']']));
    let is_built_in = BUILT_IN.contains(&name.trim_end_matches(|last: char| last.is_ascii_digit())) && name.len() > 1;
    is_built_in
        || is_named && !matches!(name, "None" | "True" | "False")
        || matches!(name, "list" | "dict") && is_generic
}
