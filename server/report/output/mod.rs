//! The output formats of `check`, one file each.

mod github;
mod sarif;
mod tally;
pub mod text;
mod writer;

use trajlint_model::Severity;

pub use writer::{Format, Writer};

use crate::record::{Diagnosis, Finding, Record};
use crate::words::chance;

/// Such as "also possible: step 9 (11%), step 3 (4%)".
fn runners_up(diagnosis: &Diagnosis) -> Option<String> {
    let others: Vec<_> =
        diagnosis.runners_up().map(|other| format!("step {} ({})", other.step, chance(other.score))).collect();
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
    text.replace(trajlint_model::steers_display, "\u{fffd}")
}

/// A diagnosis as lines of plain text: the verdict, the chain, the runners-up and the fix.
fn plain_lines(diagnosis: &Diagnosis) -> Vec<String> {
    let chain = diagnosis.chain.iter().map(|link| link.text.clone());
    let fix = Some(diagnosis.immediate_fix.clone()).filter(|fix| !fix.is_empty());
    std::iter::once(diagnosis.title.clone()).chain(chain).chain(runners_up(diagnosis)).chain(fix).collect()
}
