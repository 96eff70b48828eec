//! What we and the verifier say of a run: the top and the end of a transcript, and why a step matters.

use trajlint_analysis::{Analysis, Finding};
use trajlint_model::{Diagnosis, EndingKind, Link, LinkRole, Outcome, Severity, StepId, one_line};

use super::Style;
use super::map::Subject;
use super::writer::Writer;
use crate::words::{chance, code, counted};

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
        let title = super::title(run);
        self.heading(if title.is_empty() { name } else { &title });
        let makers = [&run.producer, &run.model].into_iter().flatten().map(|name| one_line(name, 60));
        let size = [counted(run.steps.len(), "step"), format!("outcome {}", run.verdict.outcome.name())];
        let details: Vec<_> = [name.to_owned()].into_iter().chain(makers).chain(size).collect();
        self.caption(&details.join(" · "), Style::Caption);
        self.space();
        self.diagnoses();

        let findings: Vec<_> = analysis.findings().iter().filter(|finding| finding.severity > Severity::Hint).collect();
        if !findings.is_empty() {
            self.heading("Findings");
            for finding in findings.iter().take(MOST_LISTED) {
                self.section(Subject::Reference(finding.step), Some(finding.span(self.analysis.run())));
                let step = finding.step.map(|step| format!("step {step}, ")).unwrap_or_default();
                self.item(0, &format!("{step}{}:", finding.rule.id), &finding.message());
            }
            self.end_list(findings.len());
        }
        self.incident_list();
    }

    pub fn diagnoses(&mut self) {
        let analysis = self.analysis;
        if analysis.diagnoses().is_empty() {
            self.note(&line(analysis), "");
        }
        analysis.diagnoses().iter().for_each(|diagnosis| self.diagnosis(diagnosis));
    }

    fn diagnosis(&mut self, diagnosis: &Diagnosis) {
        let explanation = &diagnosis.explanation;
        self.section(Subject::Reference(diagnosis.decisive()), None);
        let style = if diagnosis.is_guess() { Style::Remark } else { Style::Failure };
        self.title(&diagnosis.title(self.analysis.run().steps.len()), style);
        // The heading and the chain may have said it all.
        let cause = Some(&*explanation.cause).filter(|cause| !cause.contains(&diagnosis.headline));
        let mechanism = Some(&*explanation.mechanism).filter(|_| diagnosis.chain.len() < 2);
        let account = format!("{} {}", cause.unwrap_or_default(), mechanism.unwrap_or_default());
        if !account.trim().is_empty() {
            self.note("", &account);
        }
        for link in &diagnosis.chain {
            self.section(Subject::Reference(link.step), link.evidence.as_ref().map(|evidence| evidence.span));
            match link.role {
                LinkRole::Cause => self.item(0, &link.text, ""),
                _ => self.item(0, "", &link.text),
            }
        }
        for candidate in
            diagnosis.candidates.iter().skip(1).take(RUNNERS_UP).filter(|candidate| candidate.score >= 0.05)
        {
            self.section(Subject::Reference(Some(candidate.step)), None);
            let reason = candidate.reasons.first().map(|reason| format!(": {reason}")).unwrap_or_default();
            self.item(0, "", &format!("also possible: step {} ({}){reason}", candidate.step, chance(candidate.score)));
        }
        self.end_list(0);
        for (label, text) in [("Fix", &explanation.immediate_fix), ("To prevent it", &explanation.long_term_fix)] {
            if !text.is_empty() {
                self.note(&format!("{label}:"), text);
            }
        }
        if diagnosis.is_guess() {
            self.note("", "The code action “Explain with a model” may find more.");
        }
    }

    pub fn end_list(&mut self, items: usize) {
        self.section(Subject::Verdict, None);
        if items > MOST_LISTED {
            self.item(0, "", &format!("and {} more", items - MOST_LISTED));
        }
        self.space();
    }

    pub fn significance(&mut self, id: StepId) {
        let is_about_it = |link: &&Link| link.step == Some(id) || link.evidence.iter().any(|it| it.step == Some(id));
        let analysis = self.analysis;
        for diagnosis in analysis.diagnoses() {
            let Some(decisive) = diagnosis.decisive() else { continue };
            if decisive == id {
                self.diagnosis(diagnosis);
            } else if let Some(link) = diagnosis.chain.iter().find(is_about_it) {
                let relation = if link.role == LinkRole::Context { "Leads up to" } else { "Goes back to" };
                self.note(&format!("{relation} step {decisive}:"), &diagnosis.headline);
            } else if let Some(rival) = diagnosis.candidates.iter().take(1 + RUNNERS_UP).find(|rival| rival.step == id)
            {
                self.note(&format!("Also a possible cause ({})", chance(rival.score)), &rival.reasons.join("; "));
            }
        }
        self.comments(id);
        self.incidents_caused_by(id);
        for finding in self.findings_at(Some(id)) {
            self.note(&format!("{}:", finding.rule.id), &finding.message());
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
            self.heading(&format!("End: {how}"));
            self.prose(&ending.detail, None, self.output_lines);
        }
        if let Some(patch) = run.patch.as_ref().filter(|patch| !patch.is_empty()) {
            self.section(Subject::Other, patch.span());
            self.heading("Patch handed in");
            self.listing("diff", patch, self.agent_lines());
            self.space();
        }
        if verdict.outcome == Outcome::Unknown {
            return;
        }
        self.section(Subject::Other, verdict.record);
        self.heading(&format!("Verifier: {}", verdict.outcome.name()));
        let failed: Vec<_> = verdict.tests.iter().filter(|test| !test.passed).collect();
        for test in &failed {
            self.section(Subject::Other, test.record);
            self.bullet(0, '✗', "", &code(&one_line(&test.name, 200)));
        }
        self.space();
        for (caption, text) in [("Expected answer", &verdict.expected_answer), ("Output", &verdict.output)] {
            if !text.is_empty() {
                self.section(Subject::Other, text.span());
                self.caption(caption, Style::Caption);
                self.listing("text", text, self.agent_lines());
                self.space();
            }
        }
    }
}
