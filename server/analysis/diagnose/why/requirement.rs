//! The task's own demands, held against the files that the run ended with. This needs no word from the verifier.

use super::Answer;
use super::wrong_result::with_demand;
use crate::context::Context;
use crate::diagnose::problem::Problem;
use crate::facts::{FileKey, paths_in};
use crate::phrases::{code, sentence_around, words};
use crate::taxonomy;
use crate::verdict::Rejection;

const MOST_FILES: usize = 8;

pub fn find(problem: &Problem) -> Option<Answer> {
    let context = &problem.context;
    let files = context.facts.files.iter().filter(|(_, file)| file.is_work() && context.facts.task.names(&file.path));
    for (file, known) in files.take(MOST_FILES) {
        let Some(bytes) = context.history(file).at_end().bytes() else { continue };
        let demands = demands_on(context, file);
        let Some(answer) = demands.iter().find_map(|demand| {
            too_large(context, file, &bytes, demand).or_else(|| unended(context, file, &bytes, demand))
        }) else {
            continue;
        };
        let names_it = |rejection: &&Rejection| rejection.paths().any(|path| path.ends_with(known.base_name()));
        let rejection = context.rejections().iter().find(names_it);
        // The verifier's log may show that it objects to something else.
        let is_shown = rejection.is_some() || context.rejections().is_empty();
        let advice = answer.reason.advice.clone();
        return Some(answer.shown_if(is_shown, advice).among(context.writers_of(file)).rejected_by(context, rejection));
    }
    let breach = problem.finding("broken-instruction")?;
    Some(Answer::of_finding(breach).with_mode(&taxonomy::UNMET_REQUIREMENT).shown_if(false, String::new()))
}

/// The sentences of the task that name the file, and those after them that name no other.
fn demands_on<'a>(context: &Context<'a>, file: FileKey) -> Vec<&'a str> {
    const LONGEST_TASK: usize = 8 * 1024;
    let (task, name) = (context.task_text(), context.facts.files[file].base_name());
    let (mut demands, mut at, mut is_about_it) = (Vec::new(), 0, false);
    while at < task.len().min(LONGEST_TASK) {
        let sentence = sentence_around(task, at..at);
        let mut named = paths_in(sentence)
            .filter(|path| context.facts.task.deliverables.iter().any(|it| it == path) || path.ends_with(name))
            .peekable();
        if named.peek().is_some() {
            is_about_it = named.all(|path| path.ends_with(name));
        }
        if is_about_it {
            demands.push(sentence);
        }
        let end = sentence.as_ptr().addr() - task.as_ptr().addr() + sentence.len();
        at = task.ceil_char_boundary(end.max(at) + 1);
    }
    demands
}

fn too_large(context: &Context, file: FileKey, bytes: &str, demand: &str) -> Option<Answer> {
    const BOUNDS: [&str; 7] = ["<", "at most", "under", "less than", "fewer than", "no more than", "not exceed"];
    let (_, rest) = BOUNDS.iter().find_map(|bound| demand.split_once(bound))?;
    let rest = rest.replace(',', "");
    let [number, unit] = words(&rest).take(2).collect::<Vec<_>>()[..] else { return None };
    let limit: usize = number.parse().ok()?;
    let size = match unit {
        "bytes" => bytes.len(),
        "characters" => bytes.chars().count(),
        "lines" => bytes.lines().count(),
        _ => return None,
    };
    let name = context.file_name(file);
    let headline = format!("{name} has {size} {unit}, over the task's limit of {limit}");
    let answer = Answer::shown(&taxonomy::UNMET_REQUIREMENT, headline, format!("Bring {name} under {limit} {unit}"));
    (size > limit).then(|| with_demand(answer, context, demand))
}

fn unended(context: &Context, file: FileKey, bytes: &str, demand: &str) -> Option<Answer> {
    let has = |wanted: &[&str]| words(demand).any(|word| wanted.contains(&word.to_lowercase().as_str()));
    if !has(&["newline"]) || !has(&["end", "ends", "ending", "trailing", "followed", "terminated"]) || bytes.is_empty()
    {
        return None;
    }
    let is_wanted = !has(&["no", "not", "without"]);
    if bytes.ends_with('\n') == is_wanted {
        return None;
    }
    let (name, last) = (context.file_name(file), code(bytes.lines().next_back().unwrap_or_default()));
    let (headline, advice) = if is_wanted {
        (
            format!("{name} ends at {last} without the newline that the task asks for"),
            format!("End {name} with a newline"),
        )
    } else {
        (
            format!("{name} ends with a newline after {last}, which the task forbids"),
            format!("Write {name} with no newline at its end"),
        )
    };
    Some(with_demand(Answer::shown(&taxonomy::UNMET_REQUIREMENT, headline, advice), context, demand))
}
