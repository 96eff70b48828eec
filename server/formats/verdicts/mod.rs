//! What the verifier said, from the run's own record or from the files that its harness puts beside it.

mod harbor;
mod inline;
mod named;
mod openhands;
mod swe_bench;
mod terminal_bench;

use std::path::Path;

pub use inline::inline;
pub use named::{of_named_scores, share};
pub use openhands::{of_evaluation, summary_of_evaluation};
pub use swe_bench::Summary;
use tracing::debug;
use trajlint_model::{Outcome, Prompt, PromptKind, Run, Span, Text, Verdict};

use crate::log::Log;

pub fn add_from_neighbours(log: &Log, run: &mut Run) {
    let path = log.source().path();
    if run.fork.is_some() {
        return debug!("{path:?} is a fork, so any verdict beside it is the original's");
    }
    if run.verdict.outcome != Outcome::Unknown {
        return debug!("{path:?} holds its own verdict, so none is looked for beside it");
    }
    harbor::add(log, run).or_else(|| terminal_bench::add(log, run)).or_else(|| swe_bench::add(log, run));
    match run.verdict.outcome {
        Outcome::Unknown => debug!("no file that was read beside {path:?} says whether the run passed"),
        outcome => debug!("the files beside {path:?} give the verdict {outcome:?}"),
    }
}

/// A fork may have been copied with the original's verdict, which says nothing of it.
pub fn disown_inherited(run: &mut Run) {
    if run.fork.is_some_and(|fork| !fork.has_run(run)) {
        run.verdict = Verdict::default();
    }
}

/// The folder that holds the log's nearest ancestor of one of these names.
fn trial_folder<'a>(log: &'a Log, names: &[&str]) -> Option<&'a Path> {
    let is_named = |folder: &&Path| folder.file_name().is_some_and(|name| names.iter().any(|wanted| name == *wanted));
    let Some(folder) = log.folder().ancestors().take(6).find(is_named) else {
        debug!("the log is in no folder named one of {names:?}, so no trial's result is looked for beside that");
        return None;
    };
    folder.parent()
}

/// Some logs do not hold the prompt that started them.
pub fn add_task(run: &mut Run, task: impl FnOnce() -> Option<(Text, Span)>) {
    if run.task().is_none_or(|task| task.steps_before > 0)
        && let Some((text, record)) = task().filter(|(text, _)| !text.is_empty())
    {
        run.prompts.insert(0, Prompt { kind: PromptKind::Request, text, record, steps_before: 0 });
    }
}

fn outcome(passed: bool) -> Outcome {
    if passed { Outcome::Passed } else { Outcome::Failed }
}

/// Only a full reward is a pass.
pub fn rewarded(score: f64, record: Span) -> Verdict {
    Verdict { outcome: outcome(score > 1.0 - 1e-6), score: Some(score), record: Some(record), ..Verdict::default() }
}
