//! The places in the code that a stack trace or a compiler's message names.

use super::Position;

const MOST_FRAMES: usize = 12;

/// Python lists the callers before its error; the others start at the error and go outwards.
#[derive(Default)]
pub(super) struct Stack<'a> {
    inwards: Vec<(&'a str, usize)>,
    outwards: Vec<(&'a str, usize)>,
    /// Node names the place of a syntax error above it, and not in its stack.
    heading: Option<(&'a str, usize)>,
}

impl<'a> Stack<'a> {
    pub fn read(&mut self, line: &'a str) {
        match place(line) {
            Some(place) if place.0.ends_with(".py") || line.starts_with("File \"") => self.inwards.push(place),
            Some(place) if !place.0.contains("node_modules/") => self.outwards.push(place),
            Some(_) => {}
            None if line.ends_with(|c: char| c.is_ascii_digit()) => self.heading = heading(line).or(self.heading),
            None => {}
        }
    }

    /// A more telling error starts here, so the places of earlier warnings and errors no longer count.
    pub fn restart(&mut self, error: &str) {
        self.outwards.clear();
        self.outwards.extend(self.heading.take().filter(|_| error.starts_with("SyntaxError")));
    }

    /// Innermost first.
    pub fn frames(self) -> Vec<Position> {
        let inwards = &self.inwards[self.inwards.len().saturating_sub(MOST_FRAMES)..];
        let places = self.outwards.iter().take(MOST_FRAMES).rev().chain(inwards);
        places.rev().map(|&(path, line)| Position { path: path.to_owned(), line: Some(line), source: None }).collect()
    }
}

fn heading(line: &str) -> Option<(&str, usize)> {
    let (path, number) = line.rsplit(' ').next()?.trim_start_matches("file://").rsplit_once(':')?;
    Some((path, number.parse().ok()?)).filter(|_| path.starts_with('/'))
}

fn place(line: &str) -> Option<(&str, usize)> {
    if let Some(rest) = line.strip_prefix("File \"") {
        let (path, rest) = rest.split_once("\", line ")?;
        return Some((path, number(rest)?));
    }
    // Babel: `SyntaxError: /a.js: Unexpected token (3:1)`.
    if let Some(rest) = line.strip_prefix("SyntaxError: ").filter(|rest| rest.starts_with('/')) {
        return Some((rest.split_once(": ")?.0, number(rest.rsplit_once('(')?.1)?));
    }
    let pointed = if let Some(call) = line.strip_prefix("at ").or(line.strip_prefix("❯ ")) {
        call.rsplit(['(', ' ']).next().map(|place| place.trim_start_matches("file://"))
    } else if line.starts_with("thread '") {
        line.split_once(" panicked at ").map(|(_, place)| place)
    } else {
        line.strip_prefix("--> ").or(line.strip_prefix("╭─[ "))
    };
    let (path, rest) = pointed.unwrap_or(line).split_once(':')?;
    if path.contains(' ') || !path.contains('.') {
        return None;
    }
    // tsc: `a.ts(3,1): error`.
    if let Some((path, position)) = path.split_once('(').filter(|_| rest.starts_with(" error")) {
        return Some((path, number(position)?));
    }
    // Maven: `A.java:[3,1] …`.
    let line = number(rest.trim_start_matches('['))?;
    let is_trace = pointed.is_some() || rest.starts_with('[') || rest.contains(": in ") || rest.contains("rror");
    (is_trace || path.ends_with(".go")).then_some((path, line))
}

fn number(text: &str) -> Option<usize> {
    text.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}
