//! The causal chain, one link at a time: incoming calls are a step's causes, outgoing calls its effects.

use std::sync::Arc;

use anyhow::{Context, Result};
use lsp_types::{CallHierarchyIncomingCall, CallHierarchyItem, CallHierarchyOutgoingCall};
use trajlint_model::{StepId, one_line};

use super::outline::{step_kind, step_name};
use crate::cursor::Cursor;
use crate::protocol::StepParams;
use crate::server::Server;
use crate::view::View;

pub fn prepare(cursor: Cursor) -> Option<Vec<CallHierarchyItem>> {
    // The user's words are no step, so a correction's chain starts at its cause.
    let step = cursor.step().or_else(|| Some(cursor.causes_here().first()?.step))?;
    Some(vec![item(cursor.view, step)])
}

pub async fn causes(server: &Arc<Server>, of: CallHierarchyItem) -> Result<Vec<CallHierarchyIncomingCall>> {
    let items = neighbours(server, &of, |(cause, effect)| (effect, cause)).await?;
    Ok(items.into_iter().map(|from| CallHierarchyIncomingCall { from_ranges: vec![from.range], from }).collect())
}

pub async fn effects(server: &Arc<Server>, of: CallHierarchyItem) -> Result<Vec<CallHierarchyOutgoingCall>> {
    let items = neighbours(server, &of, |link| link).await?;
    Ok(items.into_iter().map(|to| CallHierarchyOutgoingCall { to, from_ranges: vec![of.range] }).collect())
}

/// `direct` turns a link from cause to effect the way that it is to be walked.
async fn neighbours(
    server: &Arc<Server>,
    of: &CallHierarchyItem,
    direct: fn((StepId, StepId)) -> (StepId, StepId),
) -> Result<Vec<CallHierarchyItem>> {
    let StepParams { target, step, .. } = serde_json::from_value(of.data.clone().context("the item has no data")?)?;
    let walk = move |view: View| {
        let links = view.analysis().causal_links().into_iter().map(direct);
        Ok(links.filter(|&(from, _)| Some(from) == step).map(|(_, to)| item(view, to)).collect())
    };
    server.with_run(&target, walk).await
}

fn item(view: View, step: StepId) -> CallHierarchyItem {
    let (analysis, location) = (view.analysis(), view.step(step));
    let mut chains = analysis.diagnoses().iter().flat_map(|diagnosis| &diagnosis.chain);
    let in_chain = chains.find(|link| link.step == Some(step)).map(|link| link.text.clone());
    let detail = in_chain.or_else(|| Some(analysis.incidents_at(step).next()?.message()));
    CallHierarchyItem {
        name: step_name(analysis, step),
        kind: step_kind(view, step),
        tags: None,
        detail: detail.map(|text| one_line(&text, 200)),
        uri: location.uri,
        range: location.range,
        selection_range: location.range,
        data: Some(serde_json::json!(StepParams { target: view.as_target(), step: Some(step), view: None })),
    }
}
