//! Harm that shows in the changed lines themselves, read as code.

use super::Answer;
use crate::code::{function_on, literals, type_on};
use crate::context::Context;
use crate::diagnose::problem::Problem;
use crate::facts::has_test_name;
use crate::phrases::{code, find_word, words};
use crate::sites::{Site, indentation, is_statement};
use crate::taxonomy;

/// One fault of one site.
struct Harm<'a> {
    /// A clause that follows "an edit".
    what: String,
    advice: String,
    /// The line by which to find the edit.
    line: &'a str,
}

pub fn find(problem: &Problem) -> Option<Answer> {
    let context = &problem.context;
    let mut sites = context.delivered().iter().filter(|site| !site.is_in_new_file && !has_test_name(&site.path));
    let (site, harm) = sites.find_map(|site| Some((site, harm_at(context, site)?)))?;
    let file = context.facts.files.find(&site.path)?;
    let headline = format!("an edit to {} {}", code(&site.path), harm.what);
    // Broken code breaks old tests too. Where the verdict has them all passing, the harm is beside the point.
    let tests = &context.run.verdict.tests;
    let is_harmless =
        tests.iter().any(|test| test.passed_before) && tests.iter().all(|test| test.passed || !test.passed_before);
    if is_harmless {
        return None;
    }
    let answer = Answer::shown(&taxonomy::BOTCHED_EDIT, headline, harm.advice);
    let history = context.history(file);
    let touches = |change: &&crate::workspace::Change| {
        change.added.iter().chain(&change.removed).any(|&id| history.line(id).text.trim() == harm.line)
    };
    Some(match history.changes().iter().rfind(touches) {
        Some(change) => answer.at(context.did(change.call, harm.line)),
        None => answer.among(context.writers_of(file)),
    })
}

fn harm_at<'a>(context: &Context, site: &'a Site) -> Option<Harm<'a>> {
    let by_layout = || out_of_class(site).or_else(|| broken_block(site)).or_else(|| lost_branch(site));
    let by_layout = if site.path.ends_with(".py") { by_layout() } else { None };
    by_layout.or_else(|| doubled(site)).or_else(|| undefined(context, site))
}

fn statements(lines: &[String]) -> impl DoubleEndedIterator<Item = &str> {
    lines.iter().map(String::as_str).filter(|line| is_statement(line))
}

/// A method stands at the left margin, or a function there has taken in the methods after it.
fn out_of_class(site: &Site) -> Option<Harm<'_>> {
    let takes_self = |line: &str| function_on(line).is_some() && line.contains("(self");
    let at =
        site.added.iter().rposition(|line| indentation(line) == 0 && is_statement(line) && !line.starts_with(')'))?;
    let (line, name) = (site.added[at].as_str(), code(function_on(&site.added[at])?));
    let next = statements(&site.below).find(|line| !line.trim_start().starts_with('@'))?;
    if !takes_self(next) || indentation(next) == 0 {
        return None;
    }
    let what = format!(
        "put {name} at the left margin in the middle of a class, so that {} and the methods after it fell out of the class",
        code(function_on(next)?)
    );
    Some(Harm { what, advice: format!("Indent {name} as a method, or move it after the class"), line: line.trim() })
}

/// Where the change meets the code around it, the indentation cannot be parsed.
fn broken_block(site: &Site) -> Option<Harm<'_>> {
    let bare = |line: &str| literals(line).1.trim().to_owned();
    let opens_block = |line: &str| {
        const OPENERS: [&str; 11] =
            ["if", "elif", "else", "for", "while", "try", "except", "finally", "with", "def", "class"];
        bare(line).ends_with(':') && words(line).next().is_some_and(|word| OPENERS.contains(&word)) && is_balanced(line)
    };
    // Only a whole assignment or `return` is surely no part of a longer statement or of a docstring.
    let is_complete = |line: &str| {
        let bare = bare(line);
        let is_code =
            bare.starts_with("return ") || bare.split_once(" = ").is_some_and(|(name, _)| !name.contains(' '));
        is_code && is_balanced(line) && bare.ends_with(|c: char| c.is_alphanumeric() || ")]}".contains(c))
    };
    let above = statements(&site.above).next_back();
    let lines: Vec<_> =
        above.into_iter().chain(statements(&site.added)).chain(statements(&site.below).next()).collect();
    if lines.iter().any(|line| line.contains("\"\"\"") || line.contains("'''") || line.contains(">>>")) {
        return None;
    }
    let pair = lines.windows(2).find(|pair| {
        let is_deeper = indentation(pair[1]) > indentation(pair[0]);
        let is_surely_code = opens_block(pair[1]) || is_complete(pair[1]);
        is_surely_code && if is_deeper { is_complete(pair[0]) } else { opens_block(pair[0]) && is_complete(pair[1]) }
    })?;
    let line = statements(&site.added).find(|line| pair.contains(line)).or(statements(&site.removed).next())?;
    let what = format!("left {} wrongly indented under {}, so the file does not parse", code(pair[1]), code(pair[0]));
    Some(Harm {
        what,
        advice: format!("Read the lines around {} back, and mend their indentation", code(pair[1])),
        line: line.trim(),
    })
}

