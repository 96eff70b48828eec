//! Where the agent made up its mind: the label of a wrong approach belongs to the thought, not to the edit that follows.

use trajlint_model::StepId;

use super::{Cues, Reason, Work};
use crate::facts::Status;
use crate::phrases::quoted;
use crate::taxonomy;

pub fn gather(work: &Work, cues: &mut Cues) {
    length(work, cues);
    let (problem, context) = (work.problem, work.problem.context);
    let first_edit = work.edits.first().map(|(call, _)| call.step);
    let (mut decided, mut retreated, mut has_failed) = (false, false, false);
    let mut last_insight = None;
    for id in problem.step_ids() {
        let wording = work.wording(id);
        let is_early = first_edit.is_none_or(|edit| id <= edit);
        let decisions = &wording.decisions;
        cues.mark(wording.supposes.then_some(id), "supposes", 0.3);
        if wording.understands {
            cues.mark(id, "understands", 0.4);
            cues.mark((is_early && work.mends && !decisions.is_empty()).then_some(id), "understands-and-decides", 0.5);
        }
        cues.measure(id, "decides", 0.5, (decisions.len() as f32).ln_1p());
        // The sentence that names most code says most.
        if let Some(sentence) = decisions.iter().max_by_key(|it| (it.matches('`').count().min(4), it.len().min(140))) {
            let next_edit = work.edits.get(work.edits.partition_point(|(call, _)| call.step < id));
            let reason = next_edit.map(|(_, edit)| {
                let file = context.file_name(edit.file);
                let advice = match work.mends {
                    true => format!("Before changing {file}, trace the failure to where it starts, and search for other code that needs the same change"),
                    false => format!("Before writing {file}, list what the task demands of it, and check this plan against each point"),
                };
                Reason::new(&taxonomy::WRONG_APPROACH, format!("the agent decided {}", quoted(sentence)), advice, context.said(id, sentence))
            });
            if is_early && work.mends {
                cues.mark(id, if decided { "decides-before-editing" } else { "decides-first" }, 0.7);
                decided = true;
            }
            cues.explain(id, || reason);
        }
        if let Some(sentence) = wording.insight {
            cues.mark(id, "explains-the-fault", 0.3);
            last_insight = if is_early { Some((id, sentence)) } else { last_insight };
        }
        if let Some(sentence) = wording.retreat.filter(|_| has_failed) {
            let advice = format!("Do not settle for {}: remove the obstacle, or report it", quoted(sentence));
            let reason = Reason::new(
                &taxonomy::RETREAT,
                format!("after a setback the agent said {}", quoted(sentence)),
                advice,
                context.said(id, sentence),
            );
            cues.add(id, if retreated { "retreats-again" } else { "retreats" }, 0.7, reason);
            retreated = true;
        }
        cues.mark(wording.runs_an_errand.then_some(id), "runs-an-errand", -0.3);
        cues.mark(wording.is_satisfied.then_some(id), "is-satisfied", -0.5);
        cues.mark(wording.shows_code.then_some(id), "shows-code", 0.3);
        has_failed |= context.facts.step(id).status() == Status::Failed;
    }
    if let Some((id, sentence)) = last_insight {
        let advice = format!("Test the conclusion {} before building on it", quoted(sentence));
        let reason = Reason::new(
            &taxonomy::WRONG_APPROACH,
            format!("the agent concluded {}", quoted(sentence)),
            advice,
            context.said(id, sentence),
        );
        cues.add(id, "last-explanation-before-editing", 0.3, reason);
    }
}

fn length(work: &Work, cues: &mut Cues) {
    // Keeps a run of one-line remarks from making a slightly longer one stand out.
    const SHORT_REMARK: f32 = 120.0;
    let size = |step: StepId| work.prose(step).len() as f32 + SHORT_REMARK;
    let mut sizes: Vec<_> = work.problem.step_ids().map(size).collect();
    let middle = sizes.len() / 2;
    let usual = *sizes.select_nth_unstable_by(middle, f32::total_cmp).1;
    let acts = |step: &StepId| !work.problem.context.run.step(*step).calls.is_empty();
    for id in work.problem.step_ids().filter(acts) {
        cues.measure(id, "length", 1.0, (size(id) / usual).ln() / 2.0);
    }
    let longest = |last: StepId| {
        let steps = work.problem.step_ids().filter(|step| *step <= last).filter(acts);
        steps.max_by(|a, b| size(*a).total_cmp(&size(*b))).filter(|step| size(*step) > 1.5 * usual)
    };
    cues.mark(longest(StepId(usize::MAX)), "longest", 0.3);
    cues.mark(work.edits.first().and_then(|(call, _)| longest(call.step)), "longest-before-editing", 0.5);
}
