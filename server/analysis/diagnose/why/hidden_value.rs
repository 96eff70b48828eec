//! A wording or a value that a hidden test takes from the reference's fix.

use super::Comparison;
use super::comparison::HiddenTest;
use super::hidden_demand::{Demand, MOST_CANDIDATES, is_unheard_of};
use crate::code::literals;
use crate::context::Context;
use crate::knowledge::holds;
use crate::phrases::{code, words};
use crate::sites::is_statement;

fn lines_of_fix(comparison: &Comparison) -> impl Iterator<Item = &str> {
    let sites = comparison.fix.iter().filter(|site| site.changes_behaviour());
    sites.flat_map(|site| site.new_code()).filter(|line| !line.contains("\"\"\""))
}

/// Text that the fix and the test both spell out, whole or as a run of several words.
pub fn new_wording(context: &Context, comparison: &Comparison, test: &HiddenTest) -> Option<Demand> {
    let lines = test.added.iter().filter(|line| is_statement(line) && !line.contains("\"\"\""));
    let of_test: Vec<_> =
        lines.flat_map(|line| literals(line).0.into_iter().map(move |literal| (literal, line))).collect();
    let parts = lines_of_fix(comparison).flat_map(|line| literals(line).0).flat_map(|literal| fixed_parts(&literal));
    let parts: Vec<_> = parts.collect();
    // The two may break a long message at different places.
    let phrases = parts.iter().flat_map(|part| [part.as_str()].into_iter().chain(phrases_of(part)));
    let shared = phrases.filter(|part| !test.removed.iter().any(|line| line.contains(part))).filter_map(|part| {
        let is_phrase = words(part).count() >= 3;
        let (_, line) =
            of_test.iter().find(|(literal, _)| literal.trim() == part || (is_phrase && literal.contains(part)))?;
        Some((part, *line))
    });
    let (text, line) = shared.take(MOST_CANDIDATES).find(|(part, _)| is_unheard_of(context, comparison, part))?;
    let what = format!("the exact text {}, which neither the task nor anything that the agent read gives", code(text));
    Some(Demand::new(what, text, line))
}

/// Each run of four words.
fn phrases_of(text: &str) -> Vec<&str> {
    let starts: Vec<_> =
        [0].into_iter().chain(text.match_indices(' ').map(|(at, _)| at + 1)).chain([text.len() + 1]).collect();
    starts.windows(5).take(MOST_CANDIDATES).map(|five| &text[five[0]..five[4] - 1]).collect()
}

/// The parts of a message between its placeholders, `{}` or `%s` or `%(name)s`.
fn fixed_parts(literal: &str) -> Vec<String> {
    let mut parts = Vec::new();
    let mut rest = literal;
    while let Some(at) = rest.find(['{', '%']) {
        parts.push(&rest[..at]);
        let placeholder = &rest[at..];
        let end = match placeholder.as_bytes() {
            [b'{', ..] => placeholder.find('}').map(|end| end + 1),
            [_, b'(', ..] => placeholder.find(')').map(|end| end + 2),
            _ => Some(2),
        };
        rest = end.and_then(|end| placeholder.get(end..)).unwrap_or_default();
    }
    parts.push(rest);
    parts.into_iter().map(str::trim).filter(|part| part.len() > 3).map(str::to_owned).collect()
}

