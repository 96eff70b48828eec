//! The steps that the surviving code goes back to.

use trajlint_model::StepId;

use super::{Cues, Reason, Work};
use crate::diagnose::lineage::StepShare;
use crate::phrases::code;
use crate::sites::does_something;

/// The share of the surviving code from which a step can be said to hold it.
const SUBSTANTIAL: f32 = 0.2;

pub fn gather(work: &Work, cues: &mut Cues) {
    let shares = || work.problem.step_ids().zip(&work.problem.lineage().shares);
    for (index, (step, _)) in shares().filter(|(_, share)| share.holds_a_line && work.mends).enumerate() {
        cues.mark(step, "holds-a-line", 0.5);
        cues.mark((index == 0).then_some(step), "first-to-hold-a-line", 0.2);
    }
    let mut known = 0.0;
    for (step, share) in shares() {
        cues.measure(step, "introduced", 1.0, share.introduced.sqrt());
        cues.measure(step, "in-prose", 0.5, share.in_prose.sqrt());
        if share.in_prose >= SUBSTANTIAL {
            cues.explain(step, || reason(work, step, share));
        }
        cues.measure(step, "first-written", 0.5, share.first_written.sqrt());
        cues.measure(step, "already-settled", -0.5, known);
        known += share.introduced;
    }
    let most =
        shares().filter(|(_, share)| share.introduced > 0.0).max_by(|a, b| a.1.introduced.total_cmp(&b.1.introduced));
    let first = shares().find(|(_, share)| share.in_prose.max(share.in_edits) >= SUBSTANTIAL);
    for (name, found) in [("introduced-most", most), ("first-to-hold-it", first)] {
        let Some((step, share)) = found else { continue };
        match reason(work, step, share) {
            Some(reason) => cues.add(step, name, 0.6, reason),
            None => cues.mark(step, name, 0.6),
        }
    }
    cues.mark(
        shares().find(|(_, share)| share.in_edits >= SUBSTANTIAL).map(|(step, _)| step),
        "first-to-write-it",
        0.3,
    );
}

fn reason(work: &Work, step: StepId, share: &StepShare) -> Option<Reason> {
    let context = work.problem.context;
    let (file, line) = &work.problem.lineage().lines[share.line?];
    // No single line stands for a whole new file.
    if context.facts.files[*file].created.is_some() && work.problem.lineage().lines.len() > 12 {
        return None;
    }
    let (verb, evidence) = match work.edits.iter().find(|(call, edit)| call.step == step && edit.file == *file) {
        Some((call, edit)) => (if edit.applied { "wrote" } else { "tried to write" }, context.did(*call, line)),
        None => ("proposed", context.said(step, closest_line(work.prose(step), line)?)),
    };
    // A line of a docstring does not stand for a change.
    let is_telling = !context.facts.files[*file].is_code() || does_something(line);
    let shown = if is_telling { format!(", {}", code(line)) } else { String::new() };
    let file = context.file_name(*file);
    Some(Reason::suspicion(format!("the agent {verb} the change to {file} that the run ended with{shown}"), evidence))
}

/// The line of `prose` that shares most words with `line`.
fn closest_line<'a>(prose: &'a str, line: &str) -> Option<&'a str> {
    let wanted: rustc_hash::FxHashSet<_> = crate::phrases::words(line).collect();
    let best = prose
        .lines()
        .map(str::trim)
        .max_by_key(|line| crate::phrases::words(line).filter(|word| wanted.contains(word)).count())?;
    Some(&best[..best.floor_char_boundary(240)])
}
