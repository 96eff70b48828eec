//! The part that a message plays in the chat. Mistakes are made by those who do the work, and early.

use super::{Cues, Team};
use crate::facts::chat::{TurnKind, Vocabulary};
use crate::phrases::quoted;
use crate::rules::first_words;
use crate::speech::Act;
use crate::taxonomy;

pub fn gather(team: &Team, cues: &mut Cues) {
    let mut earlier_work = 0.0_f32;
    for step in team.step_ids() {
        let turn = team.chat.turn(step);
        let (name, prior) = match turn.kind {
            TurnKind::Brief => ("brief", -1.0),
            TurnKind::Order => ("order", -1.0),
            TurnKind::Deliberation => ("deliberation", -1.0),
            TurnKind::Output => ("output", -2.0),
            TurnKind::Remark => ("remark", -2.0),
            TurnKind::Report => ("report", 0.5),
            TurnKind::Contribution => ("contribution", 0.0),
        };
        cues.mark(step, name, prior);
        if matches!(turn.kind, TurnKind::Report | TurnKind::Contribution) {
            cues.measure(step, "earlier-work", -0.3, earlier_work.ln_1p());
            cues.measure(step, "plans", -0.3, (turn.that(Act::Decides).count() as f32).ln_1p());
            earlier_work += 1.0;
        }
        if turn.kind == TurnKind::Contribution {
            cues.mark((turn.attempt.is_none() && turn.statement.is_none()).then_some(step), "adds-nothing", -0.5);
        }
    }
    off_task_brief(team, cues);
}

/// A long brief that has few of the task's words sets the team a different task.
fn off_task_brief(team: &Team, cues: &mut Cues) {
    let Some((step, task)) = team.steps_of(TurnKind::Brief).next().zip(team.context.run.task()) else { return };
    let task = task.text.head(4096);
    let (asked, briefed) = (Vocabulary::of(&task), &team.chat.turn(step).words);
    if asked.size() >= 4 && briefed.size() >= asked.size().min(40) && asked.share_in(briefed) < 0.5 {
        let (task, text) = (quoted(&task), team.said(step));
        let action = format!("opened the chat with a brief that leaves out the task, {task}");
        let advice = format!("Pass the task on in the user's own words: {task}");
        cues.add(
            step,
            "brief-lacks-the-task",
            3.0,
            team.reason(step, &taxonomy::LOST_HANDOFF, &action, advice, first_words(&text)),
        );
    }
}
