//! Runs as a plugin lists them: those of one log, and the workspace's latest.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use anyhow::Result;
use futures::{StreamExt, stream};
use lsp_types::Url;
use serde::Deserialize;
use trajlint_analysis::heading::Heading;
use trajlint_model::one_line;
use trajlint_project::{Project, discover};
use trajlint_report::cost::Spending;
use trajlint_report::document::Document;
use trajlint_report::pages::{self, Log};
use trajlint_report::record::Record;
use trajlint_report::transcript;

use crate::options::Options;
use crate::protocol::{FlowPage, Form, Run};
use crate::server::{Server, off_thread};
use crate::view::View;

pub fn describe(view: View) -> Run {
    let (analysis, run) = (view.analysis(), view.run());
    let Heading { branch, is_fork, .. } = Heading::of(run);
    Run {
        uri: view.with_form(Form::Raw).uri(),
        run: view.index,
        // In our own spelling, since plugins tell runs apart by it.
        transcript: view.snapshot().transcript_uri(view.index),
        format: view.snapshot().trace.format.clone(),
        title: view.snapshot().title(view.index),
        steps: run.steps.len(),
        outcome: run.verdict.outcome,
        verdict: one_line(&transcript::verdict_line(analysis), 600),
        severity: analysis.diagnoses().first().map(|diagnosis| diagnosis.severity()),
        step: view.decisive(),
        incidents: analysis.incidents().len(),
        branch,
        fork: is_fork,
        cost: Spending::of_run(run).price(),
        modified: None,
    }
}

/// The run's page as in a report. It stays on this machine, so nothing is redacted.
pub fn page(view: View) -> Document {
    let (trace, analysis) = (&view.snapshot().trace, view.analysis());
    let record = Record::new(trace, view.index, analysis).with_details(analysis);
    pages::one(&record, Some(&Log::new(trace, analysis, &record, None)), false)
}

pub fn flow(view: View) -> FlowPage {
    FlowPage { run: describe(view), html: page(view).html_without_script() }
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
    /// So many logs are analysed at once, and held in memory.
    const AT_ONCE: usize = 4;
    let (limit, options) = (params.limit.unwrap_or(usize::MAX), server.editor.options());
    let logs = off_thread(move || Ok(agent_logs(&options, None))).await?;
    let listed = stream::iter(logs).map(|log| listed(server.clone(), log)).buffered(AT_ONCE);
    Ok(listed.flat_map(stream::iter).take(limit).collect().await)
}

async fn listed(server: Arc<Server>, log: PathBuf) -> Vec<Run> {
    let (modified, runs) = (modified(&log), server.listed_runs(&log).await);
    runs.into_iter().filter(|run| run.steps > 0).map(|run| Run { modified, ..run }).collect()
}

/// Those of all the workspace's folders and of one `more`, newest first.
pub fn agent_logs(options: &Options, more: Option<&Path>) -> Vec<PathBuf> {
    let folders =
        options.folders.iter().cloned().chain([options.folder_for(Path::new(""))]).chain(more.map(Path::to_owned));
    // Agents file a log under the folder that they started in, which may be below the root.
    let roots: BTreeSet<_> = folders.flat_map(|folder| [Project::with_defaults(&folder).root, folder]).collect();
    let mut logs: Vec<_> = roots.iter().flat_map(|root| discover::recent(root)).collect();
    logs.sort_by_cached_key(|log| Reverse((modified(log), log.clone())));
    logs.dedup();
    logs
}

fn modified(path: &Path) -> Option<u64> {
    path.metadata().ok()?.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_millis().try_into().ok()
}
