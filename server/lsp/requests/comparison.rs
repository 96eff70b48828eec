//! Two runs compared, as a virtual document whose lines lead to their steps.

use std::sync::Arc;

use anyhow::{Context, Result};
use lsp_types::{Location, Position, Url};
use serde::Deserialize;
use trajlint_report::comparison::{self, Comparison, NetChanges};

use super::past::past_of;
use crate::protocol::{Target, UriParams};
use crate::server::{Server, off_thread};
use crate::uri;
use crate::view::View;

#[derive(Deserialize)]
pub struct Params {
    a: Target,
    b: Target,
}

pub async fn address(server: &Arc<Server>, Params { a, b }: Params) -> Result<UriParams> {
    let identify = |view: View| Ok((view.snapshot().transcript_uri(view.index), view.snapshot().title(view.index)));
    let ((a, title), (b, _)) = (server.with_run(&a, identify).await?, server.with_run(&b, identify).await?);
    let title = uri::title(&format!("Compare {title}"), server.editor.options().title_space());
    Ok(UriParams { uri: uri::of_comparison([&a, &b], &title).context("these runs cannot be compared")? })
}

pub async fn text(server: &Arc<Server>, transcripts: [Url; 2]) -> Result<String> {
    with_document(server, transcripts, |document, _| document.lines.join("\n") + "\n").await
}

pub async fn definition(server: &Arc<Server>, transcripts: [Url; 2], position: Position) -> Result<Option<Location>> {
    let follow = move |document: comparison::Document, views: [View; 2]| {
        let &(run, step) = document.links.get(&(position.line as usize))?;
        Some(step.map_or_else(|| views[run].top(), |step| views[run].step(step)))
    };
    with_document(server, transcripts, follow).await
}

async fn with_document<T: Send + 'static>(
    server: &Arc<Server>,
    [a, b]: [Url; 2],
    work: impl FnOnce(comparison::Document, [View; 2]) -> T + Send + 'static,
) -> Result<T> {
    let documents = [server.document(a, None).await?, server.document(b, None).await?];
    off_thread(move || {
        let [a, b] = documents.each_ref().map(|it| it.all_views().next().context("the log has no such run"));
        let views = [a?, b?];
        let [a, b] = views.map(name);
        let comparison = Comparison::new(views.map(|view| view.analysis().clone()), [&a, &b]);
        let changes =
            views.map(|view| NetChanges::new(view.analysis(), &past_of(view).diff(0..view.run().steps.len())));
        Ok(work(comparison.document(&changes), views))
    })
    .await
}

/// Two runs of one task have the same title, and often the same file name.
fn name(view: View) -> String {
    let snapshot = view.snapshot();
    let path = snapshot.path.strip_prefix(&snapshot.project.root).unwrap_or(&snapshot.path);
    let place = path.with_file_name(snapshot.name(view.index)).display().to_string();
    view.run().model.as_ref().map(|model| format!("{model}, {place}")).unwrap_or(place)
}
