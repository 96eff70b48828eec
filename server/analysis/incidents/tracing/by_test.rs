//! The test or the program that fails is new, or an edit has changed it since it last passed.

use super::{Symptom, Tracer};
use crate::code::defined_on;
use crate::facts::{FailureKind, Purpose};
use crate::incidents::suspects::{SuspectKind, term};
use crate::incidents::{Cause, Why};
use crate::phrases::{find_word, words};

/// For a test's name, this many of the latest changes that hold its longest word are looked at.
const MOST_MENTIONS: usize = 32;
const MOST_ENDINGS: usize = 6;

impl Tracer<'_> {
    pub(super) fn by_test(&self, symptom: &Symptom) -> Option<Cause> {
        let test = symptom.failure.test.as_deref()?;
        let name = own_name(test);
        // Some runners put the names of the groups around a test before its own, with only a blank between them.
        let endings = name.match_indices(' ').map(|(at, _)| &name[at + 1..]).filter(|ending| ending.contains(' '));
        [name].into_iter().chain(endings).take(MOST_ENDINGS).find_map(|name| self.writer_of_test(name, symptom))
    }

    fn writer_of_test(&self, name: &str, symptom: &Symptom) -> Option<Cause> {
        let longest = words(name).max_by_key(|word| word.len()).filter(|_| name.len() > 3)?;
        let holders = self.suspects.holding(term(longest), &symptom.recent).iter().rev().take(MOST_MENTIONS);
        holders.map(|&index| self.suspects.get(index as usize)).find_map(|edit| {
            let is_test_file = edit.kind == SuspectKind::Edit && self.facts.files[edit.file?].is_code();
            let line = edit.added().find(|line| is_test_file && names_a_test(line, name))?;
            Some(Cause::new(edit.call, edit.file, Why::WroteTest { name: name.to_owned() }, line))
        })
    }

    /// A script that the run wrote or changed fails, and its output shows no more than that.
    pub(super) fn by_program(&self, symptom: &Symptom) -> Option<Cause> {
        let kind = symptom.failure.kind;
        if !kind.is_in_the_code() && kind != FailureKind::Other {
            return None;
        }
        let program = self.facts.call(symptom.call).check().filter(|check| check.purpose == Purpose::Program)?.file?;
        let edit = self.suspects.latest_first(symptom.recent.clone()).find(|edit| edit.file == Some(program))?;
        Some(Cause::new(edit.call, edit.file, Why::WroteProgram, ""))
    }
}

/// The part of a test's full name that stands in its source: without its file, suite, parameters or Go's subtest.
pub(crate) fn own_name(test: &str) -> &str {
    let mut name = test;
    for separator in ["::", " > ", " › ", "#"] {
        name = name.rsplit(separator).next().unwrap_or(name);
    }
    name = name.split(" (").next().unwrap_or(name);
    if name.contains(' ') {
        return name.strip_prefix("test ").unwrap_or(name).trim();
    }
    let name = name.split(['/', '[', '(']).next().unwrap_or(name);
    name.rsplit('.').next().unwrap_or(name)
}

/// A title stands between quotes, and a function's name in its definition.
fn names_a_test(line: &str, name: &str) -> bool {
    let Some(at) = find_word(line, name) else { return false };
    let quotes = ['"', '\'', '`'];
    (line[..at].ends_with(quotes) && line[at + name.len()..].starts_with(quotes)) || defined_on(line) == Some(name)
}
