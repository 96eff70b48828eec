//! Noticing changes on the disk: a growing log, a new verdict, new settings.
//!
//! It polls. The files are few, not every editor watches files for a server, and agents' logs lie outside the workspace.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use trajlint_project::{answers, cases, config, proofs};

use super::Log;
use crate::protocol::{ChangedOnDisk, UriParams};
use crate::server::{Server, lock};

const INTERVAL: Duration = Duration::from_millis(200);
/// How long a log that is not on screen stays in memory, for the request that tends to follow.
const LINGER: Duration = Duration::from_secs(3);

/// The size and the time of a file; `None` while there is no such file.
pub type Stamp = Option<(u64, SystemTime)>;

fn stamp(path: &Path) -> Stamp {
    path.metadata().and_then(|metadata| Ok((metadata.len(), metadata.modified()?))).ok()
}

/// The state of the files that an analysis read.
#[derive(Clone, Default, PartialEq)]
pub struct Stamps {
    /// `None` before the first analysis.
    log: Option<Stamp>,
    others: BTreeMap<PathBuf, Stamp>,
}

impl Stamps {
    pub fn before_reading(log: &Path, folder: &Path) -> Self {
        let mut stamps = Self { log: Some(stamp(log)), others: BTreeMap::new() };
        let folders = folder.ancestors().map(Path::to_owned).chain(config::user_folder());
        folders.for_each(|folder| stamps.add(&folder.join(config::FILE_NAME)));
        // The CLI may investigate, bisect or confirm a run while it is open.
        [answers::folder(), proofs::folder(), cases::folder()].iter().flatten().for_each(|folder| stamps.add(folder));
        stamps
    }

    pub fn add(&mut self, path: &Path) {
        self.others.entry(path.to_owned()).or_insert_with(|| stamp(path));
    }

    pub fn now(&self, log: &Path) -> Self {
        let others = self.others.keys().map(|path| (path.clone(), stamp(path))).collect();
        Self { log: self.log.map(|_| stamp(log)), others }
    }
}

impl Server {
    pub fn watch_disk(self: &Arc<Self>) {
        let server = self.clone();
        tokio::task::spawn_blocking(move || {
            loop {
                std::thread::sleep(INTERVAL);
                server.forget_unused();
                server.poll();
            }
        });
    }

    fn forget_unused(&self) {
        let mut logs = lock(&self.logs);
        let unused = logs.by_path.extract_if(|_, log| {
            log.shown().next().is_none() && !log.is_being_analysed && log.last_used.elapsed() > LINGER
        });
        let unused: Vec<_> = unused.collect();
        drop(logs);
        if !unused.is_empty() {
            drop(unused);
            // The binary's allocator keeps freed memory until it is busy again, and an idle server never is.
            mimalloc::collect(true);
        }
    }

    fn poll(self: &Arc<Self>) {
        let known: Vec<_> =
            lock(&self.logs).by_path.iter().map(|(path, log)| (path.clone(), log.stamps.clone())).collect();
        for (path, before) in known {
            let now = before.now(&path);
            let mut logs = lock(&self.logs);
            let Some(log) = logs.by_path.get_mut(&path).filter(|log| log.stamps == before && !log.is_being_analysed)
            else {
                continue;
            };
            self.announce(log, now.log.flatten());
            if now.others != before.others || (now.log != before.log && log.buffer.is_none()) {
                log.changed(true);
                self.keep_up(&path, log);
            }
            log.stamps = now;
        }
    }

    /// Says when an open log has changed on the disk. It may do so between the editor's reading it and ours, so this
    /// goes by what the editor was last told, and at first by the length of its text.
    fn announce(&self, log: &mut Log, on_disk: Stamp) {
        let is_trace = log.latest.borrow().as_ref().is_some_and(|reading| reading.result.is_ok());
        let (Some(buffer), Some(on_disk @ (size, _)), true) = (&log.buffer, on_disk, is_trace) else { return };
        if log.announced.replace(on_disk).map_or(size != buffer.text.size() as u64, |known| known != on_disk) {
            self.editor.notify_plugin::<ChangedOnDisk>(UriParams { uri: log.uri.clone() });
        }
    }
}
