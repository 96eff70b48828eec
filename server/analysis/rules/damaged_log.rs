use trajlint_model::{Damage, DamageKind, EndingKind, Evidence, Severity};

use super::{Rule, Sighting};
use crate::context::Context;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "damaged-log",
    severity: Severity::Warning,
    mode: &taxonomy::DAMAGED_LOG,
    prior: 0.0,
    summary: "Part of the log could not be read, or would stop the agent from resuming it.",
    details: "Every whole record is still analysed. Damage that loses no step, such as a banner between records or a last \
              line that is still being written, is a hint.",
    check,
};

/// Each finding points at its own bytes, up to this many of a kind.
const MOST_OF_A_KIND: usize = 20;

fn check(context: &Context, sightings: &mut Vec<Sighting>) {
    let mut counts = rustc_hash::FxHashMap::<DamageKind, usize>::default();
    context.damage.iter().for_each(|damage| *counts.entry(damage.kind).or_default() += 1);
    let mut shown = rustc_hash::FxHashMap::<DamageKind, usize>::default();
    for damage in context.damage {
        let shown = shown.entry(damage.kind).or_default();
        *shown += 1;
        let more = counts[&damage.kind] - *shown;
        if *shown <= MOST_OF_A_KIND {
            sightings.push(Sighting {
                severity: if is_harmless(context, damage) { Severity::Hint } else { RULE.severity },
                detail: if *shown == MOST_OF_A_KIND && more > 0 {
                    format!("{more} more like it follow")
                } else {
                    String::new()
                },
                evidence: vec![Evidence { step: None, quote: String::new(), span: damage.span }],
                ..RULE.sighting(None, damage.message.clone())
            });
        }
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
