//! The text under the heading of a failed test or a crash, which most tools lay out alike.

use super::frames::{self, is_pointer, numbered_source};
use super::lines::{Line, after_any, starts_with_any};
use super::place::Place;
use super::{Check, Failure};

const MESSAGE_LINES: usize = 8;
const LONGEST_MESSAGE: usize = 600;

/// The failure of `test`, explained by the first line of prose in `body`; by `heading` if there is none.
pub(super) fn failed_test(tool: &'static str, test: &str, heading: &str, body: &[Line]) -> Failure {
    let start = body.iter().position(|line| is_prose(line.text));
    let line = start.map_or(heading, |start| body[start].text);
    let failure = Failure::reported(Check::Test, tool, line, start.map_or("", |_| line));
    failure.of_test(test).continued(start.map_or(&[], |start| &body[start + 1..])).located(body)
}

/// Whether the line says something, as opposed to showing code or a place.
fn is_prose(text: &str) -> bool {
    let is_place = Place::starting(text).is_some_and(|place| place.rest.trim_matches(':').is_empty());
    let is_frame =
        starts_with_any(text, &["at ", "❯ ", "File \"", "# ./", "# /", "from /", "Stack Trace:", "stacktrace:"]);
    text.chars().any(char::is_alphanumeric)
        && !is_place
        && !is_frame
        && !is_pointer(text)
        && numbered_source(text).is_none()
}

/// The class that `line` starts with, if it is one that is thrown: `KeyError: 'a'`, `a.BadException`.
pub(super) fn exception_class(line: &str) -> Option<&str> {
    const ENDINGS: &[&str] = &[
        "Error",
        "Exception",
        "DoesNotExist",
        "Interrupt",
        "ImproperlyConfigured",
        "Failure",
        "Timeout",
        "Expired",
        "Iteration",
        "Exit",
    ];
    let length =
        line.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_' | b'$')).count();
    let (name, rest) = line.split_at(length);
    let ends_name = rest.is_empty()
        || rest.starts_with(':')
        || rest.starts_with(" : ")
        || rest.starts_with(" [") && rest.contains("]: ");
    (ends_name && ENDINGS.iter().any(|end| name.len() > end.len() && name.ends_with(end))).then_some(name)
}

impl Failure {
    /// Takes the rest of the message, and the values compared, from the lines that follow its first.
    pub(super) fn continued(mut self, rest: &[Line]) -> Self {
        let texts = || rest.iter().map(|line| line.text.strip_prefix("E  ").map_or(line.text, str::trim_start));
        for text in texts().take_while(|text| is_prose(text) || text.len() < 4).take(MESSAGE_LINES) {
            if self.message.len() + text.len() > LONGEST_MESSAGE {
                break;
            }
            self.message.push('\n');
            self.message.push_str(text);
        }
        let first = self.line.clone();
        for text in [first.as_str()].into_iter().chain(texts().take(40)) {
            self.read_values(text);
        }
        // Node gives the values on the line after its message.
        let values = compared(&first).or_else(|| compared(texts().next().filter(|_| first.ends_with("equal:"))?));
        if let (Some((expected, actual)), None, None) = (values, &self.expected, &self.actual) {
            (self.expected, self.actual) = (Some(expected.trim().to_owned()), Some(actual.trim().to_owned()));
        }
        self
    }

    /// Adds the places that `lines` name.
    pub(super) fn located(mut self, lines: &[Line]) -> Self {
        for position in frames::positions(lines) {
            frames::add(&mut self.positions, position);
        }
        self
    }

    /// Reads a value that has a line of its own, such as `Received: 3`.
    fn read_values(&mut self, text: &str) {
        let Some((label, value)) = text.split_once(':') else { return };
        let slot = match label.trim_end() {
            "Expected" | "expected" | "want" | "right" | "Expected string" | "Expected substring"
            | "Expected pattern" | "Expected length" | "Expected value" => &mut self.expected,
            "Received" | "Actual" | "actual" | "got" | "left" | "But was" | "but was" | "but" | "Received string"
            | "Received length" | "Received value" => &mut self.actual,
            _ => return,
        };
        if !value.trim().is_empty() && !value.contains(" but was") {
            slot.get_or_insert_with(|| value.trim().trim_end_matches(',').to_owned());
        }
    }
}

/// The expected and the actual value, where one line gives both.
fn compared(line: &str) -> Option<(&str, &str)> {
    /// What stands before the first value, between the two, and whether the first is the expected one.
    const FORMS: [(&str, &str, bool); 19] = [
        ("expected: <", "> but was: <", true),
        ("expected:<", "> but was:<", true),
        ("Expected:<", ">. Actual:<", true),
        ("expected [", "] but found [", true),
        ("expected ", " to be ", false),
        ("expected ", " to equal ", false),
        ("expected ", " to deeply equal ", false),
        ("expected ", " to strictly equal ", false),
        ("expected ", ", got ", true),
        ("Expected ", ", got ", true),
        ("expected ", " but got ", true),
        ("want ", ", got ", true),
        ("got ", ", want ", false),
        ("got ", " want ", false),
        (" = ", ", want ", false),
        (" = ", "; want ", false),
        ("assert ", " == ", false),
        ("AssertionError: ", " != ", false),
        ("", " !== ", false),
    ];
    FORMS.iter().find_map(|&(opening, middle, expected_first)| {
        let (first, second) = line.split_once(opening)?.1.split_once(middle)?;
        let second = match middle {
            _ if middle.ends_with('<') => second.rsplit_once('>')?.0,
            _ if middle.ends_with('[') => second.rsplit_once(']')?.0,
            _ => second.split(" // ").next()?,
        };
        let first = after_any(first, &["Lists differ: ", "Tuples differ: "]).unwrap_or(first);
        Some(if expected_first { (first, second) } else { (second, first) })
    })
}
