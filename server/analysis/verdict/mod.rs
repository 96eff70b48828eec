//! What the verifier's log says of each failed test: its own words, and what it wanted.

mod source;
pub mod unstated;
mod want;

pub use want::{Want, ports};

use trajlint_model::{Evidence, Link, LinkRole};

use crate::checks::{self, Failure, short_name, without_colours};
use crate::context::Context;
use crate::facts::{FileKey, paths_in};
use crate::incidents::own_name;
use crate::phrases::code;

/// Of a longer log, only so many bytes at its end are read.
const LONGEST_LOG: usize = 4 << 20;
/// The first few failures explain a run as well as all of them.
const MOST_REJECTIONS: usize = 12;

/// One failure in the verifier's log.
#[derive(Clone, Debug)]
pub struct Rejection {
    pub failure: Failure,
    pub want: Want,
    /// The test's code down to the line that failed, as far as the log or the reference shows it.
    pub source: String,
    /// The line of the test that failed.
    pub statement: Option<String>,
}

pub fn rejections(context: &Context) -> Vec<Rejection> {
    let verdict = &context.run.verdict;
    if !context.failed() {
        return Vec::new();
    }
    let log = unwrapped(&without_colours(verdict.output.tail(LONGEST_LOG)));
    let read = |failure: Failure| {
        let source = failure.test.as_deref().and_then(|test| source::of_test(&log, own_name(test))).unwrap_or_default();
        // The last place is the outermost, which is the test itself.
        let statement = failure.positions.iter().rev().find_map(|position| position.source.clone());
        let want = want::of(&failure, statement.as_deref().unwrap_or_default(), &source);
        Rejection { failure, want, source, statement }
    };
    checks::read(&log).into_iter().take(MOST_REJECTIONS).map(read).collect()
}

/// A log that was copied from a terminal has its long lines broken at the width of the runner's rules.
fn unwrapped(log: &str) -> String {
    let rule = log.lines().find(|line| line.starts_with("=====") && line.ends_with("====="));
    let width = rule.map_or(usize::MAX, str::len);
    let mut text = String::with_capacity(log.len());
    let (mut is_explanation, mut was_full) = (false, false);
    for line in log.lines() {
        let goes_on = was_full && is_explanation && !line.is_empty() && !line.starts_with("E  ") && line != "E";
        if !goes_on {
            text.push('\n');
            is_explanation = line.starts_with("E  ");
        }
        text += line;
        // A space at the break is lost.
        was_full = line.len() + 1 >= width && line.chars().count() <= width;
    }
    text
}

impl Rejection {
    /// "`test_close`", or "the verifier" where no test is named.
    pub fn tester(&self) -> String {
        self.failure.test.as_deref().map_or_else(|| "the verifier".to_owned(), |test| code(short_name(test)))
    }

    /// The paths that it names: in the failure, and then in the test's code from the failing line upward.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let texts = [self.failure.message.as_str()].into_iter().chain(self.source.lines().rev());
        texts.flat_map(paths_in)
    }

    /// The first of the files that it names which the run changed.
    pub fn file(&self, context: &Context) -> Option<FileKey> {
        let files = &context.facts.files;
        self.paths().filter_map(|path| files.find(path)).find(|&file| files[file].last_changed.is_some())
    }

    /// The test's own words, as the last link of a chain.
    pub fn symptom(&self, context: &Context) -> Link {
        // The statement's own message is in the complaint.
        let statement = self
            .statement
            .as_deref()
            .map(|line| line.split(", f\"").next().unwrap_or(line).trim_end_matches([',', '(', ' ']));
        let place = statement.map(|line| format!(" at {}", code(line))).unwrap_or_default();
        let is_values = |line: &&str| line.starts_with("assert ") && line.len() > 12 && *line != self.complaint();
        let values =
            self.failure.message.lines().find(is_values).map(|line| format!(" ({})", code(line))).unwrap_or_default();
        let text = format!("{} failed{place} with {}{values}", self.tester(), code(self.complaint()));
        Link { role: LinkRole::Symptom, step: None, text, evidence: self.evidence(context) }
    }

    /// The line that says what went wrong, or the next where that is only the name of an exception.
    pub fn complaint(&self) -> &str {
        let says_something = |line: &&str| line.trim().contains(' ') && !line.trim_end().ends_with(':');
        self.failure.message.lines().find(says_something).unwrap_or(&self.failure.line)
    }

    pub fn evidence(&self, context: &Context) -> Option<Evidence> {
        // The log may have a line break inside a long line.
        let complaint = self.complaint();
        context
            .verifier_said(complaint)
            .or_else(|| context.verifier_said(&complaint[..complaint.floor_char_boundary(60)]))
    }
}
