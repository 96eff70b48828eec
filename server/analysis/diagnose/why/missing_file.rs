//! A file that the task names is not there at the end.

use trajlint_model::{CallId, Subject};

use super::Answer;
use super::ending::{self, Lack};
use crate::context::Context;
use crate::diagnose::problem::Problem;
use crate::facts::{Action, FileKey, base_name, paths_in};
use crate::phrases::code;
use crate::taxonomy;
use crate::verdict::{Rejection, Want};

const MOST_PATHS: usize = 16;

pub fn find(problem: &Problem) -> Option<Answer> {
    let context = &problem.context;
    let missing = missing_files(problem);
    for (path, rejection) in &missing {
        if let Some(answer) = deleted(context, path).or_else(|| misplaced(context, path)) {
            return Some(answer.rejected_by(context, *rejection));
        }
    }
    let (path, rejection) = missing.first()?;
    // Work that was done in the wrong folder leaves its results there too.
    let unknown = paths_in(context.task_text()).take(MOST_PATHS).filter(|path| context.mention_of(path).is_none());
    if let Some(answer) = unknown.into_iter().find_map(|path| misplaced(context, path)) {
        return Some(
            answer.detail(format!("{} does not exist at the end", code(path))).rejected_by(context, *rejection),
        );
    }
    let fact = match rejection {
        Some(_) => format!("{}, which the task names, does not exist at the end", code(path)),
        None => format!("{}, which the task asks for, was never written", code(path)),
    };
    let lack = Lack { fact, remedy: format!("write {}", code(path)), rejection: *rejection };
    let answer = ending::explain(problem, &lack).or_else(|| never_produced(context, path, &lack));
    answer.or_else(|| ending::plain(problem, &lack))
}

/// By the verifier's word, or else by the log.
fn missing_files<'a>(problem: &Problem<'a>) -> Vec<(String, Option<&'a Rejection>)> {
    let context = &problem.context;
    let mut missing = Vec::new();
    for rejection in context.rejections() {
        if let Want::File(path) = &rejection.want
            && context.task_has(base_name(path.trim_end_matches('/')))
        {
            missing.push((path.clone(), Some(rejection)));
        }
    }
    // Had the file been missing, a log of the tests would have said so.
    if let Some(finding) = problem.finding("missing-deliverable")
        && let [Subject::File(path)] = &finding.subjects[..]
        && context
            .rejections()
            .iter()
            .all(|it| it.failure.test.is_none() || it.failure.message.contains(base_name(path)))
    {
        missing.push((path.clone(), None));
    }
    missing
}

fn deleted(context: &Context, path: &str) -> Option<Answer> {
    let file = context.facts.files.find(path)?;
    let (call, last) = context.actions().rfind(|(_, action)| action.file() == Some(file) && action.changes_state())?;
    let names_it = |id: CallId| context.run.call(id).input.stored().contains(base_name(path));
    let may_make_it = |(id, action): (CallId, &Action)| {
        id > call && !matches!(action, Action::Explore | Action::Plan) && names_it(id)
    };
    if !matches!(last, Action::Delete { .. }) || context.actions().any(may_make_it) {
        return None;
    }
    let (command, path) = (code(&context.call_text(call)), code(path));
    let headline = format!("{command} deleted {path}, which the task needs, and nothing made it again");
    let answer = Answer::shown(&taxonomy::DESTRUCTIVE_ACTION, headline, format!("Leave {path} in place"));
    Some(answer.at(context.did(call, "")))
}

/// The run wrote a file of that name in another folder.
fn misplaced(context: &Context, path: &str) -> Option<Answer> {
    let (folder, name) = path.rsplit_once('/').filter(|_| path.starts_with('/'))?;
    let files = &context.facts.files;
    let is_namesake = |file: FileKey| files[file].base_name() == name && files[file].path.starts_with('/');
    let edits: Vec<_> = context.applied_edits().filter(|(_, edit)| is_namesake(edit.file)).collect();
    let &(call, edit) = edits.first()?;
    if edits.iter().any(|(_, edit)| files[edit.file].path == path) || context.facts.call(call).garbled.is_some() {
        return None;
    }
    let (wanted, is_stated) = (code(path), context.task_has(path));
    let asker = if is_stated { "the task asks for" } else { "the tests look for" };
    let headline = format!("the agent wrote {}, where {asker} {wanted}", code(&files[edit.file].path));
    // A task that gives only the name means the folder that the agent starts in.
    let is_implied = is_stated || folder == files.root() || context.task_has(folder);
    let mode = if is_implied { &taxonomy::UNMET_REQUIREMENT } else { &taxonomy::UNSTATED_REQUIREMENT };
    Some(Answer::shown(mode, headline, format!("Write it to {wanted}")).at(context.did(call, "")))
}

/// The run has a program that names the file, and that never ran to its end.
fn never_produced(context: &Context, path: &str, lack: &Lack) -> Option<Answer> {
    let (name, files) = (base_name(path), &context.facts.files);
    let (call, edit) = context.applied_edits().rfind(|(_, edit)| {
        files[edit.file].is_code() && files[edit.file].base_name() != name && edit.new.stored().contains(name)
    })?;
    let program = context.file_name(edit.file);
    let runs_it = |(id, action): &(CallId, &Action)| {
        let Action::Run(run) = action else { return false };
        *id >= call && (run.file == Some(edit.file) || run.key.contains(files[edit.file].base_name()))
    };
    let answer = match context.actions().rfind(runs_it) {
        Some((run, _)) => {
            let failure = context.facts.call(run).failure()?;
            let error = code(&failure.message);
            let headline = format!("{}: the last run of {program}, which names it, failed with {error}", lack.fact);
            let answer = Answer::shown(
                &taxonomy::MISSING_DELIVERABLE,
                headline,
                format!("Mend {error}, and run {program} again"),
            );
            answer.seen(context, run, &failure.line, format!("step {} ran it", run.step))
        }
        None if super::untried::was_run_after(context, call) => return None,
        None => {
            let headline = format!("{}: {program} names it, and was never run", lack.fact);
            let advice = format!("Run {program}, and see that {} exists", code(path));
            Answer::shown(&taxonomy::MISSING_DELIVERABLE, headline, advice)
        }
    };
    Some(answer.among(context.writers_of(edit.file)).rejected_by(context, lack.rejection))
}
