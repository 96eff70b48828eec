//! The run ends with no change to the work itself.

use trajlint_model::CallId;

use super::Answer;
use super::ending::{self, Lack};
use crate::context::Context;
use crate::diagnose::problem::Problem;
use crate::facts::{Action, Purpose, Role, Status, has_test_name, is_code_path, paths_in};
use crate::phrases::code;
use crate::sites::{Site, is_statement};
use crate::taxonomy;
use crate::workspace::works_unseen;

pub fn find(problem: &Problem) -> Option<Answer> {
    let context = &problem.context;
    if context.own_changes().any(|site| is_work(context, site)) || may_have_changed_unseen(context) {
        return None;
    }
    let lack = Lack { fact: fact(context), remedy: remedy(context), rejection: context.rejections().first() };
    for (rule, mode) in
        [("imagined-actions", &taxonomy::IMAGINED_WORK), ("reverted-work", &taxonomy::MISSING_DELIVERABLE)]
    {
        if let Some(finding) = problem.finding(rule) {
            return Some(Answer::of_finding(finding).with_mode(mode).detail(lack.fact));
        }
    }
    let failed_edit = || Some(Answer::of_finding(problem.finding("failed-edit")?).detail(lack.fact.clone()));
    let answer = ending::explain(problem, &lack).or_else(failed_edit).or_else(|| lost_edit(context, &lack));
    // Any program can write files through a library, which only a patch would show.
    let ran_a_program =
        context.actions().any(|(_, it)| matches!(it, Action::Run(run) if run.purpose == Purpose::Program));
    if answer.is_some() || (context.facts.patch.is_none() && ran_a_program && !changes_only_scratch(context)) {
        return answer;
    }
    ending::plain(problem, &lack)
}

/// The agent read code that was there, and wrote only files of its own beside it.
fn changes_only_scratch(context: &Context) -> bool {
    let mut files = context.facts.files.iter().map(|(_, file)| file);
    let read_code = files.any(|file| file.role == Role::Source && file.created.is_none() && file.is_code());
    read_code && context.applied_edits().next().is_some() && context.facts.task.deliverables.is_empty()
}

fn is_work(context: &Context, site: &Site) -> bool {
    let facts = context.facts;
    // The task may be about a test or a document.
    let is_asked_for = facts.task.deliverables.iter().any(|path| site.is_in_file(path));
    let is_a_document = !is_code_path(&site.path) && !site.is_in_new_file && facts.patch.is_none();
    if is_asked_for || is_a_document {
        return true;
    }
    let is_only_comment = is_code_path(&site.path)
        && !site.added.is_empty()
        && !site.added.iter().chain(&site.removed).any(|line| is_statement(line));
    let is_source = facts.files.find(&site.path).is_none_or(|file| facts.files[file].role == Role::Source);
    is_source && !has_test_name(&site.path) && !is_only_comment
}

/// A patch shows all that was changed. Without one, commands and programs can change what the log does not show.
fn may_have_changed_unseen(context: &Context) -> bool {
    let files = &context.facts.files;
    let may_change = |(id, action): (CallId, &Action)| match action {
        Action::Delegate => works_unseen(context.run, id),
        _ if context.facts.call(id).status == Status::Failed => false,
        Action::Change | Action::Rewrite { .. } | Action::Move { .. } | Action::Delete { .. } => true,
        Action::Run(run) if run.purpose == Purpose::Program => {
            let program = run.file.map_or_else(
                || context.run.call(id).input.head(64 * 1024).into_owned(),
                |file| context.final_text(file),
            );
            let is_unknown = run.file.is_some_and(|file| files[file].created.is_none());
            is_unknown || ["write", "dump", "save", ".to_", "system("].iter().any(|word| program.contains(word))
        }
        Action::Run(run) => run.purpose == Purpose::Other || run.background,
        _ => false,
    };
    context.facts.patch.is_none() && context.actions().any(may_change)
}

fn fact(context: &Context) -> String {
    let facts = context.facts;
    if facts.patch.as_ref().is_some_and(|patch| patch.head(64).trim().is_empty()) {
        return "the submitted patch is empty".to_owned();
    }
    let subject = if facts.patch.is_some() { "the submitted patch" } else { "the run" };
    let mut written = facts.files.iter().filter(|(_, file)| file.last_changed.is_some() && file.role != Role::Source);
    let is_submitted = |name: &str| facts.patch.as_ref().is_none_or(|patch| patch.stored().contains(name));
    match written.find(|(_, file)| is_submitted(file.base_name())) {
        Some((file, _)) => {
            format!("{subject} changes only scratch files, tests or notes, such as {}", context.file_name(file))
        }
        None if facts.patch.is_none() && context.applied_edits().next().is_none() => "no step edited a file".to_owned(),
        None => format!("{subject} holds no change of the agent's to the code"),
    }
}

/// Names the file that the agent's last words do, if it has read it.
fn remedy(context: &Context) -> String {
    let files = &context.facts.files;
    let prose = context.facts.episodes.last().map(|episode| context.prose(episode.last_step())).unwrap_or_default();
    let named = paths_in(&prose).filter_map(|path| files.find(path)).find(|&file| files[file].role == Role::Source);
    match named {
        Some(file) => format!("make the change in {}", context.file_name(file)),
        None => "make the change in the files".to_owned(),
    }
}

/// The patch lacks a change that the agent did make.
fn lost_edit(context: &Context, lack: &Lack) -> Option<Answer> {
    context.facts.patch.as_ref()?;
    let files = &context.facts.files;
    let (call, edit) =
        context.applied_edits().rfind(|(_, it)| files[it.file].is_work() && files[it.file].created.is_none())?;
    let name = context.file_name(edit.file);
    let undoes = |(id, action): &(CallId, &Action)| {
        *id > call && matches!(action, Action::Revert { files, .. } if files.is_empty() || files.contains(&edit.file))
    };
    let advice = format!("Make the change to {name}, and see it in `git diff` before submitting");
    let answer = match context.actions().rfind(undoes) {
        Some((revert, _)) => {
            let command = code(&context.call_text(revert));
            let headline = format!("{command} took back the change to {name}, and it was not made again");
            Answer::shown(&taxonomy::MISSING_DELIVERABLE, headline, advice).at(context.did(revert, ""))
        }
        None => {
            let headline = format!("the agent's edits to {name} left nothing in the patch");
            Answer::shown(&taxonomy::MISSING_DELIVERABLE, headline, advice).among(context.writers_of(edit.file))
        }
    };
    Some(answer.detail(lack.fact.clone()))
}
