use rustc_hash::FxHashMap;
use trajlint_model::{Damage, DamageKind, EndingKind, Evidence, Severity};

use super::{Finding, Rule, Subject, Wording};
use crate::context::Context;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "damaged-log",
    severity: Severity::Warning,
    mode: &taxonomy::DAMAGED_LOG,
    prior: 0.0,
    preview: false,
    summary: "Part of the log could not be read, or would stop the agent from resuming it.",
    details: "Every whole record is still analysed. Damage that loses no step, such as a banner between records or a last \
              line that is still being written, is a hint.",
    check,
};

struct DamagedLog {
    /// The reader's own words.
    description: String,
    unlisted: usize,
}

impl Wording for DamagedLog {
    fn headline(&self) -> String {
        self.description.clone()
    }

    fn detail(&self) -> Option<String> {
        (self.unlisted > 0).then(|| format!("{} more like it follow", self.unlisted))
    }

    fn advice(&self) -> String {
        String::new()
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
        findings.push(
            Finding::new(&RULE, None, DamagedLog { description: damage.message.clone(), unlisted })
                .about(Subject::Value(format!("byte {}", damage.span.start)))
                .with_evidence(Evidence { step: None, quote: String::new(), span: damage.span })
                .hint_if(is_harmless(context, damage)),
        );
    }
}

fn is_harmless(context: &Context, damage: &Damage) -> bool {
    match damage.kind {
        DamageKind::StrayText | DamageKind::CutEnd => true,
        // A session that went on well after one shows that its release of the agent copes.
        DamageKind::EmptyTextBlock => {
            let later = context.run.steps.iter().rev().take_while(|step| step.span() > damage.span);
            later.take(10).count() == 10 && context.run.ending.kind != EndingKind::ApiError
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use trajlint_model::{Damage, DamageKind, Severity, Span};

    use crate::testing::Script;

    #[test]
    fn fires_on_damage_and_is_a_hint_when_nothing_is_lost() {
        let severities = |kinds: &[DamageKind]| {
            let damage =
                kinds.iter().map(|&kind| Damage { kind, span: Span::default(), run: 0, message: "damaged".into() });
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
