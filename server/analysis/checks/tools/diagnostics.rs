//! Diagnostics that start with a place, `a.c:3:1: error: …`, as most compilers, type checkers and linters print them.

use super::Reader;
use crate::checks::frames::{self, is_pointer, numbered_source};
use crate::checks::lines::{Cursor, Line, after_any, after_digits, contains_any, starts_with_any};
use crate::checks::place::{Place, is_library};
use crate::checks::{Check, Failure, Report, names};

pub(super) const READERS: &[Reader] = &[diagnostic];

#[derive(Clone, Copy, PartialEq)]
enum Severity {
    Error,
    Warning,
    Note,
    Unstated,
}

struct Diagnostic<'a> {
    /// Without a build tool's prefix.
    line: &'a str,
    place: Place<'a>,
    severity: Severity,
    code: Option<&'a str>,
    said: &'a str,
}

fn diagnostic(at: Cursor, report: &mut Report) -> Option<usize> {
    let found = parse(at.text)?;
    if found.severity == Severity::Note {
        return Some(0);
    }
    let (check, tool) = reporter(&found, at.text)?;
    let mut failure = Failure::reported(check, tool, found.line, found.said).with_code(found.code);
    failure.positions.push(found.place.position());
    let own = own_lines(at);
    read_own_lines(&mut failure, own);
    // An error in a library's header is the user's, where a note leads back to their code.
    failure.positions.sort_by_key(|position| is_library(&position.path));
    report.diagnostic(found.severity != Severity::Warning, failure);
    Some(own.len())
}

fn parse(text: &str) -> Option<Diagnostic<'_>> {
    const PREFIXES: [(&str, Severity); 11] = [
        ("vet: ", Severity::Error),
        ("vet.exe: ", Severity::Error),
        ("[ERROR] ", Severity::Error),
        ("[error] ", Severity::Error),
        ("[ant:checkstyle] [ERROR] ", Severity::Error),
        ("e: ", Severity::Error),
        ("[WARNING] ", Severity::Warning),
        ("[WARN] ", Severity::Warning),
        ("[ant:checkstyle] [WARN] ", Severity::Warning),
        ("w: ", Severity::Warning),
        ("", Severity::Unstated),
    ];
    let (line, outer) = PREFIXES.iter().find_map(|(prefix, severity)| Some((text.strip_prefix(prefix)?, *severity)))?;
    // MSBuild numbers its projects: `1>a.cpp(3): error`.
    let line = after_digits(line).and_then(|rest| rest.strip_prefix('>')).unwrap_or(line);
    let place = Place::starting(line)?;
    // What `grep -n` prints has code after the colon: indented, or with no space at all.
    let rest = match after_any(place.rest, &[": ", " - ", " : ", " "]) {
        Some(rest) if !rest.starts_with([' ', '\t']) => rest,
        _ if place.has_column && is_prose_rule(place.rest) => &place.rest[1..],
        _ => return None,
    };
    let (severity, rest) = severity(rest).unwrap_or((outer, rest));
    if severity == Severity::Unstated && !place.rest.starts_with(':') && leading_code(rest).is_none() {
        return None;
    }
    let (code, said) =
        leading_code(rest).or_else(|| trailing_code(rest)).map_or((None, rest), |(code, said)| (Some(code), said));
    Some(Diagnostic { line, place, severity, code, said })
}

/// Vale: `:Style.Rule:Message`.
fn is_prose_rule(rest: &str) -> bool {
    let rule = rest.strip_prefix(':').and_then(|rest| rest.split_once(':'));
    rule.is_some_and(|(rule, said)| {
        rule.contains('.') && !rule.contains([' ', '(']) && said.starts_with(char::is_uppercase)
    })
}

