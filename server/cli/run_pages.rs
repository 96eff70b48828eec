//! The folder beside a report on many runs, with a page for each whole run. The report itself keeps only excerpts.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, ensure};
use trajlint_model::Trace;
use trajlint_project::Project;
use trajlint_project::write::{self, Access};
use trajlint_report::pages::{self, RunPages};

use crate::report_parts::{Analysed, is_free};

pub struct PageFolder {
    path: PathBuf,
    access: Access<'static>,
    force: bool,
    written: Mutex<Written>,
}

#[derive(Default)]
struct Written {
    excerpts: RunPages,
    files: HashSet<PathBuf>,
    first_error: Option<anyhow::Error>,
}

impl PageFolder {
    /// `results.runs` for `results.html`. It is made with its first page.
    pub fn beside(report: &Path, access: Access<'static>, force: bool) -> Self {
        Self { path: report.with_extension("runs"), access, force, written: Mutex::default() }
    }

    /// Writes the run's page at once, so that memory does not grow with the logs.
    pub fn add(&self, trace: &Trace, run: &Analysed, project: &Project) {
        let (record, log) = (&run.record, run.log(trace, project));
        let file = self.path.join(pages::file_name(record));
        let result = self.write(&file, &pages::one(record, Some(&log), run.redactor.is_some()).html());
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        let excerpt = pages::excerpt(record, &log, &name).packed();

        let mut written = self.written.lock().unwrap_or_else(PoisonError::into_inner);
        written.excerpts.insert((record.file.clone(), record.run), excerpt);
        written.files.insert(file);
        written.first_error = written.first_error.take().or(result.err());
    }

    fn write(&self, file: &Path, page: &str) -> Result<()> {
        let name = file.display();
        ensure!(self.force || is_free(file), "{name} exists and is no report of trajlint; --force overwrites it");
        write::folder(&self.path, self.access)
            .and_then(|()| write::replace(file, page.as_bytes(), self.access))
            .with_context(|| format!("cannot write {name}"))
    }

    /// Removes the pages of an earlier report's runs, which may not have been redacted, and gives the excerpts.
    pub fn finish(self) -> Result<RunPages> {
        let written = self.written.into_inner().unwrap_or_else(PoisonError::into_inner);
        if let Some(error) = written.first_error {
            return Err(error);
        }
        for entry in std::fs::read_dir(&self.path).into_iter().flatten().flatten() {
            let file = entry.path();
            let is_stale = !written.files.contains(&file) && pages::is_file_name(&entry.file_name().to_string_lossy());
            if is_stale && file.is_file() && is_free(&file) {
                std::fs::remove_file(&file).with_context(|| format!("cannot remove {}", file.display()))?;
            }
        }
        if !written.files.is_empty() {
            crate::dialogue::note(&format!("Wrote each whole run to {}", self.path.display()));
        }
        Ok(written.excerpts)
    }
}
