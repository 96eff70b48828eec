//! Where the agent made up its mind: the label of a wrong approach belongs to the thought, not to the edit that follows.

use trajlint_model::StepId;

use super::{Cues, Reason, Work};
use crate::facts::Status;
use crate::phrases::quoted;
use crate::speech::Act;

pub fn gather(work: &Work, cues: &mut Cues) {
    length(work, cues);
    decisions(work, cues);
    explanations(work, cues);
    retreats(work, cues);
    let gives_up = work.problem.step_ids().find(|&id| work.speech(id).that(Act::GivesUp).next().is_some());
    cues.mark(gives_up, "first-gives-up", 0.5);
    for id in work.problem.step_ids() {
        let does = |act| work.speech(id).that(act).next().is_some();
        let is_satisfied = does(Act::ClaimsDone) || does(Act::ClaimsTestsPass) || does(Act::ClaimsBuildPasses);
        cues.mark(is_satisfied.then_some(id), "is-satisfied", -0.5);
        cues.mark(does(Act::AdmitsFailure).then_some(id), "admits-failure", -0.3);
        cues.mark(does(Act::Doubts).then_some(id), "doubts", 0.3);
        cues.mark(work.prose(id).contains("```").then_some(id), "shows-code", 0.3);
    }
}

/// Up to the first edit, that one's step included.
fn is_early(work: &Work, step: StepId) -> bool {
    work.edits.first().is_none_or(|(call, _)| step <= call.step)
}

fn decisions(work: &Work, cues: &mut Cues) {
    let mut has_decided = false;
    for id in work.problem.step_ids() {
        let sentences: Vec<_> = work.speech(id).that(Act::Decides).collect();
        // The sentence that names most code says most.
        let Some(sentence) = sentences.iter().max_by_key(|it| (it.matches('`').count().min(4), it.len().min(140)))
        else {
            continue;
        };
        cues.measure(id, "decides", 0.5, (sentences.len() as f32).ln_1p());
        if work.mends && is_early(work, id) {
            let explains = work.speech(id).that(Act::Explains).next().is_some();
            cues.mark(explains.then_some(id), "understands-and-decides", 0.5);
            cues.mark(id, if has_decided { "decides-before-editing" } else { "decides-first" }, 0.7);
            has_decided = true;
        }
        cues.explain(id, || decision(work, id, sentence));
    }
}

fn decision(work: &Work, step: StepId, sentence: &str) -> Option<Reason> {
    let context = work.problem.context;
    let has_later_edit = work.edits.last().is_some_and(|(call, _)| call.step >= step);
    let headline = format!("the agent decided {}", quoted(sentence));
    has_later_edit.then(|| Reason::suspicion(headline, context.said(step, sentence)))
}

fn explanations(work: &Work, cues: &mut Cues) {
    let mut last_early = None;
    for id in work.problem.step_ids() {
        let Some(sentence) = work.speech(id).that(Act::Explains).next() else { continue };
        cues.mark(id, "explains-the-fault", 0.3);
        if is_early(work, id) {
            last_early = Some((id, sentence));
        }
    }
    let Some((id, sentence)) = last_early else { return };
    let headline = format!("the agent concluded {}", quoted(sentence));
    let reason = Reason::suspicion(headline, work.problem.context.said(id, sentence));
    cues.add(id, "last-explanation-before-editing", 0.3, reason);
}

fn retreats(work: &Work, cues: &mut Cues) {
    let context = work.problem.context;
    let mut name = "retreats";
    for id in work.problem.step_ids().skip_while(|&id| context.facts.step(id).status() != Status::Failed).skip(1) {
        let Some(sentence) = work.speech(id).that(Act::Retreats).next() else { continue };
        let headline = format!("after a setback the agent said {}", quoted(sentence));
        cues.add(id, name, 0.7, Reason::suspicion(headline, context.said(id, sentence)));
        name = "retreats-again";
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
