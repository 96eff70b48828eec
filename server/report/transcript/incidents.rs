//! Incidents in a transcript and in hovers: the list at the top, and what each step or prompt has to do with one.

use trajlint_analysis::Incident;
use trajlint_model::{Prompt, StepId};

use super::map::Subject;
use super::markdown::sentence;
use super::verdict::MOST_LISTED;
use super::writer::Writer;

/// A hover names this many of the incidents that a step caused, and of the causes of one output.
const MOST_IN_A_HOVER: usize = 5;

impl Writer<'_> {
    pub fn incident_list(&mut self) {
        let incidents = self.analysis.incidents();
        if incidents.is_empty() {
            return;
        }
        self.heading(2, "Incidents");
        for incident in incidents.iter().take(MOST_LISTED) {
            // Go to definition leads from the list to the symptom, and from there to its cause.
            self.section(Subject::Reference(None), Some(incident.record()));
            self.line(&format!("- {}: {}", place(incident), sentence(&incident.summary())));
        }
        self.end_list(incidents.len());
    }

    /// The incidents that show at the step, and those that it caused.
    pub fn incidents_of(&mut self, step: StepId) {
        let analysis = self.analysis;
        analysis.incidents_at(step).for_each(|incident| self.incident(&incident));
        for incident in analysis.incidents_caused_by(step).iter().take(MOST_IN_A_HOVER) {
            self.paragraph(&format!("**Shows {}:** {}", place(incident), sentence(&incident.message())));
        }
    }

    pub fn correction(&mut self, prompt: &Prompt) {
        if let Some(incident) = self.analysis.correction_in(prompt.record) {
            self.incident(&incident);
        }
    }

    fn incident(&mut self, incident: &Incident) {
        let causes = incident.causes();
        if causes.is_empty() {
            self.paragraph("**No step is shown to have caused this.**");
        }
        for cause in causes.into_iter().take(MOST_IN_A_HOVER) {
            let claim = if cause.is_shown() { "Caused by" } else { "Likely caused by" };
            self.paragraph(&format!("**{claim} step {}**, which {}", cause.step, sentence(&self.analysis.why(cause))));
        }
        self.paragraph(&format!("**Afterwards:** {}", sentence(&incident.fate())));
    }
}

fn place(incident: &Incident) -> String {
    match incident.step() {
        Some(step) => format!("at step {step}"),
        None => format!("after step {}", incident.steps_before()),
    }
}
