//! Analysing a log in the background: one worker for each log, which skips to the newest revision.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::{Arc, Mutex};

use lsp_types::MessageType;
use trajlint_formats::Bookmark;
use trajlint_model::{Outcome, Trace};
use trajlint_project::{Project, References, read_file};

use super::watch::Stamps;
use super::{Log, Reading, Unread, told};
use crate::server::{Server, lock};
use crate::snapshot::{Buffer, Snapshot, Tabs};

struct Job {
    revision: u64,
    buffer: Option<Buffer>,
    opened: Option<String>,
    tabs: Tabs,
    earlier: Option<Arc<Snapshot>>,
}

impl Log {
    pub(super) fn is_analysed(&self) -> bool {
        self.latest.borrow().as_ref().is_some_and(|reading| reading.revision == self.revision)
    }
}

impl Server {
    /// Brings what the editor shows of a log up to date.
    pub(super) fn keep_up(self: &Arc<Self>, path: &Path, log: &mut Log) {
        if log.shown().next().is_none() {
            return;
        }
        if log.is_analysed() {
            let (server, path) = (self.clone(), path.to_owned());
            tokio::task::spawn_blocking(move || server.publish(&path));
        }
        self.catch_up(path, log);
    }

    /// Sees to it that the current revision, or a later one, gets analysed.
    pub(super) fn catch_up(self: &Arc<Self>, path: &Path, log: &mut Log) {
        if !log.is_analysed() && !std::mem::replace(&mut log.is_being_analysed, true) {
            let (server, path) = (self.clone(), path.to_owned());
            tokio::task::spawn_blocking(move || server.work_on(&path));
        }
    }

    fn work_on(&self, path: &Path) {
        while let Some((job, mut bookmark)) = self.next_job(path) {
            let (revision, version) = (job.revision, job.buffer.as_ref().map(|buffer| buffer.version));
            let stamps = Mutex::new(Stamps::before_reading(path, &self.editor.options().folder_for(path)));
            let result = catch_unwind(AssertUnwindSafe(|| self.analyse(path, job, &mut bookmark, &stamps)));
            if let Some(log) = lock(&self.logs).by_path.get_mut(path) {
                log.bookmark = bookmark;
            }
            let Some(result) = result.unwrap_or_else(|_| Err(bug())).transpose() else {
                continue;
            };
            let replaced = lock(&self.logs).by_path.get_mut(path).map(|log| {
                log.stamps = std::mem::take(&mut lock(&stamps));
                log.latest.send_replace(Some(Reading { revision, version, result }))
            });
            _ = catch_unwind(AssertUnwindSafe(|| self.publish(path)));
            // Freeing a large snapshot takes a while, so it comes last.
            drop(replaced);
        }
    }

    fn next_job(&self, path: &Path) -> Option<(Job, Bookmark)> {
        let mut logs = lock(&self.logs);
        let log = logs.by_path.get_mut(path)?;
        let is_wanted = log.shown().next().is_some() || log.latest.receiver_count() > 0;
        log.is_being_analysed = is_wanted && !log.is_analysed();
        if !log.is_being_analysed {
            return None;
        }
        let job = Job {
            revision: log.revision,
            buffer: log.buffer.clone(),
            opened: log.opened.take(),
            tabs: log.tabs.clone(),
            earlier: log.latest.borrow().as_ref().and_then(|reading| reading.result.clone().ok()),
        };
        Some((job, std::mem::take(&mut log.bookmark)))
    }

    /// `None` if an edit made the work useless.
    fn analyse(
        &self,
        path: &Path,
        job: Job,
        bookmark: &mut Bookmark,
        stamps: &Mutex<Stamps>,
    ) -> Result<Option<Arc<Snapshot>>, Unread> {
        let options = self.editor.options();
        let folder = options.folder_for(path);
        let (project, settings_error) = match Project::open(&folder) {
            Ok(project) => (project, None),
            Err(error) => (Project::with_defaults(&folder), Some(format!("{error:#}"))),
        };
        let text = job.opened.or_else(|| Some(job.buffer.as_ref()?.text.text())).map_or_else(|| read_file(path), Ok);
        let loaded = text.and_then(|text| project.load_again(path, text, &|other| lock(stamps).add(other), bookmark));
        let mut trace =
            loaded.map_err(|error| Unread { is_no_trace: error.is_no_trace(), message: error.to_string() })?;
        told::file(path).iter().for_each(|file| lock(stamps).add(file));
        let told = told::apply(path, &mut trace);
        let reference_error =
            add_reference(&project, &folder, &options.plugin.settings.reference, &mut trace, stamps).err();
        let settings_error = settings_error.map(|error| format!("Using the default settings: {error}"));
        self.report_settings(settings_error.or(reference_error.map(|error| format!("trajlint.reference: {error:#}"))));

        let is_current = || lock(&self.logs).by_path.get(path).is_some_and(|log| log.rewritten <= job.revision);
        let earlier = job.earlier.as_ref().map_or(&[][..], |snapshot| &snapshot.analyses);
        let analyse = |run| is_current().then(|| project.analyse_again(&trace, run, earlier.get(run)));
        let analyses = (0..trace.runs.len()).map(analyse).collect::<Option<_>>();
        let Some(analyses) = analyses else { return Ok(None) };
        let mut snapshot = Snapshot::new(path, job.buffer, project, trace, analyses, options);
        (snapshot.told, snapshot.tabs) = (told, job.tabs);
        Ok(Some(Arc::new(snapshot)))
    }

    /// Once for each fault, and never while only ordinary JSON is open.
    fn report_settings(&self, error: Option<String>) {
        let known = std::mem::replace(&mut lock(&self.logs).settings_error, error.clone());
        if let Some(error) = error.filter(|error| known.as_ref() != Some(error)) {
            self.editor.show_message(MessageType::WARNING, &error);
        }
    }
}

fn add_reference(
    project: &Project,
    folder: &Path,
    setting: &Path,
    trace: &mut Trace,
    stamps: &Mutex<Stamps>,
) -> anyhow::Result<()> {
    if setting.as_os_str().is_empty() || trace.runs.iter().all(|run| run.verdict.outcome != Outcome::Failed) {
        return Ok(());
    }
    let path = folder.join(setting);
    lock(stamps).add(&path);
    References::open(project, &[path])?.attach(trace);
    Ok(())
}

fn bug() -> Unread {
    Unread { message: "trajlint has a bug, and cannot analyse this log".to_owned(), is_no_trace: false }
}
