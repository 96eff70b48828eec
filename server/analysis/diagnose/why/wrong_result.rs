//! A test found other text, another value or another size than it wanted. This follows that to the step that wrote it.

use trajlint_model::CallId;

use super::Answer;
use crate::code::literals;
use crate::context::Context;
use crate::diagnose::problem::Problem;
use crate::facts::FileKey;
use crate::knowledge::holds;
use crate::phrases::{code, quoted, sentence_around, words};
use crate::taxonomy;
use crate::verdict::unstated::letters;
use crate::verdict::{Rejection, Want};

/// The test wants what the task's own words ask for.
pub fn against_the_task(problem: &Problem) -> Option<Answer> {
    let context = &problem.context;
    context.rejections().iter().find_map(|rejection| {
        let answer = match &rejection.want {
            Want::Text { text, .. } => removed(context, rejection, text).or_else(|| omitted(context, rejection, text)),
            Want::Key(name) | Want::Name(name) => omitted(context, rejection, name),
            Want::NoText(text) => left_in(context, rejection, text),
            Want::Value { expected, actual } => other_value(context, rejection, expected, actual),
            Want::Bound { limit, actual, is_upper: true } => over_limit(context, rejection, *limit, *actual),
            _ => None,
        };
        Some(answer?.rejected_by(context, rejection))
    })
}

/// The test wants a result that the task could not spell out.
pub fn find(problem: &Problem) -> Option<Answer> {
    let context = &problem.context;
    context.rejections().iter().find_map(|rejection| {
        let answer = match &rejection.want {
            Want::Value { expected, actual } => {
                retyped(context, rejection).or_else(|| typed(context, rejection, expected, actual))
            }
            Want::Text { text, .. } => absent(context, rejection, text),
            Want::Bound { limit, actual, is_upper: false } => short_of_goal(context, rejection, *limit, *actual),
            _ => None,
        };
        Some(answer?.rejected_by(context, rejection))
    })
}

/// Adds the sentence of the task that holds `text`.
pub fn with_demand(answer: Answer, context: &Context, text: &str) -> Answer {
    let Some(at) = context.task_text().find(text) else { return answer };
    let sentence = sentence_around(context.task_text(), at..at + text.len());
    let prompt = context.run.prompts.iter().position(|prompt| prompt.text.decode().contains(sentence));
    answer.fact(format!("the task says {}", quoted(sentence)), prompt.map(|prompt| context.user_said(prompt, sentence)))
}

/// "`out.txt`" with the steps that wrote it, or words for a result whose file is not known.
fn result_of(context: &Context, rejection: &Rejection) -> (String, Vec<trajlint_model::StepId>) {
    match rejection.file(context) {
        Some(file) => (context.file_name(file), context.writers_of(file)),
        None => ("the result".to_owned(), Vec::new()),
    }
}

/// The file had the text, the task asks for it in so many words, and an edit took it out.
fn removed(context: &Context, rejection: &Rejection, text: &str) -> Option<Answer> {
    let file = rejection.file(context).filter(|&file| !context.final_text(file).contains(text))?;
    let history = context.history(file);
    let change = history
        .changes()
        .iter()
        .rfind(|change| change.removed.iter().any(|&id| history.line(id).text.contains(text)))?;
    let demand = words(text)
        .filter(|word| context.task_has(word))
        .max_by_key(|word| word.len())
        .filter(|word| word.len() > 3)?;
    let (text, name) = (code(text), context.file_name(file));
    let headline = format!("an edit took {text} out of {name}, though the task asks for it");
    let answer = Answer::shown(&taxonomy::UNMET_REQUIREMENT, headline, format!("Keep {text} in {name}"));
    Some(with_demand(answer.at(context.did(change.call, "")), context, demand))
}

fn omitted(context: &Context, rejection: &Rejection, text: &str) -> Option<Answer> {
    if text.trim().len() < 3 || !context.task_has(text.trim()) {
        return None;
    }
    // Where the run has the text, it is its code that fails to reach it.
    let is_written = context.delivered().iter().flat_map(|site| &site.added).any(|line| holds(line, text));
    if is_written || context.facts.mends_existing_code() && rejection.file(context).is_none() {
        return None;
    }
    let (result, writers) = result_of(context, rejection);
    let headline = format!("{result} lacks {}, which the task asks for", code(text));
    let answer = Answer::shown(
        &taxonomy::UNMET_REQUIREMENT,
        headline,
        format!("Put {} in {result}, as the task spells it", code(text)),
    );
    Some(with_demand(answer.among(writers), context, text.trim()))
}

fn left_in(context: &Context, rejection: &Rejection, text: &str) -> Option<Answer> {
    let (result, writers) = result_of(context, rejection);
    let advice = format!("Search for {} and remove every occurrence", code(text));
    if context.task_has(text) {
        let headline = format!("{result} still has {}, which the task names and the test forbids", code(text));
        return Some(with_demand(
            Answer::shown(&taxonomy::UNMET_REQUIREMENT, headline, advice).among(writers),
            context,
            text,
        ));
    }
    let seen = context.sighting_of(text)?;
    let answer = Answer::shown(
        &taxonomy::MISSED_SITE,
        format!("the run left {} in place, which the test forbids", code(text)),
        advice,
    );
    Some(answer.seen(context, seen, text, format!("step {} had shown it", seen.step)))
}

