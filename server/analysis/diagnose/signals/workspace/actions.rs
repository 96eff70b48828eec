//! What kind of thing a step did, and where it stands relative to the first edit.

use super::{Cues, Reason, Work};
use crate::facts::{Action, Role, Status};
use crate::phrases::code;

pub fn gather(work: &Work, cues: &mut Cues) {
    let (problem, facts) = (work.problem, work.problem.context.facts);
    for id in problem.step_ids() {
        let step = facts.step(id);
        let only = |is: fn(&Action) -> bool| !step.calls.is_empty() && step.actions().all(is);
        let edits = |role: Role| step.edits().any(|edit| facts.files[edit.file].role == role);
        let kind = match () {
            _ if step.calls.is_empty() => ("only-talks", 0.0),
            _ if edits(Role::Source) => ("edits-a-set-up", 0.0),
            _ if edits(Role::Test) => ("edits-test", -0.5),
            _ if edits(Role::Scratch) || edits(Role::Prose) => ("edits-scratch", 0.0),
            _ if work.edits.is_empty() && step.actions().any(|action| matches!(action, Action::Change)) => {
                ("changes-something", 0.5)
            }
            _ if only(|action| matches!(action, Action::Plan)) => ("only-plans", -1.0),
            _ if only(|action| matches!(action, Action::Wait)) => ("only-waits", -1.0),
            _ if only(|action| matches!(action, Action::Read { .. } | Action::Explore | Action::Lookup)) => {
                ("only-looks", -0.5)
            }
            _ if step.calls.iter().any(|call| call.check().is_some()) => ("checks", -0.5),
            _ => ("other", 0.0),
        };
        let (name, prior) = if work.edits.binary_search_by_key(&id, |(call, _)| call.step).is_ok() {
            ("edits-the-work", 1.0)
        } else {
            kind
        };
        cues.mark(id, name, prior);
        cues.mark((step.status() == Status::Rejected).then_some(id), "rejected", 0.0);
        cues.mark(problem.context.run.step(id).parent.map(|_| id), "in-subagent", -0.5);
    }

    let Some(&(first, edit)) = work.edits.first() else {
        let mut changes = facts
            .calls_in(problem.steps.clone())
            .filter(|(_, call)| call.actions.iter().any(|action| matches!(action, Action::Change)));
        if let Some((call, _)) = changes.next() {
            let command = code(&problem.context.call_text(call));
            let reason =
                Reason::suspicion(format!("{command} was the run's first change"), problem.context.did(call, ""));
            cues.add(call.step, "first-change", 0.5, reason);
        }
        return cues.mark(problem.step_ids().next_back(), "ends-with-nothing-written", 0.5);
    };
    let reason = work.edit_reason(first, edit, |_| format!("the agent first {}", problem.context.change(edit)));
    cues.add(first.step, if work.mends { "first-edit" } else { "first-write" }, 1.0, reason);
    let last = work.edits.last().map_or(first.step, |(call, _)| call.step);
    for id in problem.step_ids() {
        let distance = id.0.abs_diff(first.step.0) as f32;
        match (id.cmp(&first.step), work.mends) {
            (std::cmp::Ordering::Less, true) => {
                cues.measure(id, "shortly-before-first-edit", 1.0, 1.0 / distance.sqrt())
            }
            (std::cmp::Ordering::Greater, true) => {
                cues.measure(id, "long-after-first-edit", -0.5, distance.ln_1p() / 3.0)
            }
            _ => {}
        }
        cues.mark((id > last).then_some(id), "after-last-edit", -0.5);
    }
}
