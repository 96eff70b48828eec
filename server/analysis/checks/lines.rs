//! An output's lines without the margins that wrappers put before them, and ways to look around one.

const LONGEST_LINE: usize = 600;

/// A line that is not blank.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    /// Trimmed.
    pub text: &'a str,
    pub indent: u16,
    pub follows_blank: bool,
}

pub(super) fn split(output: &str) -> Vec<Line<'_>> {
    let (mut lines, mut follows_blank) = (Vec::new(), false);
    for line in output.lines() {
        // A terminal shows only what follows the last carriage return.
        let line = line.trim_ascii_end();
        let line = memchr::memrchr(b'\r', line.as_bytes()).map_or(line, |at| &line[at + 1..]);
        let line = without_margins(&line[..line.floor_char_boundary(LONGEST_LINE)]);
        let text = line.trim_ascii_start();
        if !text.is_empty() {
            lines.push(Line { text: text.trim_ascii_end(), indent: (line.len() - text.len()) as u16, follows_blank });
        }
        follows_blank = text.is_empty();
    }
    lines
}

fn without_margins(mut line: &str) -> &str {
    const MARGINS: [fn(&str) -> Option<&str>; 6] =
        [after_line_number, after_timestamp, after_build_step, after_service, after_task, after_package];
    for after_margin in MARGINS {
        line = after_margin(line).unwrap_or(line);
    }
    line
}

/// `12:` and `12-` of `grep -n`, and the number by which a tool that reads files sets off each line.
fn after_line_number(line: &str) -> Option<&str> {
    if let Some(rest) = after_digits(line.trim_ascii_start())?.strip_prefix(['→', '\t']) {
        return Some(rest);
    }
    let rest = after_digits(line)?.strip_prefix([':', '-'])?;
    let is_time_or_column =
        after_digits(rest).is_some_and(|rest| rest.starts_with([':', '-']) || rest.starts_with("  "));
    if is_time_or_column { None } else { Some(rest) }
}

/// `2026-01-02T03:04:05.678Z ` of a CI log, after the job and the step where `gh` prints it.
fn after_timestamp(line: &str) -> Option<&str> {
    let stamped = if memchr::memchr(b'\t', line.as_bytes()).is_some() { line.splitn(3, '\t').nth(2) } else { None };
    [Some(line), stamped].into_iter().flatten().find_map(|line| {
        let line = line.trim_start_matches('\u{feff}');
        if line.as_bytes().get(10) != Some(&b'T') || !line.starts_with("20") {
            return None;
        }
        let (stamp, rest) = line.split_once(' ').unwrap_or((line, ""));
        let rest = rest.trim_start_matches("##[error]").trim_start_matches("##[warning]");
        stamp.ends_with('Z').then_some(rest)
    })
}

/// `#12 3.456 ` of `docker build`.
fn after_build_step(line: &str) -> Option<&str> {
    let seconds = after_digits(line.strip_prefix('#')?)?.strip_prefix(' ')?;
    let rest = after_digits(after_digits(seconds)?.strip_prefix('.')?)?;
    Some(rest.strip_prefix(' ').unwrap_or(rest))
}

/// `web-1  | ` of `docker compose`.
fn after_service(line: &str) -> Option<&str> {
    let (name, rest) = leading_name(line)?;
    let rest = rest.trim_start_matches(' ').strip_prefix('|')?;
    let is_numbered = name.ends_with(|c: char| c.is_ascii_digit()) && name.contains(['-', '_']);
    is_numbered.then(|| rest.strip_prefix(' ').unwrap_or(rest))
}

/// `[lint:go] ` of mise, concurrently and others.
fn after_task(line: &str) -> Option<&str> {
    let (name, rest) = leading_name(line.strip_prefix('[')?)?;
    let rest = rest.strip_prefix(']')?;
    if matches!(name, "warn" | "error") {
        return None;
    }
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix(' ') }
}

