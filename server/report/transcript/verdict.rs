//! What we and the verifier say of a run: the top and the end of a transcript, and why a step matters.

use trajlint_analysis::{Analysis, Finding};
use trajlint_model::{Diagnosis, EndingKind, Link, LinkRole, Outcome, Severity, StepId, one_line};

use super::map::Subject;
use super::markdown::{code, sentence};
use super::writer::Writer;
use crate::words::{chance, counted};

const MOST_LISTED: usize = 20;
const RUNNERS_UP: usize = 2;

pub(super) fn line(analysis: &Analysis) -> String {
    let run = analysis.run();
    if let Some(diagnosis) = analysis.diagnoses().first() {
        return diagnosis.title(run.steps.len());
    }
    let warnings = analysis.findings().iter().filter(|finding| finding.severity > Severity::Hint).count();
    let counts = [(analysis.incidents().len(), "incident"), (warnings, "finding")];
    let found: Vec<_> =
        counts.into_iter().filter(|&(count, _)| count > 0).map(|(count, noun)| counted(count, noun)).collect();
    let steps = counted(run.steps.len(), "step");
    match run.verdict.outcome {
        Outcome::Passed if found.is_empty() => format!("passed in {steps}"),
        Outcome::Passed => format!("passed in {steps}, with {}", found.join(" and ")),
        _ if found.is_empty() => format!("no failure found in {steps}"),
        _ => format!("{} in {steps}", found.join(" and ")),
    }
}

impl<'a> Writer<'a> {
    pub fn opening(&mut self, name: &str) {
        let (analysis, run) = (self.analysis, self.analysis.run());
        self.section(Subject::Verdict, None);
        self.heading(1, &sentence(name));
        let makers = [&run.producer, &run.model].into_iter().flatten().map(|name| code(&one_line(name, 60)));
        let size = [counted(run.steps.len(), "step"), format!("outcome {}", run.verdict.outcome.name())];
        self.paragraph(&makers.chain(size).collect::<Vec<_>>().join(" · "));
        self.diagnoses();

        let findings: Vec<_> = analysis.findings().iter().filter(|finding| finding.severity > Severity::Hint).collect();
        if !findings.is_empty() {
            self.heading(2, "Findings");
            for finding in findings.iter().take(MOST_LISTED) {
                self.section(Subject::Reference(finding.step), Some(finding.span(self.analysis.run())));
                let step = finding.step.map(|step| format!("step {step}, ")).unwrap_or_default();
                self.line(&format!("- {step}**{}**: {}", finding.rule.id, sentence(&finding.message())));
            }
            self.end_list(findings.len());
        }
        self.incident_list();
    }

    pub fn diagnoses(&mut self) {
        let analysis = self.analysis;
        if analysis.diagnoses().is_empty() {
            self.paragraph(&format!("**{}**", line(analysis)));
        }
        analysis.diagnoses().iter().for_each(|diagnosis| self.diagnosis(diagnosis));
    }

    fn diagnosis(&mut self, diagnosis: &Diagnosis) {
        let explanation = &diagnosis.explanation;
        self.section(Subject::Reference(diagnosis.decisive()), None);
        self.heading(2, &sentence(&diagnosis.title(self.analysis.run().steps.len())));
        // The heading and the chain may have said it all.
        let cause = Some(&*explanation.cause).filter(|cause| !cause.contains(&diagnosis.headline));
        let mechanism = Some(&*explanation.mechanism).filter(|_| diagnosis.chain.len() < 2);
        let account = sentence(&format!("{} {}", cause.unwrap_or_default(), mechanism.unwrap_or_default()));
        if !account.is_empty() {
            self.paragraph(&account);
        }
        for link in &diagnosis.chain {
            self.section(Subject::Reference(link.step), link.evidence.as_ref().map(|evidence| evidence.span));
            let emphasis = if link.role == LinkRole::Cause { "**" } else { "" };
            self.line(&format!("- {emphasis}{}{emphasis}", sentence(&link.text)));
        }
        for candidate in
            diagnosis.candidates.iter().skip(1).take(RUNNERS_UP).filter(|candidate| candidate.score >= 0.05)
        {
            self.section(Subject::Reference(Some(candidate.step)), None);
            let reason = candidate.reasons.first().map(|reason| format!(": {}", sentence(reason))).unwrap_or_default();
            self.line(&format!("- also possible: step {} ({}){reason}", candidate.step, chance(candidate.score)));
        }
        self.end_list(0);
        for (label, text) in [("Fix", &explanation.immediate_fix), ("To prevent it", &explanation.long_term_fix)] {
            if !text.is_empty() {
                self.paragraph(&format!("**{label}:** {}", sentence(text)));
            }
        }
        if diagnosis.is_guess() {
            self.paragraph("The code action *Investigate with a model* may find more.");
        }
    }

