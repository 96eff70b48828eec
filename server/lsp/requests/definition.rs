//! Where something came from: a symptom's root cause, a word's first mention, a result's call.
//!
//! There is one answer, so that editors jump at once. The call hierarchy has the links in between.

use lsp_types::Location;
use trajlint_analysis::Part;
use trajlint_model::{CallId, LinkRole, StepId};
use trajlint_report::transcript::Subject;

use crate::cursor::Cursor;

pub fn definition(cursor: Cursor) -> Option<Location> {
    let view = cursor.view;
    match cursor.subject {
        Subject::Reference(Some(step)) => Some(view.step(step)),
        Subject::Reference(None) => Some(view.exact(cursor.record?)),
        _ => root_cause(cursor).map(|step| view.step(step)).or_else(|| first_mention(cursor)).or_else(|| call(cursor)),
    }
}

fn root_cause(cursor: Cursor) -> Option<StepId> {
    let analysis = cursor.view.analysis();
    if let Some(step) = cursor.step() {
        // The decisive step is the end of the way back, whatever led up to it.
        let is_root = analysis.diagnoses().iter().any(|diagnosis| diagnosis.decisive() == Some(step));
        return analysis.causes_of(step).first().copied().filter(|_| !is_root);
    }
    // A user's complaint and the verifier's words are symptoms in no step.
    let (record, run) = (cursor.record?, cursor.view.run());
    let of_verdict = [run.verdict.record, run.verdict.output.span(), run.ending.record].contains(&Some(record))
        || run.verdict.tests.iter().any(|test| test.record == Some(record));
    let shows_here = analysis.diagnoses().iter().find(|diagnosis| {
        let symptoms = diagnosis.chain.iter().filter(|link| link.role == LinkRole::Symptom);
        symptoms.flat_map(|link| &link.evidence).any(|evidence| record.touches(evidence.span.file, evidence.span.start))
    });
    shows_here.or(analysis.diagnoses().first().filter(|_| of_verdict))?.decisive()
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
