//! Places that a plugin asks for: the same spot in the other view, a step, the causal chain.

use std::sync::Arc;

use anyhow::Result;
use lsp_types::{Location, Position};
use trajlint_model::{FileId, Span, one_line};
use trajlint_report::transcript::Subject;

use crate::protocol::{ChainLink, Form, StepParams, Target};
use crate::server::Server;
use crate::view::View;

pub async fn counterpart(server: &Arc<Server>, target: Target) -> Result<Location> {
    let position = target.position;
    let across = move |view: View| {
        let other = view.with_form(if view.form == Form::Raw { Form::Transcript } else { Form::Raw });
        Ok(position.and_then(|position| same_place(other, position)).unwrap_or_else(|| other.top()))
    };
    server.with_run(&target, across).await
}

fn same_place(other: View, position: Position) -> Option<Location> {
    let cursor = other.document.cursor(position).filter(|cursor| cursor.view.index == other.index)?;
    if let Subject::Reference(Some(step)) = cursor.subject {
        return Some(other.step(step));
    }
    if let Some(transcript) = cursor.view.transcript() {
        return Some(other.exact(transcript.map.to_raw(cursor.offset)?));
    }
    // Whoever has not moved the cursor yet wants the verdict.
    let record = cursor.record.filter(|_| cursor.offset > 0)?;
    let text = other.transcript()?.map.text_of(Span::new(FileId::MAIN, cursor.offset..cursor.offset));
    Some(match (text, cursor.subject) {
        (Some(offsets), _) => other.location(offsets),
        (None, Subject::Step(step, trajlint_analysis::Part::Turn)) => other.step(step),
        (None, _) => other.record(record),
    })
}

pub async fn step(
    server: &Arc<Server>,
    StepParams { target, step, view: form }: StepParams,
) -> Result<Option<Location>> {
    let find = move |view: View| {
        let step = step.or(view.decisive()).filter(|step| step.0 < view.run().steps.len());
        Ok(step.map(|step| view.with_form(form.unwrap_or(view.form)).step(step)))
    };
    server.with_run(&target, find).await
}

pub fn chain(view: View) -> Vec<ChainLink> {
    let links = view.analysis().diagnoses().iter().flat_map(|diagnosis| &diagnosis.chain);
    let links = links.map(|link| ChainLink {
        role: link.role,
        step: link.step,
        text: one_line(&link.text, 600),
        location: link.step.map_or_else(|| view.link(link), |step| view.step(step)),
    });
    links.collect()
}
