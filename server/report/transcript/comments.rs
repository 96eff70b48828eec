//! What a model has said of a step.

use trajlint_model::{Basis, StepId};

use super::writer::Writer;

impl Writer<'_> {
    /// Its account of the failure, for where only the title stands.
    pub fn models_account(&mut self, id: StepId) {
        let diagnoses = self.analysis.diagnoses().iter().filter(|diagnosis| diagnosis.basis == Basis::Model);
        for diagnosis in diagnoses.filter(|diagnosis| diagnosis.decisive() == Some(id)) {
            self.remark("Why:", &format!("{} {}", diagnosis.explanation.cause, diagnosis.explanation.mechanism));
        }
    }

    /// Its replies to questions about the step, each with the passages that it rests on.
    pub fn comments(&mut self, id: StepId) {
        for comment in self.analysis.comments_on(id) {
            if let Some(question) = &comment.question {
                self.remark("You asked:", question);
            }
            self.remark(&format!("{} says:", comment.model), &comment.answer);
            for evidence in &comment.evidence {
                let Some(step) = evidence.step else { continue };
                self.remark(&format!("From step {step}:"), &format!("`{}`", evidence.quote.replace('`', "'")));
            }
        }
    }
}
