//! What the offline analysis makes of the steps in question. The one request offers it as unproven.

use trajlint_model::{Severity, StepId, one_line};

use super::Inspector;

const MOST_CANDIDATES: usize = 3;
const MOST_OF_A_KIND: usize = 6;

impl Inspector<'_> {
    /// In about `budget` tokens; nothing if there are none.
    pub(crate) fn unproven_leads(&self, budget: usize) -> String {
        let leads = [self.diagnosis_leads(), self.finding_leads(), self.incident_leads()].concat();
        if leads.is_empty() {
            return String::new();
        }
        let leads: Vec<_> = leads.iter().map(|lead| one_line(&self.remark(lead), 320)).collect();
        let heading = "Unproven leads, from rules that do not understand the task and are often wrong:";
        format!("{heading}\n{}", self.notes(&leads.join("\n"), budget))
    }

    fn diagnosis_leads(&self) -> Vec<String> {
        let Some(diagnosis) = self.offline_diagnosis() else { return Vec::new() };
        let mut leads = Vec::new();
        if !diagnosis.is_guess() {
            leads.push(format!("A rule concludes: {}", diagnosis.title(self.steps.len())));
        }
        // In order of time and without chances, so that the ranking does not pass for evidence.
        let mut steps: Vec<_> = diagnosis.candidates.iter().take(MOST_CANDIDATES).map(|it| it.step).collect();
        steps.sort();
        let steps: Vec<_> = steps.iter().map(StepId::to_string).collect();
        if !steps.is_empty() {
            leads.push(format!("Steps that look like decisive ones by their kind and place: {}", steps.join(", ")));
        }
        leads
    }

    fn finding_leads(&self) -> Vec<String> {
        let mut findings: Vec<_> = self.analysis.findings().iter().filter(|it| it.severity > Severity::Hint).collect();
        findings.retain(|finding| finding.step.is_none_or(|step| self.scope.steps.contains(&step.0)));
        if let Some(focus) = self.focus {
            findings.sort_by_key(|finding| finding.step.map_or(usize::MAX, |step| step.0.abs_diff(focus.0)));
        }
        let leads = findings.iter().take(MOST_OF_A_KIND).map(|finding| match finding.step {
            Some(step) => format!("{} at step {step}: {}", finding.rule.id, finding.message()),
            None => format!("{}: {}", finding.rule.id, finding.message()),
        });
        leads.collect()
    }

    /// The nearest to the step that is asked about; for a failure, the last that were left open.
    fn incident_leads(&self) -> Vec<String> {
        let steps = &self.scope.steps;
        let mut incidents = self.analysis.incidents();
        incidents.retain(|incident| (steps.start..=steps.end).contains(&incident.steps_before()));
        match self.focus {
            Some(focus) => incidents.sort_by_key(|incident| incident.steps_before().abs_diff(focus.0)),
            None => incidents.sort_by_key(|it| (it.repaired_by().is_some(), steps.end - it.steps_before())),
        }
        let leads = incidents.iter().take(MOST_OF_A_KIND).map(|incident| match incident.step() {
            Some(step) => format!("At step {step}: {}", incident.summary()),
            None => format!("After step {}: {}", incident.steps_before(), incident.summary()),
        });
        leads.collect()
    }
}
