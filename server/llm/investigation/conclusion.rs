//! The last request: weigh the candidates in their surroundings, and explain the one that holds.

use super::{Asker, Budget, Investigation, Share, Stage, Suspect};
use crate::{Answer, Error, Prompt, Report};

impl Investigation<'_> {
    /// With no suspects, the model finds the step in this one request.
    pub(super) async fn conclude(&self, asker: Asker<'_>, suspects: &[Suspect]) -> Result<Answer, Error> {
        let lead = self.lead().filter(|lead| !suspects.is_empty() && suspects.iter().all(|it| it.step != lead.step));
        let all: Vec<_> = suspects.iter().cloned().chain(lead).collect();
        let is_disputed = all.iter().any(|suspect| suspect.step != all[0].step);
        let cross_examines = is_disputed && self.method.has(Stage::CrossExamination);
        let examined = if cross_examines { &all } else { &suspects[..suspects.len().min(1)] };
        let check = |mut report: Report| {
            let backers = suspects.iter().filter(|suspect| Some(suspect.step.number()) == report.step()).count();
            suspects.iter().rev().for_each(|suspect| report.add_runner_up(suspect.step.number()));
            let mut answer = Answer::new(asker.model.name(), report);
            answer.corroborated = backers > 1;
            answer.diagnosis(self.inspector.analysis, &self.inspector.scope).map(|_| answer)
        };
        let stage = if cross_examines { Stage::CrossExamination } else { Stage::Report };
        self.ask(asker, stage, |budget| self.conclusion_prompt(budget, examined), check).await
    }

    /// The offline verdict gets a hearing when it has evidence to show, though not as a reading.
    fn lead(&self) -> Option<Suspect> {
        let mut diagnoses = self.inspector.analysis.diagnoses().iter().filter(|_| self.method.has(Stage::Leads));
        let diagnosis = diagnoses.find(|diagnosis| diagnosis.episode == self.inspector.scope.episode)?;
        let step = diagnosis.decisive().filter(|step| self.inspector.scope.steps.contains(&step.0))?;
        let evidence = format!("{} {}", diagnosis.explanation.cause, diagnosis.explanation.mechanism);
        (!diagnosis.is_unclear()).then_some(Suspect { step, evidence, related: Vec::new(), is_lead: true })
    }

    pub(super) fn conclusion_prompt(&self, budget: &Budget, suspects: &[Suspect]) -> Prompt {
        let inspector = &self.inspector;
        let weigh = |index: usize, saliency: f64| {
            let nearness = suspects.iter().map(|suspect| match suspect.step.0.abs_diff(index) {
                0 => 200.0,
                _ if suspect.related.iter().any(|step| step.0 == index) => 10.0,
                1 => 5.0,
                _ => saliency / 100.0,
            });
            nearness.reduce(f64::max).unwrap_or(1.0)
        };
        let brief = inspector.brief(budget.brief(Share::CONCLUSION));
        let trace = inspector.fold_by(0..inspector.scope.steps.end, budget.trace(Share::CONCLUSION, &brief), weigh);
        let findings = suspects.iter().map(|suspect| {
            let source = if suspect.is_lead { "An unproven lead from rules points to" } else { "A reading chose" };
            format!("{source} step {}:\n{}", suspect.step, inspector.notes(&suspect.evidence, budget.notes()))
        });
        let question = match suspects.len() {
            0 => include_str!("../prompts/single.md"),
            1 => include_str!("../prompts/confirm.md"),
            _ => include_str!("../prompts/cross-examine.md"),
        };
        self.prompt(&[&brief, &trace, &findings.collect::<String>(), question, Report::GUIDE])
    }
}
