//! One failure as it is stored.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use trajlint_analysis::Analysis;
use trajlint_analysis::secrets::Redactor;
use trajlint_model::{Diagnosis, Outcome, StepId, one_line};

use crate::scrub::scrub;
use crate::{Fingerprint, Hash, Sketch, StoredDiagnosis};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Case {
    pub id: Hash,
    /// Counts the changes to it, from 1.
    pub revision: u32,
    /// When a person last confirmed it (RFC 3339, UTC). `None` while it only keeps a rerun's result.
    pub confirmed: Option<String>,
    pub run: Fingerprint,
    /// The run's outcome at the time.
    pub outcome: Outcome,
    pub verdict: StoredDiagnosis,
    pub sketch: Sketch,
    /// The latest.
    pub rerun: Option<Rerun>,
    /// Never in a bundle.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub local: Option<Local>,
}

/// How a fork of the run went.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rerun {
    /// The first step that was done again.
    pub from: StepId,
    /// What the agent was told.
    pub directive: String,
    pub outcome: Outcome,
}

/// What only this machine knows of a case.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Local {
    /// The roots of the projects in which it was confirmed or imported.
    pub projects: BTreeSet<PathBuf>,
    /// Where the log was last seen.
    pub log: Option<Log>,
    /// Someone else wrote it.
    pub imported: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Log {
    pub file: PathBuf,
    /// The run's index in the file.
    pub run: usize,
}

impl Case {
    /// Not yet confirmed. `redactor` is that of the run.
    pub fn new(analysis: &Analysis, diagnosis: &Diagnosis, redactor: &Redactor) -> Self {
        let run = Fingerprint::new(analysis.run());
        let episode = diagnosis.episode.unwrap_or_default().to_string();
        let mut case = Self {
            id: Hash::of([run.key.as_str(), run.hash.as_str(), &episode]),
            revision: 1,
            confirmed: None,
            run,
            outcome: analysis.run().verdict.outcome,
            verdict: StoredDiagnosis::new(analysis.run(), diagnosis),
            sketch: Sketch::new(analysis, diagnosis, redactor),
            rerun: None,
            local: None,
        };
        case.scrub(redactor);
        case
    }

    /// Redacts all its text and makes each piece one short line.
    pub fn scrub(&mut self, redactor: &Redactor) {
        let others = self.confirmed.iter_mut().chain(self.rerun.as_mut().map(|rerun| &mut rerun.directive));
        self.verdict.texts().chain(self.sketch.texts()).chain(others).for_each(|text| scrub(text, redactor));
    }

    /// Keeps what an `earlier` version knew and this one does not.
    pub fn inherit(&mut self, earlier: &Self) {
        self.rerun = self.rerun.take().or(earlier.rerun.clone());
        let (local, earlier) = (self.local.get_or_insert_default(), earlier.local.clone().unwrap_or_default());
        local.projects.extend(earlier.projects);
        local.log = local.log.take().or(earlier.log);
    }

    pub fn is_later_than(&self, other: &Self) -> bool {
        (&self.confirmed, self.revision) > (&other.confirmed, other.revision)
    }

    pub fn log(&self) -> Option<&Log> {
        self.local.as_ref()?.log.as_ref()
    }

    /// The headline, once a person stands behind it.
    pub fn reason(&self) -> Option<&String> {
        self.confirmed.as_ref().map(|_| &self.verdict.headline)
    }

    pub fn is_imported(&self) -> bool {
        self.local.as_ref().is_none_or(|local| local.imported)
    }

    /// Whether it was confirmed for this run, which has the same key, or for an earlier part of it.
    pub fn is_of(&self, analysis: &Analysis) -> bool {
        self.run.matches(analysis.run()) || self.is_of_session(analysis)
    }

    /// A later trajlint can read more out of a log than the one that took the fingerprint. The key holds a session's
    /// id, which no other run has, so it is enough that the decisive step still says and does the same.
    fn is_of_session(&self, analysis: &Analysis) -> bool {
        let is_uuid = |id: &String| id.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
        if self.verdict.decisive.is_none() || !analysis.run().id.as_ref().is_some_and(is_uuid) {
            return false;
        }
        let Some(diagnosis) = self.verdict.diagnosis(analysis, false) else { return false };
        let now = Sketch::new(analysis, &diagnosis, &Redactor::default());
        (&now.thought, &now.action) == (&self.sketch.thought, &self.sketch.action)
    }

    /// The confirmed diagnosis of a run that it [is of](Self::is_of).
    pub fn diagnosis(&self, analysis: &Analysis) -> Option<Diagnosis> {
        // The verifier was repaired, or the user has taken back that it failed.
        let has_since_passed = analysis.run().verdict.outcome == Outcome::Passed && self.outcome != Outcome::Passed;
        if self.confirmed.is_none() || has_since_passed {
            return None;
        }
        self.verdict.diagnosis(analysis, !self.is_imported())
    }

    /// Whether this is the case of the failure that `diagnosis` explains, in a run that has the same key.
    pub fn is_about(&self, analysis: &Analysis, diagnosis: &Diagnosis) -> bool {
        let episode = diagnosis.episode.map(|index| &analysis.facts().episodes[index]);
        let step = self.verdict.decisive.as_ref().and_then(|decisive| decisive.find(analysis.run()));
        episode.zip(step).is_none_or(|(episode, step)| episode.steps.contains(&step.0)) && self.is_of(analysis)
    }

    /// The mistake, its fix and how the rerun went, on one line.
    pub fn summary(&self) -> String {
        let mut summary = format!("{} ({})", one_line(&self.verdict.headline, 200), one_line(&self.verdict.mode, 60));
        let fix = self.verdict.explanation.immediate_fix.trim_end_matches('.');
        if !fix.is_empty() {
            summary += &format!(". Fix: {}", one_line(fix, 240));
        }
        match &self.rerun {
            Some(Rerun { outcome: Outcome::Unknown, .. }) | None => {}
            Some(Rerun { from, outcome, .. }) => summary += &format!(". A rerun from step {from} {}", outcome.name()),
        }
        summary
    }
}