fn severity(text: &str) -> Option<(Severity, &str)> {
    let (word, rest) = text.trim_start_matches("fatal ").trim_start_matches("runtime ").split_once(' ')?;
    let severity = match word.trim_end_matches(':').split('[').next()? {
        "error" | "Error" | "ERROR" | "[error]" => Severity::Error,
        "warning" | "Warning" | "WARNING" => Severity::Warning,
        "note" | "info" | "information" | "help" | "remark" => Severity::Note,
        // RuboCop's letters.
        _ if rest.starts_with("[Corrected] ") => Severity::Note,
        "C" | "W" | "E" | "F" | "R" if word.ends_with(':') => Severity::Error,
        _ => return None,
    };
    // Without a colon or a code, the word opens a sentence: `error returned from …`.
    (word.ends_with(':') || leading_code(rest).is_some())
        .then_some((severity, rest.trim_start_matches("[Correctable] ")))
}

/// `TS2322: …`, `F401 …`, `MD013/line-length …` or `Style/GuardClause: …`, and the rest.
fn leading_code(text: &str) -> Option<(&str, &str)> {
    let (word, rest) = text.split_once(' ')?;
    let code = word.trim_end_matches(':');
    let after_letters = code.trim_start_matches(|c: char| c.is_ascii_uppercase());
    let is_numbered = after_digits(after_letters).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
    let is_cop =
        word.ends_with(':') && code.split_once('/').is_some_and(|(_, name)| name.starts_with(char::is_uppercase));
    (after_letters.len() < code.len() && code.len() > 3 && (is_numbered || is_cop)).then_some((code, rest))
}

/// `… (errcheck)`, `… [arg-type]` or `… [-Werror=unused]`, and what stands before it.
fn trailing_code(text: &str) -> Option<(&str, &str)> {
    let (said, code) = match text.strip_suffix(')') {
        Some(rest) => rest.rsplit_once(" (")?,
        None => text.strip_suffix(']')?.rsplit_once(" [")?,
    };
    let is_code = code.len() > 2 && code.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_=,.+/".contains(&byte));
    is_code.then_some((code, said.trim_end()))
}

/// What printed it. `None` if it is only a line of a log or of a search.
fn reporter(found: &Diagnostic, text: &str) -> Option<(Check, &'static str)> {
    let code = found.code.unwrap_or_default();
    let is_stated = found.severity != Severity::Unstated;
    if !is_stated && !found.place.has_column && code.is_empty() {
        return None;
    }
    Some(match found.place.extension() {
        "go" if !found.place.has_column && !is_stated && !text.ends_with(')') => return None,
        // The compiler's account of its optimisations.
        "go" if contains_any(
            found.said,
            &["can inline", "inlining call", "escape", "leaking param", "moved to heap"],
        ) && code.is_empty() =>
        {
            return None;
        }
        "go" if contains_any(found.said, &["not properly formatted", "File is not `go"]) => {
            (Check::Format, "golangci-lint")
        }
        "go" if code == "typecheck" => (Check::Build, "golangci-lint"),
        "go" if !code.is_empty() => (Check::Lint, "golangci-lint"),
        "go" => (Check::Build, "go"),
        _ if code.starts_with("TS") => (Check::Build, "tsc"),
        _ if code.starts_with("MD") => (Check::Lint, "markdownlint"),
        _ if code.starts_with("SC") => (Check::Lint, "shellcheck"),
        "py" | "pyi" if found.place.rest.starts_with(" - ") => (Check::Build, "pyright"),
        "py" | "pyi" if is_stated => (Check::Build, "mypy"),
        "py" | "pyi" if found.line.ends_with(')') && found.line.contains(&format!("{code}: ")) => {
            (Check::Lint, "pylint")
        }
        "py" | "pyi" => (Check::Lint, if code.is_empty() { "" } else { "flake8" }),
        _ if code.contains('/') && found.place.rest.get(3..4) == Some(":") => (Check::Lint, "rubocop"),
        "cs" | "razor" | "cshtml" | "fs" | "vb" if matches!(code, "IDE0055") || found.line.contains("WHITESPACE") => {
            (Check::Format, "dotnet format")
        }
        "cs" | "razor" | "cshtml" | "fs" | "vb" if starts_with_any(code, &["CA", "SA", "IDE"]) => {
            (Check::Lint, "dotnet")
        }
        "cs" | "razor" | "cshtml" | "fs" | "vb" => (Check::Build, "dotnet"),
        "java" if code.starts_with(char::is_uppercase) && text.ends_with(']') => (Check::Lint, "checkstyle"),
        "java" if found.said.starts_with('(') => (Check::Lint, "checkstyle"),
        "java" => (Check::Build, "javac"),
        "kt" | "kts" if is_stated => (Check::Build, "kotlinc"),
        _ if code.contains("clang-format") => (Check::Format, "clang-format"),
        "c" | "h" | "cc" | "cpp" | "cxx" | "hpp" | "cu" | "m" | "mm" => match found.severity {
            // `required from here` and the like.
            Severity::Unstated => return None,
            _ if text.contains(": runtime error: ") => (Check::Program, "sanitizer"),
            _ if code.starts_with('C') => (Check::Build, "msvc"),
            _ => (Check::Build, "cc"),
        },

        "md" | "mdx" | "rst" | "yml" | "yaml" | "sh" | "css" | "scss" => (Check::Lint, ""),
        _ if is_stated => (Check::Build, ""),
        _ if found.place.has_column => (Check::Lint, ""),
        _ => return None,
    })
}

