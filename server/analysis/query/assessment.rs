//! How far a run got, and what it did well and badly.

use trajlint_model::{Outcome, Severity};

use crate::Analysis;
use crate::facts::{Purpose, Status};
use crate::incidents::Fate;
use crate::phrases::{code, counted};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assessment {
    /// From 0 to 100. A passed run has 100. Any other gets 10 points for each of four milestones (it looked, changed
    /// something, checked the change, and finished by itself) and up to 50 for its share of the new tests that pass;
    /// with no verdict, those 50 go to a run that shows no failure.
    pub completion: u8,
    /// How many of the verifier's tests for the task passed, and how many there are.
    pub targets: (usize, usize),
    /// Its last check came after its last edit, and passed.
    pub checked: bool,
    pub strengths: Vec<String>,
    pub weaknesses: Vec<String>,
}

impl Analysis {
    pub fn assessment(&self) -> Assessment {
        let (context, facts, verdict) = (self.context(), self.facts(), &self.run.verdict);
        let change = facts
            .calls()
            .rfind(|(id, call)| context.ran(*id) && call.actions.iter().any(|action| action.changes_state()));
        let edit = context.last_source_edit(0..facts.steps.len());
        let check =
            facts.calls().rfind(|(id, call)| call.check().is_some() && edit.is_some_and(|(edit, _)| *id >= edit));
        let looked = facts
            .calls()
            .any(|(_, call)| call.status == Status::Ok && !call.actions.iter().any(|action| action.changes_state()));
        let finished = facts.episodes.last().is_some_and(|episode| context.finished(episode));
        let milestones =
            [looked, change.is_some(), check.is_some(), finished].into_iter().filter(|&reached| reached).count();

        let targets = || verdict.tests.iter().filter(|test| !test.passed_before);
        let (passed, all) = (targets().filter(|test| test.passed).count(), targets().count());
        let completion = match verdict.outcome {
            Outcome::Passed => 100,
            Outcome::Unknown if self.diagnoses.is_empty() => 10 * milestones + 50,
            _ => 10 * milestones + 50 * passed / all.max(1),
        };

        let mut strengths = Vec::new();
        if passed > 0 {
            strengths.push(format!("passed {passed} of the verifier's {}", counted(all, "target test")));
        }
        let setbacks = &self.shared.incidents.setbacks;
        let reproduced = setbacks.iter().find(|setback| {
            setback.check.is_some()
                && setback.causing_edit().is_none()
                && edit.is_some_and(|(edit, _)| setback.first < edit)
        });
        if let Some(setback) = reproduced.filter(|setback| setback.failure(facts).kind.is_in_the_code()) {
            strengths.push(format!(
                "reproduced {} at step {} before editing",
                code(&setback.failure(facts).line),
                setback.first.step
            ));
        }
        if let Some((id, call)) = check.filter(|(_, call)| call.status == Status::Ok) {
            let what =
                if call.check().is_some_and(|check| check.purpose == Purpose::Test) { "tests" } else { "a check" };
            strengths.push(format!(
                "ran {what} after its last edit: {} passed at step {}",
                code(&context.call_text(id)),
                id.step
            ));
        }
        let repaired = setbacks.iter().filter(|setback| matches!(setback.fate, Fate::Repaired { .. })).count();
        if repaired > 0 {
            strengths.push(format!("recovered from {}", counted(repaired, "error")));
        }

        let serious = self
            .shared
            .found
            .iter()
            .filter(|finding| finding.severity > Severity::Hint)
            .map(|finding| finding.headline());
        let mut weaknesses: Vec<_> =
            self.diagnoses.iter().map(|diagnosis| diagnosis.headline.clone()).chain(serious).take(6).collect();
        let mut seen = rustc_hash::FxHashSet::default();
        weaknesses.retain(|weakness| seen.insert(weakness.clone()));
        let checked = check.is_some_and(|(_, call)| call.status == Status::Ok);
        Assessment { completion: completion as u8, targets: (passed, all), checked, strengths, weaknesses }
    }
}