/// An old test now expects something else, which is not in the task.
pub fn changed_expectation(context: &Context, comparison: &Comparison, test: &HiddenTest) -> Option<Demand> {
    let old = test.removed.join("\n");
    let is_from_fix = |part: &str| !comparison.replaces(part) && lines_of_fix(comparison).any(|line| holds(line, part));
    let is_given = |part: &str| comparison.task_has(context, part) || context.has_written(part);
    for line in test.added.iter().filter(|line| is_statement(line) && !sets_up(line)).take(4 * MOST_CANDIDATES) {
        let Some(before) = test.removed.iter().max_by_key(|before| kept(before, line)) else { break };
        if 3 * kept(before, line) < before.trim().len() {
            continue;
        }
        let (texts, bare) = literals(line);
        // A plain word is a variable, which the test could have called anything.
        let mut values = bare
            .split(|c: char| !c.is_alphanumeric() && !"._".contains(c))
            .filter(|it| it.trim_matches('.').contains('.'));
        let value = values.find(|value| !old.contains(value) && is_from_fix(value) && !is_given(value));
        let old_texts = literals(before).0;
        let is_new_text = |text: &&String| {
            let is_reworded =
                old_texts.iter().any(|old| old != *text && 2 * kept(old, text) >= old.len() && old.len() > 5);
            is_reworded
                && fixed_parts(text).iter().any(|part| !old.contains(part))
                && is_unheard_of(context, comparison, text.trim())
        };
        if let Some(text) = value.or_else(|| texts.iter().find(is_new_text).map(String::as_str)) {
            let what = format!("{}, which the task does not give, where the old test had {}", code(text), code(before));
            return Some(Demand::new(what, text, line));
        }
    }
    None
}

/// Whether the line gives a name to the test's input, or imports something.
fn sets_up(line: &str) -> bool {
    let line = line.trim();
    let target = literals(line).1.split_once(" = ").map(|(target, _)| target.to_lowercase());
    line.starts_with("from ")
        || line.starts_with("import ")
        || target.is_some_and(|it| !it.contains("expect") && !it.contains("msg"))
}

/// How many bytes the two share at their starts and their ends.
fn kept(old: &str, new: &str) -> usize {
    let (old, new) = (old.trim().as_bytes(), new.trim().as_bytes());
    let start = old.iter().zip(new).take_while(|(one, other)| one == other).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(one, other)| one == other).count();
    start + end
}

/// The test compares a result with a text that is written out, and that is not one of its inputs.
pub fn exact_text(context: &Context, comparison: &Comparison, test: &HiddenTest) -> Option<Demand> {
    const TELLING_LENGTH: usize = 12;
    let assertions = HiddenTest::assertions(&test.added);
    for (assertion, texts) in assertions.iter().map(|it| (it, expected_texts(it))).take(4 * MOST_CANDIDATES) {
        let Some(text) = texts.into_iter().max_by_key(String::len).filter(|text| text.len() >= TELLING_LENGTH) else {
            continue;
        };
        let mut lines = test.added.iter().filter(|line| literals(line).0.contains(&text));
        let Some(line) = lines.next().filter(|line| assertion.contains(line.trim())) else { continue };
        if lines.all(|line| assertions.iter().any(|it| it.contains(line.trim())))
            && is_unheard_of(context, comparison, text.trim())
        {
            let what = format!(
                "the exact text {}, which is not in the task, and which no step of the run produced",
                code(&text)
            );
            return Some(Demand::new(what, &text, line));
        }
    }
    None
}

/// The literals of the expected side, if that is nothing but text.
fn expected_texts(assertion: &str) -> Vec<String> {
    let (mut texts, bare) = literals(assertion);
    let expected = match bare.rsplit_once(" == ") {
        Some((_, expected)) => expected,
        None if bare.contains("Equal(") || bare.contains("RaisesMessage(") => {
            bare.rsplit_once(", ").map_or("", |(_, it)| it)
        }
        None => "",
    };
    // A third argument is the test's own message.
    let has_message = !bare.contains(" == ") && top_level_commas(&bare) > 1;
    if has_message || !expected.chars().all(|c| "\"() ,:".contains(c)) {
        return Vec::new();
    }
    let count = expected.split(',').next().unwrap_or_default().matches("\"\"").count();
    let after = expected.matches("\"\"").count() - count;
    texts.truncate(texts.len().saturating_sub(after));
    texts.split_off(texts.len().saturating_sub(count))
}

/// The commas between the arguments of the call on a line that has no literals.
fn top_level_commas(bare: &str) -> usize {
    let (mut depth, mut commas) = (0, 0);
    for character in bare.trim_end_matches([')', ' ', ',', ':']).chars() {
        match character {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth -= 1,
            ',' if depth == 1 => commas += 1,
            _ => {}
        }
    }
    commas
}
