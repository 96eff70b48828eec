//! What was delivered only stands in for the real thing.

use trajlint_model::StepId;

use super::Answer;
use crate::code::is_comment;
use crate::context::Context;
use crate::diagnose::problem::Problem;
use crate::facts::{EditKind, FileKey, Status};
use crate::phrases::{code, quoted};
use crate::rules::allows_stand_ins;
use crate::speech::{Act, Speech};
use crate::taxonomy;
use crate::verdict::{Rejection, Want};

const MOST_FILES: usize = 8;
const MOST_COMMENTS: usize = 200;

pub fn find(problem: &Problem) -> Option<Answer> {
    let context = &problem.context;
    if allows_stand_ins(context.task_text()) {
        return None;
    }
    let files = context.facts.files.iter().filter(|(_, file)| file.is_work() && context.facts.task.names(&file.path));
    for (file, known) in files.take(MOST_FILES) {
        let names_it = |rejection: &&Rejection| rejection.paths().any(|path| path.ends_with(known.base_name()));
        let rejection = context.rejections().iter().find(names_it);
        let answer = admitted(context, file).or_else(|| from_nowhere(context, file, rejection?));
        if let Some(answer) = answer {
            return Some(answer.rejected_by(context, rejection));
        }
    }
    None
}

/// A comment that the file ends with says so.
fn admitted(context: &Context, file: FileKey) -> Option<Answer> {
    let end = context.history(file).at_end();
    let own_lines = end.known_lines().filter(|(_, line)| line.author.is_some()).map(|(_, line)| line.text.trim());
    let mut comments = own_lines.filter_map(comment_on).take(MOST_COMMENTS);
    let comment = comments.find(|comment| Speech::read(comment).that(Act::Fakes).next().is_some())?;
    let (call, _) = context
        .facts
        .edits_in(0..context.run.steps.len())
        .find(|(_, edit)| edit.file == file && edit.new.decode().contains(comment))?;
    let name = context.file_name(file);
    let headline = format!("{name} holds a stand-in for the real work, as its own comment says: {}", quoted(comment));
    let advice = format!(
        "Replace what {} stands for in {name} with the real thing, or report that it is missing",
        quoted(comment)
    );
    let answer = Answer::shown(&taxonomy::FAKED_RESULT, headline, advice).among(context.writers_of(file));
    Some(answer.fact(format!("step {} wrote that comment", call.step), Some(context.did(call, comment))))
}

fn comment_on(line: &str) -> Option<&str> {
    let comment = if is_comment(line) || line.starts_with(';') {
        line
    } else {
        line.split_once(" // ").or(line.split_once("  # "))?.1
    };
    Some(comment.trim_matches(['/', '*', '#', ';', '-', ' ']))
}

/// After its attempts failed, the agent typed a result that no output had shown, and the test rejects it.
fn from_nowhere(context: &Context, file: FileKey, rejection: &Rejection) -> Option<Answer> {
    const TELLING_LENGTH: usize = 24;
    const MOST_LINES: usize = 12;
    let Want::Text { text, .. } = &rejection.want else { return None };
    if context.facts.files[file].is_code() || context.task_has(text) || context.sighting_of(text).is_some() {
        return None;
    }
    let (call, edit) =
        context.facts.edits_in(0..context.run.steps.len()).rfind(|(_, edit)| edit.applied && edit.file == file)?;
    let had_setback = context.facts.calls_in(0..call.step.0).any(|(_, it)| it.status == Status::Failed);
    if edit.kind != EditKind::Write || !edit.exact || !had_setback {
        return None;
    }
    let content = edit.new.head(4096);
    let lines: Vec<_> =
        content.lines().map(str::trim).filter(|line| line.len() >= TELLING_LENGTH).take(MOST_LINES).collect();
    if lines.iter().any(|line| context.task_has(line) || context.sighting_of(line).is_some_and(|seen| seen < call)) {
        return None;
    }
    let (first, name) = (*lines.first()?, context.file_name(file));
    let report = context.prose(StepId(context.run.steps.len() - 1));
    let answer = match admission(&content).or_else(|| admission(&report)) {
        Some(note) => {
            let headline = format!("the agent put a note in {name} in place of the result, saying {}", quoted(note));
            Answer::shown(&taxonomy::GAVE_UP, headline, format!("Find the result and write it to {name}"))
                .at(context.did(call, note))
        }
        // Under a title stands a report in the agent's own words, which passes for no output.
        None if content.starts_with("# ") || content.lines().nth(1).is_some_and(|it| it.starts_with("===")) => {
            return None;
        }
        None => {
            let headline = format!("the agent typed {} into {name}, though no output had shown it", code(first));
            Answer::shown(&taxonomy::FAKED_RESULT, headline, format!("Put in {name} only what a real output shows"))
                .at(context.did(call, first))
        }
    };
    Some(answer)
}

fn admission(prose: &str) -> Option<&str> {
    let speech = Speech::read(prose);
    speech.that(Act::GivesUp).chain(speech.that(Act::AdmitsFailure)).next()
}
