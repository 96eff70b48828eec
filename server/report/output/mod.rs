//! The output formats of `check`, one file each.

mod github;
mod sarif;
pub mod text;
mod writer;

use trajlint_model::Severity;

pub use writer::{Format, Writer};

use crate::record::{Diagnosis, Finding, Record};
use crate::words::chance;

/// A runner-up with a lower score is not worth a reader's time.
const LEAST_SCORE: f64 = 0.03;

/// Such as "also possible: step 9 (11%), step 3 (4%)".
pub(crate) fn runners_up(diagnosis: &Diagnosis) -> Option<String> {
    // A verdict that is not sure always names the next two.
    let is_sure = diagnosis.severity == Severity::Error;
    let others = diagnosis.candidates.iter().skip(1).take(2).filter(|other| !is_sure || other.score >= LEAST_SCORE);
    let others: Vec<_> = others.map(|other| format!("step {} ({})", other.step, chance(other.score))).collect();
    (!others.is_empty()).then(|| format!("also possible: {}", others.join(", ")))
}

fn shown_findings(record: &Record, hints: bool) -> impl Iterator<Item = &Finding> {
    record.findings.iter().filter(move |finding| hints || finding.severity > Severity::Hint)
}

fn with_step(finding: &Finding) -> String {
    finding.step.map_or_else(|| finding.message.clone(), |step| format!("step {step}: {}", finding.message))
}

/// Trace text with no way to steer a terminal: no escape codes, line breaks or changes of writing direction.
pub(crate) fn inert(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}'), "\u{fffd}")
}

/// A diagnosis as lines of plain text: the verdict, the chain, the runners-up and the fix.
fn story(diagnosis: &Diagnosis) -> Vec<String> {
    let chain = diagnosis.chain.iter().map(|link| link.text.clone());
    let fix = Some(diagnosis.immediate_fix.clone()).filter(|fix| !fix.is_empty());
    std::iter::once(diagnosis.title.clone()).chain(chain).chain(runners_up(diagnosis)).chain(fix).collect()
}
