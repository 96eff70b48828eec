//! A text that a hidden test spells out, and that neither the task nor the code gave.

use super::Comparison;
use super::demand::{Demand, MOST_CANDIDATES, is_unheard_of};
use super::hidden_test::{HiddenTest, Statement, statements};
use crate::code::literals;
use crate::context::Context;
use crate::knowledge::holds;
use crate::phrases::{code, words};
use crate::sites::does_something;

/// Each text of the fix is compared with each of a test.
const MOST_TEXTS: usize = 400;

/// A text in a test.
struct Spelled<'a> {
    text: String,
    line: &'a str,
    is_expected: bool,
}

/// Text that the fix and the test both spell out, whole or in part.
pub fn from_fix(context: &Context, comparison: &Comparison, test: &HiddenTest) -> Option<Demand> {
    let parts: Vec<_> = comparison.new_texts().flat_map(|literal| fixed_parts(&literal)).take(MOST_TEXTS).collect();
    let of_test = texts_of(test);
    let pairs = parts.iter().flat_map(|part| of_test.iter().map(move |spelled| (part, spelled)));
    let mut shared: Vec<_> = pairs.filter_map(|(part, it)| Some((shared_text(part, it)?, it.line))).collect();
    shared.retain(|(text, _)| !test.removed.iter().any(|line| line.contains(text)));
    // A helper has plain words for its own ends.
    shared.retain(|(text, _)| !test.name.is_empty() || !is_plain_word(text));
    shared.dedup_by_key(|(text, _)| *text);
    // The task may spell a single word in another case, or as a part of a name.
    let task = context.task_text().to_lowercase();
    let is_new = |text: &str| !task.contains(&text.to_lowercase()) && is_unheard_of(context, comparison, text);
    let (text, line) = shared.into_iter().take(MOST_CANDIDATES).find(|(text, _)| is_new(text))?;
    let what = format!("the exact text {}, which neither the task nor anything that the agent read gives", code(text));
    Some(Demand::new(what, text, line))
}

fn texts_of(test: &HiddenTest) -> Vec<Spelled<'_>> {
    let mut texts = Vec::new();
    for statement in statements(&test.added) {
        let is_expected = statement.expects();
        for line in statement.lines.iter().filter(|line| !line.contains("\"\"\"")) {
            // A line of data, or of a text of many lines, has no quotes around it.
            let (quoted, bare) = literals(line);
            if test.is_data() || (!does_something(bare.trim()) && words(&bare).count() > 3) {
                texts.push(Spelled { text: line.clone(), line, is_expected: false });
            }
            texts.extend(quoted.into_iter().map(|text| Spelled { text, line, is_expected }));
        }
    }
    texts.truncate(MOST_TEXTS);
    texts
}

/// What a part of a message of the fix has in common with a text of the test, if that is too much for chance.
fn shared_text<'a>(part: &'a str, spelled: &'a Spelled) -> Option<&'a str> {
    const TELLING_LENGTH: usize = 8;
    let text = spelled.text.as_str();
    let is_telling = |piece: &str| {
        let count = words(piece).count();
        count >= 3 || (spelled.is_expected && count == 2 && piece.len() >= TELLING_LENGTH)
    };
    if text.trim() == part || ((is_telling(part) || is_coined(part)) && text.contains(part)) {
        return Some(part);
    }
    // The test may look for a piece of the message, with a pattern.
    let mut pieces = text.split(['*', '\\', '^', '$']).map(|piece| piece.trim_matches([' ', '.']));
    if let Some(piece) = pieces.find(|piece| is_telling(piece) && piece.contains(' ') && part.contains(piece)) {
        return Some(piece);
    }
    // The two may break a long message at different places.
    phrases_of(part).into_iter().find(|phrase| is_telling(phrase) && text.contains(phrase))
}

/// Whether it is one word that neither prose nor a usual name would be, such as `--dry-run` or `pool.E042`.
fn is_coined(text: &str) -> bool {
    let is_usual = text.split('_').all(is_plain_word);
    text.len() > 6 && !text.contains(' ') && !is_usual && text.contains(char::is_alphabetic)
}

fn is_plain_word(text: &str) -> bool {
    text.chars().skip(1).all(char::is_lowercase)
}

/// Each run of four words.
fn phrases_of(text: &str) -> Vec<&str> {
    let spaces = text.match_indices(' ').map(|(at, _)| at + 1);
    let starts: Vec<_> = [0].into_iter().chain(spaces).chain([text.len() + 1]).collect();
    starts.windows(5).take(MOST_CANDIDATES).map(|five| &text[five[0]..five[4] - 1]).collect()
}

/// The parts of a message between its placeholders, `{}` or `%s` or `%(name)s`.
pub fn fixed_parts(literal: &str) -> Vec<String> {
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

/// The test compares a result with a text that is not one of its inputs, and that the fix helps to spell. Where the fix
/// spells none of it, the old code settles how it reads.
pub fn exact_text(context: &Context, comparison: &Comparison, test: &HiddenTest) -> Option<Demand> {
    const TELLING_LENGTH: usize = 12;
    let (expecting, inputs): (Vec<_>, Vec<_>) = statements(&test.added).into_iter().partition(Statement::expects);
    let texts = expecting.iter().flat_map(|it| expected_texts(it).iter().map(move |text| (it, text.trim())));
    let of_fix: Vec<_> = comparison.new_texts().take(MOST_TEXTS).collect();
    let is_from_fix =
        |text: &str| of_fix.iter().flat_map(|it| words(it)).any(|word| word.len() > 2 && holds(text, word));
    let mut telling = texts.filter(|(_, text)| text.len() >= TELLING_LENGTH && is_from_fix(text)).take(MOST_CANDIDATES);
    let (statement, text) = telling.find(|(_, text)| {
        let is_input = inputs.iter().flat_map(|input| &input.literals).any(|input| input.contains(text));
        let is_old = test.removed.iter().any(|line| line.contains(text));
        !is_input && !is_old && is_unheard_of(context, comparison, text)
    })?;
    let what =
        format!("the exact text {}, which is not in the task, and which no step of the run produced", code(text));
    Some(Demand::new(what, text, statement.line_with(text)))
}

/// The literals of the side of a comparison that is nothing but text.
fn expected_texts<'a>(statement: &'a Statement) -> &'a [String] {
    let bare = statement.bare.as_str();
    if ["Not", " not ", "!="].iter().any(|word| bare.contains(word)) {
        return &[];
    }
    let mut before = 0;
    for side in sides(bare) {
        let count = side.matches("\"\"").count();
        if count > 0 && side.chars().all(|c| "\"()[] ,:".contains(c)) {
            return statement.literals.get(before..before + count).unwrap_or_default();
        }
        before += count;
    }
    &[]
}

/// The two things that a statement without literals compares. What follows them is the test's own message.
fn sides(bare: &str) -> Vec<&str> {
    let bare = bare.strip_prefix("assert ").unwrap_or(bare);
    if let Some((left, right)) = [" == ", " in ", " = "].iter().find_map(|sign| bare.split_once(sign)) {
        return vec![left, arguments(right)[0]];
    }
    let Some((function, rest)) = bare.split_once('(') else { return Vec::new() };
    if !["Equal", "In", "Contains", "Raises", "Warns", "_lines"].iter().any(|word| function.contains(word)) {
        return Vec::new();
    }
    arguments(rest).into_iter().take(2).collect()
}

/// Splits at each comma that is in no bracket.
fn arguments(bare: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_separator = |character| {
        match character {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth -= 1,
            _ => {}
        }
        character == ',' && depth == 0
    };
    bare.split(is_separator).collect()
}
