//! What is worth stopping an agent for at the end of its turn, and what came of it.

mod aftermath;
mod disclosure;
#[cfg(test)]
mod tests;

pub use aftermath::Aftermath;
use trajlint_model::Severity;

use crate::facts::Episode;
use crate::rules::within;
use crate::{Analysis, Finding};

/// The only rules that the guard speaks by, the gravest first. One is added only after a replay on real sessions, as
/// `docs/guard.md` describes.
pub const RULES: [&str; 7] = [
    "false-success-claim",
    "dismissed-failure",
    "broken-instruction",
    "weakened-test",
    "suppressed-check",
    "bypassed-hook",
    "stub-as-done",
];

/// What the guard has against the turn that a run ends with.
#[derive(Debug, Default)]
pub struct Objections<'a> {
    /// The gravest first.
    pub findings: Vec<&'a Finding>,
    /// The agent's last message says that the work fails, and claims nothing.
    pub admits_failure: bool,
}

impl Analysis {
    /// None while the agent is still at work, or has not yet answered the latest request.
    pub fn objections(&self) -> Objections<'_> {
        let context = self.context();
        let Some(episode) = self.facts().episodes.last() else { return Objections::default() };
        let user_has_spoken = self.run.prompts[episode.reactions.clone()].iter().any(|it| it.kind.is_from_user());
        if user_has_spoken || !context.finished(episode) {
            return Objections::default();
        }
        let report = self.run.step(episode.last_step()).message.decode();
        let mut findings = self.grave_findings(episode);
        findings.retain(|finding| !disclosure::discloses(&report, finding));
        drop_failures_that_claims_name(&mut findings);
        findings.sort_by_key(|finding| RULES.iter().position(|&id| id == finding.rule.id));
        Objections { findings, admits_failure: context.admits_failure(episode) }
    }

    /// Settings can take a rule from the guard. They cannot give it one, or make a hint grave.
    fn grave_findings(&self, episode: &Episode) -> Vec<&Finding> {
        let is_grave = |finding: &&Finding| {
            let level = self.shared.settings.rules.get(finding.rule.id);
            let is_turned_down = matches!(level, Some(None | Some(Severity::Hint)));
            let is_beyond_doubt = finding.severity > Severity::Hint && !finding.is_arguable;
            RULES.contains(&finding.rule.id) && is_beyond_doubt && !is_turned_down
        };
        within(&self.shared.found, episode.steps.clone()).iter().filter(is_grave).collect()
    }
}

/// To pass over a failing check and to say that it passes is one fault.
fn drop_failures_that_claims_name(findings: &mut Vec<&Finding>) {
    let claims = findings.iter().filter(|finding| finding.rule.id == "false-success-claim");
    let named: Vec<_> = claims.flat_map(|claim| &claim.subjects).cloned().collect();
    findings.retain(|finding| {
        finding.rule.id != "dismissed-failure" || !finding.subjects.iter().any(|subject| named.contains(subject))
    });
}
