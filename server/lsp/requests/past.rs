//! Files as they stood and net diffs, as texts for the editor's own diff view.

use std::ops::Range;

use anyhow::{Context, Result, bail};
use lsp_types::{Command, Position, Url};
use serde::{Deserialize, Serialize};
use trajlint_analysis::facts::FileKey;
use trajlint_analysis::workspace::Body;
use trajlint_fixes::Past;
use trajlint_report::past;

use crate::commands::command;
use crate::protocol::Target;
use crate::uri;
use crate::view::View;

const CLIENT_SHOW_CHANGES: &str = "trajlint.showRequestChanges";
const CLIENT_SHOW_FILE: &str = "trajlint.showFileAtStep";

#[derive(Deserialize)]
pub struct ChangesParams {
    #[serde(flatten)]
    pub target: Target,
    pub scope: Scope,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Scope {
    Step,
    Request,
    Session,
}

#[derive(Serialize)]
pub struct Changes {
    title: String,
    files: Vec<Change>,
    caveat: Option<String>,
}

#[derive(Serialize)]
struct Change {
    name: String,
    before: String,
    after: String,
    doubt: Option<String>,
}

#[derive(Deserialize)]
pub struct FileParams {
    #[serde(flatten)]
    pub target: Target,
    pub name: String,
}

#[derive(Serialize)]
pub struct File {
    title: String,
    text: String,
    doubt: Option<String>,
    /// The project's file, if it has one.
    now: Option<Url>,
}

/// For the code actions at `position`.
pub fn commands(view: View, position: Position) -> Vec<Command> {
    let changes_files = view.analysis().facts().files.iter().any(|(_, file)| file.last_changed.is_some());
    if !changes_files || view.document.cursor(position).and_then(|cursor| cursor.step()).is_none() {
        return Vec::new();
    }
    let offers =
        [("Show what this request changed", CLIENT_SHOW_CHANGES), ("Show a file as it stood here", CLIENT_SHOW_FILE)];
    let offers = offers.into_iter().filter(|(_, name)| view.document.options.implements(name));
    offers.map(|(title, name)| command(title, name, Target { position: Some(position), ..view.as_target() })).collect()
}

pub fn changes(view: View, position: Option<Position>, scope: Scope) -> Result<Changes> {
    let (episodes, count) = (&view.analysis().facts().episodes, view.run().steps.len());
    let here = steps_at(view, position);
    let (title, steps) = match scope {
        Scope::Session => ("the session".to_owned(), 0..count),
        Scope::Step if here.is_empty() => bail!("there is no step here"),
        Scope::Step => (format!("step {}", here.end), here),
        Scope::Request => {
            let index = episodes.iter().position(|episode| episode.steps.contains(&here.start));
            let index = index.context("no step answers this request")?;
            (format!("request {}", index + 1), episodes[index].steps.clone())
        }
    };
    let diff = past_of(view).diff(steps);
    let files = diff.files.iter().map(|diff| Change {
        name: name(view, diff.file),
        before: past::text(&diff.before),
        after: past::text(&diff.after),
        doubt: diff.doubt.map(past::doubt),
    });
    Ok(Changes { title, files: files.collect(), caveat: past::caveat(&diff) })
}

pub fn files(view: View) -> Vec<String> {
    past_of(view).files().into_iter().map(|file| name(view, file)).collect()
}

pub fn file(view: View, position: Option<Position>, name: &str) -> Result<File> {
    let (past, steps) = (past_of(view), steps_at(view, position).end);
    let key = past.find(name)?;
    let file = past.file(key, steps);
    let moment = if steps == 0 { "before step 1".to_owned() } else { format!("after step {steps}") };
    Ok(File {
        title: if file.body == Body::Absent { format!("{moment}, when there was none") } else { moment },
        text: past::text(&file.body),
        doubt: file.doubt.map(past::doubt),
        now: past.place(key).and_then(|path| uri::of_file(&path)),
    })
}

/// The index of the step under the cursor, or else of the last. On a prompt, the empty range before its answer.
fn steps_at(view: View, position: Option<Position>) -> Range<usize> {
    let cursor = position.and_then(|position| view.document.cursor(position)).filter(|it| it.view.index == view.index);
    let count = view.run().steps.len();
    match cursor.map(|cursor| (cursor.step(), cursor.prompt())) {
        Some((Some(step), _)) => step.0..step.0 + 1,
        Some((_, Some(prompt))) => prompt.steps_before..prompt.steps_before,
        _ => count.saturating_sub(1)..count,
    }
}

pub fn past_of(view: View<'_>) -> Past<'_> {
    Past { analysis: view.analysis(), workspace: &view.snapshot().project }
}

fn name(view: View, file: FileKey) -> String {
    view.analysis().facts().files[file].name.replace(trajlint_model::steers_display, "\u{fffd}")
}
