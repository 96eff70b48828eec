//! Runs for a list of logs that are not open. Only their descriptions are kept, until a file behind them changes.

use std::path::Path;
use std::sync::Arc;

use super::watch::Stamps;
use crate::protocol::Run;
use crate::requests::runs;
use crate::server::{Server, lock};
use crate::uri;

#[derive(Clone)]
pub struct Listed {
    stamps: Stamps,
    runs: Vec<Run>,
}

impl Server {
    /// None for a log that cannot be read.
    pub async fn listed_runs(self: &Arc<Self>, path: &Path) -> Vec<Run> {
        let known = {
            let logs = lock(&self.logs);
            logs.listed.get(path).filter(|_| !logs.by_path.contains_key(path)).cloned()
        };
        if let Some(known) = known.filter(|known| known.stamps.now(path) == known.stamps) {
            return known.runs;
        }
        let Some(uri) = uri::of_file(path) else { return Vec::new() };
        let runs = runs::of_log(self, uri).await.unwrap_or_default();
        let mut logs = lock(&self.logs);
        let is_done_with = logs
            .by_path
            .get(path)
            .is_some_and(|log| log.shown().next().is_none() && log.latest.receiver_count() == 0 && log.is_analysed());
        // Dropped at once, so that a list of large logs takes the memory of one.
        if let Some(log) = is_done_with.then(|| logs.by_path.remove(path)).flatten() {
            logs.listed.insert(path.to_owned(), Listed { stamps: log.stamps, runs: runs.clone() });
        }
        runs
    }
}
