use trajlint_model::{DamageKind, Evidence, Severity};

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
                severity: if matches!(damage.kind, DamageKind::StrayText | DamageKind::CutEnd) { Severity::Hint } else { RULE.severity },
                detail: if *shown == MOST_OF_A_KIND && more > 0 { format!("{more} more like it follow") } else { String::new() },
                evidence: vec![Evidence { step: None, quote: String::new(), span: damage.span }],
                ..RULE.sighting(None, damage.message.clone())
            });
        }
    }
}
