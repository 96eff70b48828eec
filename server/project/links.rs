//! A stranger's folder of runs can hold a link to a private file under a verdict's name, and verdicts get exported.

use std::path::{Path, PathBuf};

use trajlint_model::Trace;

use crate::LoadError;

/// Refuses a trace if a file beside its log is a link that leads out of the folder which the two share.
pub fn admit(trace: Trace) -> Result<Trace, LoadError> {
    let mut paths = trace.sources.iter().map(|source| source.path());
    let Some(log) = paths.next() else { return Ok(trace) };
    match paths.find(|path| path.is_symlink() && stays_near(path, log) != Some(true)) {
        Some(link) => Err(LoadError::StrayLink(link.to_owned())),
        None => Ok(trace),
    }
}

fn stays_near(link: &Path, log: &Path) -> Option<bool> {
    let (target, real_log) = (link.canonicalize().ok()?, log.canonicalize().ok()?);
    let (link_folder, log_folder) = (real_folder(link)?, real_folder(log)?);
    let shared = log_folder.ancestors().find(|folder| link_folder.starts_with(folder))?;
    // In a download cache or an annex every file is a link into one store, the log too.
    let store = real_log.ancestors().take_while(|folder| !log_folder.starts_with(folder)).last();
    Some(target.starts_with(shared) || store.is_some_and(|store| target.starts_with(store)))
}

fn real_folder(path: &Path) -> Option<PathBuf> {
    std::path::absolute(path).ok()?.parent()?.canonicalize().ok()
}