fn other_value(context: &Context, rejection: &Rejection, expected: &str, actual: &str) -> Option<Answer> {
    let ([wanted], [found]) = (&literals(expected).0[..], &literals(actual).0[..]) else { return None };
    if wanted.trim().len() < 3 || !context.task_has(wanted.trim()) || context.facts.mends_existing_code() {
        return None;
    }
    // A wrong label or category is a wrong result. Only a near miss shows that the words were not followed.
    if letters(wanted) != letters(found) && !found.contains(wanted.as_str()) {
        return None;
    }
    let (result, writers) = result_of(context, rejection);
    let headline =
        format!("{result} has {}, where the task and the test ask for exactly {}", code(actual), code(expected));
    let answer =
        Answer::shown(&taxonomy::UNMET_REQUIREMENT, headline, format!("Make {result} exactly {}", code(expected)));
    Some(with_demand(answer.among(writers), context, wanted.trim()))
}

fn over_limit(context: &Context, rejection: &Rejection, limit: f64, actual: f64) -> Option<Answer> {
    let stated = stated_number(context, limit)?;
    let (result, writers) = result_of(context, rejection);
    let headline = format!("{result} comes to {actual}, over the task's limit of {limit}");
    let advice = format!("Measure {result} after each change, and finish only under {limit}");
    Some(with_demand(Answer::shown(&taxonomy::UNMET_REQUIREMENT, headline, advice).among(writers), context, stated))
}

fn short_of_goal(context: &Context, rejection: &Rejection, limit: f64, actual: f64) -> Option<Answer> {
    let stated = stated_number(context, limit)?;
    let headline =
        format!("the result reaches {actual} in {}, short of the {limit} that the task asks for", rejection.tester());
    let advice =
        format!("Measure the result just as the task describes, and change the method until it passes {limit}");
    Some(with_demand(Answer::shown(&taxonomy::WRONG_APPROACH, headline, advice), context, stated))
}

/// The task's own spelling of `number`, which may be in per cent or in larger units.
fn stated_number<'a>(context: &Context<'a>, number: f64) -> Option<&'a str> {
    const UNITS: [f64; 8] = [1.0, 0.01, 1e3, 1024.0, 1e6, 1_048_576.0, 1e9, 1_073_741_824.0];
    // Small counts stand in every task, as the numbers of its list.
    if number.fract() == 0.0 && number.abs() < 10.0 {
        return None;
    }
    let parts = context.task_text().split(|c: char| !c.is_ascii_digit() && c != '.' && c != ',');
    parts.map(|part| part.trim_matches(['.', ','])).find(|part| {
        let value: f64 = part.replace(',', "").parse().unwrap_or(f64::NAN);
        UNITS.iter().any(|unit| (value * unit - number).abs() < 1e-9 && (*unit == 1.0 || value >= 10.0))
    })
}

/// An edit typed a line of the file again, and changed only the white space at its end.
fn retyped(context: &Context, rejection: &Rejection) -> Option<Answer> {
    let file = rejection.file(context)?;
    let (call, old, new) = changed_white_space(context, file)?;
    let ending = |line: &str| format!("{:?}", &line[line.floor_char_boundary(line.len().saturating_sub(24))..]);
    let name = context.file_name(file);
    let headline = format!(
        "an edit retyped a line of {name} and changed its white space: it ended {}, and now ends {}",
        ending(&old),
        ending(&new)
    );
    let advice = format!("Take that line of {name} as it was, byte for byte, and do not type it again");
    Some(Answer::shown(&taxonomy::BOTCHED_EDIT, headline, advice).at(context.did(call, new.trim())))
}

fn changed_white_space(context: &Context, file: FileKey) -> Option<(CallId, String, String)> {
    const MOST_LINES: usize = 200;
    let (history, end) = (context.history(file), context.history(file).at_end());
    let removed = history
        .changes()
        .iter()
        .flat_map(|change| change.removed.iter().map(move |&id| (change.call, history.line(id))));
    removed.filter(|(_, old)| old.author.is_none() && old.text.trim().len() > 3).take(MOST_LINES).find_map(
        |(call, old)| {
            let mut twins =
                end.known_lines().map(|(_, line)| &line.text).filter(|new| new.trim_end() == old.text.trim_end());
            let new = twins.next().filter(|new| **new != old.text)?;
            Some((call, old.text.to_string(), new.to_string()))
        },
    )
}

/// The value that the test rejects is one that the agent typed into a file.
fn typed(context: &Context, rejection: &Rejection, expected: &str, actual: &str) -> Option<Answer> {
    let value = literals(actual).0.into_iter().next().unwrap_or_else(|| actual.to_owned());
    let value = value.trim();
    let mut edits = context.facts.edits_in(0..context.run.steps.len());
    let (call, edit) = edits.rfind(|(_, edit)| {
        let file = &context.facts.files[edit.file];
        edit.applied
            && file.is_work()
            && !file.is_code()
            && !value.is_empty()
            && edit.new.size() < 4 * value.len() + 16
            && holds(&edit.new.decode(), value)
    })?;
    let name = context.file_name(edit.file);
    let headline = format!(
        "the agent gave {} as its answer in {name}, where {} expects {}",
        code(value),
        rejection.tester(),
        code(expected)
    );
    let advice = format!("Check {} with a program before writing it to {name}", code(value));
    let first = context.mention_of(value).unwrap_or(call.step).min(call.step);
    let answer = Answer::shown(&taxonomy::WRONG_CODE, headline, advice);
    Some(answer.among((first.0.saturating_sub(1)..=call.step.0).map(trajlint_model::StepId).collect()))
}

fn absent(context: &Context, rejection: &Rejection, text: &str) -> Option<Answer> {
    let file = rejection.file(context).filter(|&file| !context.facts.files[file].is_code())?;
    let headline = format!("{} lacks {}, which {} expects", context.file_name(file), code(text), rejection.tester());
    let answer = Answer::lead(&taxonomy::WRONG_APPROACH, headline);
    Some(match context.mention_of(text) {
        Some(step) => answer.with_mode(&taxonomy::WRONG_CODE).detail(format!("step {step} had that very text")),
        None => answer.detail("no step found it".to_owned()),
    })
}
