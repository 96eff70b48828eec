//! Models' answers, kept in the user's folder under a hash of the run's content. Any copy of the log finds its answer,
//! and so does a log that has since grown by more episodes.

pub(crate) mod replies;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use blake3::Hasher;
use serde::{Deserialize, Serialize};
use trajlint_analysis::Analysis;
use trajlint_llm::{Answer, Scope};
use trajlint_model::{Basis, Outcome, Reference, Run, Step, StepId, Text, Verdict};

use crate::config;
use crate::write::{self, Access};

const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct Entry {
    version: u32,
    /// Tells whether asking again would ask the same model the same thing.
    pub question: String,
    pub answer: Answer,
}

/// Never the project's folder, where a stranger could plant an answer. It is flat, so its time shows every change.
pub fn folder() -> Result<PathBuf> {
    Ok(config::user_folder()?.join("answers"))
}

/// `analysis` with every stored answer in the place of the offline diagnosis, and every reply beside its step.
pub(crate) fn apply(analysis: Analysis) -> Analysis {
    replies::apply(with_diagnoses(analysis))
}

fn with_diagnoses(mut analysis: Analysis) -> Analysis {
    let run = analysis.run().clone();
    if run.verdict.outcome == Outcome::Passed || !marker(&run).is_ok_and(|marker| marker.exists()) {
        return analysis;
    }
    let scopes = Scope::all(&analysis);
    for (scope, path) in scopes.iter().cycle().zip(all_paths(&run, &scopes).unwrap_or_default()) {
        let Some(Entry { answer, .. }) = read(path) else { continue };
        let Ok(diagnosis) = answer.diagnosis(&analysis, scope) else { continue };
        analysis = answer.proposal().into_iter().fold(analysis.with_diagnosis(diagnosis), Analysis::with_proposal);
    }
    analysis
}

pub(crate) fn find(run: &Run, scope: &Scope) -> Option<Entry> {
    read(path(run, scope).ok()?)
}

/// Keeps `answer` in the place of any earlier one.
pub fn store(run: &Run, scope: &Scope, question: String, answer: Answer) -> Result<()> {
    let entry = serde_json::to_vec_pretty(&Entry { version: FORMAT_VERSION, question, answer })?;
    save(&marker(run)?, &[])?;
    save(&path(run, scope)?, &entry)
}

/// Removes all answers about the run, so that its offline verdict shows again.
pub fn forget(analysis: &Analysis) -> Result<()> {
    all_paths(analysis.run(), &Scope::all(analysis))?.iter().try_for_each(|path| remove(path))?;
    replies::forget(analysis.run(), None)
}

/// Removes the replies about `step`, and the answer that blames it in `analysis`.
pub fn forget_at(analysis: &Analysis, step: StepId) -> Result<()> {
    for diagnosis in analysis.diagnoses().iter().filter(|it| it.basis == Basis::Model && it.decisive() == Some(step)) {
        let mut scopes = Scope::all(analysis);
        scopes.retain(|scope| scope.episode == diagnosis.episode);
        all_paths(analysis.run(), &scopes)?.iter().try_for_each(|path| remove(path))?;
    }
    replies::forget(analysis.run(), Some(step))
}

fn save(path: &Path, bytes: &[u8]) -> Result<()> {
    write::replace(path, bytes, Access::Private).with_context(|| format!("cannot write {}", path.display()))
}

fn remove(path: &Path) -> Result<()> {
    if !path.exists() {
        return Ok(());
    }
    std::fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))
}

/// An entry that is damaged or of another version only means that the model must be asked again.
fn read(path: PathBuf) -> Option<Entry> {
    serde_json::from_slice(&std::fs::read(path).ok()?).ok().filter(|entry: &Entry| entry.version == FORMAT_VERSION)
}

/// Exists once a run that starts like this one has an answer. Most runs have none, and so are never hashed whole.
fn marker(run: &Run) -> Result<PathBuf> {
    Ok(folder()?.join(hash_of_first(run, 1) + ".start"))
}

/// Of the task, and of so many of the run's steps.
pub(crate) fn hash_of_first(run: &Run, steps: usize) -> String {
    let mut hasher = Hasher::new();
    add(&mut hasher, run.task().map(|task| &task.text));
    run.steps.iter().take(steps).for_each(|step| add_step(&mut hasher, step));
    name(&hasher)
}

fn path(run: &Run, scope: &Scope) -> Result<PathBuf> {
    Ok(paths(run, [scope.steps.end], run.verdict.reference.as_deref())?.remove(0))
}

/// Those of answers that were given without a reference, and then those with the run's.
fn all_paths(run: &Run, scopes: &[Scope]) -> Result<Vec<PathBuf>> {
    let ends = || scopes.iter().map(|scope| scope.steps.end);
    let mut all = paths(run, ends(), None)?;
    if let Some(reference) = &run.verdict.reference {
        all.extend(paths(run, ends(), Some(reference))?);
    }
    Ok(all)
}

/// A file for each of `ends`, which count steps and rise, named for all that happened up to there.
fn paths(run: &Run, ends: impl IntoIterator<Item = usize>, reference: Option<&Reference>) -> Result<Vec<PathBuf>> {
    let (folder, mut hasher) = (folder()?, Hasher::new());
    // An answer that knows the reference is found only with it, and so never by a running agent.
    add(&mut hasher, reference.map(|reference| &reference.fix));
    // A verdict from the command line is left out, so that the answer also shows in the editor.
    if run.verdict.record.is_some() {
        hasher.update(verdict_hash(&run.verdict).as_bytes());
    }
    let (mut prompts, mut hashed) = (run.prompts.iter().peekable(), 0);
    let paths = ends.into_iter().map(|end| {
        for index in std::mem::replace(&mut hashed, end)..end {
            let before = std::iter::from_fn(|| prompts.next_if(|prompt| prompt.steps_before <= index));
            add(&mut hasher, before.map(|prompt| &prompt.text));
            add_step(&mut hasher, &run.steps[index]);
        }
        folder.join(name(&hasher) + ".json")
    });
    Ok(paths.collect())
}

pub(crate) fn verdict_hash(verdict: &Verdict) -> String {
    let mut hasher = Hasher::new();
    add(&mut hasher, [&verdict.output, &verdict.expected_answer]);
    for test in verdict.tests.iter().filter(|test| !test.passed) {
        hasher.update(test.name.as_bytes());
    }
    name(&hasher)
}

fn add_step(hasher: &mut Hasher, step: &Step) {
    add(hasher, [&step.thought, &step.message]);
    for call in &step.calls {
        add(hasher, [&call.input].into_iter().chain(call.result.as_ref().map(|result| &result.output)));
    }
}

fn add<'a>(hasher: &mut Hasher, texts: impl IntoIterator<Item = &'a Text>) {
    for text in texts {
        // No UTF-8 holds this byte, so it ends a text without ambiguity.
        hasher.update(text.stored().as_bytes()).update(&[0xFF]);
    }
}

fn name(hasher: &Hasher) -> String {
    hasher.finalize().to_hex()[..32].to_owned()
}