    pub fn end_list(&mut self, items: usize) {
        self.section(Subject::Verdict, None);
        if items > MOST_LISTED {
            self.line(&format!("- and {} more", items - MOST_LISTED));
        }
        self.line("");
    }

    pub fn significance(&mut self, id: StepId) {
        let is_about_it = |link: &&Link| link.step == Some(id) || link.evidence.iter().any(|it| it.step == Some(id));
        let analysis = self.analysis;
        for diagnosis in analysis.diagnoses() {
            let Some(decisive) = diagnosis.decisive() else { continue };
            let headline = sentence(&diagnosis.headline);
            if decisive == id {
                self.diagnosis(diagnosis);
            } else if let Some(link) = diagnosis.chain.iter().find(is_about_it) {
                let relation = if link.role == LinkRole::Context { "Leads up to" } else { "Goes back to" };
                self.paragraph(&format!("**{relation} step {decisive}:** {headline}"));
            } else if let Some(rival) = diagnosis.candidates.iter().take(1 + RUNNERS_UP).find(|rival| rival.step == id)
            {
                let reasons = sentence(&rival.reasons.join("; "));
                self.paragraph(&format!("**Also a possible cause ({})** {reasons}", chance(rival.score)));
            }
        }
        self.incidents_caused_by(id);
        for finding in self.findings_at(Some(id)) {
            self.paragraph(&format!("**{}:** {}", finding.rule.id, sentence(&finding.message())));
        }
    }

    pub fn findings_at(&self, step: Option<StepId>) -> &'a [Finding] {
        let findings = self.analysis.findings();
        let rest = &findings[findings.partition_point(|finding| finding.step < step)..];
        &rest[..rest.partition_point(|finding| finding.step == step)]
    }

    pub fn closing(&mut self) {
        let run = self.analysis.run();
        let (ending, verdict) = (&run.ending, &run.verdict);
        let how = match ending.kind {
            EndingKind::Open => None,
            EndingKind::Finished => Some("the agent finished"),
            EndingKind::BudgetLimit => Some("out of budget"),
            EndingKind::ContextLimit => Some("out of context"),
            EndingKind::TimeLimit => Some("out of time"),
            EndingKind::ApiError => Some("the model's API failed"),
            EndingKind::Crashed => Some("the harness crashed"),
            EndingKind::Interrupted => Some("interrupted"),
        };
        if let Some(how) = how {
            self.section(Subject::Other, ending.record);
            self.heading(2, &format!("End: {how}"));
            self.prose(&ending.detail, self.output_lines);
        }
        if let Some(patch) = run.patch.as_ref().filter(|patch| !patch.is_empty()) {
            self.section(Subject::Other, patch.span());
            self.heading(2, "Patch handed in");
            self.listing("diff", patch, self.agent_lines());
        }
        if verdict.outcome == Outcome::Unknown {
            return;
        }
        self.section(Subject::Other, verdict.record);
        self.heading(2, &format!("Verifier: {}", verdict.outcome.name()));
        let failed: Vec<_> = verdict.tests.iter().filter(|test| !test.passed).collect();
        for test in failed.iter().take(MOST_LISTED) {
            self.section(Subject::Other, test.record);
            self.line(&format!("- ✗ {}", code(&one_line(&test.name, 200))));
        }
        if !failed.is_empty() {
            self.end_list(failed.len());
        }
        for (caption, text) in [("*Expected answer*", &verdict.expected_answer), ("*Output*", &verdict.output)] {
            if !text.is_empty() {
                self.section(Subject::Other, text.span());
                self.paragraph(caption);
                self.listing("text", text, self.agent_lines());
            }
        }
    }
}
