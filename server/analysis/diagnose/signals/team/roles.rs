//! The part that a message plays in the chat. Mistakes are made by those who do the work, and early.

use super::{Cues, Team};
use crate::facts::chat::TurnKind;
use crate::speech::Act;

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
}
