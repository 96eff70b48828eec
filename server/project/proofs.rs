//! What `bisect` has proved, kept in the user's folder under a hash of the run's start. Any copy of the log finds its
//! proofs, and so does a log that has grown since.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use trajlint_analysis::Analysis;
use trajlint_model::{Proof, Run};

use crate::answers::hash_of_first;
use crate::config;
use crate::write::{self, Access};

const FORMAT_VERSION: u32 = 1;

/// The proofs for all runs that start alike, such as a run and its forks. The oldest comes first.
#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    entries: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    /// Of the steps that were replayed.
    hash: String,
    proof: Proof,
}

impl Entry {
    fn is_of(&self, run: &Run) -> bool {
        let Proof { step, until, .. } = self.proof;
        step <= until && until.0 < run.steps.len() && self.hash == hash_of_first(run, until.number())
    }
}

/// Never the project's folder, where a stranger could plant a proof. It is flat, so its time shows every change.
pub fn folder() -> Result<PathBuf> {
    Ok(config::user_folder()?.join("proofs"))
}

/// `analysis` with what each stored proof shows.
pub(crate) fn apply(mut analysis: Analysis) -> Analysis {
    let Ok(path) = path(analysis.run()) else { return analysis };
    for entry in read(&path) {
        if entry.is_of(analysis.run()) {
            analysis = analysis.with_proof(&entry.proof);
        }
    }
    analysis
}

/// Keeps `proof` in the place of any earlier one by the same check.
pub fn store(run: &Run, proof: Proof) -> Result<()> {
    let path = path(run)?;
    let mut entries = read(&path);
    entries.retain(|entry| entry.proof.check != proof.check || !entry.is_of(run));
    entries.push(Entry { hash: hash_of_first(run, proof.until.number()), proof });
    save(&path, entries)
}

/// Removes those of the run's proofs that `is_void`, and says how many they were.
pub fn forget(run: &Run, is_void: impl Fn(&Proof) -> bool) -> Result<usize> {
    let path = path(run)?;
    let (void, kept): (Vec<_>, _) = read(&path).into_iter().partition(|it| is_void(&it.proof) && it.is_of(run));
    if !void.is_empty() {
        save(&path, kept)?;
    }
    Ok(void.len())
}

fn path(run: &Run) -> Result<PathBuf> {
    Ok(folder()?.join(hash_of_first(run, 1) + ".json"))
}

/// A file that is damaged or of another version only means that the check must be run again.
fn read(path: &Path) -> Vec<Entry> {
    match std::fs::read(path).map(|bytes| serde_json::from_slice(&bytes)) {
        Ok(Ok(Stored { version: FORMAT_VERSION, entries })) => entries,
        _ => Vec::new(),
    }
}

fn save(path: &Path, entries: Vec<Entry>) -> Result<()> {
    let bytes = serde_json::to_vec_pretty(&Stored { version: FORMAT_VERSION, entries })?;
    write::replace(path, &bytes, Access::Private).with_context(|| format!("cannot write {}", path.display()))
}
