//! What was asked, how it was judged, and what the offline analysis makes of it.

use std::fmt::Write;

use trajlint_model::{EndingKind, Outcome, Severity};

use super::Inspector;
use super::fence::defuse;
use super::render::{clip, head};
use crate::tokens::BYTES_PER_TOKEN;

const MOST_LISTED: usize = 8;

impl Inspector<'_> {
    /// The task and the sign of failure, in about `budget` tokens.
    pub fn brief(&self, budget: usize) -> String {
        let (run, limit) = (&self.run, budget.saturating_mul(BYTES_PER_TOKEN));
        let reactions =
            self.scope.episode.map_or(0..0, |index| self.analysis.facts().episodes[index].reactions.clone());
        let reaction = run.prompts[reactions].iter().rfind(|prompt| prompt.kind.is_from_user());
        let mut judgement = self.tagged("verifier", &self.judgement(limit), limit / 2);
        if let Some(reaction) = reaction {
            judgement += &format!("The user then said:\n{}", self.tagged("user", &reaction.text.decode(), limit / 5));
        }
        if let Some(reference) = self.analysis.reference() {
            let text = self.remark(&format!("{}\n{}", reference.fix.decode(), reference.test_patch.decode()));
            let heading =
                format!("The changes of {} and its tests, which the agent could not see:", reference.kind.name());
            judgement += &format!("{heading}\n{}", self.tagged("reference", &text, limit / 3));
        }
        let task = self.request().map_or("(not recorded)".into(), |index| run.prompts[index].text.decode());
        self.tagged("task", &head(&task, limit.saturating_sub(judgement.len())), usize::MAX) + &judgement
    }

    /// The index of the prompt that the failed steps answer.
    pub(super) fn request(&self) -> Option<usize> {
        self.analysis.facts().episodes.get(self.episode()).and_then(|episode| episode.request)
    }

    /// The index of the episode that is asked about. A verdict on the whole run is one on its first request.
    pub(super) fn episode(&self) -> usize {
        match self.focus {
            Some(step) => self.analysis.facts().episodes.partition_point(|episode| episode.steps.end <= step.0),
            None => self.scope.episode.unwrap_or(0),
        }
    }

    /// Whether a verifier said more than that the run failed.
    pub(crate) fn has_test_results(&self) -> bool {
        let verdict = &self.analysis.run().verdict;
        !verdict.output.is_empty() || verdict.tests.iter().any(|test| !test.passed)
    }

    pub(super) fn judgement(&self, limit: usize) -> String {
        let (run, verdict) = (&self.run, &self.run.verdict);
        let mut lines = vec![match verdict.outcome {
            Outcome::Unknown => "No verdict is recorded.".to_owned(),
            outcome => format!("The run {}.", outcome.name()),
        }];
        if !matches!(run.ending.kind, EndingKind::Open | EndingKind::Finished) {
            lines.push(format!("It was stopped: {:?} {}", run.ending.kind, run.ending.detail.decode()));
        }
        if !verdict.expected_answer.is_empty() {
            lines.push(format!("The right answer: {}", verdict.expected_answer.decode()));
        }
        let calls = verdict.expected_calls.iter().flatten();
        lines.extend(calls.map(|call| format!("Expected call: {} {}", call.tool, call.arguments.decode())));
        lines.extend(verdict.expected_outputs.iter().map(|output| format!("Expected output: {}", output.decode())));
        lines.extend(verdict.tests.iter().filter(|test| !test.passed).take(MOST_LISTED).map(|test| {
            format!("Failed: {}{}", test.name, if test.passed_before { " (passed before the run)" } else { "" })
        }));
        let log = defuse(&verdict.output.decode());
        // A test log opens with its set-up; the errors are what is worth the room.
        let errors: Vec<_> = log.lines().filter(|line| is_error_line(line)).collect();
        let log = if log.len() > limit / 2 && !errors.is_empty() { errors.join("\n") } else { log };
        lines.push(clip(&log, limit / 2).into_owned());
        lines.join("\n")
    }

    /// The offline candidates, chain and findings, in about `budget` tokens.
    pub fn leads(&self, budget: usize) -> String {
        let (mut leads, analysis) = (String::new(), self.analysis);
        if let Some(diagnosis) = self.offline_diagnosis() {
            for candidate in diagnosis.candidates.iter().filter(|candidate| candidate.score >= 0.01) {
                let reason = candidate.reasons.first().map(|reason| format!(": {reason}")).unwrap_or_default();
                _ = writeln!(leads, "Suspect step {} ({:.0}%){reason}", candidate.step, candidate.score * 100.0);
            }
        }
        let serious = analysis.findings().iter().filter(|finding| {
            finding.severity > Severity::Hint && finding.step.is_none_or(|step| self.scope.steps.contains(&step.0))
        });
        for finding in serious.take(MOST_LISTED) {
            let place = finding.step.map(|step| format!(" at step {step}")).unwrap_or_default();
            _ = writeln!(leads, "{}{place}: {}", finding.rule.id, finding.message());
        }
        self.notes(&leads, budget)
    }

    /// Similar cases under their heading, in about `budget` tokens; nothing if there are none.
    pub fn precedents(&self, cases: &str, budget: usize) -> String {
        const HEADING: &str = "Mistakes that people confirmed in other, similar runs; this one may differ:";
        if cases.is_empty() { String::new() } else { format!("{HEADING}\n{}", self.notes(cases, budget)) }
    }

    /// Fences what the analysis or a model wrote about the run, since that can carry the trace's words along.
    pub fn notes(&self, text: &str, budget: usize) -> String {
        self.tagged("notes", &self.remark(text), budget.saturating_mul(BYTES_PER_TOKEN))
    }
}

fn is_error_line(line: &str) -> bool {
    ["E  ", "> ", "FAIL", "ERROR", "error"].iter().any(|start| line.starts_with(start))
        || ["Error:", "not found", " failed"].iter().any(|words| line.contains(words))
}