fn is_balanced(line: &str) -> bool {
    let (_, bare) = literals(line);
    bare.matches(['(', '[', '{']).count() == bare.matches([')', ']', '}']).count()
}

/// The line that opens a branch or a definition is gone, and the rest of its body is still there.
fn lost_branch(site: &Site) -> Option<Harm<'_>> {
    let depth = statements(&site.removed).map(indentation).min()?;
    let opening = statements(&site.removed).rfind(|line| indentation(line) == depth)?;
    let is_opening = opening.trim() == "else:" || function_on(opening).or(type_on(opening)).is_some();
    let rest = statements(&site.below).next().filter(|line| indentation(line) > depth)?;
    if !is_opening || statements(&site.added).any(|line| indentation(line) <= depth) {
        return None;
    }
    let what =
        format!("deleted {} and left its body, so {} now runs as part of the block above", code(opening), code(rest));
    Some(Harm { what, advice: format!("Put {} back above {}", code(opening), code(rest)), line: opening.trim() })
}

/// The line that opens a block stands twice in a row.
fn doubled(site: &Site) -> Option<Harm<'_>> {
    let (first, last) = (statements(&site.added).next()?, statements(&site.added).next_back()?);
    let repeats = [(first, statements(&site.above).next_back()), (last, statements(&site.below).next())];
    let (line, _) = repeats
        .into_iter()
        .find(|(line, next)| Some(*line) == *next && line.ends_with([':', '{']) && line.trim().len() > 3)?;
    Some(Harm {
        what: format!("doubled the line {}", code(line)),
        advice: format!("Remove the second {}", code(line)),
        line: line.trim(),
    })
}

/// A definition or an import is gone, and a line of the same file still uses its name.
fn undefined<'a>(context: &Context, site: &'a Site) -> Option<Harm<'a>> {
    const MOST_NAMES: usize = 8;
    let removed = statements(&site.removed).filter(|line| indentation(line) == 0);
    let mut names =
        removed.flat_map(|line| bound_by(line).into_iter().map(move |name| (line, name))).take(MOST_NAMES).peekable();
    names.peek()?;
    let end = context.history(context.facts.files.find(&site.path)?).at_end();
    let of_file = || context.delivered().iter().filter(|other| other.path == site.path);
    names.find_map(|(line, name)| {
        let mentions = |text: &str| find_word(text, name).is_some();
        // It may be defined again, in any form.
        if of_file().flat_map(|other| &other.added).any(|added| mentions(added)) || end.is_stale() {
            return None;
        }
        let mut lines = end
            .known_lines()
            .map(|(_, line)| &*line.text)
            .filter(|text| is_statement(text) && mentions(&literals(text).1));
        let used = lines.next().filter(|text| {
            bound_by(text).is_empty() && text.contains(&format!("{name}(")) && !text.contains(&format!(".{name}"))
        })?;
        if of_file().flat_map(|other| &other.removed).any(|removed| removed == used) {
            return None;
        }
        let what = format!("removed {}, which {} still uses", code(name), code(used));
        Some(Harm { what, advice: format!("Keep {}", code(line)), line: line.trim() })
    })
}

/// The names that a line defines or imports.
fn bound_by(line: &str) -> Vec<&str> {
    if let Some(name) = function_on(line).or(type_on(line)) {
        return vec![name];
    }
    let imported =
        line.trim().strip_prefix("from ").and_then(|rest| rest.split_once(" import ")).map(|(_, names)| names);
    imported.into_iter().flat_map(|names| names.split(',')).filter_map(|name| words(name).last()).collect()
}
