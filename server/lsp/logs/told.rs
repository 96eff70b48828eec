//! What the user said of the outcomes in a log. It is kept in their own folder, so that it outlives the editor.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use trajlint_model::{Outcome, Run, Trace};
use trajlint_project::{Overrides, config, write};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    runs: BTreeMap<usize, Told>,
}

#[derive(Serialize, Deserialize)]
pub struct Told {
    outcome: Option<Outcome>,
    /// A path, and the text that was there: the next run of the tests will write over it.
    test_output: Option<(PathBuf, String)>,
    /// A digest of so many steps. It still fits when the log has grown, but not when another run has taken its place.
    steps: usize,
    digest: String,
}

impl Told {
    pub fn new(run: &Run, outcome: Option<Outcome>, test_output: Option<(PathBuf, String)>) -> Self {
        // The last step may not be complete yet.
        let steps = run.steps.len().saturating_sub(1);
        Self { outcome, test_output, steps, digest: digest(run, steps) }
    }
}

pub fn file(log: &Path) -> Result<PathBuf> {
    let name = blake3::hash(log.as_os_str().as_encoded_bytes()).to_hex();
    Ok(config::user_folder()?.join("outcomes").join(format!("{}.json", &name[..32])))
}

/// `None` takes back what was said of that run.
pub fn store(log: &Path, run: usize, told: Option<Told>) -> Result<()> {
    let (file, mut runs) = (file(log)?, read(log));
    let earlier = runs.remove(&run);
    runs.extend(told.map(|told| (run, told)));
    let written = match (runs.is_empty(), earlier) {
        (true, None) => Ok(()),
        (true, Some(_)) => std::fs::remove_file(&file),
        (false, _) => {
            write::replace(&file, &serde_json::to_vec(&Stored { version: VERSION, runs })?, write::Access::Private)
        }
    };
    written.with_context(|| format!("cannot write {}", file.display()))
}

/// Replaces the verdicts, and returns the runs that it did so for.
pub fn apply(log: &Path, trace: &mut Trace) -> BTreeSet<usize> {
    let (mut runs, mut applied) = (std::mem::take(&mut trace.runs), BTreeSet::new());
    for (index, told) in read(log) {
        let Some(run) = runs.get_mut(index).filter(|run| digest(run, told.steps) == told.digest) else { continue };
        trace.runs = vec![run.clone()];
        Overrides { outcome: told.outcome, test_output: told.test_output, ..Overrides::default() }.apply(trace);
        *run = trace.runs.remove(0);
        applied.insert(index);
    }
    trace.runs = runs;
    applied
}

fn read(log: &Path) -> BTreeMap<usize, Told> {
    let bytes = file(log).ok().and_then(|file| std::fs::read(file).ok()).unwrap_or_default();
    match serde_json::from_slice(&bytes) {
        Ok(Stored { version: VERSION, runs }) => runs,
        _ => BTreeMap::new(),
    }
}

fn digest(run: &Run, steps: usize) -> String {
    let mut hasher = blake3::Hasher::new();
    hasher.update(run.id.as_deref().unwrap_or_default().as_bytes());
    let own_words =
        run.steps.iter().take(steps).flat_map(|step| {
            [&step.thought, &step.message].into_iter().chain(step.calls.iter().map(|call| &call.input))
        });
    for text in run.task().map(|task| &task.text).into_iter().chain(own_words) {
        hasher.update(text.decode().as_bytes());
    }
    hasher.finalize().to_hex().to_string()
}
