//! Incidents in a transcript and in hovers: the list at the top, and what each step or prompt has to do with one.

use trajlint_analysis::incidents::Cause;
use trajlint_analysis::{Incident, Part};
use trajlint_model::{CallId, Prompt, StepId};

use super::map::Subject;
use super::writer::Writer;

const MOST_INCIDENTS: usize = 20;
const MOST_AT_A_STEP: usize = 5;
/// Of one output.
const MOST_CAUSES: usize = 3;

impl Writer<'_> {
    pub fn incident_list(&mut self) {
        let incidents = self.analysis.incidents();
        if incidents.is_empty() {
            return;
        }
        self.heading("Incidents");
        // A long session is opened for what happened last.
        let earlier = incidents.len().saturating_sub(MOST_INCIDENTS);
        if earlier > 0 {
            self.item(0, "", &format!("{earlier} earlier ones are in the outline"));
        }
        for incident in &incidents[earlier..] {
            // Go to definition leads from each line to what it speaks of.
            self.section(Subject::Reference(None), Some(incident.evidence().span));
            let account = format!("{}; {}", incident.message(), incident.fate());
            self.bullet(0, mark(incident), &format!("{}:", place(incident)), &account);
            for cause in incident.causes().into_iter().take(MOST_CAUSES) {
                self.section(Subject::Reference(Some(cause.step)), None);
                let (lead, why) = self.caused_by(cause);
                self.item(1, &lead, &why);
            }
        }
        self.end_list(0);
    }

    pub fn index_incidents(&mut self) {
        for incident in self.analysis.incidents() {
            for call in incident.causes().into_iter().filter_map(|cause| cause.call) {
                self.effects.entry(call).or_default().push(incident);
            }
        }
    }

    /// Tells a reader who has jumped to a call why they are there.
    pub fn effects_of(&mut self, call: CallId) {
        for incident in self.effects.remove(&call).into_iter().flatten().take(MOST_AT_A_STEP) {
            self.effect(&incident, call.step);
        }
    }

    /// On a result, its own incident alone.
    pub fn incidents_at(&mut self, step: StepId, part: Part) {
        let incidents = match part {
            Part::Result(index) => Vec::from_iter(self.analysis.incident_at(CallId { step, index })),
            Part::Turn | Part::Reply => self.analysis.incidents_at(step).take(MOST_AT_A_STEP).collect(),
        };
        for incident in incidents {
            self.note("", &format!("✗ {}", incident.message()));
            self.incident(&incident);
        }
    }

    pub fn incidents_caused_by(&mut self, step: StepId) {
        for incident in self.analysis.incidents_caused_by(step).iter().take(MOST_AT_A_STEP) {
            self.effect(incident, step);
        }
    }

    fn effect(&mut self, incident: &Incident, of: StepId) {
        let is_shown = incident.causes().iter().any(|cause| cause.step == of && cause.is_shown());
        let claim = if is_shown { "caused" } else { "likely caused" };
        let lead = format!("Step {of} {claim} the {} {}:", incident.kind().name(), place(incident));
        self.remark(&lead, &incident.message_for(of));
    }

    pub fn correction(&mut self, prompt: &Prompt) {
        if let Some(incident) = self.analysis.correction_in(prompt.record) {
            self.incident(&incident);
        }
    }

    fn incident(&mut self, incident: &Incident) {
        let causes = incident.causes();
        if causes.is_empty() {
            self.note("No step is shown to have caused this.", "");
        }
        for cause in causes.into_iter().take(MOST_CAUSES) {
            let (lead, why) = self.caused_by(cause);
            self.note(&lead, &why);
        }
        self.note("Afterwards:", &incident.fate());
    }

    fn caused_by(&self, cause: &Cause) -> (String, String) {
        let claim = if cause.is_shown() { "Caused by" } else { "Likely caused by" };
        (format!("{claim} step {}", cause.step), format!(", which {}", self.analysis.why(cause)))
    }
}

/// A tick for an incident that was repaired, and a cross for any other.
pub fn mark(incident: &Incident) -> char {
    if incident.repaired_by().is_some() { '✓' } else { '✗' }
}

/// When it showed, as in "at step 7".
pub fn place(incident: &Incident) -> String {
    match incident.step() {
        Some(step) => format!("at step {step}"),
        None => format!("after step {}", incident.steps_before()),
    }
}
