//! Questions about many logs at once: who wrote a line, where something was said, what runs there are.
//!
//! There is no index. The logs are read as they are, and a [`sieve`] over their raw bytes says which need parsing.

mod blame;
mod filters;
mod search;
mod sieve;

use std::borrow::Cow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result, anyhow};
pub use blame::{Blamed, Blames};
pub use filters::Filters;
use rayon::prelude::*;
pub use search::Found;
use sieve::{Companions, Sieve};
use trajlint_analysis::heading::Heading;
use trajlint_analysis::secrets::Redactor;
use trajlint_model::{FileId, Location, Run, Span, Trace};

use crate::{Project, discover};

pub struct Sessions<'a> {
    project: &'a Project,
    logs: Vec<Log>,
    is_cancelled: &'a (dyn Fn() -> bool + Sync),
    hides_secrets: bool,
}

struct Log {
    path: PathBuf,
    /// A file that was only found may turn out to be no trace, which is no error.
    is_named: bool,
}

/// One run among many.
#[derive(Clone, Debug)]
pub struct Session {
    pub log: PathBuf,
    /// Its index in the log.
    pub run: usize,
    pub heading: Heading,
}

/// A place in a run, which outlives the log's text.
#[derive(Clone, Debug)]
pub struct Spot {
    pub file: FileId,
    /// Of that file, if it is not the log itself.
    pub path: Option<PathBuf>,
    pub location: Location,
}

impl<'a> Sessions<'a> {
    /// Of files that may be logs.
    pub fn found(project: &'a Project, logs: impl IntoIterator<Item = PathBuf>) -> Self {
        let logs = logs.into_iter().map(|path| Log { path, is_named: false }).collect();
        Self { project, logs, is_cancelled: &|| false, hides_secrets: false }
    }

    /// Of these logs and folders, or else the project's agent logs. A folder's come newest first.
    pub fn at(project: &'a Project, paths: &[PathBuf]) -> Self {
        if paths.is_empty() {
            return Self::found(project, discover::recent(&project.root));
        }
        let mut sessions = Self::found(project, []);
        for path in paths {
            let is_named = !path.is_dir();
            let mut logs = if is_named { vec![path.clone()] } else { discover::traces(path) };
            logs.sort_by_cached_key(|log| std::cmp::Reverse(modified(log)));
            sessions.logs.extend(logs.into_iter().map(|path| Log { path, is_named }));
        }
        let mut seen = rustc_hash::FxHashSet::default();
        sessions.logs.retain(|log| seen.insert(std::path::absolute(&log.path).unwrap_or_else(|_| log.path.clone())));
        sessions
    }

    /// No further log is read once `is_cancelled`.
    pub fn until(self, is_cancelled: &'a (dyn Fn() -> bool + Sync)) -> Self {
        Self { is_cancelled, ..self }
    }

    /// Hits and authors come from redacted copies of the runs, so that a search cannot probe for a secret either.
    pub fn redacted(self) -> Self {
        Self { hides_secrets: true, ..self }
    }

    /// The run as it may be shown, and what hides its secrets in other text.
    fn shown<'r>(&self, run: &'r Run) -> (Cow<'r, Run>, Option<Redactor>) {
        if !self.hides_secrets {
            return (Cow::Borrowed(run), None);
        }
        let redactor = Redactor::of(run);
        (Cow::Owned(redactor.run(run)), Some(redactor))
    }

    pub fn is_empty(&self) -> bool {
        self.logs.is_empty()
    }

    /// What `work` makes of each run that has a step, in the order of the logs.
    pub fn map<T: Send>(&self, work: impl Fn(&Trace, usize) -> T + Sync) -> impl Iterator<Item = Result<T>> {
        self.sift(None, move |trace, index| (!trace.runs[index].steps.is_empty()).then(|| work(trace, index)))
    }

    /// The logs are read on all cores, a batch at a time as the results are taken.
    fn sift<T: Send>(
        &self,
        sieve: Option<Sieve>,
        work: impl Fn(&Trace, usize) -> Option<T> + Sync,
    ) -> impl Iterator<Item = Result<T>> {
        const LOGS_PER_THREAD: usize = 48;
        let companions = Companions::of(self.logs.iter().map(|log| &*log.path));
        self.logs.chunks(LOGS_PER_THREAD * rayon::current_num_threads()).flat_map(move |batch| {
            let results = batch.par_iter().with_max_len(1).flat_map_iter(|log| {
                if (self.is_cancelled)() || sieve.as_ref().is_some_and(|it| !it.may_pass(&log.path, &companions)) {
                    return Vec::new();
                }
                let results = catch_unwind(AssertUnwindSafe(|| self.work_on(log, &work)));
                results.unwrap_or_else(|_| vec![Err(anyhow!("{}: trajlint has a bug", log.path.display()))])
            });
            results.collect::<Vec<_>>()
        })
    }

    fn work_on<T>(&self, log: &Log, work: impl Fn(&Trace, usize) -> Option<T>) -> Vec<Result<T>> {
        let mut results = Vec::new();
        for trace in self.project.load_in_parts(&log.path) {
            match trace {
                Ok(trace) => results.extend((0..trace.runs.len()).filter_map(|index| work(&trace, index)).map(Ok)),
                Err(error) if error.is_no_trace() && !log.is_named => {}
                Err(error) => results.push(Err(error).with_context(|| log.path.display().to_string())),
            }
        }
        results
    }
}

impl Session {
    /// A run that records no time gets its log's, and one that says nothing its log's name.
    pub fn new(trace: &Trace, index: usize) -> Self {
        Self::of(trace, index, &trace.runs[index])
    }

    /// `run` is the one at `index`, or a redacted copy of it.
    fn of(trace: &Trace, index: usize, run: &Run) -> Self {
        let mut heading = Heading::of(run);
        let log = trace.source(FileId::MAIN).path().to_owned();
        heading.time = heading.time.or_else(|| modified(&log));
        if heading.title.is_empty() {
            heading.title = log.file_name().unwrap_or_default().to_string_lossy().into_owned();
        }
        Self { log, run: trace.run_number(index), heading }
    }
}

impl Spot {
    fn new(trace: &Trace, span: Span) -> Self {
        let path = (span.file != FileId::MAIN).then(|| trace.source(span.file).path().to_owned());
        Self { file: span.file, path, location: trace.location(span) }
    }
}

/// In milliseconds since the Unix epoch.
fn modified(log: &Path) -> Option<i64> {
    log.metadata().ok()?.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_millis().try_into().ok()
}
