//! What the analysis says of each step, for a reader who only scrolls.

use std::collections::{BTreeMap, HashMap};

use trajlint_analysis::Analysis;
use trajlint_model::{Basis, LinkRole, Severity, StepId};

use crate::document::Tone;
use crate::record::Record;
use crate::survey::gathered;
use crate::words::sentence;

pub struct Mark {
    /// A word or two.
    pub badge: String,
    pub tone: Tone,
    pub text: String,
}

/// For each step, the weightiest first.
pub fn of(record: &Record) -> HashMap<StepId, Vec<Mark>> {
    let mut marks = HashMap::<_, Vec<_>>::new();
    let mut add = |step: Option<StepId>, badge: &str, tone, text: &str| {
        if let Some(step) = step {
            marks.entry(step).or_default().push(Mark { badge: badge.to_owned(), tone, text: sentence(text) });
        }
    };
    for diagnosis in &record.diagnoses {
        let (badge, tone) = match diagnosis.basis {
            Basis::Guess => ("best guess", Tone::Warning),
            Basis::Model => ("likely cause", Tone::Bad),
            _ => ("decisive step", Tone::Bad),
        };
        add(diagnosis.decisive(), badge, tone, &diagnosis.headline);
        for link in diagnosis.chain.iter().filter(|link| link.step != diagnosis.decisive()) {
            match link.role {
                LinkRole::Context => add(link.step, "before", Tone::Muted, &link.text),
                LinkRole::Cause | LinkRole::Effect => add(link.step, "effect", tone, &link.text),
                LinkRole::Symptom => add(link.step, "symptom", tone, &link.text),
            }
        }
    }
    for finding in record.findings.iter().filter(|finding| finding.severity > Severity::Hint) {
        add(finding.step, &finding.rule, Tone::Warning, &finding.message);
    }
    for incident in &record.incidents {
        let (kind, tone) =
            (incident.kind.name(), if incident.repaired.is_some() { Tone::Muted } else { Tone::Warning });
        let Some(cause) = &incident.cause else {
            add(incident.step, kind, tone, &format!("{}; {}", incident.message, incident.fate));
            continue;
        };
        let claim = if cause.shown { "caused" } else { "likely caused" };
        let account = format!("{claim} by step {}, which {}; {}", cause.step, cause.why, incident.fate);
        add(incident.step, kind, tone, &account);
        if incident.step != Some(cause.step) {
            let place = incident.step.map(|step| format!(" at step {step}")).unwrap_or_default();
            add(Some(cause.step), "cause", tone, &format!("{claim} a {kind}{place}: {}", incident.message));
        }
    }
    marks
}

/// For each cause, the lines that it is blamed for.
pub fn quotes(record: &Record, analysis: &Analysis) -> BTreeMap<StepId, Vec<String>> {
    /// A shorter one would match lines that it does not mean.
    const SHORTEST: usize = 10;
    let decisive = record.diagnoses.iter().filter_map(|it| Some((it.decisive()?, it.quote()?.quote.clone())));
    let causes = analysis.incidents().into_iter().filter_map(|incident| incident.cause());
    let quotes = decisive.chain(causes.map(|cause| (cause.step, analysis.evidence_of(cause).quote)));
    let trimmed = quotes.map(|(step, quote)| (step, quote.trim().trim_end_matches('…').to_owned()));
    gathered(trimmed.filter(|(_, quote)| quote.len() >= SHORTEST))
}
