//! The decisive step, its symptoms and the findings, each at the start of its record.

use lsp_types::*;
use trajlint_analysis::Finding;
use trajlint_model::{Basis, Comment, Diagnosis, Link, LinkRole, Severity, StepId, one_line};
use trajlint_report::chance;

use super::content::rule_page;
use crate::protocol::Form;
use crate::view::{Document, View};

pub const SOURCE: &str = "trajlint";
const LONGEST_MESSAGE: usize = 600;
const RUNNERS_UP: usize = 2;

pub fn all(document: &Document) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for view in document.views() {
        for diagnosis in view.analysis().diagnoses() {
            diagnostics.push(of_diagnosis(view, diagnosis));
            diagnostics.extend(diagnosis.chain.iter().filter_map(|link| of_symptom(view, diagnosis, link)));
        }
        diagnostics.extend(view.analysis().comments().iter().map(|comment| of_comment(view, comment)));
        diagnostics.extend(view.analysis().findings().iter().map(|finding| of_finding(view, finding)));
    }
    if document.options.lacks("/textDocument/publishDiagnostics", "relatedInformation") {
        diagnostics.iter_mut().for_each(|diagnostic| diagnostic.related_information = None);
    }
    diagnostics
}

pub fn report(items: Vec<Diagnostic>) -> DocumentDiagnosticReportResult {
    let full_document_diagnostic_report = FullDocumentDiagnosticReport { result_id: None, items };
    DocumentDiagnosticReport::Full(RelatedFullDocumentDiagnosticReport {
        related_documents: None,
        full_document_diagnostic_report,
    })
    .into()
}

fn of_diagnosis(view: View, diagnosis: &Diagnosis) -> Diagnostic {
    let rivals = diagnosis.candidates.iter().skip(1).take(RUNNERS_UP);
    let rivals: Vec<_> =
        rivals.map(|rival| (rival.step, format!("step {} ({})", rival.step, chance(rival.score)))).collect();
    let mut message = diagnosis.title(view.run().steps.len());
    if diagnosis.is_guess() && !rivals.is_empty() {
        message +=
            &format!("; also possible: {}", rivals.iter().map(|(_, words)| &**words).collect::<Vec<_>>().join(", "));
    }
    if diagnosis.basis == Basis::Model {
        message += &format!(". {}", diagnosis.explanation.cause);
    }
    let chain = diagnosis.chain.iter().map(|link| related(view.link(link), &link.text));
    let rivals = rivals.iter().map(|(step, words)| related(view.step(*step), &format!("also possible: {words}")));
    let range = diagnosis.decisive().map_or_else(|| here_or_top(view, view.verdict()), |step| view.step_here(step));
    diagnostic(range, severity(diagnosis.severity()), "decisive-step", &message, chain.chain(rivals).collect())
}

/// `None` for what is in another file, or has a finding of its own.
fn of_symptom(view: View, diagnosis: &Diagnosis, link: &Link) -> Option<Diagnostic> {
    let cause = diagnosis.decisive().filter(|&cause| link.step != Some(cause))?;
    let is_found = |finding: &Finding| {
        finding.step == link.step
            && finding.severity > Severity::Hint
            && finding.evidence.first() == link.evidence.as_ref()
    };
    if !matches!(link.role, LinkRole::Effect | LinkRole::Symptom) || view.analysis().findings().iter().any(is_found) {
        return None;
    }
    let range = match (record_of(view, link), link.step) {
        (Some(location), _) if location.uri == view.uri() => location.range,
        (_, step) => view.step_here(step?),
    };
    let message = format!("{}; this goes back to step {cause}", link.text);
    let related = vec![
        related(view.step(cause), &format!("step {cause}: {}", diagnosis.headline)),
        related(view.link(link), "the evidence"),
    ];
    Some(diagnostic(range, DiagnosticSeverity::INFORMATION, "symptom", &message, related))
}

/// The start of the record that holds a link's evidence. A transcript's lines are short, so there it is the evidence.
fn record_of(view: View, link: &Link) -> Option<Location> {
    let span = link.evidence.as_ref()?.span;
    if view.form == Form::Transcript {
        return Some(view.link(link));
    }
    let of_step = view.analysis().place_at(span.file, span.start).map(|place| place.record);
    let others = view.run().prompts.iter().map(|prompt| prompt.record).chain(view.run().ending.record);
    Some(
        view.record(
            of_step.into_iter().chain(others).find(|record| record.touches(span.file, span.start)).unwrap_or(span),
        ),
    )
}

fn of_finding(view: View, finding: &Finding) -> Diagnostic {
    let range = match finding.step {
        Some(step) => view.step_here(step),
        None => here_or_top(view, view.record(finding.span(view.run()))),
    };
    let evidence = finding.evidence.iter().map(|evidence| match evidence.quote.trim() {
        "" => related(view.evidence(evidence), "here"),
        quote => related(view.evidence(evidence), quote),
    });
    let cause = |&step: &StepId| {
        related(view.step(step), &format!("goes back to step {step}: {}", view.analysis().summary(step).label(80)))
    };
    let related = evidence.chain(finding.causes.iter().map(cause)).collect();
    Diagnostic {
        code_description: rule_page(&view.document.options, finding.rule.id).map(|href| CodeDescription { href }),
        ..diagnostic(range, severity(finding.severity), finding.rule.id, &finding.message(), related)
    }
}

fn of_comment(view: View, comment: &Comment) -> Diagnostic {
    let asked = comment.question.as_ref().map(|question| format!("asked “{}”, ", one_line(question, 100)));
    let message = format!("{}{} says: {}", asked.unwrap_or_default(), comment.model, comment.answer);
    let quotes = comment.evidence.iter().map(|evidence| related(view.evidence(evidence), &evidence.quote));
    diagnostic(view.step_here(comment.step), DiagnosticSeverity::INFORMATION, "explanation", &message, quotes.collect())
}

fn here_or_top(view: View, location: Location) -> Range {
    if location.uri == view.uri() { location.range } else { view.top().range }
}

fn related(location: Location, message: &str) -> DiagnosticRelatedInformation {
    DiagnosticRelatedInformation { location, message: one_line(message, LONGEST_MESSAGE) }
}

fn diagnostic(
    range: Range,
    severity: DiagnosticSeverity,
    code: &str,
    message: &str,
    related: Vec<DiagnosticRelatedInformation>,
) -> Diagnostic {
    let (code, message) = (NumberOrString::String(code.to_owned()), one_line(message, LONGEST_MESSAGE));
    Diagnostic::new(range, Some(severity), Some(code), Some(SOURCE.to_owned()), message, Some(related), None)
}

fn severity(severity: Severity) -> DiagnosticSeverity {
    match severity {
        Severity::Error => DiagnosticSeverity::ERROR,
        Severity::Warning => DiagnosticSeverity::WARNING,
        Severity::Hint => DiagnosticSeverity::HINT,
    }
}
