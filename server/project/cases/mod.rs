//! The user's memory of confirmed verdicts.
//!
//! It lives in the user's folder, so a stranger's repository cannot plant a verdict, and a verdict follows its log
//! anywhere. Each case belongs to a project, so that one project's text is not sent or exported from another.

mod confirm;
mod modes;
mod share;
mod store;

use std::path::Path;

use anyhow::{Result, bail};
pub use share::Imported;
use store::Store;
use trajlint_analysis::Analysis;
use trajlint_analysis::secrets::Redactor;
pub use trajlint_cases::{Case, Choice, Rerun, Similar};
use trajlint_cases::{Fingerprint, Sketch, StoredDiagnosis};
use trajlint_model::Diagnosis;

use crate::Project;

#[derive(Clone, Copy)]
pub struct Cases<'a> {
    root: &'a Path,
    of_all_projects: bool,
}

pub fn folder() -> anyhow::Result<std::path::PathBuf> {
    Ok(crate::config::user_folder()?.join("cases"))
}

impl Project {
    pub fn cases(&self) -> Cases<'_> {
        Cases { root: &self.root, of_all_projects: false }
    }
}

impl Cases<'_> {
    /// Takes in the user's other projects too. Not for what leaves the machine or reaches an agent.
    pub fn of_all_projects(self) -> Self {
        Self { of_all_projects: true, ..self }
    }

    /// At most `limit` confirmed cases of other runs that are like this failure, best first. Each displays as a line.
    pub fn similar(&self, analysis: &Analysis, diagnosis: &Diagnosis, limit: usize) -> Vec<Similar> {
        let Some(store) = Store::if_used() else { return Vec::new() };
        let (run, key) = (analysis.run(), Fingerprint::key(analysis.run()));
        let others: Vec<_> =
            self.confirmed(&store).filter(|case| case.run.key != key || !case.is_of(analysis)).collect();
        // It is only compared, so it needs no search of the whole run for secrets.
        let sketch = Sketch::new(analysis, diagnosis, &Redactor::default());
        let mut similar = trajlint_cases::similar(&StoredDiagnosis::new(run, diagnosis), &sketch, &others);
        similar.truncate(limit);
        similar
    }

    /// For a model: the cases that are most like the run's first failure, one on each line.
    pub fn precedents(&self, analysis: &Analysis) -> String {
        let similar = analysis.diagnoses().iter().take(1).flat_map(|diagnosis| self.similar(analysis, diagnosis, 3));
        similar.map(|similar| format!("{similar}\n")).collect()
    }

    /// Puts the run's confirmed verdicts first. A case that cannot be read is passed over; `cases list` names it.
    pub(crate) fn recall(&self, analysis: Analysis) -> Analysis {
        let Some(store) = Store::if_used() else { return analysis };
        let mut cases: Vec<_> = store.filed_under(&Fingerprint::key(analysis.run())).flatten().collect();
        cases.retain(|case| case.is_of(&analysis));
        cases.sort_by_key(precedence);
        let diagnoses: Vec<_> = cases.iter().filter_map(|case| case.diagnosis(&analysis)).collect();
        self.classify(diagnoses.into_iter().fold(analysis, Analysis::with_diagnosis))
    }

    /// The confirmed cases, and an error for each file that cannot be read.
    pub fn all(&self) -> Result<impl Iterator<Item = Result<Case>>> {
        Ok(Store::open()?.cases().filter(|case| !case.as_ref().is_ok_and(|case| !self.includes(case))))
    }

    /// The one case, of any project, whose id starts with `id`.
    pub fn find(&self, id: &str) -> Result<Case> {
        let mut found =
            Store::open()?.cases().flatten().filter(|case| !id.is_empty() && case.id.as_str().starts_with(id));
        match (found.next(), found.next()) {
            (Some(case), None) => Ok(case),
            (Some(one), Some(other)) => bail!("{id:?} could be case {} or {}", one.id.as_str(), other.id.as_str()),
            (None, _) => bail!("there is no case {id:?}; `trajlint cases list` lists them"),
        }
    }

    /// Removes a case or one of the project's modes, and says which.
    pub fn forget(&self, id: &str) -> Result<String> {
        let store = Store::open()?;
        let writer = store.writer()?;
        if let Ok(mode) = self.mode(id) {
            return writer.remove_mode(self.root, &mode).map(|()| format!("mode {id}"));
        }
        let case = self.find(id)?;
        writer.remove(&case).map(|()| format!("case {}", case.id.short()))
    }

    /// Removes the case that `diagnosis` comes from, and says which.
    pub fn take_back(&self, analysis: &Analysis, diagnosis: &Diagnosis) -> Result<String> {
        let store = Store::open()?;
        let cases = store.filed_under(&Fingerprint::key(analysis.run())).flatten();
        let cases = cases.filter(|case| case.confirmed.is_some() && case.is_about(analysis, diagnosis));
        let Some(case) = cases.max_by_key(precedence) else { bail!("the verdict is in no stored case") };
        store.writer()?.remove(&case).map(|()| format!("case {}", case.id.short()))
    }

    fn confirmed(&self, store: &Store) -> impl Iterator<Item = Case> {
        store.cases().flatten().filter(|case| self.includes(case))
    }

    fn includes(&self, case: &Case) -> bool {
        let is_here = case.local.as_ref().is_some_and(|local| local.projects.contains(self.root));
        case.confirmed.is_some() && (is_here || self.of_all_projects)
    }
}

/// Of two verdicts on one failure the later wins, and the user's own wins over anyone else's.
fn precedence(case: &Case) -> impl Ord + use<> {
    (!case.is_imported(), case.confirmed.clone())
}
