//! From an analysis to its record.

use trajlint_analysis::Analysis;
use trajlint_model::{self as model, Evidence, FileId, Span, Trace, one_line};

use super::{Candidate, Cause, Diagnosis, Finding, Incident, Link, Location, Quote, Record, SCHEMA};

const QUOTE_WIDTH: usize = 240;

impl Record {
    /// `analysis` is of the run at `index` in `trace`.
    pub fn new(trace: &Trace, index: usize, analysis: &Analysis) -> Self {
        let (builder, run) = (Builder { trace, analysis }, analysis.run());
        Self {
            schema: SCHEMA,
            file: builder.path(FileId::MAIN),
            run: trace.run_number(index),
            format: trace.format.clone(),
            steps: run.steps.len(),
            tool_calls: run.tool_calls(),
            outcome: run.verdict.outcome,
            diagnoses: analysis.diagnoses().iter().map(|diagnosis| builder.diagnosis(diagnosis)).collect(),
            findings: analysis.findings().iter().map(|finding| builder.finding(finding)).collect(),
            incidents: analysis.incidents().iter().map(|incident| builder.incident(incident)).collect(),
            shares_file: trace.runs.len() > 1 || trace.run_number(index) > 0 || is_followed(trace, index),
            id: run.id.clone(),
            task: run.task_id.clone(),
            request: run.task().map(|task| one_line(&task.text.head(1024), QUOTE_WIDTH)).unwrap_or_default(),
            agent: run.producer.clone(),
            model: run.model.clone(),
            score: run.verdict.score,
            usage: run.usage,
            duration_ms: run.duration_ms,
            waiting_fork: !run.has_run() && (run.fork.is_some() || run.inherited_steps > 0),
            ..Self::default()
        }
    }
}

/// The first part of a huge file can hold just one run.
fn is_followed(trace: &Trace, index: usize) -> bool {
    trace.runs[index].span.end < trace.source(FileId::MAIN).text().len()
}

struct Builder<'a> {
    trace: &'a Trace,
    analysis: &'a Analysis,
}

impl Builder<'_> {
    fn diagnosis(&self, diagnosis: &model::Diagnosis) -> Diagnosis {
        let (run, words) = (self.analysis.run(), &diagnosis.explanation);
        let candidates = diagnosis.candidates.iter().map(|candidate| Candidate {
            step: candidate.step,
            agent: run.step(candidate.step).agent_name().to_owned(),
            score: candidate.score,
            location: self.location(run.step(candidate.step).span()),
            reasons: candidate.reasons.clone(),
        });
        let chain = diagnosis.chain.iter().map(|link| Link {
            role: link.role,
            step: link.step,
            text: link.text.clone(),
            evidence: link.evidence.as_ref().map(|evidence| self.quote(evidence)),
        });
        Diagnosis {
            basis: diagnosis.basis,
            rule: diagnosis.rule.clone(),
            blame: diagnosis.blame,
            category: diagnosis.category,
            confidence: diagnosis.confidence,
            explanation: format!("{} {}", words.cause, words.mechanism).trim_end().to_owned(),
            candidates: candidates.collect(),
            title: diagnosis.title(run.steps.len()),
            origin: diagnosis.origin.clone(),
            headline: diagnosis.headline.clone(),
            severity: diagnosis.severity(),
            unclear: diagnosis.is_unclear(),
            mode: diagnosis.mode.clone(),
            episode: diagnosis.episode,
            location: self.location(diagnosis.decisive().map_or(run.span, |step| run.step(step).span())),
            chain: chain.collect(),
            cause: words.cause.clone(),
            counterfactual: words.counterfactual.clone(),
            immediate_fix: words.immediate_fix.clone(),
            long_term_fix: words.long_term_fix.clone(),
        }
    }

    fn finding(&self, finding: &trajlint_analysis::Finding) -> Finding {
        Finding {
            id: finding.id(),
            subjects: finding.subjects.clone(),
            rule: finding.rule.id.to_owned(),
            severity: finding.severity,
            step: finding.step,
            message: finding.message(),
            causes: finding.causes.clone(),
            location: self.location(finding.span(self.analysis.run())),
            evidence: finding.evidence.iter().map(|evidence| self.quote(evidence)).collect(),
        }
    }

    fn incident(&self, incident: &trajlint_analysis::Incident) -> Incident {
        let mut causes = incident.causes().into_iter().map(|cause| Cause {
            step: cause.step,
            location: self.location(self.analysis.run().step(cause.step).span()),
            why: self.analysis.why(cause),
            shown: cause.is_shown(),
        });
        Incident {
            kind: incident.kind(),
            step: incident.step(),
            location: self.location(incident.record()),
            message: incident.message(),
            cause: incident.cause().and_then(|_| causes.next()),
            other_causes: causes.collect(),
            repaired: incident.repaired_by(),
            fate: incident.fate(),
        }
    }

    fn quote(&self, evidence: &Evidence) -> Quote {
        Quote { quote: one_line(&evidence.quote, QUOTE_WIDTH), location: self.location(evidence.span) }
    }

    fn location(&self, span: Span) -> Location {
        let model::Location { line, column, offset } = self.trace.location(span);
        Location { line, column, offset, file: (span.file != FileId::MAIN).then(|| self.path(span.file)) }
    }

    fn path(&self, file: FileId) -> String {
        self.trace.source(file).path().to_string_lossy().into_owned()
    }
}
