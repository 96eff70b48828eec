//! All that can be done at a place: the fixes first, then the commands.

use std::sync::Arc;

use anyhow::Result;
use lsp_types::*;
use trajlint_analysis::Finding;
use trajlint_fixes::{Fix, Kind};
use trajlint_model::{FileId, StepId};

use super::diagnostics::SOURCE;
use crate::commands::{self, fix, navigate, outcome, silence};
use crate::cursor::Cursor;
use crate::server::Server;
use crate::view::{Document, View};

/// Editors ask at every move of the cursor, so for a larger log no fix is planned until it is chosen.
const LARGEST_PLANNED_AHEAD: usize = 1 << 20;

pub fn actions(server: &Server, document: &Document, params: &CodeActionParams) -> CodeActionResponse {
    // The empty kind is the root of all others.
    let only = params.context.only.as_deref().unwrap_or_default();
    let wants_fixes =
        only.is_empty() || only.contains(&CodeActionKind::QUICKFIX) || only.contains(&CodeActionKind::EMPTY);
    let Some(cursor) = document.cursor(params.range.start).filter(|_| wants_fixes) else { return Vec::new() };
    let (view, findings) = (cursor.view, findings_at(cursor));
    let ours: Vec<_> =
        params.context.diagnostics.iter().filter(|it| it.source.as_deref() == Some(SOURCE)).cloned().collect();
    let action = |command: Command| CodeAction {
        title: command.title.clone(),
        kind: Some(CodeActionKind::QUICKFIX),
        diagnostics: (!ours.is_empty()).then(|| ours.clone()),
        command: Some(command),
        ..Default::default()
    };

    // Unasked, a light bulb on every line would be noise.
    let is_asked = params.context.trigger_kind != Some(CodeActionTriggerKind::AUTOMATIC);
    let fixes = fixes_at(cursor, &findings);
    if !is_asked && ours.is_empty() && fixes.is_empty() {
        return Vec::new();
    }
    let mut for_this_step = Vec::new();
    if let Some(step) = cursor.step() {
        let is_listed = |kind| fixes.iter().any(|offer| offer.kind == kind && offer.step == Some(step));
        if !is_listed(Kind::Fork) {
            for_this_step.push(fix::fixer(view).fork_offer(step));
        }
        if !is_listed(Kind::Undo) {
            for_this_step.extend(fix::fixer(view).undo_offer(step));
        }
    }
    let preferred = fixes.first().cloned();
    let mut actions: Vec<_> = (fixes.into_iter().chain(for_this_step))
        .map(|offer| {
            let is_preferred = (Some(&offer) == preferred.as_ref()).then_some(true);
            with_edit(server, view, CodeAction { is_preferred, ..action(fix::command(view, offer)) })
        })
        .collect();

    let mut rules: Vec<_> = findings.iter().map(|finding| finding.rule.id).collect();
    rules.sort();
    rules.dedup();
    let others = (cursor.step().into_iter().flat_map(|step| commands::on_verdict(view, step)))
        .chain(rules.into_iter().map(|rule| silence::command_for(view, rule)))
        .chain(navigate::to_counterpart(view, Some(params.range.start)))
        .chain(navigate::to_flow(view))
        .chain(outcome::commands(server, view));
    actions.extend(others.map(action));

    let offered = actions.into_iter().filter_map(|action| {
        if document.options.takes_code_actions() { Some(action.into()) } else { action.command.map(Into::into) }
    });
    offered.collect()
}

pub async fn resolve(server: &Arc<Server>, mut action: CodeAction) -> Result<CodeAction> {
    if let Some(data) = action.data.clone().filter(|_| action.edit.is_none()) {
        let (params, for_task): (fix::Params, _) = (serde_json::from_value(data)?, server.clone());
        action.edit =
            server.with_run(&params.target.clone(), move |view| fix::prepare(&for_task, view, &params)).await?;
    }
    Ok(action)
}

/// Without an edit, the action's command plans the fix and sends the edit.
fn with_edit(server: &Server, view: View, mut action: CodeAction) -> CodeAction {
    let options = &view.document.options;
    action.data = action.command.as_ref().and_then(|command| command.arguments.as_ref()?.first().cloned());
    let is_small = view.snapshot().trace.source(FileId::MAIN).text().len() <= LARGEST_PLANNED_AHEAD;
    if options.takes_code_actions()
        && is_small
        && !options.lists("/textDocument/codeAction/resolveSupport/properties", "edit")
    {
        let params = action.data.clone().and_then(|data| serde_json::from_value(data).ok());
        action.edit = params.and_then(|params| fix::prepare(server, view, &params).ok()?);
    }
    action
}

fn findings_at(cursor: Cursor<'_>) -> Vec<&Finding> {
    let view = cursor.view;
    let line = view.positions().position(cursor.offset).line;
    let is_here = |finding: &&Finding| match finding.step {
        Some(step) => cursor.step() == Some(step),
        None => {
            let location = view.record(finding.span(view.run()));
            if location.uri == view.uri() {
                location.range.start.line == line
            } else {
                view.top().range.start.line == line
            }
        }
    };
    view.analysis().findings().iter().filter(is_here).collect()
}

/// The fixes for the step under the cursor and for its causes; at the top of the run, all of them.
fn fixes_at(cursor: Cursor, findings: &[&Finding]) -> Vec<Fix> {
    let view = cursor.view;
    let steps: Vec<StepId> =
        cursor.step().into_iter().flat_map(|step| [vec![step], view.analysis().causes_of(step)]).flatten().collect();
    let is_damaged = findings.iter().any(|finding| finding.rule.id == "damaged-log");
    let is_at_top = cursor.step().is_none() && !is_damaged;
    let mut offers = fix::fixer(view).offers_about(|step| is_at_top || steps.contains(&step));
    offers.retain(|offer| offer.kind != Kind::Repair || is_at_top || is_damaged);
    offers
}
