//! A file and a line as tools write them: `a.c:3`, `a.c:3:1`, `a.ts(3,1)`, `A.java:[3,1]`, `A.cs:line 3`.

use super::Position;
use super::lines::{after_digits, contains_any, leading_number};

#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub path: &'a str,
    pub line: usize,
    pub has_column: bool,
    /// What follows the numbers.
    pub rest: &'a str,
}

impl<'a> Place<'a> {
    /// The place that `text` starts with.
    pub fn starting(text: &'a str) -> Option<Self> {
        let text = without_scheme(text);
        let drive = if has_drive(text) { 2 } else { 0 };
        let colon = memchr::memchr(b':', &text.as_bytes()[drive..]).map_or(text.len(), |at| at + drive);
        let (head, rest) = text.split_at(colon);
        let (path, numbers, close) = if let Some(inside) = head.trim_ascii_end().strip_suffix(')') {
            let open = inside.rfind('(')?;
            (&text[..open], &text[open + 1..], ")")
        } else if let Some(numbers) = rest.strip_prefix(":[") {
            (head, numbers, "]")
        } else {
            (head, rest.strip_prefix(":line ").or(rest.strip_prefix(':'))?, "")
        };
        let line = leading_number(numbers)?;
        if !is_path(path) {
            return None;
        }
        let (mut rest, mut has_column) = (after_digits(numbers)?, false);
        while let Some(after) = rest.strip_prefix([':', ',', '-']).and_then(after_digits) {
            (rest, has_column) = (after, true);
        }
        Some(Self { path, line, has_column, rest: rest.strip_prefix(close)? })
    }

    /// The first place anywhere in `text`.
    pub fn within(text: &'a str) -> Option<Self> {
        if !text.contains(':') {
            return None;
        }
        // A path may hold spaces and brackets where it is the whole of a line or of its closing brackets.
        let bracketed = text.split_once(" (").and_then(|(_, inside)| Self::starting(inside));
        if let Some(place) = Self::starting(text).or(bracketed) {
            return Some(place);
        }
        text.split([' ', '\t']).filter(|word| word.contains(':')).find_map(|word| {
            let word = word.trim_start_matches(['(', '[', '\'', '"', '`', '<']);
            Self::starting(word).or_else(|| Self::starting(word.split_once(['(', '['])?.1))
        })
    }

    pub fn extension(self) -> &'a str {
        extension(self.path)
    }

    pub fn position(self) -> Position {
        Position { path: self.path.to_owned(), line: Some(self.line).filter(|&line| line > 0), source: None }
    }
}

impl Position {
    pub(super) fn file(path: &str) -> Self {
        Self { path: without_scheme(path).to_owned(), ..Self::default() }
    }

    pub(super) fn at(path: &str, line: usize) -> Self {
        Self { line: Some(line), ..Self::file(path) }
    }
}

fn without_scheme(text: &str) -> &str {
    let path = text.strip_prefix("file://").unwrap_or(text);
    // Maven and URLs put a slash before the drive.
    path.strip_prefix('/').filter(|rest| has_drive(rest)).unwrap_or(path)
}

fn has_drive(text: &str) -> bool {
    matches!(text.as_bytes(), [letter, b':', b'\\' | b'/', ..] if letter.is_ascii_alphabetic())
}

pub(super) fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

pub(super) fn extension(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// Whether `text` is the path of a file, and not a host, a number or a sentence.
pub(super) fn is_path(text: &str) -> bool {
    let (name, extension) = (file_name(text), extension(text));
    let is_extension = extension.len() <= 10
        && extension.starts_with(|c: char| c.is_ascii_lowercase() || c == 'R' || c == 'S')
        && extension.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let is_host = matches!(extension, "com" | "org" | "net" | "io" | "dev" | "local" | "internal" | "test" | "invalid");
    if (!is_extension || is_host) && !matches!(name, "Makefile" | "Dockerfile" | "Gemfile" | "Rakefile") {
        return false;
    }
    let may_hold_spaces = text.starts_with('/') || has_drive(text);
    let opens_more_than_it_closes = text.matches(['(', '[']).count() > text.matches([')', ']']).count();
    (may_hold_spaces || !text.contains(' '))
        && !name.contains(' ')
        && !text.contains(['\t', '"', '\'', '`', '=', '<', '*', ',', '{'])
        && !text.contains("://")
        && !opens_more_than_it_closes
}

/// Whether the file belongs to a dependency or to the language's runtime.
pub(super) fn is_library(path: &str) -> bool {
    const FOLDERS: &[&str] = &[
        "/<",
        "/node_modules/",
        "/site-packages/",
        "/dist-packages/",
        "/lib/python2",
        "/lib/python3",
        "/pkg/mod/",
        "/_testmain.go",
        "/usr/include/",
        "/usr/lib/",
        "/include/c++/",
        "/sysdeps/",
        "/csu/",
        "/libsanitizer/",
        "/compiler-rt/",
        "/.cargo/registry/",
        "/.cargo/git/",
        "/rustlib/",
        "/rustc/",
        "/lib/ruby/",
        "/gems/",
        "/.nuget/",
    ];
    let path = format!("/{}", path.replace('\\', "/"));
    match extension(&path) {
        "py" if path.contains("/Lib/") => true,
        "go" | "s" if is_in_go_root(&path) => true,
        _ => contains_any(&path, FOLDERS),
    }
}

/// Go is installed in a folder named `go`, `libexec` or for its version. Old projects lie in `go/src/HOST`.
fn is_in_go_root(path: &str) -> bool {
    let Some((root, package)) = path.split_once("/src/") else { return false };
    let name = file_name(root).trim_start_matches("go").trim_start_matches('-');
    let is_root = root.ends_with("/go") || matches!(name, "Go" | "libexec" | "x64") || name.starts_with("1.");
    is_root && package.split('/').next().is_some_and(|first| !first.contains('.') && first != "app")
}
