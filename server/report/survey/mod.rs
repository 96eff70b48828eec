//! What many runs show together. Every number of a report is counted here, from records alone.

mod across;
mod groups;
mod models;
mod names;
mod patterns;
mod shortfall;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub use across::{Contrast, UnreliableTest};
pub use groups::{Group, Key};
use names::{common_folder, name, setups};
pub use patterns::{Example, Pattern};
pub use shortfall::Shortfall;
use trajlint_model::{Basis, Blame, Outcome};

use crate::record::{Diagnosis, Record};

pub struct Survey {
    /// By file and index, whatever order they came in.
    pub runs: Vec<Run>,
    /// The folder that holds all the logs.
    pub folder: PathBuf,
    /// Forks that have not run yet, and so are left out.
    pub waiting_forks: usize,
}

pub struct Run {
    /// Its place among the survey's runs, from 1.
    pub number: usize,
    /// Short, and unlike any other run's where the logs allow it.
    pub name: String,
    /// Its log's path below the survey's folder, and its index if the log holds several. Links name it so.
    pub address: String,
    /// The subfolder that holds it, where subfolders divide the runs by model, prompt or the like.
    pub setup: Option<String>,
    pub record: Record,
}

/// How a run ended, in one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Passed,
    Blamed(Blame),
    /// It failed, and at best there is a guess at the cause.
    Unexplained,
    /// No verdict, and no sign of failure.
    Unjudged,
}

impl Survey {
    pub fn new(mut records: Vec<Record>) -> Self {
        records.sort_by(|a, b| identity(a).cmp(&identity(b)));
        // Shards may overlap, and saved results may lie among their logs.
        records.dedup_by(|a, b| identity(a) == identity(b));
        let all = records.len();
        records.retain(|record| !record.waiting_fork);
        let (folder, waiting_forks) = (common_folder(&records), all - records.len());
        models::unify(&mut records);
        let runs = setups(&records, &folder).into_iter().zip(records).zip(1..);
        let mut runs: Vec<_> = runs
            .map(|((setup, record), number)| Run { number, name: String::new(), address: String::new(), setup, record })
            .collect();
        name(&mut runs, &folder);
        Self { runs, folder, waiting_forks }
    }

    pub fn count(&self, test: impl Fn(&Run) -> bool) -> usize {
        self.runs.iter().filter(|run| test(run)).count()
    }

    /// The runs that have a key, by that key.
    pub fn by<'a, K: Ord>(&'a self, key: impl Fn(&'a Run) -> Option<K>) -> BTreeMap<K, Vec<&'a Run>> {
        gathered(self.runs.iter().filter_map(|run| Some((key(run)?, run))))
    }
}

impl Run {
    pub fn passed(&self) -> bool {
        self.record.outcome == Outcome::Passed
    }

    /// By the verifier's word or, with no verdict, by what the trace shows.
    pub fn failed(&self) -> bool {
        self.record.outcome == Outcome::Failed || (!self.passed() && !self.record.diagnoses.is_empty())
    }

    pub fn has_verdict(&self) -> bool {
        self.record.outcome != Outcome::Unknown
    }

    /// The first diagnosis, unless it is only a guess. Guesses are counted apart.
    pub fn cause(&self) -> Option<&Diagnosis> {
        self.record.diagnoses.first().filter(|diagnosis| !diagnosis.unclear && diagnosis.basis != Basis::Guess)
    }

    /// The first diagnosis, if it does not count as a cause.
    pub fn guess(&self) -> Option<&Diagnosis> {
        self.record.diagnoses.first().filter(|_| self.cause().is_none())
    }

    pub fn standing(&self) -> Standing {
        match self.cause() {
            _ if self.passed() => Standing::Passed,
            Some(diagnosis) => Standing::Blamed(diagnosis.blame),
            None if self.failed() => Standing::Unexplained,
            None => Standing::Unjudged,
        }
    }
}

/// Not the whole record: a saved fraction may read back a hair off. The path alone may be that of another machine's log.
fn identity(record: &Record) -> impl Ord {
    let Record { file, run, id, task, request, model, steps, tool_calls, duration_ms, outcome, .. } = record;
    (file, run, id, task, request, model, steps, tool_calls, duration_ms, outcome.name())
}

pub fn gathered<K: Ord, V>(pairs: impl IntoIterator<Item = (K, V)>) -> BTreeMap<K, Vec<V>> {
    let mut groups = BTreeMap::<K, Vec<V>>::new();
    for (key, value) in pairs {
        groups.entry(key).or_default().push(value);
    }
    groups
}

/// The largest group first; equal ones stay in the order of their keys.
pub fn largest_first<K, V>(groups: BTreeMap<K, Vec<V>>) -> Vec<(K, Vec<V>)> {
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|(_, members)| std::cmp::Reverse(members.len()));
    groups
}