/// `web:build: ` of Turborepo, and `apps/web build: ` of pnpm and Bun.
fn after_package(line: &str) -> Option<&str> {
    const SCRIPTS: [&str; 8] = ["build", "test", "lint", "type", "check", "format", "tsc", "dev"];
    let (name, rest) = leading_name(line)?;
    let (script, rest) = match name.split_once(':') {
        Some((_, script)) => (script, rest),
        None if name == "go" => return None,
        None => leading_name(rest.strip_prefix(' ')?)?,
    };
    if !script.ends_with(':') || !starts_with_any(script, &SCRIPTS) || script.contains('.') {
        return None;
    }
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix(' ') }
}

/// The name of a package, a task or a service, and what follows it.
fn leading_name(text: &str) -> Option<(&str, &str)> {
    let is_part = |byte: &u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'@' | b'/' | b'.' | b':' | b'_' | b'-');
    let length = text.bytes().take_while(is_part).count();
    (length > 0).then(|| text.split_at(length))
}

/// One line, with those around it.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub before: &'a [Line<'a>],
    pub text: &'a str,
    pub indent: u16,
    pub after: &'a [Line<'a>],
}

impl<'a> Cursor<'a> {
    pub fn new(lines: &'a [Line<'a>], index: usize) -> Self {
        Self {
            before: &lines[..index],
            text: lines[index].text,
            indent: lines[index].indent,
            after: &lines[index + 1..],
        }
    }

    /// The text of the next line for 0, and so on; empty past the end.
    pub fn ahead(self, skipped: usize) -> &'a str {
        self.after.get(skipped).map_or("", |line| line.text)
    }

    pub fn previous(self) -> &'a str {
        self.before.last().map_or("", |line| line.text)
    }

    /// The next `count` lines, or as many as there are.
    pub fn following(self, count: usize) -> &'a [Line<'a>] {
        &self.after[..count.min(self.after.len())]
    }

    /// The last `count` lines before this one, the nearest first.
    pub fn preceding(self, count: usize) -> impl Iterator<Item = &'a Line<'a>> {
        self.before.iter().rev().take(count)
    }

    /// The lines after this one, up to the first that `ends` them. A reader must take them all, or reading would not
    /// be linear.
    pub fn until(self, ends: impl Fn(&Line) -> bool) -> &'a [Line<'a>] {
        &self.after[..self.after.iter().position(ends).unwrap_or(self.after.len())]
    }

    /// The lines after this one that are indented further, to be taken like those of [`Self::until`].
    pub fn indented(self) -> &'a [Line<'a>] {
        self.until(|line| line.indent <= self.indent)
    }
}

pub(super) fn starts_with_any(text: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| text.starts_with(start))
}

pub(super) fn contains_any(text: &str, parts: &[&str]) -> bool {
    parts.iter().any(|part| text.contains(part))
}

/// What follows the first of `starts` that `text` starts with.
pub(super) fn after_any<'a>(text: &'a str, starts: &[&str]) -> Option<&'a str> {
    starts.iter().find_map(|start| text.strip_prefix(start))
}

pub(super) fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}

/// What follows the digits that `text` starts with.
pub(super) fn after_digits(text: &str) -> Option<&str> {
    let count = text.bytes().take_while(u8::is_ascii_digit).count();
    (count > 0).then(|| &text[count..])
}

pub(super) fn leading_number(text: &str) -> Option<usize> {
    text[..text.len() - after_digits(text)?.len()].parse().ok()
}

/// What follows the `3) ` of a numbered list.
pub(super) fn after_item_number(text: &str) -> Option<&str> {
    after_digits(text)?.strip_prefix(") ")
}

/// `name` without a closing ` (3ms)` or ` [0.1 s]`.
pub(super) fn without_duration(name: &str) -> &str {
    let Some(start) = name.rfind(['(', '[']) else { return name };
    let inside = name[start + 1..].trim_start_matches(['<', ' ']);
    let is_duration = after_digits(inside).is_some() && (inside.ends_with("s)") || inside.ends_with("s]"));
    if is_duration { name[..start].trim_end() } else { name }
}
