//! Where something came from: a symptom's root cause, a word's first mention, a result's call.
//!
//! There is one answer, so that editors jump at once. The call hierarchy has the links in between.

use lsp_types::Location;
use trajlint_analysis::Part;
use trajlint_model::{CallId, Diagnosis, FileId, LinkRole, Span, StepId};
use trajlint_report::transcript::Subject;

use crate::cursor::Cursor;
use crate::protocol::Form;

pub fn definition(cursor: Cursor) -> Option<Location> {
    let view = cursor.view;
    match cursor.subject {
        Subject::Reference(Some(step)) => Some(view.step(step)),
        Subject::Reference(None) => Some(view.exact(cursor.record?)),
        _ => root_cause(cursor).map(|step| view.step(step)).or_else(|| first_mention(cursor)).or_else(|| call(cursor)),
    }
}

fn root_cause(cursor: Cursor) -> Option<StepId> {
    let (analysis, run, step) = (cursor.view.analysis(), cursor.view.run(), cursor.step());
    let diagnoses = || analysis.diagnoses().iter();
    // The decisive step is the end of the way back, whatever led up to it.
    if step.is_some() && diagnoses().any(|diagnosis| diagnosis.decisive() == step) {
        return None;
    }
    let is_here = |span: Span| {
        cursor.record.is_some_and(|record| record.touches(span.file, span.start))
            || (cursor.view.form == Form::Raw && span.touches(FileId::MAIN, cursor.offset))
    };
    let shown_here = diagnoses().find(|diagnosis| {
        let symptoms = diagnosis.chain.iter().filter(|link| matches!(link.role, LinkRole::Effect | LinkRole::Symptom));
        symptoms.flat_map(|link| &link.evidence).any(|evidence| is_here(evidence.span))
    });
    let tests = run.verdict.tests.iter().map(|test| test.record);
    let mut of_verifier = [run.verdict.record, run.verdict.output.span(), run.ending.record].into_iter().chain(tests);
    shown_here.and_then(Diagnosis::decisive).or_else(|| match step {
        Some(step) => analysis.causes_of(step).first().copied(),
        None => cursor.view.decisive().filter(|_| of_verifier.any(|span| span.is_some_and(is_here))),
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
