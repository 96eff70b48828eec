//! Each rule's findings are signals, at their own step and at the step that led to them.

use trajlint_model::Severity;

use super::{Case, Cues, Story};
use crate::taxonomy;

pub fn at_step(case: &Case, cues: &mut Cues) {
    for sighting in case.sightings.iter().filter(|sighting| sighting.severity > Severity::Hint) {
        let Some(step) = sighting.step else { continue };
        cues.tell(step, sighting.rule.id, sighting.rule.prior, sighting.into());
        let last = sighting.evidence.last().and_then(|evidence| evidence.step).unwrap_or(step);
        if sighting.shows_failure
            && sighting.mode == &taxonomy::LOOP
            && last.0.saturating_sub(step.0) * 2 > case.steps.len()
        {
            cues.mark(step, "loop-that-fills-the-run", 1.5);
            // Corrupted calls repeat through no choice of the agent's.
            let is_corrupted = case.context.facts.step(step).calls.iter().any(|call| call.garbled.is_some());
            cues.explain(step, || (!is_corrupted).then(|| sighting.into()));
        }
        // A rule raises a cause to an error when the verifier's output bears it out.
        cues.mark(
            (sighting.severity > sighting.rule.severity && sighting.rule.prior >= 1.0).then_some(step),
            "borne-out",
            2.5,
        );
    }
}

pub fn repaired(case: &Case, cues: &mut Cues) {
    for sighting in case.sightings.iter().filter(|sighting| sighting.severity == Severity::Hint) {
        cues.mark(sighting.step, "any", 0.0);
    }
}

pub fn causes(case: &Case, cues: &mut Cues) {
    let context = case.context;
    for sighting in case.sightings.iter().filter(|sighting| sighting.severity > Severity::Hint) {
        // A rule that explains its own step lists only what led up to it.
        let Some(&step) = sighting.causes.first().filter(|_| sighting.rule.prior < 1.0) else { continue };
        let Some((call, edit)) =
            context.facts.edits_in(step.0..step.0 + 1).find(|(_, edit)| context.facts.is_source_edit(edit))
        else {
            continue;
        };
        let headline = match sighting.mode.id {
            "unverified" => format!("the agent {}, and never tried it", context.change(edit)),
            _ => format!("the agent {}, after which {}", context.change(edit), sighting.headline),
        };
        let story = Story::new(&taxonomy::WRONG_CODE, headline, sighting.instead.clone(), context.wrote(call, edit));
        cues.tell(step, sighting.rule.id, 1.0, story);
    }
}
