use rustc_hash::FxHashMap;
use trajlint_model::{DamageKind, Evidence, Severity, Span, StepId};

use super::{Finding, Rule, Subject, Wording};
use crate::context::Context;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "damaged-log",
    severity: Severity::Warning,
    mode: &taxonomy::DAMAGED_LOG,
    prior: 4.0,
    preview: false,
    summary: "Part of the log could not be read, or would stop the agent from resuming it.",
    details: "Every whole record is still analysed. Damage that loses no step, such as a banner between records or a last \
              line that is still being written, is a hint. What the agent mends by itself when it resumes, such as a call without a \
              result, counts only if the API refused the session for it.",
    check,
};

struct DamagedLog {
    /// The reader's own words.
    description: String,
    unlisted: usize,
    was_refused: bool,
}

impl Wording for DamagedLog {
    fn headline(&self) -> String {
        self.description.clone()
    }

    fn detail(&self) -> Option<String> {
        (self.unlisted > 0).then(|| format!("{} more like it follow", self.unlisted))
    }

    fn advice(&self) -> String {
        let advice = "Repair the log with `trajlint fix --apply repair`, since a retry sends the same history again";
        if self.was_refused { advice.to_owned() } else { String::new() }
    }
}

/// Each finding points at its own bytes, up to this many of a kind.
const MOST_OF_A_KIND: usize = 20;

fn check(context: &Context, findings: &mut Vec<Finding>) {
    let mut totals = FxHashMap::<DamageKind, usize>::default();
    for damage in context.damage {
        *totals.entry(damage.kind).or_default() += 1;
    }
    let mut counts = FxHashMap::<DamageKind, usize>::default();
    for damage in context.damage {
        let count = counts.entry(damage.kind).or_default();
        *count += 1;
        if *count > MOST_OF_A_KIND {
            continue;
        }
        let unlisted = if *count == MOST_OF_A_KIND { totals[&damage.kind] - *count } else { 0 };
        // The API's refusal came later, but the step that brought the thing in is what ended the run.
        let step = if damage.was_refused { step_holding(context, damage.span) } else { None };
        let call = step.and_then(|step| context.first_call(step));
        let quote = call.map(|call| context.did(call, "").quote).unwrap_or_default();
        let seen = DamagedLog { description: damage.message.clone(), unlisted, was_refused: damage.was_refused };
        findings.push(
            Finding::new(&RULE, step, seen)
                .about(Subject::Value(format!("byte {}", damage.span.start)))
                .with_evidence(Evidence { step, quote, span: damage.span })
                .hint_if(damage.is_harmless)
                .failing_if(step.is_some()),
        );
    }
}

fn step_holding(context: &Context, span: Span) -> Option<StepId> {
    let holds = |record: Span| record.touches(span.file, span.start);
    let mut steps = context.run.numbered_steps();
    steps.find(|(_, step)| step.records.iter().copied().chain(step.result_records()).any(holds)).map(|(id, _)| id)
}

#[cfg(test)]
mod tests {
    use trajlint_model::{Damage, DamageKind, Severity, Span};

    use crate::testing::Script;

    #[test]
    fn fires_on_damage_and_is_a_hint_when_nothing_is_lost() {
        let severities = |kinds: &[DamageKind]| {
            let damage = kinds.iter().map(|&kind| Damage::new(kind, Span::default(), "damaged"));
            Script::new("Look")
                .say("Done.")
                .analyse_damaged(damage.collect())
                .findings()
                .iter()
                .map(|it| it.severity)
                .collect::<Vec<_>>()
        };
        assert_eq!(severities(&[DamageKind::BrokenRecord, DamageKind::StrayText]), [Severity::Warning, Severity::Hint]);
        assert_eq!(severities(&[]), []);
    }
}
