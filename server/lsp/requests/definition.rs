//! Where something came from: a symptom's cause, a file's last change, a word's first mention, a result's call.
//!
//! There is one answer, so that editors jump at once, unless the errors of one output have different causes.

use lsp_types::{GotoDefinitionResponse, Location};
use trajlint_analysis::Part;
use trajlint_model::{CallId, Diagnosis, FileId, LinkRole, Span, StepId};
use trajlint_report::transcript::Subject;

use crate::cursor::Cursor;
use crate::protocol::Form;

pub fn definition(cursor: Cursor) -> Option<GotoDefinitionResponse> {
    let view = cursor.view;
    let locations: Vec<_> = match cursor.incident() {
        Some(incident) if incident.cause().is_some() => cursor.causes_here().iter().map(|it| view.cause(it)).collect(),
        Some(_) => Vec::from_iter(diagnosed_cause(cursor).map(|step| view.step(step))),
        None => Vec::from_iter(origin(cursor)),
    };
    // With no evidence, the cursor stays where it is.
    if locations.is_empty() { None } else { Some(locations.into()) }
}

fn origin(cursor: Cursor) -> Option<Location> {
    let view = cursor.view;
    match cursor.subject {
        Subject::Reference(Some(step)) => Some(view.step(step)),
        Subject::Reference(None) => Some(view.exact(cursor.record?)),
        _ => {
            let step = root_cause(cursor).or_else(|| last_change(cursor));
            step.map(|step| view.step(step)).or_else(|| first_mention(cursor)).or_else(|| call(cursor))
        }
    }
}

/// The decisive step of the diagnosis, if that is no guess and its chain quotes this record.
fn diagnosed_cause(cursor: Cursor) -> Option<StepId> {
    let mut diagnoses = cursor.view.analysis().diagnoses().iter().filter(|diagnosis| !diagnosis.is_guess());
    diagnoses.find(|diagnosis| shows_here(cursor, diagnosis))?.decisive().filter(|&step| Some(step) != cursor.step())
}

fn shows_here(cursor: Cursor, diagnosis: &Diagnosis) -> bool {
    let symptoms = diagnosis.chain.iter().filter(|link| matches!(link.role, LinkRole::Effect | LinkRole::Symptom));
    symptoms.flat_map(|link| &link.evidence).any(|evidence| is_here(cursor, evidence.span))
}

fn is_here(cursor: Cursor, span: Span) -> bool {
    cursor.record.is_some_and(|record| record.touches(span.file, span.start))
        || (cursor.view.form == Form::Raw && span.touches(FileId::MAIN, cursor.offset))
}

/// On a file's path, the last step before this one that changed the file.
fn last_change(cursor: Cursor) -> Option<StepId> {
    let (analysis, here) = (cursor.view.analysis(), cursor.step()?);
    let file = analysis.facts().files.find(&cursor.word()?)?;
    analysis.history(file).changes().iter().map(|change| change.call.step).rfind(|&step| step < here)
}

fn root_cause(cursor: Cursor) -> Option<StepId> {
    let (analysis, run, step) = (cursor.view.analysis(), cursor.view.run(), cursor.step());
    let diagnoses = || analysis.diagnoses().iter();
    // The decisive step is the end of the way back, whatever led up to it.
    if step.is_some() && diagnoses().any(|diagnosis| diagnosis.decisive() == step) {
        return None;
    }
    let shown_here = diagnoses().find(|diagnosis| shows_here(cursor, diagnosis));
    let tests = run.verdict.tests.iter().map(|test| test.record);
    let mut of_verifier = [run.verdict.record, run.verdict.output.span(), run.ending.record].into_iter().chain(tests);
    shown_here.and_then(Diagnosis::decisive).or_else(|| match step {
        Some(step) => analysis.causes_of(step).first().copied(),
        None => {
            cursor.view.decisive().filter(|_| of_verifier.any(|span| span.is_some_and(|span| is_here(cursor, span))))
        }
    })
}

fn first_mention(cursor: Cursor) -> Option<Location> {
    let word = cursor.word()?;
    let first = cursor.view.analysis().mentions(&word).next()?;
    let is_here = cursor.record.is_some_and(|record| record.touches(first.span.file, first.span.start));
    (!is_here).then(|| cursor.view.evidence(&first))
}

/// For a result, its call; for a subagent's step, the call that started it.
fn call(cursor: Cursor) -> Option<Location> {
    let (view, step) = (cursor.view, cursor.step()?);
    let id = match cursor.part()? {
        Part::Result(index) => CallId { step, index },
        Part::Reply => return Some(view.step(step)),
        Part::Turn => view.run().step(step).parent?,
    };
    Some(view.record(view.run().call(id).record))
}
