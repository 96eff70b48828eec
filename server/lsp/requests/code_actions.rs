//! All that can be done at a place: the fixes first, then the commands.

use std::sync::Arc;

use anyhow::Result;
use lsp_types::*;
use trajlint_analysis::Finding;
use trajlint_fixes::{Fix, Kind};
use trajlint_model::{FileId, StepId};

use super::diagnostics::SOURCE;
use crate::commands::{self, bisect, expand, fix, navigate, outcome, rewind, silence};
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
    let for_this_step = cursor.step().map(|step| fork_and_undo(view, step, &fixes)).unwrap_or_default();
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
    let others = (bisect::command(cursor).into_iter())
        .chain(cursor.step().into_iter().flat_map(|step| rewind::commands(view, step)))
        .chain(commands::on_verdict_at(cursor))
        .chain(rules.into_iter().map(|rule| silence::command_for(view, rule)))
        .chain(navigate::to_counterpart(view, Some(params.range.start)))
        .chain(navigate::to_file(cursor))
        .chain(super::past::commands(view, params.range.start))
        .chain(navigate::to_incidents(view))
        .chain(navigate::to_flow(view))
        .chain(outcome::commands(view))
        .chain(expand::everywhere(view));
    actions.splice(..0, expand::here(view, params.range.start).map(action));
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

/// The fixes for the causes of what is under the cursor, and then for its own step; at the top of the run, all of them.
fn fixes_at(cursor: Cursor, findings: &[&Finding]) -> Vec<Fix> {
    let (view, fixer) = (cursor.view, fix::fixer(cursor.view));
    let is_damaged = findings.iter().any(|finding| finding.rule.id == "damaged-log");
    if cursor.step().is_none() && cursor.incident().is_none() && !is_damaged {
        return fixer.offers();
    }
    let steps = steps_to_fix(cursor);
    let mut fixes = fixer.offers_about(|step| steps.contains(&step));
    fixes.retain(|fix| fix.kind != Kind::Repair || is_damaged);
    for &step in steps.iter().filter(|&&step| !view.analysis().incidents_caused_by(step).is_empty()) {
        let missing = fork_and_undo(view, step, &fixes);
        fixes.extend(missing);
    }
    fixes.sort_by_key(|fix| (steps.iter().position(|&step| fix.step == Some(step)), fix.kind as u8));
    fixes
}

fn steps_to_fix(cursor: Cursor) -> Vec<StepId> {
    /// One output can hold the errors of many edits, and a menu is for a few.
    const MOST_CAUSES: usize = 3;
    let mut steps: Vec<_> = cursor.causes_here().iter().map(|cause| cause.step).collect();
    if let Some(step) = cursor.step()
        && steps.is_empty()
    {
        steps = cursor.view.analysis().causes_of(step);
    }
    steps.truncate(MOST_CAUSES);
    steps.extend(cursor.step());
    steps
}

/// The fixes that any step can have, but for those that are `listed` already.
fn fork_and_undo(view: View, step: StepId, listed: &[Fix]) -> Vec<Fix> {
    let is_listed = |kind| listed.iter().any(|fix| fix.kind == kind && fix.step == Some(step));
    let mut fixes = Vec::new();
    if !is_listed(Kind::Fork) {
        fixes.push(fix::fixer(view).fork_offer(step));
    }
    if !is_listed(Kind::Undo) {
        fixes.extend(fix::fixer(view).undo_offer(step));
    }
    fixes
}
