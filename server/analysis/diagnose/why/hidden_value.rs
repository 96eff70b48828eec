//! An old test that the hidden tests change, so that it expects something else.

use super::Comparison;
use super::demand::{Demand, MOST_CANDIDATES, is_unheard_of};
use super::hidden_test::{HiddenTest, Statement, statements};
use super::hidden_wording::fixed_parts;
use crate::code::literals;
use crate::context::Context;
use crate::knowledge::holds;
use crate::phrases::{code, words};
use crate::sites::is_statement;

/// An old test now expects something else, which is not in the task.
pub fn changed_expectation(context: &Context, comparison: &Comparison, test: &HiddenTest) -> Option<Demand> {
    let old = test.removed.join("\n");
    let is_from_fix = |part: &str| !comparison.replaces(part) && comparison.new_code().any(|line| holds(line, part));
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
                && !lists_variables(text, test)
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

/// Whether the text names the parameters of a table of cases.
fn lists_variables(text: &str, test: &HiddenTest) -> bool {
    let is_variable = |word| test.added.iter().any(|line| holds(&literals(line).1, word));
    text.contains(',') && words(text).all(is_variable)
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

/// An old assertion now expects another result of the same thing. The task may ask for that in other words.
pub fn changed_result(context: &Context, comparison: &Comparison, test: &HiddenTest) -> Option<Demand> {
    let (old, new) = (statements(&test.removed), statements(&test.added));
    let (old, new) = (comparisons(&old), comparisons(&new));
    let task = squeezed(context.task_text());
    for (statement, subject, result) in &new {
        let mut earlier = old.iter().filter(|(_, old_subject, _)| old_subject == subject);
        if earlier.clone().any(|(_, _, old_result)| squeezed(old_result) == squeezed(result)) {
            continue;
        }
        let is_gone = |it: &str| !new.iter().any(|(_, other, kept)| other == subject && squeezed(kept) == squeezed(it));
        let Some((_, _, old_result)) = earlier.find(|(_, _, old_result)| is_gone(old_result)) else { continue };
        let is_a_variable = result.chars().all(|c| c.is_lowercase() || c == '_');
        if !is_a_variable && !task.contains(&squeezed(result)) && !comparison.task_has(context, result) {
            let what =
                format!("{}, which the task does not give, where the old test had {}", code(result), code(old_result));
            return Some(Demand::new(what, result, statement.line_with(result)));
        }
    }
    None
}

/// Each statement that compares two things, with what it looks at and the result that it expects.
fn comparisons<'a>(statements: &'a [Statement]) -> Vec<(&'a Statement<'a>, String, &'a str)> {
    let mut comparisons = Vec::new();
    for statement in statements.iter().filter(|it| it.is_assertion()).take(4 * MOST_CANDIDATES) {
        let text = statement.text.as_str();
        let of_call = || text.strip_suffix(')')?.trim_end_matches([',', ' ']).rsplit_once(", ");
        let sides = [" == ", " is "].iter().find_map(|sign| text.split_once(sign)).or_else(of_call);
        let Some((subject, result)) = sides else { continue };
        // The comma may have been one inside the last argument.
        if result.matches(['(', '[', '{']).count() == result.matches([')', ']', '}']).count() {
            comparisons.push((statement, squeezed(subject), result.trim()));
        }
    }
    comparisons
}

/// Without what a formatter may change.
fn squeezed(code: &str) -> String {
    code.chars().filter(|c| !c.is_whitespace() && !"'\"(),".contains(*c)).collect()
}
