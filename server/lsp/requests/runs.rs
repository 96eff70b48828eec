//! Runs as a plugin lists them: those of one log, and the workspace's latest.

use std::path::Path;
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use anyhow::Result;
use lsp_types::Url;
use serde::Deserialize;
use trajlint_model::one_line;
use trajlint_project::{Project, discover};
use trajlint_report::{flow, transcript};

use crate::protocol::{FlowPage, Form, Run};
use crate::server::{Server, off_thread};
use crate::view::View;

pub fn describe(view: View) -> Run {
    let (analysis, run) = (view.analysis(), view.run());
    let task = run.task().map(|task| one_line(&task.text.head(1_000), 80)).filter(|task| !task.is_empty());
    Run {
        uri: view.with_form(Form::Raw).uri(),
        run: view.index,
        // In our own spelling, since plugins tell runs apart by it.
        transcript: view.snapshot().transcript_uri(view.index),
        format: view.snapshot().trace.format.clone(),
        title: task.unwrap_or_else(|| one_line(&view.snapshot().name(view.index), 80)),
        steps: run.steps.len(),
        outcome: run.verdict.outcome,
        verdict: one_line(&transcript::verdict_line(analysis), 600),
        severity: analysis.diagnoses().first().map(|diagnosis| diagnosis.severity()),
        step: view.decisive(),
        incidents: analysis.incidents().len(),
        modified: None,
    }
}

pub fn flow(view: View, width: Option<u32>) -> FlowPage {
    let html = flow::page(view.analysis(), &view.snapshot().name(view.index), width.unwrap_or(flow::WIDE));
    FlowPage { run: describe(view), html }
}

pub async fn of_log(server: &Arc<Server>, uri: Url) -> Result<Vec<Run>> {
    let document = server.document(uri, None).await?;
    off_thread(move || Ok((0..).map_while(|index| document.view(index)).map(describe).collect())).await
}

#[derive(Deserialize)]
pub struct RecentParams {
    limit: Option<usize>,
}

pub async fn recent(server: &Arc<Server>, params: RecentParams) -> Result<Vec<Run>> {
    let (limit, options) = (params.limit.unwrap_or(20), server.editor.options());
    let logs = off_thread(move || {
        let folders = options.folders.iter().cloned().chain([options.folder_for(Path::new(""))]);
        // Agents file a log under the folder that they started in, which may be below the root.
        let roots: std::collections::BTreeSet<_> =
            folders.flat_map(|folder| [Project::with_defaults(&folder).root, folder]).collect();
        let logs = roots.iter().flat_map(|root| discover::recent(root));
        let mut logs: Vec<_> = logs.map(|log| (modified(&log), log)).collect();
        logs.sort_by(|a, b| b.cmp(a));
        logs.dedup();
        Ok(logs)
    });
    let mut runs = Vec::new();
    for (modified, log) in logs.await? {
        if runs.len() >= limit {
            break;
        }
        let found = server.listed_runs(&log).await;
        runs.extend(found.into_iter().filter(|run| run.steps > 0).map(|run| Run { modified, ..run }));
    }
    runs.truncate(limit);
    Ok(runs)
}

fn modified(path: &Path) -> Option<u64> {
    path.metadata().ok()?.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_millis().try_into().ok()
}