/// The lines that belong to the diagnostic: its explanation, its code and its notes.
fn own_lines<'a>(at: Cursor<'a>) -> &'a [Line<'a>] {
    let lines = at.following(24);
    let belongs = |index: &usize| {
        let line = &lines[*index];
        if let Some(other) = parse(line.text) {
            return other.severity == Severity::Note || other.severity == Severity::Unstated && line.indent > at.indent;
        }
        // tsc sets a related place apart, and indents it.
        if line.indent > at.indent && Place::starting(line.text).is_some_and(|place| place.rest.starts_with(" - ")) {
            return true;
        }
        let is_quoted =
            is_pointer(line.text) || is_pointer(at.ahead(index + 1)) || numbered_source(line.text).is_some();
        let is_detail = starts_with_any(
            line.text.trim_start_matches("[ERROR]").trim_start(),
            &["symbol:", "location:", "required:", "found:", "reason:"],
        );
        is_quoted || is_detail || line.indent > at.indent && !line.follows_blank && !line.text.starts_with("--- ")
    };
    &lines[..(0..lines.len()).take_while(belongs).count()]
}

fn read_own_lines(failure: &mut Failure, lines: &[Line]) {
    for (index, line) in lines.iter().enumerate() {
        let text = line.text.trim_start_matches("[ERROR]").trim_start();
        if let Some(place) = Place::starting(text) {
            frames::add(&mut failure.positions, place.position());
        } else if is_pointer(text) || text.starts_with(['|', '~']) || numbered_source(text).is_some() {
            continue;
        } else if lines.get(index + 1).is_some_and(|next| is_pointer(next.text)) {
            if let Some(position) = failure.positions.last_mut() {
                let number = position.line.map(|number| format!("{number} ")).unwrap_or_default();
                position.source.get_or_insert_with(|| text.strip_prefix(&number).unwrap_or(text).trim().to_owned());
            }
        } else if index < 6 {
            failure.message = format!("{}\n{text}", failure.message);
            read_detail(failure, text);
        }
    }
    frames::quote_source(&mut failure.positions, lines);
}

fn read_detail(failure: &mut Failure, text: &str) {
    if let Some(wanted) = after_any(text, &["want ", "required:"]) {
        failure.expected = Some(wanted.trim().to_owned());
    } else if let Some(given) = after_any(text, &["have ", "found:"]) {
        failure.actual = Some(given.trim().to_owned());
    } else if let Some(symbol) = text.strip_prefix("symbol:") {
        failure.names = names::of(&format!("symbol: {}", symbol.trim()));
    } else {
        for name in names::of(text) {
            if !failure.names.contains(&name) {
                failure.names.push(name);
            }
        }
    }
}
