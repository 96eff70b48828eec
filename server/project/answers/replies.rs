//! Models' replies to questions about single steps. Each step has one file, beside the answers about the whole run.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use trajlint_analysis::Analysis;
use trajlint_llm::{Question, Reply};
use trajlint_model::{Reference, Run, StepId};

use super::{FORMAT_VERSION, marker, paths, remove, save};

/// A step's older replies make way.
const MOST_KEPT: usize = 8;

#[derive(Serialize, Deserialize)]
struct Replies {
    version: u32,
    replies: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Entry {
    /// Tells whether asking again would show the same model the same steps.
    pub circumstances: String,
    pub reply: Reply,
}

/// `analysis` with each stored reply whose quotes it still holds.
pub(super) fn apply(mut analysis: Analysis) -> Analysis {
    let run = analysis.run().clone();
    for path in all_paths(&run).unwrap_or_default().iter().flatten() {
        for Entry { reply, .. } in read(path) {
            let Ok(comment) = reply.comment(&analysis) else { continue };
            analysis = reply.proposal().into_iter().fold(analysis.with_comment(comment), Analysis::with_proposal);
        }
    }
    analysis
}

pub(crate) fn find(run: &Run, question: &Question) -> Option<Entry> {
    read(&path(run, question.step).ok()?).into_iter().find(|entry| entry.reply.question == *question)
}

/// Keeps `entry` in the place of an earlier reply to the same question.
pub(crate) fn store(run: &Run, entry: Entry) -> Result<()> {
    let path = path(run, entry.reply.question.step)?;
    let mut replies = read(&path);
    replies.retain(|known| known.reply.question != entry.reply.question);
    replies.push(entry);
    replies.drain(..replies.len().saturating_sub(MOST_KEPT));
    save(&reply_marker(run)?, &[])?;
    save(&path, &serde_json::to_vec_pretty(&Replies { version: FORMAT_VERSION, replies })?)
}

/// Removes those about `step`, or about any.
pub(super) fn forget(run: &Run, step: Option<StepId>) -> Result<()> {
    for of_steps in all_paths(run)? {
        let mut chosen = of_steps.iter().enumerate().filter(|(index, _)| step.is_none_or(|step| step.0 == *index));
        chosen.try_for_each(|(_, path)| remove(path))?;
    }
    Ok(())
}

/// A file that is damaged or of another version only means that the model must be asked again.
fn read(path: &Path) -> Vec<Entry> {
    let stored = std::fs::read(path).ok().and_then(|bytes| serde_json::from_slice::<Replies>(&bytes).ok());
    stored.filter(|stored| stored.version == FORMAT_VERSION).map(|stored| stored.replies).unwrap_or_default()
}

fn reply_marker(run: &Run) -> Result<PathBuf> {
    Ok(marker(run)?.with_extension("asked"))
}

fn path(run: &Run, step: StepId) -> Result<PathBuf> {
    Ok(paths(run, [step.number()], run.verdict.reference.as_deref())?.remove(0).with_extension("replies"))
}

/// Each step's file without a reference, and then with the run's. None for a run that nobody has asked about.
fn all_paths(run: &Run) -> Result<Vec<Vec<PathBuf>>> {
    if !reply_marker(run)?.exists() {
        return Ok(Vec::new());
    }
    let of_steps = |reference: Option<&Reference>| {
        let paths = paths(run, 1..=run.steps.len(), reference)?;
        Ok(paths.iter().map(|path| path.with_extension("replies")).collect())
    };
    [None].into_iter().chain(run.verdict.reference.as_deref().map(Some)).map(of_steps).collect()
}
